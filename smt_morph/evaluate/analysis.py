"""All that is measured on one system's translation of a test set (Virpioja et al. 2007, §4)."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import regex

from smt_morph.corpus.text import Corpus
from smt_morph.decode.translations import Translations
from smt_morph.evaluate.bleu import bleu_tokens
from smt_morph.evaluate.breakdown import Breakdown, scores_by_length, words_by_frequency
from smt_morph.evaluate.metrics import Statistics, corpus_scores, count_statistics
from smt_morph.evaluate.pairing import Pairing, Scoring, lowercased, split_tokens
from smt_morph.evaluate.scoring import Scores, Text, as_written, score_lines
from smt_morph.evaluate.word_kinds import KINDS, KnownWords
from smt_morph.support.ragged import offsets_of, row_of_items, spans
from smt_morph.support.storage import stored

# Apostrophes are letters in many orthographies.
_MARK_OR_WORD = regex.compile(r"[^\P{P}'’]|.*[\P{P}'’]")


class UntranslatedWord(NamedTuple):
    sentence: int
    word: str
    kind: str


@stored("assessment")
@dataclass(frozen=True, eq=False)
class Assessment:
    scores: Scores
    breakdown: Breakdown
    analysis: dict[str, int | float]
    """`bleu_base_forms` where the target language has a lemmatiser. From a trace:
    `split_word_sentences`, `untranslated_words`, and `untranslated_KIND` for each kind."""
    untranslated_sentences: int | None = None
    """From a trace."""

    @property
    def statistics(self) -> Statistics:
        return self.scores.statistics


def assess_lines(
    output: Text,
    references: Sequence[Text],
    scoring: Scoring,
    target_language: str,
    training_target: Text | None = None,
    jobs: int | None = None,
) -> Assessment:
    """All that the lines alone show. Buckets go by the first reference."""
    hypotheses, *wanted = map(as_written, [output, *references])
    scores = score_lines(hypotheses, wanted, scoring, jobs=jobs)
    hypotheses, *wanted = (plain_words(text, scoring) for text in [hypotheses, *wanted])
    by_frequency = []
    if training_target is not None:
        training = plain_words(as_written(training_target), scoring)
        by_frequency = words_by_frequency(hypotheses, wanted[0], training)
    by_length = scores_by_length(scores.statistics, wanted[0].lengths)
    score = base_form_bleu(hypotheses, wanted, target_language)
    analysis = {} if score is None else {"bleu_base_forms": score}
    return Assessment(scores, Breakdown(by_frequency=by_frequency, by_length=by_length), analysis)


def with_trace(
    assessment: Assessment,
    translations: Translations,
    source: Corpus,
    reference: Corpus,
    training_source: Corpus,
) -> Assessment:
    """Add what the trace of `source`'s translations shows. The texts are in the system's words."""
    kinds = Counter(
        word.kind for word in untranslated_words(translations, source, reference, training_source)
    )
    analysis = {
        "split_word_sentences": int(splits_a_word(translations).sum()),
        "untranslated_words": kinds.total(),
        **{f"untranslated_{kind}": kinds[kind] for kind in KINDS},
        **assessment.analysis,
    }
    untranslated = int(translations.untranslated().sum())
    return replace(assessment, analysis=analysis, untranslated_sentences=untranslated)


def plain_words(text: Corpus, scoring: Scoring) -> Corpus:
    """The tokens of tokenised text, and raw text in lowercase with outer punctuation set apart.

    BLEU's tokeniser would cut words at marks that are letters, and leave `¿` or `»` on them.
    """
    if scoring.tokenize == "none":
        return lowercased(text) if scoring.lowercase else text
    if scoring.unspaced:
        return bleu_tokens(lowercased(text), scoring.tokenize)
    return split_tokens(text, _word_and_marks)


def _word_and_marks(token: str) -> list[str]:
    token = token.lower()
    return [token] if token.isalpha() else _MARK_OR_WORD.findall(token)


def base_form_bleu(hypotheses: Corpus, references: Sequence[Corpus], language: str) -> float | None:
    """BLEU with every word in its base form; None for a language that simplemma lacks."""
    from simplemma import lemmatize
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    if language not in SUPPORTED_LANGUAGES:
        return None

    def base_forms(text: Corpus) -> Corpus:
        text = text.compact()
        lemmas = [lemmatize(word, language, low_memory=True) for word in text.vocabulary.words]
        return text.respelt(lemmas)

    pairing = Pairing(hypotheses, tuple(references), np.arange(len(hypotheses)), jobs=1)
    return corpus_scores(count_statistics(pairing.mapped(base_forms), ["bleu"]))["bleu"]


def splits_a_word(translations: Translations) -> np.ndarray:
    """For each sentence, whether a phrase starts inside a word of the source or the target."""
    trace = translations.trace
    sentences = row_of_items(trace.offsets)
    source_starts = translations.source.offsets[sentences] + trace.source_start
    target_starts = offsets_of(trace.target_length)[:-1]
    inside = _inside_word(translations.source, translations.source_word)[source_starts]
    inside |= _inside_word(translations.target, translations.target_word)[target_starts]
    return np.bincount(sentences[inside], minlength=len(translations)) > 0


def _inside_word(units: Corpus, word_places: np.ndarray) -> np.ndarray:
    """For each token, and the end of the text, whether it goes on with the word before it."""
    inside = np.zeros(len(word_places) + 1, np.bool_)
    inside[1:-1] = word_places[1:] == word_places[:-1]
    inside[units.offsets] = False
    return inside


def untranslated_words(
    translations: Translations, source: Corpus, reference: Corpus, training_source: Corpus
) -> list[UntranslatedWord]:
    """The words of `source` that were wholly or partly copied, in order, each with its kind."""
    trace = translations.trace
    sentences = row_of_items(trace.offsets)[trace.copied]
    lengths = (trace.source_end - trace.source_start)[trace.copied]
    starts = translations.source.offsets[sentences] + trace.source_start[trace.copied]
    places = translations.source_word[spans(starts, lengths)[0]]
    known = KnownWords(training_source.compact().vocabulary.words)
    found = []
    for sentence, place in sorted(set(zip(sentences.repeat(lengths).tolist(), places.tolist()))):
        word = source.sentence(sentence)[place]
        found.append(
            UntranslatedWord(sentence, word, known.kind(word, reference.sentence(sentence)))
        )
    return found
