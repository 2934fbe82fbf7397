"""Makes this folder's files importable resources of the installed package."""
