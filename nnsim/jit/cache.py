"""Compiled kernels, kept on disk as object files and loaded into the process.

Numba is needed only to compile them. Loading takes LLVM alone, which spares every later start half
a second and 80 MB.
"""

import ctypes
import hashlib
import os
import shutil
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from threading import Lock
from typing import Any, NamedTuple

import llvmlite.binding as llvm
import platformdirs

from nnsim.errors import NnsimError
from nnsim.files import PACKAGE, replacing

Source = Callable[[], Callable[..., Any]]
UNUSED_DAYS = 30  # after which a cache folder is removed
_LOCK = Lock()
if hasattr(os, "register_at_fork"):  # or a child could inherit the lock from a thread that it lacks
    os.register_at_fork(
        before=_LOCK.acquire, after_in_parent=_LOCK.release, after_in_child=_LOCK.release
    )


class Compiled(NamedTuple):
    """A C function of the address of a block of arguments. It returns a failure's, or null."""

    address: int
    run: Callable[[int], int | None]


def load(name: str, signature: tuple[str, ...], source: Source, on_disk: bool = True) -> Compiled:
    """`source` is asked for the Python function only if it has to be compiled."""
    with _LOCK:
        symbol, engine = f"kernel_{_digest(name, signature)}", _execution_engine()
        if not (address := engine.get_function_address(symbol)):
            code = _object_code(source, signature, symbol, kernel_cache() if on_disk else None)
            engine.add_object_file(llvm.ObjectFileRef.from_data(code))
            engine.finalize_object()
            address = engine.get_function_address(symbol)
    return Compiled(address, ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_void_p)(address))


def _object_code(
    source: Source, signature: tuple[str, ...], symbol: str, folder: Path | None
) -> bytes:
    path = folder and folder / f"{symbol}.o"
    with suppress(OSError):  # not there yet, or another user's
        stored = path.read_bytes() if path else b""
        if hashlib.sha256(stored[32:]).digest() == stored[:32]:  # damage would end the process
            return stored[32:]
    from nnsim.jit.compiler import compile_kernel

    code = bytes(target_machine().emit_object(compile_kernel(source(), signature, symbol)))
    if path:
        with suppress(NnsimError), replacing(path) as file:  # a full disk costs only time
            file.write(hashlib.sha256(code).digest() + code)
    return code


@cache
def kernel_cache() -> Path | None:
    """The folder for compiled kernels, or None where the user's cache cannot be written.

    Its name is a hash of all that the machine code depends on. A kernel may use a formula or
    constant of another file, and a home folder may be shared by different processors.
    """
    sources = [
        source
        for path in sorted(PACKAGE.rglob("*.py"))
        if b"@kernel" in (source := path.read_bytes())
        or b"@formula" in source
        or path.parent.name == "jit"
    ]
    settings = sorted(item for item in os.environ.items() if item[0].startswith("NUMBA_"))
    key = _digest(sources, version("numba"), version("llvmlite"), settings, _target_cpu())
    folder = platformdirs.user_cache_path("nnsim") / "kernels" / key
    try:
        folder.mkdir(parents=True, exist_ok=True)
        os.utime(folder)  # tells other installs that it is in use
    except OSError:
        return None
    for other in folder.parent.glob("[0-9a-f]" * len(key)):
        # A process that loses its folder keeps what it has loaded, and compiles the rest anew.
        with suppress(OSError):
            if folder.stat().st_mtime - other.stat().st_mtime > UNUSED_DAYS * 86_400:
                shutil.rmtree(other)  # which refuses a link
    return folder if os.access(folder, os.W_OK) else None


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def _target_cpu() -> tuple[str, str]:
    """Its name and features: the host's, unless Numba has been told to compile for another."""
    name, features = os.environ.get("NUMBA_CPU_NAME", llvm.get_host_cpu_name()), ""
    if os.environ.get("NUMBA_CPU_NAME") != "generic":
        with suppress(RuntimeError):  # on some systems the name has to say it all
            features = llvm.get_host_cpu_features().flatten()
    return name, os.environ.get("NUMBA_CPU_FEATURES", features)


def target_machine() -> Any:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    target = llvm.Target.from_triple(llvm.get_process_triple())
    return target.create_target_machine(*_target_cpu(), opt=3, jit=True)


@cache
def _execution_engine() -> Any:
    return llvm.create_mcjit_compiler(llvm.parse_assembly(""), target_machine())
