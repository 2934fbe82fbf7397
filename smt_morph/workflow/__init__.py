"""The store, the scheduler and workers: graphs of stages, whatever they compute."""
