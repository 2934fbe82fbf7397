"""Language codes."""

import re
from functools import cache
from pathlib import Path

UNNAMED_LANGUAGE = "und"

_OTHER_ENDINGS = """
    gz bz2 xz zst txt text tsv csv tmx xml sgm tok tc lc low true clean norm raw bpe spm seg
    src tgt trg ref hyp in out dev tst trn val all new old bak tmp log dat
""".split()
"""Many of these are also some language's code, but in a file's name they hardly ever mean it."""


def language_of(path: str | Path) -> str:
    """The language that a name such as `train.fi`, `train.fin.gz` or `train.fi.tok` gives."""
    from langcodes import tag_is_valid

    for ending in reversed(Path(path).name.lower().split(".")[1:]):
        if ending not in _OTHER_ENDINGS:
            named = re.fullmatch(r"([a-z]{2,3})(?:[-_](?:[a-z]{4}|\d{3}))?", ending)
            return short_code(named[1]) if named and tag_is_valid(named[1]) else UNNAMED_LANGUAGE
    return UNNAMED_LANGUAGE


@cache
def short_code(language: str) -> str:
    """`fi` for `fin` or `fi-FI`. Any other name is left as it is."""
    if len(language) == 2 or language == UNNAMED_LANGUAGE:
        return language
    from langcodes import Language, tag_is_valid

    return tag_is_valid(language) and Language.get(language).language or language
