"""Fetching, reading, aligning and splitting Europarl."""
