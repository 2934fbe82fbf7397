"""Supervised canonical segmentation."""

from smt_morph.cli.options import command_group

app = command_group("Supervised canonical segmentation.")
