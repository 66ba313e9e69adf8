"""Kernels as machine code, kept on disk.

Numba is needed only to compile them. Loading takes LLVM alone, which spares every later start half
a second and 80 MB.
"""

import ctypes
import hashlib
import os
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from threading import Lock
from typing import Any, NamedTuple

import llvmlite.binding as llvm

from nnsim.errors import NnsimError
from nnsim.files import kernel_cache, replacing

Source = Callable[[], Callable[..., None]]
_LOCK = Lock()
if hasattr(os, "register_at_fork"):  # or a child could inherit the lock from a thread that it lacks
    os.register_at_fork(
        before=_LOCK.acquire, after_in_parent=_LOCK.release, after_in_child=_LOCK.release
    )


class Compiled(NamedTuple):
    """A C function that takes the address of a block of arguments."""

    address: int
    run: Callable[[int], None]


def load(name: str, words: tuple[str, ...], source: Source, kept: bool = True) -> Compiled:
    """`words` name the arguments' types. `source` is asked only if the kernel is new."""
    with _LOCK:
        # A home folder may be shared by machines with different processors.
        digest = hashlib.sha256(repr((name, words, _processor())).encode()).hexdigest()[:16]
        symbol = f"kernel_{digest}"
        if not (address := _loaded().get_function_address(symbol)):
            code = _code(source, words, symbol, kernel_cache() if kept else None)
            _loaded().add_object_file(llvm.ObjectFileRef.from_data(code))
            _loaded().finalize_object()
            address = _loaded().get_function_address(symbol)
    return Compiled(address, ctypes.CFUNCTYPE(None, ctypes.c_void_p)(address))


def _code(source: Source, words: tuple[str, ...], symbol: str, folder: Path | None) -> bytes:
    path = folder and folder / f"{symbol}.o"
    with suppress(OSError):  # not there yet, or another user's
        stored = path.read_bytes() if path else b""
        if hashlib.sha256(stored[32:]).digest() == stored[:32]:  # damage would end the process
            return stored[32:]
    from nnsim.jit import native

    code = bytes(_machine().emit_object(native.compile_kernel(source(), words, symbol)))
    if path:
        with suppress(NnsimError), replacing(path) as file:  # a full disk costs only time
            file.write(hashlib.sha256(code).digest() + code)
    return code


@cache
def _processor() -> tuple[str, str]:
    try:
        return llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()
    except RuntimeError:  # on some systems the name has to say it all
        return llvm.get_host_cpu_name(), ""


def _machine() -> Any:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    target = llvm.Target.from_triple(llvm.get_process_triple())
    return target.create_target_machine(*_processor(), opt=3, jit=True)


@cache
def _loaded() -> Any:
    return llvm.create_mcjit_compiler(llvm.parse_assembly(""), _machine())
