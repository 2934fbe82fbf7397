"""A small neural network that scores each target token in its source and target context."""
