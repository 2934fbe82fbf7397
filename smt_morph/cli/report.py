"""Report on a run."""

from smt_morph.cli.options import command_group

app = command_group("Report on a run.")
