"""Segment words into morphs without supervision."""

from smt_morph.cli.options import command_group

app = command_group("Segment words into morphs without supervision.")
