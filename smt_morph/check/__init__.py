"""Checking parallel text before training on it."""
