"""Arrays mapped from `.npy` files, holding no file descriptor.

Python's `mmap` keeps a descriptor open for each mapping, and a morph-aware system alone has more
arrays than macOS lets a process open. The C library's `mmap` needs none once it has returned.
"""

import ctypes
import mmap
import os
import weakref
from pathlib import Path

import numpy as np

_libc = ctypes.CDLL(None, use_errno=True)
_libc.mmap.restype = ctypes.c_ssize_t
_libc.mmap.argtypes = [ctypes.c_void_p, ctypes.c_size_t, *[ctypes.c_int] * 3, ctypes.c_int64]
_libc.munmap.argtypes = [ctypes.c_void_p, ctypes.c_size_t]


class _MappedFile:
    """A file's bytes, which stay mapped while any array refers to them."""

    def __init__(self, path: Path) -> None:
        # Copy-on-write, because Numba would compile every kernel again for read-only arrays.
        access = mmap.PROT_READ | mmap.PROT_WRITE, mmap.MAP_PRIVATE
        with open(path, "rb") as file:
            size = os.fstat(file.fileno()).st_size
            address = _libc.mmap(None, size, *access, file.fileno(), 0)
        if address == -1:
            raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()), str(path))
        self.path = path.absolute()
        self.__array_interface__ = {"shape": (size,), "typestr": "|u1", "data": (address, False)}
        weakref.finalize(self, _libc.munmap, address, size).atexit = False


def map_array(path: Path, layout: np.memmap) -> np.ndarray:
    """The array that `np.load` has mapped as `layout`. Changes to it do not reach the file."""
    return np.ndarray(layout.shape, layout.dtype, np.asarray(_MappedFile(path)), layout.offset)


def mapped_file(array: np.ndarray) -> Path | None:
    """The file that `array` is a view of, if any."""
    owner = getattr(array.base, "base", None)
    return owner.path if isinstance(owner, _MappedFile) else None
