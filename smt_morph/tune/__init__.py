"""Tuning feature weights on n-best lists."""
