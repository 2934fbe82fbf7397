"""Checking sentence pairs as they were written, without training a system."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from smt_morph.check.findings import DataCheck
from smt_morph.check.screening import PairFault, screen_pairs
from smt_morph.check.summary import check_data
from smt_morph.corpus.lines import is_path
from smt_morph.corpus.pairs import UNKNOWN, Pairs, PairSource, read_pairs
from smt_morph.corpus.parallel import Bitext, CleaningSettings
from smt_morph.corpus.text import Vocabulary
from smt_morph.support.threads import job_count
from smt_morph.text.languages import UNNAMED_LANGUAGE, language_of
from smt_morph.text.learning import learn_preparation
from smt_morph.text.preparation import prepare_text


class CheckedPairs(NamedTuple):
    check: DataCheck
    pairs: Pairs
    faults: np.ndarray

    def faulty_rows(self) -> Iterator[list[str]]:
        """A header, and then each pair that training would drop."""
        yield ["origin", "line", "fault", "source", "target"]
        for row in np.flatnonzero(self.faults).tolist():
            names = (str(fault.name) for fault in PairFault(int(self.faults[row])))
            fault = " ".join(names).lower().replace("_", "-")
            place = self.pairs.origins[row], str(self.pairs.lines[row])
            yield [*place, fault, self.pairs.source[row], self.pairs.target[row]]


def check_pairs(
    train: PairSource,
    dev: PairSource | None = None,
    test: PairSource | None = None,
    *,
    extra: Iterable[PairSource] = (),
    languages: tuple[str, str] | None = None,
    encoding: str | None = None,
    jobs: int | None = None,
) -> DataCheck:
    """What is wrong with these pairs. Each set is a file of pairs, two texts or a list of rows."""
    return checked_pairs(train, dev, test, extra, languages, encoding, jobs).check


def checked_pairs(
    train: PairSource,
    dev: PairSource | None,
    test: PairSource | None,
    extra: Iterable[PairSource],
    languages: tuple[str, str] | None,
    encoding: str | None,
    jobs: int | None,
) -> CheckedPairs:
    jobs, main = job_count(jobs), read_pairs(train, languages or UNKNOWN, encoding)
    codes = languages_of(train, main)
    further = (read_pairs(given, main.languages, encoding) for given in extra)
    pairs = Pairs.concatenate([main, *further])
    given = {name: text for name, text in (("dev", dev), ("test", test)) if text is not None}
    sets = {name: read_pairs(text, main.languages, encoding) for name, text in given.items()}
    names, origins = Vocabulary.numbering(pairs.origins)

    sides = []
    for code, column in zip(codes, ("source", "target")):
        texts = [getattr(part, column) for part in pairs.by_origin().values()]
        wanted = getattr(sets["dev"], column) if "dev" in sets else ()
        preparation = learn_preparation(texts, code or UNNAMED_LANGUAGE, dev=wanted)
        sides.append(
            [prepare_text(preparation, getattr(p, column)) for p in (pairs, *sets.values())]
        )
    words, *held_out = map(Bitext, *sides)
    screening = screen_pairs(words.source, words.target, CleaningSettings(), origins, jobs)
    check = check_data(
        words,
        screening,
        dict(zip(sets, held_out)),
        (codes[0] or "source", codes[1] or "target"),
        origins,
        names.words,
        np.array(pairs.lines),
        jobs,
    )
    return CheckedPairs(check, pairs, screening.faults)


def languages_of(given: object, pairs: Pairs) -> list[str]:
    """Those that `pairs` know of, or else those in the names of two files; "" if unknown."""
    files = given if isinstance(given, tuple | list) and len(given) == 2 else (None, None)
    named = (language_of(file) if is_path(file) else "" for file in files)
    return [code or name * (name != UNNAMED_LANGUAGE) for code, name in zip(pairs.languages, named)]
