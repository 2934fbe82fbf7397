"""Results as HTML, for their `_repr_html_`."""

from smt_morph.evaluate.compare import FileComparison
from smt_morph.evaluate.metrics import METRICS
from smt_morph.experiment.results import Results, Run
from smt_morph.report.cells import count
from smt_morph.report.comparison import comparison_tables
from smt_morph.report.document import Row, Table, number
from smt_morph.report.layout import arrow, direction_of
from smt_morph.report.rendering import render
from smt_morph.report.runs import describe_run
from smt_morph.report.search import PhraseMatches
from smt_morph.report.traces import StudiedSentence, TracedSentence

Shown = Run | Results | FileComparison | PhraseMatches | TracedSentence | StudiedSentence


def html_of(value: Shown) -> str:
    return render("notebook.html", parts=_parts(value))


def _parts(value: Shown) -> list[str | Table]:
    match value:
        case Run():
            document = describe_run(value)
            tables = [table for table in document.tables if table.headline]
            return [*document.cautions, document.result, *tables]
        case Results():
            return [*filter(None, [value.corpus.note]), *value.cautions, _result_table(value)]
        case FileComparison():
            return [*comparison_tables(value)]
        case PhraseMatches():
            return [_pair_table(value)]
        case TracedSentence():
            return [f"{value.number}. {value.source}", _phrase_table(value, "")]
        case StudiedSentence():
            first = next(iter(value.outputs.values()))
            outputs = [_phrase_table(output, f"{name}: ") for name, output in value.outputs.items()]
            return [f"{first.number}. {first.source}", f"Reference: {value.reference}", *outputs]


def _result_table(results: Results) -> Table:
    metrics = [key for key in METRICS if any(key in row.scores for row in results.results)]
    rows = [
        Row(
            [row.system, arrow(direction_of(row))],
            [*(number(row.scores.get(key)) for key in metrics), number(row.length_ratio)],
        )
        for row in results.results
    ]
    header = ["system", "direction", *(METRICS[key].name for key in metrics), "length"]
    return Table("results", results.experiment, header, rows)


def _pair_table(found: PhraseMatches) -> Table:
    names = list(found.pairs[0].scores) if found.pairs else []
    rows = [
        Row(
            [" ".join(pair.source), " ".join(pair.target)],
            [count(pair.extractions), *(number(pair.scores[name], ".3g") for name in names)],
        )
        for pair in found.pairs
    ]
    title = f"{len(rows):,} of {found.total:,} phrase pairs"
    return Table("pairs", title, ["source", "target", "in training", *names], rows)


def _phrase_table(sentence: TracedSentence, label: str) -> Table:
    sides = zip(
        *((" ".join(phrase.source), " ".join(phrase.target)) for phrase in sentence.phrases)
    )
    return Table("phrases", label + sentence.translation, sentence.titles, list(map(Row, sides)))
