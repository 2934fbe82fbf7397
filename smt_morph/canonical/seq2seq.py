"""Training and running the 2022 paper's character-level sequence-to-sequence models."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from smt_morph.canonical.enrichment import Enrichment
from smt_morph.canonical.models import CanonicalModel
from smt_morph.canonical.rows import BOUNDARY, Dataset, written
from smt_morph.canonical.scoring import row_statistics, scores
from smt_morph.canonical.settings import Seq2SeqSettings, Task
from smt_morph.canonical.symbols import EDGE, Symbols, Transduce, pieces
from smt_morph.morphs.units import Segmenter
from smt_morph.support.errors import InputError
from smt_morph.support.graph import unshared
from smt_morph.support.storage import stored


@stored("seq2seq-segmenter")
@dataclass(frozen=True, eq=False, repr=False)
class Seq2SeqModel(CanonicalModel):
    settings: Seq2SeqSettings
    task: Task
    language: str
    symbols: Symbols
    weights: dict[str, np.ndarray]
    segmenter: Segmenter | None
    """The Morfessor model whose boundaries enrich the input."""

    def _analyse(self, lines: list[str], jobs: int | None) -> list[str]:
        from smt_morph.canonical.seq2seq_network import transducer

        with transducer(self.weights, self.symbols, self.settings, jobs) as transduce:
            return _analyse_lines(self, transduce, lines)


@unshared
def learn_seq2seq(
    train: Sequence[Dataset],
    dev: Sequence[Dataset],
    features: Mapping[str, Enrichment],
    start: Seq2SeqModel | None,
    settings: Seq2SeqSettings,
    seed: int,
    checkpoints: Path | None,
    jobs: int | None = None,
) -> Seq2SeqModel:
    from smt_morph.canonical.seq2seq_network import fit_network

    segmenters = {language: found.segmenter for language, found in features.items()}
    examples = [_examples(data, segmenters.get(data.language), settings) for data in train]
    if not any(examples):
        raise InputError(f"no training row has tokens of at most {settings.max_letters} letters")
    symbols = start.symbols if start else _symbols(train, examples, settings)
    sources, targets = [], []
    for data, pairs in zip(train, examples):
        selectors = symbols.selectors(data.language, data.task)
        sources += [selectors + symbols.encode(source) for source, _ in pairs]
        targets += [[EDGE, *symbols.encode(target)] for _, target in pairs]
    readers = [
        Seq2SeqModel(settings, data.task, data.language, symbols, {}, segmenters.get(data.language))
        for data in dev
    ]

    def dev_f1(transduce: Transduce) -> float:
        guesses = (
            _analyse_lines(reader, transduce, data.inputs) for reader, data in zip(readers, dev)
        )
        each = [
            scores(row_statistics(data.analyses, guess)).f1 for data, guess in zip(dev, guesses)
        ]
        return float(np.mean(each))

    given, first = [list(train), list(dev), segmenters], start.weights if start else None
    weights = fit_network(
        sources, targets, symbols, first, dev_f1, settings, seed, given, checkpoints, jobs
    )
    return replace(readers[0], weights=weights)


def _spellings(tokens: Iterable[str], segmenter: Segmenter | None) -> dict[str, str]:
    """What the network reads for each token: with Morfessor, a boundary between its morphs."""
    spellings = {token: token for token in tokens}
    if segmenter is not None:
        # Morfessor has learnt lowercase words; "İ" alone changes length, so it is left out.
        words = [word for word in spellings if len(word.lower()) == len(word)]
        for word, morphs in zip(words, segmenter.segment([word.lower() for word in words])):
            ends = np.cumsum([len(morph.text) for morph in morphs]).tolist()
            spellings[word] = BOUNDARY.join(word[a:b] for a, b in zip([0, *ends], ends))
    return spellings


def _examples(
    data: Dataset, segmenter: Segmenter | None, settings: Seq2SeqSettings
) -> list[tuple[str, str]]:
    """The distinct sources and targets of the words, or of the pieces of the sentences."""
    sentences = list(data.sentences())
    spellings = _spellings((token for pairs in sentences for token, _ in pairs), segmenter)
    examples = []
    for pairs in sentences:
        tokens, analyses = zip(*pairs)
        limit = settings.max_letters
        usable = [len(token) <= limit and len(analysis) <= 3 * limit for token, analysis in pairs]
        for piece in pieces(tokens, usable, settings.piece_letters):
            if usable[piece.start]:
                source = " ".join(spellings[token] for token in tokens[piece])
                examples.append((source, " ".join(analyses[piece])))
    return list(dict.fromkeys(examples))


def _symbols(
    train: Sequence[Dataset], examples: list[list[tuple[str, str]]], settings: Seq2SeqSettings
) -> Symbols:
    letters = set(BOUNDARY).union(*(text for pairs in examples for pair in pairs for text in pair))
    languages = sorted({data.language for data in train}) if settings.multilingual else []
    return Symbols(languages, "".join(sorted(letters)), len({data.task for data in train}) > 1)


def _analyse_lines(model: Seq2SeqModel, transduce: Transduce, lines: Sequence[str]) -> list[str]:
    """A token that is too long, or has a letter that training never saw, is copied."""
    settings, symbols = model.settings, model.symbols
    sentences = [line.split() for line in lines]
    known = set(symbols.letters)
    distinct = dict.fromkeys(token for tokens in sentences for token in tokens)
    readable = (t for t in distinct if len(t) <= settings.max_letters and known.issuperset(t))
    spellings = _spellings(readable, model.segmenter)
    limit = settings.piece_letters if " " in known else 0
    cut = [
        [tuple(tokens[piece]) for piece in pieces(tokens, [t in spellings for t in tokens], limit)]
        for tokens in sentences
    ]
    wanted = list(dict.fromkeys(piece for line in cut for piece in line if piece[0] in spellings))
    selectors = symbols.selectors(model.language, model.task)
    sources = [selectors + symbols.encode(" ".join(map(spellings.__getitem__, p))) for p in wanted]
    found = {piece: written(text.strip()) for piece, text in zip(wanted, transduce(sources))}
    return [" ".join(found.get(piece) or " ".join(piece) for piece in line) for line in cut]
