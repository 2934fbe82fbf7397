"""Unsupervised segmentation, morph labels and joining."""
