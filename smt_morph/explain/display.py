"""An explanation as plain text, and as HTML for notebooks."""

from collections.abc import Iterator
from html import escape
from typing import NamedTuple

from rich.cells import cell_len

from smt_morph.explain.explanation import ExplainedPhrase, Explanation, Shares, title_of
from smt_morph.explain.verdicts import total

RIVALS_SHOWN = 3
PRUNED = {
    "none": "the search pruned nothing",
    "beam": "the search reached its beam",
    "pop limit": "the search reached its beam and its pop limit",
}


class Paragraph(NamedTuple):
    heading: str
    note: str
    rows: list[list[str]]
    """The first is the header."""
    labels: int = 0
    """How many columns are not numbers."""


def as_text(explanation: Explanation) -> str:
    blocks = [
        "\n".join([section.heading, *filter(None, [section.note]), *_text_rows(section)])
        for section in _sections(explanation)
    ]
    return "\n\n".join(blocks)


def as_html(explanation: Explanation) -> str:
    parts = []
    for heading, note, rows, labels in _sections(explanation):
        parts.append(f'<p dir="auto"><b>{escape(heading)}</b><br>{escape(note)}</p><table>')
        for number, row in enumerate(rows):
            tag, sides = "td" if number else "th", ["start"] * labels + ["right"] * len(row)
            cells = (
                f'<{tag} style="text-align:{side}"><bdi>{escape(cell)}</bdi></{tag}>'
                for cell, side in zip(row, sides)
            )
            parts.append(f"<tr>{''.join(cells)}</tr>")
        parts.append("</table>")
    return f"<div>{''.join(parts)}</div>"


def _sections(explanation: Explanation) -> Iterator[Paragraph]:
    phrases, pruned = explanation.phrases, PRUNED[explanation.pruning]
    yield Paragraph(explanation.translation, f"score {explanation.score:.2f}; {pruned}", [])
    if phrases:
        yield Paragraph("Why this", "", _share_rows(phrases, {"all": explanation.contributions}), 2)
    if rivals := [row for phrase in phrases for row in _rival_rows(phrase)]:
        yield Paragraph(
            "Rivals", "", [["source", "chosen", "rival", "mostly by", "loses"], *rivals], 4
        )
    if guesses := [row for phrase in phrases for row in _origin_rows(phrase)]:
        yield Paragraph("Where from", "", [["source", "guess", "by", "from"], *guesses], 4)
    if verdict := explanation.reference:
        rows = []
        if verdict.cause in ("model", "search"):
            gains = {name: -loss for name, loss in verdict.differences.items()}
            sums = {"all": total(verdict.phrases, list(gains)), "against the output": gains}
            rows = _share_rows(verdict.phrases, sums)
        yield Paragraph(f"Why not: {verdict.text}", verdict.summary, rows, 2)


def _share_rows(phrases: list[ExplainedPhrase], sums: dict[str, Shares]) -> list[list[str]]:
    rows = [(*_sides(phrase), phrase.contributions) for phrase in phrases]
    rows += [(label, "", shares) for label, shares in sums.items()]
    names = [name for name in sums["all"] if any(shares.get(name) for *_, shares in rows)]
    found = [["source", "target", *map(title_of, names), "sum"]]
    for source, target, shares in rows:
        numbers = [*(shares.get(name, 0.0) for name in names), sum(shares.values())]
        found.append([source, target, *(f"{number:z.2f}" for number in numbers)])
    return found


def _rival_rows(phrase: ExplainedPhrase) -> Iterator[list[str]]:
    for place, rival in enumerate(phrase.rivals[:RIVALS_SHOWN]):
        chosen = ("", "") if place else _sides(phrase)
        loss = title_of(rival.decided_by), f"{rival.margin:z.2f}"
        yield [*chosen, _marked(rival.target, rival.kind), *loss]


def _origin_rows(phrase: ExplainedPhrase) -> Iterator[list[str]]:
    for origin in phrase.origins:
        parts = ", ".join(f"{source} → {target}".strip() for source, target in origin["parts"])
        yield [" ".join(phrase.source), " ".join(phrase.target), origin["guesser"], parts]


def _sides(phrase: ExplainedPhrase) -> tuple[str, str]:
    return " ".join(phrase.source), _marked(phrase.target, phrase.kind)


def _marked(tokens: list[str], kind: str) -> str:
    return " ".join(tokens) + ("" if kind == "table" else f" ({kind})")


def _text_rows(section: Paragraph) -> Iterator[str]:
    rows = section.rows
    if rows and len(rows[0]) > section.labels + 1:  # a header of two lines keeps numbers narrow
        halves = [title.rpartition(" ") for title in rows[0]]
        rows = [[half[0] for half in halves], [half[2] for half in halves], *rows[1:]]
    widths = [max(map(cell_len, column)) for column in zip(*rows)]
    for row in rows:
        pads = [" " * (width - cell_len(cell)) for cell, width in zip(row, widths)]
        cells = (c + p if n < section.labels else p + c for n, (c, p) in enumerate(zip(row, pads)))
        yield "  ".join(cells).rstrip()
