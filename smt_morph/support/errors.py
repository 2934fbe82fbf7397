"""The errors that users are meant to see."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(Exception):
    """A file, option or setting that cannot be used. The message is one line naming the cause."""

    @classmethod
    def unencodable(cls, error: UnicodeEncodeError) -> "InputError":
        excerpt = error.object[max(0, error.start - 20) : error.end + 20]
        return cls(f"the text {excerpt!a} holds a lone surrogate; decode it in its own encoding")


class EncodingError(InputError):
    """A file that is not in the encoding asked for. `option` is where the user can name another."""

    def __init__(self, cause: str, option: str = "--encoding") -> None:
        super().__init__(cause, option)
        self.cause, self.option = cause, option

    def __str__(self) -> str:
        return f"{self.cause} with {self.option} (such as latin-1 or utf-16)"


def suggestion(name: str, known: Iterable[str]) -> str:
    """The end of a message about an unknown name: its near match, or else all the choices."""
    choices = sorted(known)
    near = get_close_matches(name, choices, n=1)
    return f"did you mean '{near[0]}'?" if near else f"choose from {', '.join(choices)}"
