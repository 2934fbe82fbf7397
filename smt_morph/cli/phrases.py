"""Inspect the phrases of a trained system."""

from smt_morph.cli.options import command_group

app = command_group("Inspect the phrases of a trained system.")
