"""What a column's heading or a file's name says about a language."""

import re
from functools import cache
from unicodedata import normalize

_CODE = re.compile(r"([a-z]{2,3}|[A-Z]{2,3})(?:[-_](?:[A-Za-z]{2}|[A-Z][a-z]{3}|\d{3}))*")
_WORD = re.compile(r"[^\W_]+")
_UNRELATED = 80
"""The distance that Unicode's language matching gives two languages with nothing in common."""


@cache
def coded_language(label: str) -> str:
    """The language of a code such as `fi`, `shp` or `pt-BR`, as it is written there, or ""."""
    import langcodes

    code = _CODE.fullmatch(label)
    return code[1].lower() if code and langcodes.tag_is_valid(code[1]) else ""


@cache
def named_language(label: str) -> str:
    """The code of a name such as `Finnish` or `Español`, or ""."""
    import langcodes

    try:
        return (
            (langcodes.find(label).language or "") if len(label) > 3 or not label.isascii() else ""
        )
    except LookupError:
        return ""


def language_label(label: str) -> str:
    """What to call the language of `label`: its code, or else its bare letters in lower case."""
    letters = "".join(words_of(normalize("NFD", label.lower())))
    return coded_language(label) or named_language(label) or normalize("NFC", letters)


def words_of(label: str) -> list[str]:
    return _WORD.findall(label)


def same_language(first: str, second: str) -> bool:
    """Whether two codes or names mean one language, as `aym`, `ay` and `Aymara` do."""
    first, second = language_label(first), language_label(second)
    return bool(first) and (first == second or _distance(first, second) == 0)


def unrelated_languages(first: str, second: str) -> bool:
    """Whether both are known, and neither is a variety of the other as `quy` is of `Quechua`."""
    return (_distance(language_label(first), language_label(second)) or 0) >= _UNRELATED


def _distance(first: str, second: str) -> int | None:
    import langcodes

    if not (coded_language(first) and coded_language(second)):
        return None
    return min(langcodes.tag_distance(first, second), langcodes.tag_distance(second, first))
