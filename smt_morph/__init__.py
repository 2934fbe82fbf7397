"""A workbench for translating with morphs instead of words."""

__version__ = "0.1.0"
