"""Align parallel text."""

from smt_morph.cli.options import command_group

app = command_group("Align parallel text.")
