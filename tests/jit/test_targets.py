"""The tests of the vector kernels again, compiled for processors with narrower vectors."""

import os
import platform
import re
import subprocess
import sys

import llvmlite.binding as llvm
import numpy as np
import pytest

from nnsim.files import PACKAGE
from nnsim.jit.cache import target_machine
from nnsim.jit.kernels import kernel
from nnsim.jit.simd import add_scaled, load, multiply_strip, store

# By LLVM's name for the processor: its features, its vector registers, and whether it has FMA.
TARGETS = {
    "haswell": (["avx2", "fma"], {"xmm", "ymm"}, True),
    "x86-64": (["sse2"], {"xmm"}, False),
}
# Between them they use every operation of simd.py.
TESTS = [
    "tests/jit/test_targets.py::test_the_code_is_for_the_target",
    "tests/engine/ops/test_products.py::test_a_product_is_numpy_s[float32]",
    "tests/engine/ops/test_products.py::test_any_view_is_read_and_written_in_place",
    "tests/engine/ops/test_products.py::test_large_views",
    "tests/engine/test_values.py::test_activation",
    "tests/engine/layers/test_pictures.py::test_pooling_passes_each_gradient_back_once_even_in_ties",
]
pytestmark = pytest.mark.skipif(
    platform.machine() not in ("x86_64", "AMD64"), reason="these are x86 processors"
)


@pytest.mark.parametrize("cpu", TARGETS, ids=["AVX2", "SSE2"])
def test_the_kernels_on(cpu):
    features = TARGETS[cpu][0]
    if not all(map(llvm.get_host_cpu_features().get, features)):
        pytest.skip(f"this processor lacks {features}")
    target = {"NUMBA_CPU_NAME": cpu, "NUMBA_CPU_FEATURES": ",".join(f"+{f}" for f in features)}
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", *TESTS]
    done = subprocess.run(
        command, env=os.environ | target, cwd=PACKAGE.parent, capture_output=True, text=True
    )
    assert done.returncode == 0 and "skipped" not in done.stdout, done.stdout + done.stderr


@pytest.mark.skipif(
    os.environ.get("NUMBA_CPU_NAME") not in TARGETS, reason="the test above runs it"
)
def test_the_code_is_for_the_target(monkeypatch):
    _, registers, fused = TARGETS[os.environ["NUMBA_CPU_NAME"]]
    machine, assembly = type(target_machine()), []
    emit = machine.emit_object

    def listing(self, module):
        assembly.append(self.emit_assembly(module.clone()))
        return emit(self, module)

    @kernel
    def probe(matrix, zero, out, columns):
        columns[0] = multiply_strip(matrix, zero, zero, matrix, matrix, out, zero, 0, 48)
        store(out, 0, 16, add_scaled(load(matrix, 0, 16), load(matrix, 16, 16), matrix[0, 0]))

    monkeypatch.setattr(machine, "emit_object", listing)
    matrix, out = np.ones((2, 1, 48), np.float32)
    probe(matrix, np.zeros(1, np.int64), out, columns := np.zeros(1))
    assert set(re.findall(r"%([xyz]mm)\d", assembly[-1])) == registers
    assert ("vfmadd" in assembly[-1]) == fused
    assert columns == 16  # the product's path for AVX-512 takes 48 at once
