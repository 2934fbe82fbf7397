"""What was found in the data, and learnt about its spelling, before any system was trained."""

from smt_morph.check.findings import DataCheck
from smt_morph.report.data import alike
from smt_morph.report.document import Row, Section, Table
from smt_morph.report.layout import Grid, direction_of, plural

MOST_EXAMPLES = 3
EXAMPLE_LETTERS = 60
LONGEST_OPEN_TABLE = 60


def check_section(grid: Grid) -> Section:
    tables = [_finding_table(grid), _letter_table(grid), _rule_table(grid), _held_out_table(grid)]
    return Section("Checks and spelling", tables)


def _finding_table(grid: Grid) -> Table:
    def short(example: str) -> str:
        return example if len(example) <= EXAMPLE_LETTERS else f"{example[:EXAMPLE_LETTERS]}…"

    rows: list[Row] = []
    for pair in grid.results.data:
        if not pair.check:
            continue
        check, name = DataCheck.from_json(pair.check), "–".join(pair.languages)
        kept = f"{check.kept:,} of {plural(check.pairs, 'pair')} are kept"
        rows.append(Row([name, "train", kept, ""], starts_group=bool(rows)))
        for found in check.findings:
            examples = "; ".join(map(short, found.examples[:MOST_EXAMPLES]))
            rows.append(Row([name, found.part, found.text + "; dropped" * found.dropped, examples]))
    header, folded = ["pair", "part", "finding", "examples"], len(rows) > LONGEST_OPEN_TABLE
    return Table("data-check", "The check of the data", header, rows, folded=folded)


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
