"""Learning a side's preparation from its text."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from smt_morph.corpus.text import Corpus, Vocabulary
from smt_morph.text.capitals import Positions, starts_upper
from smt_morph.text.case import Truecaser
from smt_morph.text.letters import (
    joins_apostrophes,
    learn_letters,
    rejoin_apostrophes,
    usual_apostrophe,
)
from smt_morph.text.moses import MosesSpacing, MosesSplitter
from smt_morph.text.preparation import Preparation
from smt_morph.text.protected import ProtectedSpans
from smt_morph.text.rawness import LINES_TO_JUDGE, looks_raw, shows_raw
from smt_morph.text.scripts import APOSTROPHES
from smt_morph.text.sentences import SentenceSplitter
from smt_morph.text.settings import TextSettings
from smt_morph.text.spacing import Spacer, Spacing
from smt_morph.text.tokens import (
    SPLIT_HYPHEN,
    WHOLE,
    Splitter,
    cut_chunks,
    cut_lines,
    split_at_spaces,
)
from smt_morph.text.whole import (
    Clitics,
    kept_tokens,
    learn_abbreviations,
    learn_clitics,
    learn_unspaced_units,
    split_joiners,
)
from smt_morph.text.words import JOINERS, WordSplitter

MOST_LINES = 30_000
"""Letters and abbreviations are learnt from no more."""


def learn_preparation(
    texts: Sequence[Iterable[str]],
    language: str,
    settings: TextSettings | None = None,
    dev: Iterable[str] = (),
    tokenized: bool | None = None,
) -> Preparation:
    """The preparation for all the `texts` of one language, each of which may be raw or tokenised.

    `dev` shows only the conventions that are wanted: letters, apostrophe and first capitals.
    """
    settings = settings or TextSettings()
    *listed, dev = [list(text) for text in (*texts, dev)]
    *are_raw, dev_is_raw = _judge([*listed, dev], tokenized)
    raw = dev_is_raw or any(are_raw)
    rejoins = raw and settings.tokenizer == "unicode" and joins_apostrophes(dev)
    ordinary: list[str] = []
    ready: list[str] = []
    for lines, is_raw in zip(listed, are_raw):
        (ordinary if is_raw else ready).extend(rejoin_apostrophes(lines) if rejoins else lines)
    given, clitics = split_at_spaces(ready), Clitics()
    protected = ProtectedSpans(settings.protect)

    words: Splitter
    by_moses = settings.tokenizer == "moses" or SPLIT_HYPHEN in given.vocabulary.index
    if by_moses:
        words = MosesSplitter.of_tokens(language, given.vocabulary)
    else:
        clitics = learn_clitics(given)
        lines = _sample([*ordinary, *ready]) + dev
        words = _learn_orthography(lines, dev, settings.letters_of(language), protected, clitics)
        protected = replace(protected, letters=words.letters)
        words = _with_whole_tokens(words, _sample(ordinary), given, protected)

    tokens = cut_lines(ordinary, words, protected)
    spacing: Spacer = MosesSpacing(language)
    if not by_moses:
        shown = tokens if ordinary or not raw else cut_lines(dev, words, protected)
        spacing = Spacing(Spacing.learn([(shown.text, shown.gaps)]).gaps, *clitics)
    sentences = SentenceSplitter.learn(_together(tokens.text, given), raw)
    preparation = Preparation(language, words, spacing, Truecaser(), protected, sentences, raw)

    text = _together(preparation.cut_sentences(tokens)[0], given)
    if raw:
        text = text.respelt(list(map(words.normalised, text.vocabulary.words)))
    untouched = np.append(tokens.protected, np.zeros(len(given.tokens), np.bool_))
    mode = "keep" if settings.case == "truecase" and not raw else settings.case
    case = Truecaser.learn(text, Positions.of(text, untouched), mode)
    case = replace(case, capital_share=_capital_share(dev if dev_is_raw else ordinary))
    splitter = sentences if settings.sentences else None
    return replace(preparation, case=case, sentences=splitter, rejoins=rejoins)


def _together(cut: Corpus, given: Corpus) -> Corpus:
    return Corpus.concatenate([cut, given]) if len(cut) else given


def _judge(texts: list[list[str]], tokenized: bool | None) -> list[bool]:
    """Whether each text is raw. One without stops, such as a dictionary, goes with the others."""
    if tokenized is not None:
        return [bool(text) and not tokenized for text in texts]
    shown = list(map(shows_raw, texts))
    others = any(shown) or all(raw is None for raw in shown) and looks_raw(texts[0])
    return [bool(text) and (others if raw is None else raw) for text, raw in zip(texts, shown)]


def _sample(lines: list[str]) -> list[str]:
    """Distinct lines: one that is repeated would make its punctuation look like spelling."""
    return list(dict.fromkeys(lines[:: len(lines) // MOST_LINES + 1]))


def _learn_orthography(
    lines: list[str], dev: list[str], declared: str, protected: ProtectedSpans, clitics: Clitics
) -> WordSplitter:
    lines = list(dict.fromkeys(lines))
    chunks = cut_chunks(lines, protected).text
    counts = zip(chunks.vocabulary.words, chunks.counts().tolist())
    words = learn_letters({c: n for c, n in counts if c[0] != WHOLE}, lines, declared)
    if (clitics.beginnings or clitics.endings) and not set(declared) & set(APOSTROPHES):
        if any(clitic[0] in APOSTROPHES for clitic in clitics.endings) or clitics.beginnings:
            bare = str.maketrans("", "", APOSTROPHES)
            words = replace(
                words, initial=words.initial.translate(bare), final=words.final.translate(bare)
            )
    shown = dev if sum(map("".join(dev).count, APOSTROPHES)) > 20 + len(dev) / 10 else lines
    return replace(words, apostrophe=usual_apostrophe(shown) or "'")


def _with_whole_tokens(
    words: WordSplitter, ordinary: list[str], given: Corpus, protected: ProtectedSpans
) -> WordSplitter:
    """`words`, made to split new text as the tokenised text is, and to keep abbreviations whole."""
    if not ordinary:
        apart = split_joiners(given, JOINERS)
        words = replace(words, joiners="".join(mark for mark in JOINERS if mark not in apart))
    tokens = cut_lines(ordinary, words, protected)
    whole = kept_tokens(given, words) + learn_abbreviations(tokens) + learn_unspaced_units(tokens)
    return replace(words, whole=Vocabulary.of(dict.fromkeys(whole)))


def _capital_share(lines: list[str]) -> float | None:
    sample = lines[:: len(lines) // LINES_TO_JUDGE + 1]
    cased = [line for line in sample if line.lower() != line.upper()]
    if 2 * len(cased) <= len(sample):
        return None
    return sum(starts_upper(line[:40]) for line in cased) / len(cased)
