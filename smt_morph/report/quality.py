"""A run's scores and their differences: the paper's tables 2 to 7, and the tests behind them."""

from functools import partial
from itertools import starmap

from smt_morph.evaluate.significance import RESAMPLES, describe_blocks
from smt_morph.experiment.results import Comparison, Difference
from smt_morph.report import published
from smt_morph.report.cells import change, interval, p_value, score
from smt_morph.report.document import Cell, Plot, Row, Section, Table, number
from smt_morph.report.finding import wilcoxon_p
from smt_morph.report.layout import Grid, Line, arrow, contrast, direction_of
from smt_morph.report.plots import draw_comparison, draw_overview, interval_key

LONGEST_OPEN_TABLE = 12

signed = partial(number, form="+.2f")


def quality_section(grid: Grid) -> Section:
    parts: list[str | Table | Plot] = [_bleu_table(grid)]
    compared = [c for c in grid.comparisons if c.paper_table not in published.SETTING_TITLES]
    if compared:
        parts.append(_change_table(grid, 7, "Change in BLEU", compared))
    if main := grid.main_comparison:
        title = f"{contrast(main)}, by direction. {interval_key([main])}"
        parts.append(Plot("main-differences", title, partial(draw_comparison, main)))
    if len(compared) > 1:
        title = f"Change in BLEU in each comparison. {interval_key(compared)}"
        parts.append(Plot("differences", title, partial(draw_overview, compared)))
    note = "An F-score on letter n-grams, which gives credit for a word with a wrong ending."
    parts.append(grid.table("chrf", "chrF", grid.lines(lambda r: number(r.chrf)), [note]))
    return Section("Translation quality", parts)


def settings_section(grid: Grid) -> Section:
    """Tables 2 to 5, for the experiments that repeat them."""
    parts: list[str | Table | Plot] = []
    shown = []
    for table, title in published.SETTING_TITLES.items():
        if compared := [c for c in grid.comparisons if c.paper_table == table]:
            parts.append(_change_table(grid, table, title, compared))
            shown += compared
    if shown:
        title = f"Change in BLEU with each setting. {interval_key(shown)}"
        parts.append(Plot("setting-differences", title, partial(draw_overview, shown)))
    return Section("Models and phrase lengths", parts)


def tests_section(grid: Grid) -> Section:
    if not grid.comparisons:
        return Section("Significance", _seed_tables(grid))
    method = (
        f"The Wilcoxon signed-rank test is exact, on the BLEU of {_blocks(grid)}. The paired "
        f"bootstrap draws {RESAMPLES:,} test sets with replacement, and gives the intervals. Both "
        "are one-sided in the direction of the change, as in the paper, so where no direction was "
        "predicted a p-value should be doubled. Holm's correction runs across the directions of "
        "one comparison. With several tuning seeds, the tests are on the mean of their scores."
    )
    found = [(c, difference) for c in grid.comparisons for difference in c.differences]
    columns = ["comparison", "direction", "change", "95% from", "to"]

    def table(name: str, title: str, tests: list[str], cells: list[list[Cell]]) -> Table:
        labels = ([contrast(c), arrow(direction_of(difference))] for c, difference in found)
        rows = list(map(Row, labels, cells))
        folded = len(rows) > LONGEST_OPEN_TABLE
        return Table(name, title, [*columns, *tests], rows, ["* p < 0.05."], folded=folded)

    bleu = table(
        "bleu-tests",
        "Tests of the changes in BLEU",
        ["Wilcoxon p", "Holm", "bootstrap p", "Holm"],
        [_bleu_tests(difference) for _, difference in found],
    )
    chrf = table(
        "chrf-tests",
        "Tests of the changes in chrF",
        ["bootstrap p"],
        [
            [signed(d.chrf), *interval(*d.chrf_interval), p_value(d.chrf_bootstrap_p)]
            for _, d in found
        ],
    )
    return Section("Significance", [method, bleu, chrf, *_seed_tables(grid)])


def _bleu_tests(found: Difference) -> list[Cell]:
    tests = wilcoxon_p(found), found.holm_wilcoxon_p, found.bootstrap_p, found.holm_bootstrap_p
    return [signed(found.bleu), *interval(*found.bleu_interval), *map(p_value, tests)]


def _several_seeds(grid: Grid) -> bool:
    return any(len(result.seeds) > 1 for result in grid.results.results)


def _bleu_table(grid: Grid) -> Table:
    lines = grid.lines(lambda r: score(r.bleu, r.bleu_spread if len(r.seeds) > 1 else None))
    lines += grid.quoted_units(published.BLEU, number)
    notes = ["Mean ± standard deviation over tuning seeds."] * _several_seeds(grid)
    return grid.table("table-6", "Table 6. BLEU, on words", lines, notes, headline=True)


def _change_table(grid: Grid, table: int, title: str, comparisons: list[Comparison]) -> Table:
    lines = []
    for comparison in comparisons:
        cells = {
            direction_of(found): change(found.bleu, wilcoxon_p(found), found.holm_wilcoxon_p)
            for found in comparison.differences
        }
        lines.append(Line(contrast(comparison), cells))
        if comparison.paper_table == table:
            lines += grid.quoted("published", published.CHANGES[table], signed)
    notes = [
        f"* p < 0.05 by the one-sided Wilcoxon test on {_blocks(grid)}; "
        "** also after Holm's correction across the row."
    ]
    if any(line.published for line in lines):
        notes.append("The paper's marks are not shown.")
    notes += [f"{contrast(c)}: {c.title}." for c in comparisons if c.title and not c.paper_table]
    title = f"Table {table}. {title}"
    return grid.table(f"table-{table}", title, lines, notes, signed, "comparison", table == 7)


def _blocks(grid: Grid) -> str:
    sizes = sorted({result.test_sentences for result in grid.results.results})
    return " or ".join(map(describe_blocks, sizes))


def _seed_tables(grid: Grid) -> list[Table]:
    if not _several_seeds(grid):
        return []
    lines: dict[str, dict[published.Direction, Cell]] = {}
    for result in grid.results.results:
        for seed in result.seeds:
            cells = lines.setdefault(f"{result.system}, seed {seed.seed}", {})
            cells[direction_of(result)] = number(seed.bleu)
    return [grid.table("seeds", "BLEU with each tuning seed", list(starmap(Line, lines.items())))]
