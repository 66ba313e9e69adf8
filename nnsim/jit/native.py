"""The one place that speaks to Numba: it turns kernels into LLVM's code for C functions."""

from collections.abc import Callable
from functools import cache
from typing import Any

import llvmlite.binding as llvm
import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core.errors import NumbaError
from numba.extending import intrinsic
from numpy.typing import NDArray

from nnsim.jit import native_lanes  # noqa: F401  teaches Numba the arithmetic of lanes

# Every fast-math licence but "no NaN" and "no infinity", so that divergence stays visible.
_OPTIONS: dict[str, Any] = {
    "fastmath": {"afn", "arcp", "contract", "nsz", "reassoc"},
    "error_model": "numpy",
    "no_cpython_wrapper": True,
    "no_cfunc_wrapper": True,
    "_nrt": False,  # kernels make no arrays, and so need none of Numba's runtime
}
_LIMITS = (
    "A kernel loops over the arrays and numbers that it is given, and calls only formulas and "
    "functions of single numbers. It cannot make arrays, as np.zeros and `a + b` do, or use "
    "np.dot. Take buffers from `site.buffer` and products from `nnsim.engine.products`, or write "
    "plain NumPy: a call may be any Python function."
)
# Numba's functions take a place for their result and one for an exception, before the arguments.
_C_FUNCTION = """
declare i32 @"{inner}"(ptr, ptr, ptr)
define void @"{symbol}"(ptr %block) {{
    %result = alloca ptr
    %exception = alloca ptr
    call i32 @"{inner}"(ptr %result, ptr %exception, ptr %block)
    ret void
}}
"""


@cache
def compile_formula(function: Callable[..., Any]) -> Any:
    return numba.njit(function, forceinline=True, **_OPTIONS)


def compile_kernel(function: Callable[..., None], words: tuple[str, ...], symbol: str) -> Any:
    """A module whose one public function, `symbol`, takes the address of a block of arguments."""
    loop = numba.njit(function, **_OPTIONS)
    arguments = (types.CPointer(types.Tuple([_type(word) for word in words])),)
    refusal = f"The kernel {function.__qualname__} cannot be compiled. {_LIMITS}"
    try:
        entry = numba.njit(arguments, **_OPTIONS)(lambda block: loop(*block[0]))
    except NumbaError as error:
        raise TypeError(f"{refusal} Numba's own reason is above.") from error
    module = llvm.parse_assembly(entry.inspect_llvm(arguments))
    inner = entry.overloads[arguments].fndesc.mangled_name
    module.link_in(llvm.parse_assembly(_C_FUNCTION.format(inner=inner, symbol=symbol)))
    for each in (*module.functions, *module.global_variables):
        if not each.is_declaration and each.name != symbol:
            each.linkage = "internal"
        elif each.name.startswith(("numba_", "NRT_", "Py")):
            raise TypeError(f"{refusal} This one needs {each.name}.")
    tidying = llvm.create_new_module_pass_manager()
    tidying.add_global_dead_code_eliminate_pass()
    machine = llvm.Target.from_default_triple().create_target_machine()
    tidying.run(module, llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options()))
    return module


def _type(word: str) -> object:
    name, _, dimensions = word.partition("_")
    number = numba.from_dtype(np.dtype(name))
    return types.Array(number, int(dimensions[:-1]), "C") if dimensions else number


def _typed_call(context: Any, function: Any, block: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        pointer = ir.IntType(8).as_pointer()
        callee = builder.inttoptr(values[0], ir.FunctionType(ir.VoidType(), [pointer]).as_pointer())
        builder.call(callee, [builder.inttoptr(values[1], pointer)])

    return types.void(function, block), generate


call = intrinsic(_typed_call)  # of the C function at an address, with one address


def run_table(table: NDArray[np.int64], repeats: NDArray[np.int64]) -> None:
    """Each row of the table is the address of a compiled kernel and that of its arguments."""
    for _ in range(repeats[0]):
        for row in range(len(table)):
            call(table[row, 0], table[row, 1])


def run_sliced(
    address: int,
    block: NDArray[np.int64],
    cuts: NDArray[np.int64],
    bounds: NDArray[np.int64],
    count: NDArray[np.int64],
) -> None:
    """Before each call, the arrays in the block of arguments are pointed at one span of rows."""
    for span in range(count[0]):
        start, rows = bounds[span, 0], bounds[span, 1] - bounds[span, 0]
        for cut in range(len(cuts)):
            at, data, numbers, length = cuts[cut, 0], cuts[cut, 1], cuts[cut, 2], cuts[cut, 3]
            block[at + 2], block[at + 5] = rows * numbers, rows * length
            block[at + 4] = data + start * numbers * block[at + 3]
        call(address, block.ctypes.data)
