"""The kernel decorators, and a compile cache that notices edits to callees.

Numba's own cache looks only at the file that holds a kernel. Here each module's cache folder is named after a hash of
its source and of every iku module that it imports, however indirectly, so an edit recompiles just what depends on it.
"""

import functools
import hashlib
import logging
import os
import re
import secrets
import shutil
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

import numba
import numpy as np
from numba.core import bytecode, event

F = TypeVar("F", bound=Callable[..., Any])
Record: TypeAlias = Any
"""One element of a structured array, allocated in Python by `new_record`."""

_PACKAGE = Path(__file__).parent.parent
_IMPORT = re.compile(r"^(?:from|import) iku((?:\.\w+)*)(?: import (\([^)]*\)|.*))?", re.MULTILINE)
_UNUSED_SECONDS = 30 * 24 * 3600
# Without the runtime a kernel cannot allocate, and passes arrays on without counting references.
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}

# Symbol names come from a per-process counter, so code cached by two processes could share a name and be confused.
bytecode.FunctionIdentity._unique_ids = iter(lambda: secrets.randbits(62), None)


def kernel(function: F) -> F:
    """Compile on first call, cache on disk, and release the GIL. A kernel trusts its arguments and cannot allocate."""
    folder = _cache_folder(Path(function.__code__.co_filename))
    previous, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
    try:
        return numba.njit(cache=folder is not None, **_OPTIONS)(function)
    finally:
        numba.config.CACHE_DIR = previous


def inner(function: F) -> F:
    """A kernel that only other kernels may call. It may take and return vectors, and gets its integers as int64."""
    return _widening(numba.njit(no_cpython_wrapper=True, **_OPTIONS)(function))


def inline(function: F) -> F:
    """An `inner` kernel that is always inlined."""
    return _widening(numba.njit(no_cpython_wrapper=True, forceinline=True, **_OPTIONS)(function))


def _widening(dispatcher: Any) -> Any:
    """Pass constants and narrow integers as int64. Numba would compile the function again for each of them."""

    def widen(given: Any) -> Any:
        given = numba.types.unliteral(given)
        return numba.int64 if isinstance(given, numba.types.Integer) and given.bitwidth < 64 else given

    if not numba.config.DISABLE_JIT:
        template = dispatcher.get_call_template
        dispatcher.get_call_template = lambda arguments, named: template(tuple(map(widen, arguments)), named)
    return dispatcher


def aligned_zeros(shape: int | tuple[int, ...], dtype: Any) -> np.ndarray:
    """Zeros that start on a cache line."""
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    memory = np.zeros(size + 64, np.uint8)
    start = -memory.ctypes.data % 64
    return memory[start : start + size].view(dtype).reshape(shape)


def new_record(dtype: np.dtype) -> Record:
    """A zeroed record that starts on a cache line. Python reads its fields as `record["name"]`."""
    return aligned_zeros(1, dtype)[0]


def copy_record(record: Record) -> Record:
    copy = aligned_zeros(1, record.dtype)
    copy.view(np.uint8)[:] = np.frombuffer(record.data, np.uint8)
    return copy[0]


@functools.cache
def _read_module(path: Path) -> tuple[bytes, list[Path]]:
    """A module's digest, and the iku modules that it imports at its top level."""
    source = path.read_bytes()
    imported = []
    for dotted, names in _IMPORT.findall(source.decode()):
        base = _PACKAGE.joinpath(*dotted.split("."))
        imported += [base.with_suffix(".py"), *(base / f"{name}.py" for name in re.findall(r"\w+", names))]
    return hashlib.sha256(source).digest(), [module for module in imported if module.is_file()]


@functools.cache
def _cache_folder(path: Path) -> Path | None:
    """Where this module's kernels are cached; None if that is nowhere writable, or the module is no file."""
    if not path.is_file():
        return None
    modules = [path]
    for module in modules:
        modules += [found for found in dict.fromkeys(_read_module(module)[1]) if found not in modules]
    settings = f"{numba.__version__} {numba.config.BOUNDSCHECK} {numba.config.CPU_NAME}".encode()
    digest = hashlib.sha256(settings + b"".join(_read_module(module)[0] for module in modules)).hexdigest()
    try:
        folder = _cache_root() / f"{path.stem}-{digest[:16]}"
        if not folder.exists():
            folder.mkdir(parents=True, exist_ok=True)
            _prune(folder.parent)
        tempfile.TemporaryFile(dir=folder).close()
        os.utime(folder)
    except (OSError, RuntimeError):
        return None
    return folder


def _cache_root() -> Path:
    if chosen := os.environ.get("IKU_CACHE"):
        return Path(chosen) / "kernels"
    usual = {"win32": "AppData/Local", "darwin": "Library/Caches"}.get(sys.platform, ".cache")
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / usual) / "iku" / "kernels"


def _prune(root: Path) -> None:
    for folder in root.glob("*-" + "[0-9a-f]" * 16):
        if time.time() - folder.stat().st_mtime > _UNUSED_SECONDS:
            shutil.rmtree(folder, ignore_errors=True)


class _Announcer(event.Listener):
    """Logs the first compilation of a process, which would otherwise look like a hang."""

    announced = False

    def on_start(self, started: Any) -> None:
        if not self.announced and started.data["dispatcher"].py_func.__module__.startswith("iku."):
            self.announced = True
            logging.getLogger("iku").info("compiling kernels for this machine; later runs load them from a cache")

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _Announcer())
