"""BLEU (Papineni and others 2002), as sacreBLEU computes it."""

from functools import partial

import numpy as np

from smt_morph.corpus.text import Corpus
from smt_morph.evaluate.overlap import ngram_matches, ngram_totals
from smt_morph.evaluate.pairing import Pairing, Scoring, ratio, sacrebleu_signature, split_tokens

BLEU_ORDER = 4
LENGTH, REFERENCE_LENGTH, MATCHES, TOTALS = 0, 1, 2, 2 + BLEU_ORDER
"""The columns of the statistics. Matches and totals have one for each order."""


def bleu_statistics(pairing: Pairing) -> np.ndarray:
    """Of several references, the length is the closest one's, or the shorter of two such."""
    pairing = pairing.mapped(partial(bleu_tokens, tokenize=pairing.scoring.tokenize))
    lengths, wanted = pairing.hypotheses.lengths, pairing.reference_lengths
    distance = np.where(wanted > 0, np.abs(wanted - lengths[:, None] + 0.25), np.inf)
    closest = wanted[np.arange(len(wanted)), distance.argmin(axis=1)]
    counts = ngram_matches(pairing, BLEU_ORDER), ngram_totals(lengths, BLEU_ORDER)
    return np.column_stack([lengths, closest, *counts]).astype(np.int32)


def bleu(sums: np.ndarray) -> np.ndarray:
    """With mteval's exponential smoothing."""
    matches, totals = sums[..., MATCHES:TOTALS], sums[..., TOTALS:]
    smoothed = np.where(matches > 0, matches, 0.5 ** np.cumsum(matches == 0, axis=-1))
    precision = np.log(ratio(smoothed, totals, 1.0)).mean(axis=-1)
    brevity = np.minimum(1 - ratio(sums[..., REFERENCE_LENGTH], sums[..., LENGTH]), 0)
    return 100 * np.exp(precision + brevity) * (matches[..., 0] > 0) * (totals[..., -1] > 0)


def bleu_signature(scoring: Scoring) -> str:
    return sacrebleu_signature("BLEU", **scoring._asdict())


def bleu_tokens(text: Corpus, tokenize: str) -> Corpus:
    if tokenize == "none":
        return text
    from sacrebleu import BLEU

    tokenizer = BLEU(tokenize=tokenize).tokenizer
    if tokenize != "13a":
        return Corpus.from_lines(map(tokenizer, text.lines()))
    # Its rules do not look across a space, so each distinct word is tokenised once.
    return split_tokens(text, lambda word: [word] if word.isalpha() else tokenizer(word).split())
