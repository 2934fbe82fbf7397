"""From the result files of a translation run to its `results.json`, with the tests between them."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from smt_morph.check.findings import DataCheck
from smt_morph.evaluate.difference import Difference
from smt_morph.evaluate.significance import compare_systems, corrected
from smt_morph.experiment.plan import ResultFile
from smt_morph.experiment.records import Record
from smt_morph.experiment.results import MAIN_TEST, Results, Run
from smt_morph.experiment.rows import (
    Comparison,
    DirectionTest,
    PairFindings,
    Result,
    SegmenterScore,
    TestSet,
    TestText,
    UnitCounts,
)
from smt_morph.support.errors import InputError


class SlotFigures(Record):
    rows: dict[str, Result] = {}
    texts: dict[str, TestText] = {}
    """Both by test set."""
    unit_counts: list[UnitCounts] = []
    boundary_scores: list[SegmenterScore] = []
    data: PairFindings | None = None


def gather_results(
    record: Results, files: Sequence[ResultFile], comparisons: Sequence[Comparison], folder: Path
) -> Results:
    slots = [SlotFigures.model_validate(file.figures) for file in files]
    counts: dict[tuple[str, ...], UnitCounts] = {}
    for counted in (counted for slot in slots for counted in slot.unit_counts):
        key = counted.system, counted.pair, counted.language, counted.unit
        if counted.ngrams is not None or key not in counts:
            counts[key] = counted
    boundaries = {(b.system, b.language): b for slot in slots for b in slot.boundary_scores}
    systems = list(record.systems)
    record.unit_counts = [counts[k] for k in sorted(counts, key=lambda k: (systems.index(k[0]), k))]
    record.boundary_scores = list(boundaries.values())

    findings = [slot.data for slot in slots if slot.data]
    record.data = sorted(
        {d.languages: d for d in reversed(findings)}.values(), key=lambda d: d.languages
    )
    record.cautions += dict.fromkeys(caution for slot in slots for caution in _cautions(slot))

    tests: dict[str, TestSet] = {}
    for name in sorted({name for slot in slots for name in slot.rows}):
        rows = [slot.rows[name] for slot in slots if name in slot.rows]
        texts = {
            slot.texts[name].direction: slot.texts[name] for slot in slots if name in slot.rows
        }
        run, earlier = Run(folder, name), _earlier(Run(folder, name), record)
        tested = (_compare(comparison, rows, run, earlier) for comparison in comparisons)
        tests[name] = TestSet(
            results=rows,
            comparisons=[comparison for comparison in tested if comparison.differences],
            texts=[texts[direction] for direction in sorted(texts)],
        )
    main = MAIN_TEST if MAIN_TEST in tests else min(tests, default=MAIN_TEST)
    first = tests.pop(main, TestSet())
    return record.model_copy(update={**dict(first), "test_set": main, "other_tests": tests}).on(
        main
    )


def _cautions(slot: SlotFigures) -> Iterator[str]:
    if data := slot.data:
        pair = "-".join(data.languages)
        yield from (f"{pair}: {text}." for text in DataCheck.from_json(data.check).warnings())
        if parts := " and ".join(data.held_out):
            yield f"{pair}: lines were held out of the training text as {parts}."
    for name, text in slot.texts.items():
        yield from (f"{name}.{text.target}: {note}" for note in text.notes)


def _earlier(run: Run, record: Results) -> Results | None:
    """The folder's last results, if this very code made their tests."""
    with suppress(InputError):
        return run.results if run.results.versions == record.versions else None
    return None


def _compare(
    comparison: Comparison, rows: list[Result], run: Run, earlier: Results | None
) -> Comparison:
    baselines = {row.direction: row for row in rows if row.system == comparison.baseline}
    own = [row for row in rows if row.system == comparison.system and row.direction in baselines]
    family = []
    for row in own:
        pair = baselines[row.direction], row
        if not (found := earlier and _known_test(earlier, comparison, pair)):
            old, new = (run.statistics(r.system, r.source, r.target) for r in pair)
            found = compare_systems(old, new, side=comparison.side)
        family.append(
            {key: test.model_copy(update={"holm_p": None}) for key, test in found.items()}
        )
    tests = [
        DirectionTest(source=row.source, target=row.target, metrics=metrics)
        for row, metrics in zip(own, corrected(family) if family else ())
    ]
    return comparison.model_copy(update={"differences": tests})


def _known_test(
    earlier: Results, comparison: Comparison, pair: tuple[Result, Result]
) -> dict[str, Difference] | None:
    """Resampling again would be most of the work of a finished run."""
    if any(earlier.result(row.system, row.source, row.target) != row for row in pair):
        return None
    wanted = comparison.system, comparison.baseline, comparison.side, pair[0].direction
    tests = ((old, test) for old in earlier.comparisons for test in old.differences)
    found = (t.metrics for c, t in tests if (c.system, c.baseline, c.side, t.direction) == wanted)
    return next(found, None)
