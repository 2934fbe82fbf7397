"""Train and query n-gram language models."""

from smt_morph.cli.options import command_group

app = command_group("Train and query n-gram language models.")
