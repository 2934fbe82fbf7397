"""Telling ordinary text from text that has been tokenised."""

from collections.abc import Sequence

from smt_morph.text.scripts import WIDE_MARK, compiled, lacks_spaces

LINES_TO_JUDGE = 2000

_ATTACHED = compiled(rf"[^\s.](?:[\p{{Terminal_Punctuation}}--:](?!\S)|{WIDE_MARK})")
# Ordinary text may have a space before other stops: French does, and Hindi often.
_DETACHED = compiled(r"\s[.,，。、،](?!\S)")
_DETACHED_STOP = compiled(r"\s\p{Terminal_Punctuation}(?!\S)")


def looks_raw(lines: Sequence[str]) -> bool:
    """Whether text is still to be tokenised."""
    shown = shows_raw(lines)
    return shown if shown is not None else _is_written_freely(_sample(lines))


def shows_raw(lines: Sequence[str]) -> bool | None:
    """Whether stops and commas touch their words more often than not; None if there are none."""
    text = "\n".join(_sample(lines))
    attached, detached = (len(marks.findall(text)) for marks in (_ATTACHED, _DETACHED))
    return attached > detached if attached or detached else None


def _is_written_freely(lines: list[str]) -> bool:
    starts = [line.lstrip()[0] for line in lines]
    if lacks_spaces(lines) or 2 * sum(map(str.isupper, starts)) > len(starts):
        return True
    return not any(map(str.islower, starts)) and bool(_DETACHED_STOP.search("\n".join(lines)))


def _sample(lines: Sequence[str]) -> list[str]:
    return [line for line in lines[:: len(lines) // LINES_TO_JUDGE + 1] if line.strip()]
