"""How scores, differences and p-values are written in every table."""

from dataclasses import replace

from smt_morph.evaluate.significance import LEVEL
from smt_morph.report.document import Cell, number

SIGNIFICANT = "*"
AFTER_HOLM = "**"


def score(mean: float, spread: float | None = None) -> Cell:
    return replace(number(mean), spread=spread)


def change(difference: float, p: float = 1.0, corrected_p: float = 1.0) -> Cell:
    """A difference, marked if it is significant, and twice if it stays so when corrected."""
    mark = "" if p >= LEVEL else AFTER_HOLM if corrected_p < LEVEL else SIGNIFICANT
    return number(difference, "+.2f", mark)


def p_value(p: float) -> Cell:
    return Cell("<0.001" if p < 0.001 else f"{p:.3f}", p, SIGNIFICANT if p < LEVEL else "")


def interval(low: float, high: float) -> list[Cell]:
    return [number(low, "+.2f"), number(high, "+.2f")]


def count(value: float | None) -> Cell:
    """A whole number, or a mean of such over seeds."""
    return number(value, ",.0f" if value is None or value == round(value) else ",.1f")
