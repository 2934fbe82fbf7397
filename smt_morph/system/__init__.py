"""A trained translator: train, save, load, translate."""
