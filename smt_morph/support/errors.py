"""The one error that users are meant to see."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(Exception):
    """A file, option or setting that cannot be used. The message is one line naming the cause."""


def suggestion(name: str, known: Iterable[str]) -> str:
    """The end of a message about an unknown name: its near match, or else all the choices."""
    choices = sorted(known)
    near = get_close_matches(name, choices, n=1)
    return f"did you mean '{near[0]}'?" if near else f"choose from {', '.join(choices)}"
