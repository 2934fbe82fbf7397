"""Holding out development and test pairs that the rest of the text does not give away."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import groupby
from pathlib import Path

import regex
import xxhash

from smt_morph.corpus.lines import FileError, write_lines
from smt_morph.corpus.pairs import Pairs
from smt_morph.support.errors import InputError
from smt_morph.support.files import replacing
from smt_morph.support.progress import log

MOST_PAIRS = 1000
SHARE = 10
"""Unless a size is given, each set takes one pair in this many."""
LONGEST = 60
"""Words. Longer lines are paragraphs, which make tuning slow; they are taken last."""
_NO_LETTER = regex.compile(r"[^\p{L}\p{M}\p{N}\n]+")


def gist(line: str) -> str:
    """A line without case, spacing and punctuation. Lines with one gist count as duplicates."""
    return _NO_LETTER.sub("", line.casefold())


def hold_out(
    pairs: Pairs,
    parts: Sequence[str] = ("dev",),
    others: Sequence[Pairs] = (),
    size: int | None = None,
) -> dict[str, Pairs]:
    """`size` pairs for each of `parts`, and the rest as "train".

    Neither side of a held-out pair stands in another set or in `others`. The choice follows from a
    hash of the text, so both directions get the same pairs, and a few more rows change few of them.
    """
    if size is not None and size < 1:
        raise InputError(f"cannot hold out {size} pairs; give a size of at least 1")
    gists = [(gist(source), gist(target)) for source, target in zip(pairs.source, pairs.target)]
    elsewhere = {gist(line) for other in others for line in (*other.source, *other.target)}
    copies = Counter(gists)
    partners = Counter(side for pair in copies for side in set(pair))
    first_rows = {pair: row for row, pair in reversed(list(enumerate(gists)))}

    def rank(pair: tuple[str, str]) -> tuple[bool, bool, bool, int]:
        lines = pairs.source[first_rows[pair]], pairs.target[first_rows[pair]]
        words = max(len(line.split()) for line in lines)
        chance = xxhash.xxh3_64_intdigest("\n".join(sorted(pair)).encode())
        return pair[0] == pair[1], not 1 < words <= LONGEST, copies[pair] > 1, chance

    free = [p for p in copies if all(s and partners[s] == 1 and s not in elsewhere for s in p)]
    wanted = size or max(1, min(MOST_PAIRS, len(copies) // SHARE))
    each = min(wanted, len(free) // len(parts), (len(copies) - 1) // len(parts))
    if each < (size or 1):
        raise FileError(
            pairs.name,
            f"has {len(free)} pairs that stand nowhere else, too few to hold out {wanted} for "
            f"{' and for '.join(parts)} and train on the rest; give a separate {parts[0]} set",
        )
    chosen = sorted(free, key=rank)[: each * len(parts)]
    taken = set(chosen)
    sets = {"train": pairs.select(row for row, pair in enumerate(gists) if pair not in taken)}
    for number, part in enumerate(parts):
        sets[part] = pairs.select(sorted(first_rows[p] for p in chosen[number :: len(parts)]))
        lines = line_ranges(sets[part].lines[:5]) + ", ..." * (each > 5)
        log.info(
            "%s: held out %d of %d pairs as %s (lines %s)",
            pairs.name,
            each,
            len(pairs),
            part,
            lines,
        )
    return sets


def write_sets(sets: dict[str, Pairs], languages: tuple[str, str], folder: Path) -> None:
    """Write `PART.LANG` for each set, and which lines the held-out ones took."""
    with replacing(folder, "corpus") as draft:
        for part, pairs in sets.items():
            for language, lines in zip(languages, (pairs.source, pairs.target)):
                write_lines(draft / f"{part}.{language}", lines)
        taken = (f"{part}: {line_ranges(p.lines)}" for part, p in sets.items() if part != "train")
        write_lines(draft / "held-out-lines.txt", taken)


def line_ranges(lines: Iterable[int]) -> str:
    """Rising numbers as "3, 7-9"."""
    runs = ([n for _, n in run] for _, run in groupby(enumerate(lines), lambda at: at[1] - at[0]))
    return ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
