"""Fetch and prepare Europarl."""

from smt_morph.cli.options import command_group

app = command_group("Fetch and prepare Europarl.")
