"""Translating a word morph by morph, with the engine itself."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from smt_morph.align.aligner import align
from smt_morph.align.links import Alignment
from smt_morph.aware.analyses import AnalysedWords
from smt_morph.aware.consensus import distinct_pairs
from smt_morph.aware.guesses import Guess, Parts, WordDecoder, WordMarks, traced_parts
from smt_morph.corpus.parallel import Bitext
from smt_morph.corpus.text import Corpus
from smt_morph.decode.model import COPIED, Model
from smt_morph.decode.settings import SearchSettings
from smt_morph.decode.targets import TargetModel
from smt_morph.morphs.units import Segmenter, read_labels, split_words
from smt_morph.ngram.settings import NgramSettings
from smt_morph.ngram.train import train_ngrams
from smt_morph.phrases.settings import PhraseSettings
from smt_morph.phrases.sides import link_positions, linked_sides
from smt_morph.phrases.train import train_phrases
from smt_morph.support.hashing import bag_keys
from smt_morph.support.ragged import row_of_items, spans
from smt_morph.support.storage import stored

LONGEST_TRANSLATION = 4
LEAST_SHARE = 0.05
"""Of a word's occurrences. A translation that is rarer is more likely a wrong link."""
TRANSLATIONS = 10
PHRASES = PhraseSettings(max_length=5, smoothing="kneser-ney")
SEARCH = SearchSettings(beam=15, distortion_limit=3, table_limit=12)
WEIGHTS = {
    "UnknownWordPenalty0": [0.08],
    "WordPenalty0": [-0.8],
    "Distortion0": [0.4],
    "LexicalReordering0": [0.35, 0.2, 0.35] * 2,
    "TranslationModel0": [0.5, 0.35, 0.55, 0.25],
    "LM0": [0.4],
    "LM1": [0.15, 0.2, -1.5],
}
"""The same for all languages: the system's own tuning decides how far to trust the result."""


@stored("morph-model")
@dataclass(frozen=True, eq=False)
class MorphModel(WordDecoder):
    segmenter: Segmenter

    def translate(self, words: Sequence[str], jobs: int | None = None) -> list[Guess]:
        lists = self.decode(self._morphs(words), SEARCH, TRANSLATIONS, jobs)
        return list(
            map(
                Guess,
                [words[row] for row in row_of_items(lists.offsets).tolist()],
                self.model.join(lists.target).lines(),
                lists.scores.tolist(),
                (lists.features[:, COPIED] != 0).tolist(),
            )
        )

    def parts(self, word: str, translation: str) -> Parts:
        morphs = self._morphs([word])
        lists = self.decode(morphs, SEARCH, TRANSLATIONS)
        made = list(self.model.join(lists.target).lines())
        if translation not in made:
            return []
        return traced_parts(morphs.sentence(0), lists, made.index(translation), " ")

    def _morphs(self, words: Sequence[str]) -> Corpus:
        return _bare(split_words(Corpus.from_sentences([word] for word in words), self.segmenter))


def train_parts(
    pairs: Bitext,
    source: AnalysedWords,
    target: AnalysedWords,
    word_lm: bool,
    jobs: int | None = None,
) -> MorphModel | None:
    """A model of the morphs of these pairs of words or sentences, if any of them can be linked."""
    if not len(pairs):
        return None
    morphs, labels = _bare(source.split(pairs.source)), target.split(pairs.target)
    links = align(Bitext(morphs, _bare(labels)), jobs=jobs)
    if not len(links.source):
        return None
    models = [TargetModel(train_ngrams(labels, NgramSettings(order=4)))]
    if word_lm:
        words = train_ngrams(pairs.target, NgramSettings(order=2))
        models.append(TargetModel(words, whole_words=True))
    table = train_phrases(Bitext(morphs, labels), links, PHRASES, jobs=jobs)
    model = Model(table, tuple(models), target_morphs=True)
    return MorphModel(model, WEIGHTS, source.segmenter)


def linked_words(words: Bitext, links: Alignment) -> Bitext:
    """Each distinct pair of a source word and the run of target words linked to it alone. Counted
    once each, they show how words are formed better than the text, which frequent words fill."""
    source, target = linked_sides(words, links)
    partners, vocabulary = np.diff(source.first_link), words.source.vocabulary
    spelt = np.fromiter(map(WordMarks.of(vocabulary).spells, vocabulary.words), np.bool_)
    linked = np.flatnonzero((partners > 0) & spelt[source.tokens])
    start = source.partner[source.first_link[linked]]
    end = source.partner[source.first_link[linked + 1] - 1] + 1
    alone = target.first_link[end] - target.first_link[start] == partners[linked]
    kept = alone & (end - start <= LONGEST_TRANSLATION)
    tokens, start, lengths = source.tokens[linked[kept]], start[kept], (end - start)[kept]

    keys = bag_keys(target.tokens)(start, lengths) ^ tokens
    _, rows, counts = np.unique(keys, return_index=True, return_counts=True)
    rows = np.sort(rows[counts >= LEAST_SHARE * words.source.counts()[tokens[rows]]])
    positions, offsets = spans(start[rows], lengths[rows])
    return Bitext(
        Corpus(words.source.vocabulary, tokens[rows], np.arange(len(rows) + 1)).compact(),
        Corpus(words.target.vocabulary, target.tokens[positions], offsets).compact(),
    )


def linked_pairs(words: Bitext, links: Alignment) -> Iterator[tuple[str, str, int]]:
    """Each distinct pair of a source word and a target word, with its number of links."""
    sources, targets = link_positions(words, links)
    linked = distinct_pairs(words.source.tokens[sources], words.target.tokens[targets])
    spelt = words.source.vocabulary.words, words.target.vocabulary.words
    for source, target, count in zip(*(column.tolist() for column in linked)):
        yield spelt[0][source], spelt[1][target], count


def _bare(labels: Corpus) -> Corpus:
    return labels.respelt(read_labels(labels.vocabulary)[0])
