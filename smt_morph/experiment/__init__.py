"""Experiment files, the result store and the runners of the stage graph."""
