"""What happens to words: which stay untranslated, their endings, and boundaries inside them."""

from smt_morph.evaluate.word_kinds import KINDS
from smt_morph.experiment.rows import Result
from smt_morph.report.cells import count, tenths, whole
from smt_morph.report.document import Cell, Section, Table, number
from smt_morph.report.layout import Grid


def untranslated_section(grid: Grid) -> Section:
    fewest, *rest = sorted({result.test_sentences for result in grid.results.results})
    lines = grid.lines(lambda result: count(result.untranslated_sentences))
    lines = [line for line in lines if grid.units(line.label)] + grid.quoted("untranslated", count)
    title = f"Sentences not fully translated, of {fewest:,}" + (f" to {rest[-1]:,}" if rest else "")
    table = grid.table("untranslated", title, lines, mean=whole, headline=True)
    return Section("Untranslated words", [table, *_kind_tables(grid)])


def _kind_tables(grid: Grid) -> list[Table]:
    def cells(results: list[Result]) -> list[Cell]:
        keys = [f"untranslated_{kind}" for kind in (*KINDS, "words")]
        return [whole(sum(result.analysis.get(key, 0) for result in results)) for key in keys]

    key = "; ".join(f"{kind}: {meaning}" for kind, meaning in KINDS.items() if kind != meaning)
    note = (
        "Words that were wholly or partly copied. Kinds are guessed from the training vocabulary, "
        f"and the first that fits counts ({key})."
    )
    systems = [system for system, found in grid.systems.items() if found and grid.units(system)]
    title = "Untranslated words by kind"
    return grid.summaries("untranslated-kinds", title, [*KINDS, "all"], cells, systems, [note])


def morphology_section(grid: Grid) -> Section:
    lines = grid.lines(lambda result: number(result.analysis.get("bleu_base_forms")))
    note = (
        "Translations and references reduced to base forms by simplemma; a language that it lacks "
        "has no figure."
    )
    base_forms = grid.table("base-forms", "BLEU on base forms", lines, [note])

    def share(result: Result) -> Cell:
        return tenths(100 * result.analysis.get("split_word_sentences", 0) / result.test_sentences)

    lines = [line for line in grid.lines(share) if grid.units(line.label) == "morph"]
    title = "Sentences with a phrase boundary inside a word, %"
    inner = grid.table(
        "inner-boundaries", title, lines, ["A boundary on either side counts."], tenths
    )
    return Section("Endings and inner boundaries", [base_forms, inner])
