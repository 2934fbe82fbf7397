"""All that is measured on one system's translation of a test set (Virpioja et al. 2007, §4)."""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from smt_morph.corpus.text import Corpus
from smt_morph.decode.translations import Translations
from smt_morph.evaluate.metrics import Statistics, bleu, bleu_statistics, sentence_statistics
from smt_morph.evaluate.word_kinds import KINDS, KnownWords
from smt_morph.support.ragged import offsets_of, row_of_items, spans
from smt_morph.support.storage import stored


class UntranslatedWord(NamedTuple):
    sentence: int
    word: str
    kind: str


@stored("assessment")
@dataclass(frozen=True, eq=False)
class Assessment:
    statistics: Statistics
    untranslated_sentences: int
    analysis: dict[str, int | float]
    """`split_word_sentences`, `untranslated_words`, `untranslated_KIND` for each kind, and
    `bleu_base_forms` where the target language has a lemmatiser."""


def assess(
    translations: Translations,
    source: Corpus,
    reference: Corpus,
    training_source: Corpus,
    target_language: str,
    jobs: int | None = None,
) -> Assessment:
    """Score and analyse `translations` of `source`. The three texts are in words."""
    kinds = Counter(
        word.kind for word in untranslated_words(translations, source, reference, training_source)
    )
    analysis: dict[str, int | float] = {
        "split_word_sentences": int(splits_a_word(translations).sum()),
        "untranslated_words": kinds.total(),
        **{f"untranslated_{kind}": kinds[kind] for kind in KINDS},
    }
    if (score := base_form_bleu(translations.words, reference, target_language)) is not None:
        analysis["bleu_base_forms"] = score
    statistics = sentence_statistics(translations.words, reference, jobs)
    return Assessment(statistics, int(translations.untranslated().sum()), analysis)


def base_form_bleu(hypotheses: Corpus, references: Corpus, language: str) -> float | None:
    """BLEU with every word in its base form; None for a language that simplemma lacks."""
    from simplemma import lemmatize
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    if language not in SUPPORTED_LANGUAGES:
        return None

    def base_forms(text: Corpus) -> Corpus:
        text = text.compact()
        lemmas = [lemmatize(word, language, low_memory=True) for word in text.vocabulary.words]
        return text.respelt(lemmas)

    return float(bleu(bleu_statistics(base_forms(hypotheses), base_forms(references)).sum(axis=0)))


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
