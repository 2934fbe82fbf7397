"""Phrases in the terminal: a sentence as boxes, and the results of a search."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from rich.console import Console
from rich.text import Text

from smt_morph.morphs.labels import parse_label
from smt_morph.report.grids import alignment_grid

if TYPE_CHECKING:
    from smt_morph.decode.model import Model
    from smt_morph.report.search import PhraseMatches
    from smt_morph.report.traces import StudiedSentence, TracedSentence

CATEGORY_STYLES = {"PRE": "green", "STM": "bright_blue", "SUF": "yellow"}
KIND_STYLES = {"": "dim", "untranslated": "bold red", "guessed": "bold magenta"}
WIDTH_IN_A_FILE = 120
CONTEXT_TOKENS = 12


def print_trace(sentence: "TracedSentence") -> None:
    heading = Text.assemble((f"{sentence.number}. ", "bold"), sentence.source)
    _print(heading, *_boxes(sentence), Text(sentence.translation, "bold"), Text())


def print_study(studied: "StudiedSentence") -> None:
    first = next(iter(studied.outputs.values()))
    _print(Text.assemble((f"{first.number}. ", "bold"), first.source))
    _print(Text.assemble(("reference: ", "bold"), studied.reference))
    for system, output in studied.outputs.items():
        heading = Text.assemble((f"{system}, chrF {output.chrf:.1f}: ", "bold"), output.translation)
        _print(heading, *_boxes(output))
    _print(Text())


def print_matches(
    found: "PhraseMatches", model: "Model", examples: bool, grids: bool = False
) -> None:
    morphs = model.source_morphs, model.target_morphs
    for pair in found.pairs:
        source, target = map(_tokens, (pair.source, pair.target), morphs)
        figures = [f"{name} {score:.3g}" for name, score in pair.scores.items()]
        if pair.extractions is not None:
            figures.insert(0, f"{pair.extractions:,}×")
        _print(Text.assemble(source, "  →  ", target), Text(f"    {'  '.join(figures)}"))
        if examples and (seen := pair.example):
            _print(_in_context(seen.source, seen.source_start, len(pair.source), morphs[0]))
            _print(_in_context(seen.target, seen.target_start, len(pair.target), morphs[1]))
        if grids and (seen := pair.example):
            source_span = range(seen.source_start, seen.source_start + len(pair.source))
            target_span = range(seen.target_start, seen.target_start + len(pair.target))
            grid = alignment_grid(seen.source, seen.target, seen.links, (source_span, target_span))
            _print(*(Text(f"    {line}") for line in grid))
    _print(Text(f"{len(found.pairs):,} of {found.total:,} phrase pairs", "bold"))


def _print(*lines: Text) -> None:
    Console().print(Text("\n").join(lines), soft_wrap=True)


def _tokens(tokens: Sequence[str], morphs: bool) -> Text:
    def label(token: str) -> Text:
        morph, _ = parse_label(token)
        tag = token[len(morph.text) :]
        return Text.assemble((morph.text, CATEGORY_STYLES[morph.category]), (tag, "dim"))

    return Text(" ").join(map(label if morphs else Text, tokens))


def _in_context(sentence: list[str], start: int, length: int, morphs: bool) -> Text:
    """The sentence as words, with the phrase in brackets."""

    def spelt(tokens: list[str]) -> str:
        if not morphs:
            return "".join(f"{token} " for token in tokens)
        return "".join(morph.text + " " * ends for morph, ends in map(parse_label, tokens))

    end = start + length
    cuts = [0, *(n for n, token in enumerate(sentence, 1) if not morphs or parse_label(token)[1])]
    first = max(cut for cut in cuts if cut <= max(0, start - CONTEXT_TOKENS))
    last = min(
        (cut for cut in cuts if end + CONTEXT_TOKENS <= cut < len(sentence) - 1),
        default=len(sentence),
    )
    phrase = spelt(sentence[start:end])
    after = " " * phrase.endswith(" ") + spelt(sentence[end:last])
    return Text.assemble(
        ("    " + "… " * (first > 0) + spelt(sentence[first:start]), "dim"),
        (f"[{phrase.rstrip()}]", "bold"),
        (after.rstrip() + " …" * (last < len(sentence)), "dim"),
    )


def _boxes(sentence: "TracedSentence") -> Iterator[Text]:
    """A box for each phrase, in target order."""
    console = Console()
    width = console.width if console.is_terminal else WIDTH_IN_A_FILE
    rows: list[list[list[Text]]] = []
    room = 0
    for phrase, title in zip(sentence.phrases, sentence.titles):
        source = _tokens(phrase.source, sentence.source_morphs)
        target = _tokens(phrase.target, sentence.target_morphs)
        box = _box(title, [source, target], KIND_STYLES[title.partition(" ")[2]])
        if box[0].cell_len > room:
            rows.append([])
            room = width
        rows[-1].append(box)
        room -= box[0].cell_len
    for row in rows:
        yield from map(Text().join, zip(*row))


def _box(title: str, lines: list[Text], style: str) -> list[Text]:
    width = max(len(title), *(line.cell_len for line in lines))
    return [
        Text(f"┌{title.ljust(width, '─')}┐", style),
        *(
            Text.assemble(("│", style), line, " " * (width - line.cell_len), ("│", style))
            for line in lines
        ),
        Text(f"└{'─' * width}┘", style),
    ]
