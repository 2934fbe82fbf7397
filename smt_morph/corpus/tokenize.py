"""Moses' tokeniser and detokeniser, through sacremoses."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any

_ATTACHED_MARK = re.compile(r"[^\s.][.,;!?](?:\s|$)")
_DETACHED_MARK = re.compile(r"\s[.,;!?](?=\s|$)")


def looks_raw(lines: Sequence[str]) -> bool:
    """Whether text is still to be tokenised: its marks touch their words more often than not, or
    it has no marks but has capitals."""
    text = "\n".join(lines)
    attached, detached = (len(mark.findall(text)) for mark in (_ATTACHED_MARK, _DETACHED_MARK))
    return attached > detached if attached or detached else capitalised_share(lines) > 0.5


def capitalised_share(lines: Sequence[str]) -> float:
    """Of the lines that are not empty, the share that start with a capital."""
    starts = [line.lstrip()[0] for line in lines if line.strip()]
    return sum(map(str.isupper, starts)) / max(len(starts), 1)


def tokenize(line: str, language: str, whole: frozenset[str] = frozenset()) -> list[str]:
    """The tokens of a raw line, unescaped. Chunks whose lowercase is in `whole` are not split.

    Moses' rules see no further than the first letter of the next chunk, so each distinct chunk is
    tokenised once and plain words not at all.
    """
    chunks = line.split()
    tokens: list[str] = []
    for place, chunk in enumerate(chunks):
        if chunk.isalpha() or len(chunk) == 1 or chunk.lower() in whole:
            tokens.append(chunk)
            continue
        following = chunks[place + 1][0] if place + 1 < len(chunks) else ""
        after = "a" if following.islower() else "0" if following.isdigit() else following and "A"
        tokens += _tokenize_chunk("A" if place else "", chunk, after, language)
    return tokens


def detokenize(tokens: list[str], language: str) -> str:
    return _detokenizer(language).detokenize(tokens, unescape=False)


@lru_cache(maxsize=1 << 17)
def _tokenize_chunk(before: str, chunk: str, after: str, language: str) -> list[str]:
    tokens = _tokenizer(language).tokenize(f"{before} {chunk} {after}", escape=False)
    return tokens[len(before) : len(tokens) - len(after)]


@cache
def _tokenizer(language: str) -> Any:
    from sacremoses import MosesTokenizer

    return MosesTokenizer(language)


@cache
def _detokenizer(language: str) -> Any:
    from sacremoses import MosesDetokenizer

    return MosesDetokenizer(language)
