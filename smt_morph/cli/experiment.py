"""Run experiments."""

from smt_morph.cli.options import command_group

app = command_group("Run experiments.")
