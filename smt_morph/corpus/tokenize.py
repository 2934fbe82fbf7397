"""Moses' tokeniser, through sacremoses."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Any

HANGUL = re.compile("[\u1100-\u11ff\u3130-\u318f\uac00-\ud7a3]")
"""sacremoses takes these for letters only if it is told that the language is Korean."""
_COLON = "ǂ"
"""A letter that stands in for a colon."""


def tokenize(line: str, language: str) -> list[str]:
    """The tokens of a raw line, unescaped."""
    return [token for tokens in tokenize_chunks(line.split(), language) for token in tokens]


def tokenize_chunks(
    chunks: list[str], language: str, whole: frozenset[str] = frozenset(), colons: bool = True
) -> Iterator[list[str]]:
    """The tokens of each chunk of a line. Chunks whose lowercase is in `whole` are not split.

    Moses' rules see no further than the first letter of the next chunk, so each distinct chunk is
    tokenised once and plain words not at all.
    """
    colons = colons and language in ("fi", "sv")
    for place, chunk in enumerate(chunks):
        if chunk.isalpha() or len(chunk) == 1 or chunk.lower() in whole:
            yield [chunk]
            continue
        following = chunks[place + 1][0] if place + 1 < len(chunks) else ""
        after = "a" if following.islower() else "0" if following.isdigit() else following and "A"
        yield _tokenize_chunk("A" if place else "", chunk, after, language, colons)


@lru_cache(maxsize=1 << 17)
def _tokenize_chunk(before: str, chunk: str, after: str, language: str, colons: bool) -> list[str]:
    # Moses' Perl takes a colon before a lowercase letter for a letter; sacremoses lacks that rule.
    hidden = colons and _COLON not in chunk
    if hidden:
        chunk = re.sub(r":(?=(.))", lambda colon: _COLON if colon[1].islower() else ":", chunk)
    language = "ko" if HANGUL.search(chunk) else language
    tokens = _tokenizer(language).tokenize(f"{before} {chunk} {after}", escape=False)
    tokens = tokens[len(before) : len(tokens) - len(after)]
    return [token.replace(_COLON, ":") for token in tokens] if hidden else tokens


@cache
def _tokenizer(language: str) -> Any:
    from sacremoses import MosesTokenizer

    return MosesTokenizer(language)
