"""How scores, differences and p-values are written in every table."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from smt_morph.evaluate.difference import Difference, describe_rule
from smt_morph.report.document import Cell, Row, Table, number

PAPER_TEST = "paper's one-sided p"
PAPER_TEST_NOTE = (
    "The paper's Wilcoxon test is one-sided, on the side on which the change fell, so it finds "
    "twice too many differences between equal systems."
)

signed = partial(number, form="+.2f")
tenths = partial(number, form=".1f")
whole = partial(number, form=",.0f")


def score(mean: float | None, spread: float | None = None) -> Cell:
    return replace(number(mean), spread=spread)


def count(value: float | None) -> Cell:
    """A whole number, or a mean of such over seeds."""
    return whole(value) if value is None or value == round(value) else number(value, ",.1f")


def change(found: Difference) -> Cell:
    return signed(found.difference, mark=found.stars)


def p_value(p: float | None) -> Cell:
    return Cell("<0.001", p) if p is not None and p < 0.001 else number(p, ".3f")


def rule_notes(differences: Sequence[Difference]) -> list[str]:
    notes = list(dict.fromkeys(describe_rule(found.side) for found in differences))
    corrected = any(found.holm_p is not None for found in differences)
    return notes + ["** also after Holm's correction."] * corrected


def difference_table(
    name: str,
    title: str,
    labels: Sequence[str],
    tested: Sequence[tuple[Sequence[str], Difference]],
    notes: Sequence[str] = (),
    paper_test: bool = False,
) -> Table:
    """Each difference with its interval and p-values. A test that none had gets no column."""
    differences = [found for _, found in tested]
    tests: dict[str, list[float | None]] = {
        "p": [found.p_value for found in differences],
        "Holm p": [found.holm_p for found in differences],
        "Wilcoxon p": [found.p("wilcoxon") for found in differences],
        PAPER_TEST: [found.p("wilcoxon", "observed") for found in differences if paper_test],
    }
    tests = {test: values for test, values in tests.items() if any(values)}
    rows = [
        Row(names, [change(found), signed(found.low), signed(found.high), *map(p_value, values)])
        for (names, found), *values in zip(tested, *tests.values())
    ]
    header = [*labels, "change", "95% from", "95% to", *tests]
    notes = [*rule_notes(differences), *notes, *[PAPER_TEST_NOTE] * (PAPER_TEST in tests)]
    return Table(name, title, header, rows, notes)
