"""The check of a corpus: the faults of its training pairs, and how its held-out sets relate."""

from collections.abc import Iterator, Sequence

import numpy as np

from smt_morph.check.duplicates import pair_keys
from smt_morph.check.findings import SHIFTED, DataCheck, Finding, counted, examples_of
from smt_morph.check.held_out import held_out_findings
from smt_morph.check.screening import PairFault, Screening, kept_rows
from smt_morph.corpus.parallel import Bitext

SERIOUS_SHARE = 0.2
"""Of the training pairs, for one kind of fault."""
_FOREIGN = PairFault.FOREIGN_SOURCE | PairFault.FOREIGN_TARGET
_LEAST_RUN = 5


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
    keys = pair_keys([train, *held_out.values()])
    lines = np.arange(1, len(train) + 1) if lines is None else lines
    findings = [
        *_training_findings(train, screening, keys[0], languages, lines),
        *_swapped_origins(screening, origins, origin_names),
        *held_out_findings(
            train.select(kept), keys[0][:, kept], held_out, keys[1:], languages, jobs
        ),
    ]
    return DataCheck(languages, len(train), len(kept), findings)


def _training_findings(
    train: Bitext,
    screening: Screening,
    keys: np.ndarray,
    languages: tuple[str, str],
    lines: np.ndarray,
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
    copy = "is a copy of its source", "are copies of their source"
    for kind, chosen, singular, plural in (
        ("empty", faults == PairFault.EMPTY, "has an empty side", "have an empty side"),
        (
            "too-long",
            faults == PairFault.TOO_LONG,
            "is too long or uneven",
            "are too long or uneven",
        ),
        ("copy", copies & unkept & (faults != PairFault.TOO_LONG), *copy),
        ("wrong-language", source, *_not_in(languages[0])),
        ("wrong-language", target & ~source, *_not_in(languages[1])),
        ("shifted", (faults == PairFault.SHIFTED) & ~copies, *SHIFTED),
        ("copy", copies & ~unkept, *copy),
        ("duplicate", repeated & worded & ~unkept, "is a duplicate", "are duplicates"),
    ):
        if not len(rows := np.flatnonzero(chosen)):
            continue
        screened = kind in ("wrong-language", "shifted")
        total = screening.screened if screened else size
        text = counted(len(rows), total, "pair", singular, plural)
        text += f" in a sample of {total:,}" * (total < size)
        text += _longest_run(rows, lines) * (kind == "shifted")
        serious = kind != "duplicate" and len(rows) > SERIOUS_SHARE * total
        examples = examples_of(train, rows, lines)
        yield Finding(
            "train", kind, len(rows), total, text, examples, bool(unkept[rows[0]]), serious
        )


def _not_in(language: str) -> tuple[str, str]:
    side = f"{language} side in another language"
    return f"has its {side}", f"have their {side}"


def _longest_run(rows: np.ndarray, lines: np.ndarray) -> str:
    run = max(np.split(rows, np.flatnonzero(np.diff(rows) > 2) + 1), key=len)
    return f" (such as lines {lines[run[0]]}-{lines[run[-1]]})" * (len(run) >= _LEAST_RUN)


def _swapped_origins(
    screening: Screening, origins: np.ndarray | None, names: Sequence[str]
) -> Iterator[Finding]:
    swapped = (screening.faults & _FOREIGN) == _FOREIGN
    for number, name in enumerate(names if origins is not None else ()):
        count, total = int(np.sum(swapped & (origins == number))), int(np.sum(origins == number))
        if 3 * count > total:
            text = f"{count:,} of the {total:,} pairs of {name} have their two languages swapped"
            yield Finding(
                "train", "swapped", count, total, text, [], screening.drops_hopeless, True
            )
