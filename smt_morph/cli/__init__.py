"""Thin commands over the Python API. Heavy imports stay inside the commands, for a quick --help."""
