"""Train a system and translate with it."""

from smt_morph.cli.options import command_group

app = command_group("Train a system and translate with it.")
