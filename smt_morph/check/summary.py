"""The check of a corpus: the faults of its training pairs, and how its held-out sets relate."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from smt_morph.check.duplicates import pair_keys
from smt_morph.check.findings import DataCheck, Finding, counted, examples_of
from smt_morph.check.held_out import held_out_findings
from smt_morph.check.screening import LEAST_PAIRS, PairFault, Screening, kept_rows
from smt_morph.corpus.parallel import Bitext

SERIOUS_SHARE = 0.2
"""Of the training pairs, for one kind of fault."""
LEAST_CORRELATION = 0.25
"""Of the lengths of sentences and their translations. It is usually over 0.7."""
_FOREIGN = PairFault.FOREIGN_SOURCE | PairFault.FOREIGN_TARGET
_LEAST_RUN = 5


class PairPlaces(NamedTuple):
    """Where the training pairs come from."""

    lines: np.ndarray
    origins: np.ndarray
    names: list[str]
    """For each origin, such as " of extra"; empty if there is only one."""


def check_data(
    train: Bitext,
    screening: Screening,
    held_out: dict[str, Bitext],
    languages: tuple[str, str],
    origins: np.ndarray | None = None,
    origin_names: Sequence[str] = (),
    lines: np.ndarray | None = None,
    jobs: int | None = None,
) -> DataCheck:
    """All that is worth saying of the text that `screening` judged, and of the `held_out` sets.

    `lines` are the training pairs' numbers in their files. A set with swapped sides is refused.
    """
    kept = kept_rows(screening)
    languages = ("source", "target") if languages[0] == languages[1] else languages
    keys = pair_keys([train, *held_out.values()])
    lines = np.arange(1, len(train) + 1) if lines is None else lines
    origins = np.zeros(len(train), np.int32) if origins is None else origins
    names = [f" of {name}" for name in origin_names] if len(origin_names) > 1 else [""]
    places = PairPlaces(lines, origins, names)
    findings = [
        *_training_findings(train, screening, keys[0], languages, places),
        *_unrelated_sides(train, places, kept),
        *_swapped_origins(screening, places),
        *held_out_findings(train.select(kept), keys[0], held_out, keys[1:], languages, jobs),
    ]
    return DataCheck(languages, len(train), len(kept), findings)


def _training_findings(
    train: Bitext,
    screening: Screening,
    keys: np.ndarray,
    languages: tuple[str, str],
    places: PairPlaces,
) -> Iterator[Finding]:
    faults, size = screening.faults, len(train)
    unkept = np.ones(size, bool)
    unkept[kept_rows(screening)] = False
    repeated = np.ones(size, bool)
    repeated[np.unique(keys[0] * 3 + keys[1], return_index=True)[1]] = False
    worded = (keys != 0).all(axis=0)
    copies = worded & (keys[0] == keys[1])
    source, target = (
        ((faults & fault) > 0) & ~copies
        for fault in (PairFault.FOREIGN_SOURCE, PairFault.FOREIGN_TARGET)
    )
    for kind, chosen, about in (
        ("empty", faults == PairFault.EMPTY, ""),
        ("too-long", faults == PairFault.TOO_LONG, ""),
        ("copy", copies & unkept & (faults != PairFault.TOO_LONG), ""),
        ("wrong-language", source, f"the {languages[0]} side"),
        ("wrong-language", target & ~source, f"the {languages[1]} side"),
        ("shifted", (faults == PairFault.SHIFTED) & ~copies, ""),
        ("copy", copies & ~unkept, ""),
        ("duplicate", repeated & worded & ~unkept, ""),
    ):
        if not len(rows := np.flatnonzero(chosen)):
            continue
        screened = kind in ("wrong-language", "shifted")
        total = screening.screened if screened else size
        text = counted(kind, len(rows), total, "pair", about)
        text += f" in a sample of {total:,}" * (total < size)
        text += _longest_run(rows, places) * (kind == "shifted")
        serious = kind != "duplicate" and len(rows) > SERIOUS_SHARE * total
        examples, dropped = examples_of(train, rows, places.lines), bool(unkept[rows[0]])
        yield Finding("train", kind, len(rows), total, text, examples, dropped, serious)


def _longest_run(rows: np.ndarray, places: PairPlaces) -> str:
    breaks = (np.diff(rows) > 2) | (np.diff(places.origins[rows]) != 0)
    run = max(np.split(rows, np.flatnonzero(breaks) + 1), key=len)
    span = f"{places.lines[run[0]]}-{places.lines[run[-1]]}{places.names[places.origins[run[0]]]}"
    return f" (such as lines {span})" * (len(run) >= _LEAST_RUN)


def _unrelated_sides(train: Bitext, places: PairPlaces, kept: np.ndarray) -> Iterator[Finding]:
    """If all of a text is shifted, no lexicon can be learnt to show it. But its lengths do."""
    lengths = np.log1p([train.source.lengths, train.target.lengths])
    sentences = kept[lengths[:, kept].min(axis=0) > np.log1p(2)]
    for number, name in enumerate(places.names):
        rows = sentences[places.origins[sentences] == number]
        if len(rows) < 2 * LEAST_PAIRS or lengths[:, rows].std(axis=1).min() < 0.2:
            continue
        if np.corrcoef(lengths[:, rows])[0, 1] < LEAST_CORRELATION:
            text = f"the two sides{name} do not seem to match: their lengths disagree"
            text += _best_shift(lengths[:, rows[0] : rows[-1] + 1])
            yield Finding("train", "mismatch", len(rows), len(rows), text, serious=True)


def _best_shift(lengths: np.ndarray) -> str:
    """Advice, if the lengths would agree with one side moved."""
    scaled = (lengths - lengths.mean(axis=1, keepdims=True)) / lengths.std(axis=1, keepdims=True)
    size = 2 * scaled.shape[1]
    source, target = np.fft.rfft(scaled, size)
    correlations = np.fft.irfft(source * target.conj(), size) / scaled.shape[1]
    shift = min(best := int(correlations.argmax()), size - best)
    return f", but would agree if one were moved by {shift} lines" * bool(correlations[best] > 0.4)


def _swapped_origins(screening: Screening, places: PairPlaces) -> Iterator[Finding]:
    swapped, dropped = (screening.faults & _FOREIGN) == _FOREIGN, screening.drops_hopeless
    for number, name in enumerate(places.names):
        own = swapped[places.origins == number]
        if 3 * (count := int(own.sum())) > len(own):
            text = f"{count:,} of the {len(own):,} pairs{name} have their two languages swapped"
            yield Finding("train", "swapped", count, len(own), text, [], dropped, serious=True)
