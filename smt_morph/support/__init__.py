"""What every stage leans on: errors, kernels, threads, storage, progress and the stage graph."""
