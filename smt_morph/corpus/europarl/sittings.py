"""From the files of a sitting to its sentences: markup, abbreviations and sentence ends."""

import html
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache
from html.entities import html5
from itertools import chain
from typing import NamedTuple

SENTENCE, PARAGRAPH, SPEECH, CHAPTER = range(4)
"""What a sentence opens."""

_STRUCTURE = re.compile(r"\s*<(P|SPEAKER|CHAPTER)\b")
_LEVELS = {"P": PARAGRAPH, "SPEAKER": SPEECH, "CHAPTER": CHAPTER}
_LABEL = re.compile(r'(?:NAME|CHAPTER ID)="?([^">]*)')
_TAG = re.compile(r"</?[A-Za-z][^<>]*>")
_ENTITY = re.compile(r"&#?\w+;")
_INVISIBLE = re.compile("[\u00ad\u200b]")
_CODES = "BG|CS|DA|DE|EL|EN|ES|ET|FI|FR|GA|HU|IT|LT|LV|MT|NL|PL|PT|RO|SK|SL|SV"
_SPOKEN_IN = re.compile(rf"(?:[-–] {{0,3}})?\( ?(?:{_CODES}) ?\)")
_LEAD_IN = re.compile(r"^(?:[\s.,–•]|-(?!\w))+")

_END = re.compile(
    r"""[.?!…](?:["'”’»)\]]| [)»])*+(?=\s+(?:["'“”„‘«»(\[¿¡–-] ?)*+(?P<next>\w))\n?|\.?\n"""
)
_LONGEST_ABBREVIATION = 3


class Passage(NamedTuple):
    """A paragraph, or a sentence."""

    text: str
    opens: int
    label: str
    """The speaker's name or the chapter's number, if it opens one."""


def read_paragraphs(lines: Iterable[str]) -> Iterator[Passage]:
    """The text of one file. An empty line ends a paragraph, as it does in NLTK's sample."""
    opens, label = PARAGRAPH, ""
    text: list[str] = []
    for line in chain(lines, [""]):
        tag = _STRUCTURE.match(line)
        if text and (tag or not line.strip()):
            yield Passage("\n".join(text), opens, label)
            opens, label, text = PARAGRAPH, "", []
        if tag:
            opens = max(opens, _LEVELS[tag[1]])
            label = " ".join([*label.split(), *_LABEL.findall(line)])
            line = line.partition(">")[2]
        if line := strip_markup(line):
            text.append(line)


def strip_markup(line: str) -> str:
    """A line without tags, entities, notes of the language spoken, and a speech's opening dash."""
    line = _ENTITY.sub(_unescape, _TAG.sub(" ", line))
    return _LEAD_IN.sub("", _SPOKEN_IN.sub(" ", _INVISIBLE.sub("", line))).rstrip()


def _unescape(entity: re.Match[str]) -> str:
    name = entity[0][1:]
    return html.unescape(entity[0]) if name[0] == "#" or name in html5 else entity[0]


def find_abbreviations(texts: Iterable[str], language: str) -> frozenset[str]:
    """Moses' list for the language, and the short words that nearly always have a full stop."""
    chunks: Counter[str] = Counter()
    for text in texts:
        chunks.update(text.replace(" .", ".").lower().split())
    found = {
        chunk[:-1]
        for chunk, count in chunks.items()
        if chunk.endswith(".")
        and len(chunk) <= _LONGEST_ABBREVIATION + 1
        and count >= 3 + 20 * (chunks[chunk[:-1]] + chunks[chunk[:-1] + ","])
    }
    return _listed_abbreviations(language) | found


@cache
def _listed_abbreviations(language: str) -> frozenset[str]:
    from sacremoses.corpus import NonbreakingPrefixes

    lists = NonbreakingPrefixes()
    listed = lists.words(language) if language in lists.available_langs else ()
    return frozenset(word for word in listed if "#NUMERIC_ONLY#" not in word)


def split_sentences(paragraph: Passage, abbreviations: frozenset[str]) -> Iterator[Passage]:
    """A sentence ends with its line, or at a stop before a capital, but not at an abbreviation."""
    text, opens, label = paragraph
    start = 0
    for end in _END.finditer(text):
        if not end[0].endswith("\n") and not end["next"].isupper():
            continue
        if end[0].rstrip() == ".":
            before = text[max(start, end.start() - 30) : end.start()].split()
            if before and _is_abbreviation(before[-1].lstrip("(\"'"), abbreviations):
                continue
        if sentence := text[start : end.end()].strip():
            yield Passage(sentence, opens, label)
            start, opens, label = end.end(), SENTENCE, ""
    if sentence := text[start:].strip():
        yield Passage(sentence, opens, label)


def _is_abbreviation(word: str, abbreviations: frozenset[str]) -> bool:
    initial = len(word) == 1 and word.isupper()
    dotted = "." in word and word[-1].isalpha()
    return initial or dotted or word in abbreviations or word.lower() in abbreviations
