"""Exchange models with Moses."""

from smt_morph.cli.options import command_group

app = command_group("Exchange models with Moses.")
