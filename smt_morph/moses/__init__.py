"""Moses' file formats, and the engine that drives an installed Moses."""
