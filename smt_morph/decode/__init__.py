"""Translation options, search and n-best lists."""
