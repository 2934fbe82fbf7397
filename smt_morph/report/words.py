"""What happens to words: the paper's table 9 and its sections 4.2, 4.3 and 4.5."""

from collections.abc import Collection, Sequence
from functools import partial

from smt_morph.evaluate.word_kinds import KINDS
from smt_morph.experiment.results import Result
from smt_morph.report import published
from smt_morph.report.cells import count
from smt_morph.report.document import Cell, Row, Section, Table, number
from smt_morph.report.layout import Grid, arrow

whole = partial(number, form=",.0f")
tenths = partial(number, form=".1f")


def untranslated_section(grid: Grid) -> Section:
    sizes = sorted({result.test_sentences for result in grid.results.results})
    lines = grid.lines(lambda result: count(result.untranslated_sentences))
    quoted = grid.quoted_units(published.UNTRANSLATED, count)
    notes = [f"The paper's are of {published.TEST_SENTENCES:,} sentences of 5 to 15 words."]
    title = f"Table 9. Sentences not fully translated, of {' or '.join(f'{n:,}' for n in sizes)}"
    table = grid.table("table-9", title, lines + quoted, notes * bool(quoted), whole, headline=True)
    return Section("Untranslated words", [table, *_kind_tables(grid)])


def _kind_tables(grid: Grid) -> list[Table]:
    def row(labels: Sequence[str], results: Collection[Result]) -> Row:
        keys = [f"untranslated_{kind}" for kind in (*KINDS, "words")]
        return Row(labels, [whole(sum(r.analysis.get(key, 0) for r in results)) for key in keys])

    summed = [row([system], found.values()) for system, found in grid.systems.items() if found]
    apart = [
        row([system, arrow(direction)], [found[direction]])
        for direction in grid.directions
        for system, found in grid.systems.items()
        if direction in found
    ]
    key = "; ".join(f"{kind}: {meaning}" for kind, meaning in KINDS.items() if kind != meaning)
    notes = [
        "Words that were wholly or partly copied, summed over a system's finished directions. "
        f"Kinds are guessed from the training vocabulary, and the first that fits counts ({key})."
    ]
    header, title = [*KINDS, "all"], "Untranslated words by kind"
    tables = [Table("untranslated-kinds", title, ["system", *header], summed, notes)]
    if len(grid.directions) > 1:
        header, title = ["system", "direction", *header], f"{title} and direction"
        tables.append(Table("untranslated-directions", title, header, apart, folded=True))
    return tables


def morphology_section(grid: Grid) -> Section:
    lines = grid.lines(lambda result: number(result.analysis.get("bleu_base_forms")))
    notes = [
        "Translations and references reduced to base forms by simplemma; a language that it lacks "
        "has no figure."
    ]
    if ("sv", "fi") in grid.directions:
        notes.append(
            "The paper (§4.3) tried sv→fi with FINTWOL: scores rose by about 5 points, and morphs "
            "gained 0.2 on words."
        )
    tables = [grid.table("base-forms", "BLEU on base forms", lines, notes)]

    def share(result: Result) -> Cell:
        splitting = result.analysis.get("split_word_sentences", 0)
        return tenths(100 * splitting / result.test_sentences)

    if lines := [line for line in grid.lines(share) if grid.units(line.label) == "morph"]:
        notes = ["A boundary on either side counts."]
        if grid.corpus_notes:
            notes.append(
                "The paper (§4.5), on shorter sentences, found two thirds between Danish and "
                "Swedish, and one third to and from Finnish."
            )
        title = "Sentences with a phrase boundary inside a word, %"
        tables.append(grid.table("inner-boundaries", title, lines, notes, tenths))
    return Section("Endings and inner boundaries", tables)
