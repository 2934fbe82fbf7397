"""A workbench for translating with morphs instead of words. `__init__.pyi` lists its exports."""

import lazy_loader

__version__ = "0.2.0"

# Imported on first use, so that the command's --help need not wait for NumPy and Numba.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
