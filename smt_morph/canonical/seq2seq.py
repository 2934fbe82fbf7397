"""Training and running the 2022 paper's character-level sequence-to-sequence models."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from smt_morph.canonical.beam import Network, beam_search
from smt_morph.canonical.fitting import Validation, fit, length_batches
from smt_morph.canonical.gru import BideepGru
from smt_morph.canonical.models import Seq2SeqModel
from smt_morph.canonical.neural import (
    DEVICE,
    drop_letters,
    fast_precision,
    load_weights,
    tensor,
    using_torch,
)
from smt_morph.canonical.rows import BOUNDARY, Dataset, written
from smt_morph.canonical.scoring import row_statistics, scores
from smt_morph.canonical.settings import Seq2SeqSettings
from smt_morph.canonical.symbols import EDGE, PAD, Symbols, padded, pieces
from smt_morph.canonical.transformer import Transformer
from smt_morph.morphs.units import Segmenter
from smt_morph.support.errors import InputError

SEARCH_LETTERS = 12_000
"""Source letters times hypotheses in one batch of the search."""


def train_network(
    train: Sequence[Dataset],
    dev: Sequence[Dataset],
    segmenters: Mapping[str, Segmenter],
    start: Seq2SeqModel | None,
    settings: Seq2SeqSettings,
    seed: int,
    jobs: int | None,
    checkpoints: Path | None = None,
) -> Seq2SeqModel:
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

    def loss(batch: np.ndarray) -> Tensor:
        source, target = (tensor(padded([side[n] for n in batch])) for side in (sources, targets))
        source, previous = (
            drop_letters(side, settings.letter_dropout, symbols.unknown)
            for side in (source, target[:, :-1])
        )
        logits, _ = network.decode(previous, *network.encode(source))  # B, T, V
        return cross_entropy(
            logits.flatten(0, 1).float(),
            target[:, 1:].flatten(),
            ignore_index=PAD,
            label_smoothing=settings.label_smoothing,
        )

    def dev_f1() -> float:
        guesses = (_analyse(reader, network, data.inputs, 1) for reader, data in zip(readers, dev))
        each = [
            scores(row_statistics(data.analyses, guess)).f1 for data, guess in zip(dev, guesses)
        ]
        return float(np.mean(each))

    with using_torch(jobs, seed):
        network = _network(symbols, settings)
        if start:
            load_weights(network, start.weights)
        lengths = np.array([max(len(s), len(t) - 1) for s, t in zip(sources, targets)])
        given = [list(train), list(dev), dict(segmenters)]
        validation = Validation(dev_f1, settings.patience)
        weights = fit(network, loss, lengths, settings, seed, given, checkpoints, validation)
    return replace(readers[0], weights=weights)


def analyse_lines(model: Seq2SeqModel, lines: Sequence[str], jobs: int | None) -> list[str]:
    with using_torch(jobs):
        network = _network(model.symbols, model.settings).eval()
        load_weights(network, model.weights)
        return _analyse(model, network, lines, model.settings.beam)


def _network(symbols: Symbols, settings: Seq2SeqSettings) -> Network:
    architecture = BideepGru if settings.architecture == "gru" else Transformer
    return architecture(len(symbols), settings).to(DEVICE)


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


def _analyse(model: Seq2SeqModel, network: Network, lines: Sequence[str], beam: int) -> list[str]:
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
    lengths = np.array(list(map(len, sources)), np.int64)
    found = {}
    with torch.inference_mode(), fast_precision():
        for batch in length_batches(lengths, SEARCH_LETTERS // beam, np.arange(len(wanted))):
            source = tensor(padded([sources[n] for n in batch]))
            for n, output in zip(batch, beam_search(network, source, beam, symbols.unknown + 1)):
                found[wanted[n]] = written(symbols.decode(output).strip())
    return [" ".join(found.get(piece) or " ".join(piece) for piece in line) for line in cut]
