"""Has Numba compile a kernel, and wraps the result as a C function in an LLVM module."""

from collections.abc import Callable
from functools import cache
from typing import Any

import llvmlite.binding as llvm
import numba
import numpy as np
from numba import types
from numba.core.errors import NumbaError

from nnsim.jit import simd_intrinsics  # noqa: F401  overloads the arithmetic of vectors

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
    "functions of single numbers. It cannot make arrays, as np.zeros and `a + b` do, use np.dot, "
    "return a value or put a variable in an error's message. Take buffers from `ctx.buffer` and "
    "products from `nnsim.engine.ops.products`, or write plain NumPy: a call may be any function."
)
# Numba's functions take a place for their result and one for an exception, before the arguments,
# and return a status that is positive if they raised. The result is null, except that a loop of
# `runtime.py` passes on the failure of a kernel that it called. `kernels._Failure` reads @failure.
_C_FUNCTION = """
@name = constant [{length} x i8] c"{name}\\00"
@failure = global {{ptr, ptr}} {{ptr null, ptr @name}}
declare i32 @"{inner}"(ptr, ptr, ptr)
define ptr @"{symbol}"(ptr %block) {{
    %result = alloca ptr
    %exception = alloca ptr
    store ptr null, ptr %result
    %status = call i32 @"{inner}"(ptr %result, ptr %exception, ptr %block)
    %raised = icmp sgt i32 %status, 0
    br i1 %raised, label %failed, label %returned
failed:
    %info = load ptr, ptr %exception
    store ptr %info, ptr @failure
    ret ptr @failure
returned:
    %passed = load ptr, ptr %result
    ret ptr %passed
}}
"""


@cache
def compile_formula(function: Callable[..., Any]) -> Any:
    return numba.njit(function, forceinline=True, **_OPTIONS)


def compile_kernel(function: Callable[..., Any], signature: tuple[str, ...], symbol: str) -> Any:
    """A module whose one public function, `symbol`, takes the address of a block of arguments."""
    loop = numba.njit(function, **_OPTIONS)
    arguments = (types.CPointer(types.Tuple([_numba_type(word) for word in signature])),)
    name = f"{function.__module__}.{function.__qualname__}"
    refusal = f"The kernel {name} cannot be compiled. {_LIMITS}"
    try:
        entry = numba.njit(arguments, **_OPTIONS)(lambda block: loop(*block[0]))
    except NumbaError as error:
        raise TypeError(f"{refusal} Numba's own reason is above.") from error
    fndesc = entry.overloads[arguments].fndesc
    if fndesc.restype != types.none and function.__module__ != "nnsim.jit.runtime":
        raise TypeError(f"{refusal} This one returns a value.")
    wrapper = _C_FUNCTION.format(
        inner=fndesc.mangled_name, symbol=symbol, name=name, length=len(name.encode()) + 1
    )
    module = llvm.parse_assembly(entry.inspect_llvm(arguments))
    module.link_in(llvm.parse_assembly(wrapper))
    for each in (*module.functions, *module.global_variables):
        if not each.is_declaration and each.name != symbol:
            each.linkage = "internal"
        elif each.name.startswith(("numba_", "NRT_", "Py")):
            raise TypeError(f"{refusal} This one needs {each.name}.")
    passes = llvm.create_new_module_pass_manager()
    passes.add_global_dead_code_eliminate_pass()
    machine = llvm.Target.from_default_triple().create_target_machine()
    passes.run(module, llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options()))
    return module


def _numba_type(word: str) -> object:
    name, _, dimensions = word.partition("_")
    number = numba.from_dtype(np.dtype(name))
    return types.Array(number, int(dimensions[:-1]), "C") if dimensions else number
