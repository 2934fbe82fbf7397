"""What was found in the data, and learnt about its spelling, before any system was trained."""

from collections import Counter
from itertools import chain

from smt_morph.check.findings import DataCheck
from smt_morph.report.cells import count
from smt_morph.report.data import alike
from smt_morph.report.document import Row, Section, Table
from smt_morph.report.layout import Grid, direction_of

MOST_EXAMPLES = 2
EXAMPLE_LETTERS = 70
LONGEST_OPEN_TABLE = 12


def check_section(grid: Grid) -> Section:
    checked = (pair for pair in grid.results.data if pair.check)
    checks = {"–".join(pair.languages): DataCheck.from_json(pair.check) for pair in checked}
    tables = [_count_table(checks), _finding_table(checks), _letter_table(grid), _rule_table(grid)]
    return Section("Checks and spelling", [*tables, _held_out_table(grid)])


def _count_table(checks: dict[str, DataCheck]) -> Table:
    counts = {name: Counter[str]() for name in checks}
    for name, check in checks.items():
        for found in check.findings:
            if found.part == "train":
                counts[name][found.kind.replace("-", " ")] += found.count
            elif found.kind == "overlap":
                counts[name][f"{found.part} lines in train"] += found.count
    kinds = sorted(dict.fromkeys(chain(*counts.values())), key=lambda kind: kind.endswith("train"))
    rows = [
        Row([name], list(map(count, [check.pairs, check.kept, *(counts[name][k] for k in kinds)])))
        for name, check in checks.items()
    ]
    title = "Training pairs, and what the check found among them"
    return Table("data-check", title, ["pair", "pairs", "kept", *kinds], rows)


def _finding_table(checks: dict[str, DataCheck]) -> Table:
    def short(example: str) -> str:
        return example if len(example) <= EXAMPLE_LETTERS else f"{example[:EXAMPLE_LETTERS]}…"

    rows: list[Row] = []
    for name, check in checks.items():
        for found in check.findings:
            examples = "; ".join(map(short, found.examples[:MOST_EXAMPLES]))
            labels = [name, found.part, found.text + "; dropped" * found.dropped, examples]
            rows.append(Row(labels, starts_group=bool(rows) and found is check.findings[0]))
    header, folded = ["pair", "part", "finding", "examples"], len(rows) > LONGEST_OPEN_TABLE
    return Table("data-findings", "All that the check found", header, rows, folded=folded)


def _letter_table(grid: Grid) -> Table:
    learnt = [
        (language, " ".join(letters), result.system)
        for result in grid.results.results
        for language, letters in result.letters.items()
        if letters
    ]
    rows = [
        Row([*group[0][:2], grid.names(system for *_, system in group)])
        for group in alike(sorted(learnt), lambda item: item[:2])
    ]
    notes = ["The training text uses these marks inside words, so words are not split at them."]
    return Table(
        "letters", "Marks taken for letters", ["language", "marks", "systems"], rows, notes
    )


def _rule_table(grid: Grid) -> Table:
    learnt = [
        ("–".join(sorted(direction_of(result))), language, origin, ", ".join(rules), result.system)
        for result in grid.results.results
        for language, origins in result.spelling.items()
        for origin, rules in origins.items()
        if rules
    ]
    rows = [
        Row([*group[0][:4], grid.names(system for *_, system in group)])
        for group in alike(sorted(learnt), lambda item: item[:4])
    ]
    header = ["pair", "language", "text", "rules", "systems"]
    notes = ["They bring training text into the spelling of the development set."]
    return Table("spelling", "Spelling rules", header, rows, notes)


def _held_out_table(grid: Grid) -> Table:
    rows = [
        Row(["–".join(pair.languages), part, lines])
        for pair in grid.results.data
        for part, lines in pair.held_out.items()
    ]
    title = "Lines held out of the training text"
    return Table("held-out", title, ["pair", "as", "lines"], rows, folded=True)
