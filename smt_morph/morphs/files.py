"""Morfessor's text files: `12 talo + ssa` from Baseline, `12 talo/STM + ssa/SUF` from
Categories-MAP and FlatCat."""

import pickle
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from smt_morph.corpus.lines import display_name, open_bytes, read_lines
from smt_morph.corpus.text import Vocabulary
from smt_morph.morphs.cuts import learn_cuts
from smt_morph.morphs.labels import PRE, STM, SUF
from smt_morph.morphs.segmentation import Segmentation, list_segmentation
from smt_morph.morphs.spellings import INSIDE, spell
from smt_morph.support.errors import InputError
from smt_morph.support.ragged import offsets_of

_TAR_MAGIC = slice(257, 262)
_TAGS = {"/PRE": PRE, "/STM": STM, "/SUF": SUF, "/ZZZ": STM, "/NON": STM}


def read_segmentation(path: str | Path, encoding: str = "utf-8") -> Segmentation:
    """A segmenter that cuts the listed words as the file says, and others in the same manner."""
    name = display_name(path)
    _refuse_binary_models(path)
    rows = list(_read_rows(path, encoding))
    if not rows:
        raise InputError(f"{name}: has no segmentations")
    untagged = [number for number, _, morphs in rows if not all(map(_has_tag, morphs))]
    categorised = 2 * len(untagged) <= len(rows)  # a stray `a/STM` is an ordinary word
    if categorised and untagged:
        raise InputError(
            f"{name}, line {untagged[0]}: a morph lacks /PRE, /STM or /SUF, as others have"
        )
    listed: dict[str, list[tuple[str, int]]] = {}
    counts: dict[str, int] = {}
    for number, count, fields in rows:
        morphs = [
            (field[:-4], _TAGS[field[-4:]]) if categorised else (field, STM) for field in fields
        ]
        word = "".join(text for text, _ in morphs)
        if listed.setdefault(word, morphs) != morphs:
            raise InputError(
                f"{name}, line {number}: '{word}' is segmented otherwise on an earlier line"
            )
        counts[word] = counts.get(word, 0) + count
    spellings = spell(list(listed), categorised)
    morphs = [morph for morphs in listed.values() for morph in morphs]
    tags = np.full(len(spellings.letters), INSIDE, np.int8)
    tags[offsets_of([len(text) for text, _ in morphs])[:-1]] = [tag for _, tag in morphs]
    frequencies = np.array(list(counts.values()), np.int64)
    cuts = learn_cuts(spellings, tags, seed=0)
    return list_segmentation(Vocabulary.of(listed), frequencies, spellings, tags, categorised, cuts)


def segmentation_lines(segmentation: Segmentation) -> Iterator[str]:
    """The listed words in Morfessor's format, tagged if the method knows categories."""
    words = segmentation.words.words
    for count, morphs in zip(segmentation.counts.tolist(), segmentation.segment(words)):
        fields = ("/".join(morph) if segmentation.categorised else morph.text for morph in morphs)
        yield f"{count} {' + '.join(fields)}"


def _refuse_binary_models(path: str | Path) -> None:
    """Loading a pickle would run its code, so users export the text with their own Morfessor."""
    with open_bytes(path, str(path)) as stream:
        start = stream.read(_TAR_MAGIC.stop)
    if start.startswith(pickle.PROTO):
        raise InputError(
            f"{path}: is a binary Morfessor model; export its text with "
            f"`morfessor -l {path} -S segmentation.txt`, and give that"
        )
    if start[_TAR_MAGIC] == b"ustar":
        raise InputError(
            f"{path}: is a FlatCat archive; export its text with "
            f"`tar -xOf {path} analysis > segmentation.txt`, and give that"
        )


def _has_tag(field: str) -> bool:
    return len(field) > 4 and field[-4:] in _TAGS


def _read_rows(path: str | Path, encoding: str) -> Iterator[tuple[int, int, list[str]]]:
    """Each line's number, count and morphs."""
    for number, line in enumerate(read_lines(path, encoding), 1):
        fields = line.split()
        if not fields or fields[0].startswith("#"):
            continue
        counted = fields[0].isdecimal() and len(fields[0]) < 16
        if not counted or len(fields) % 2 or set(fields[2::2]) - {"+"}:
            raise InputError(
                f"{display_name(path)}, line {number}: not a Morfessor segmentation; "
                "expected a count and morphs, as in '12 talo + ssa'"
            )
        yield number, int(fields[0]), fields[1::2]
