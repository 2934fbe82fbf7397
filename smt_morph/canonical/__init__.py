"""Supervised canonical segmentation. PyTorch is imported only when a network runs."""
