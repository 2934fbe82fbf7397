"""Training and loading any kind of segmenter."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from smt_morph.corpus.lines import Lines
from smt_morph.corpus.text import Corpus, as_corpus
from smt_morph.morphs.baseline import baseline_tags
from smt_morph.morphs.categories_map import CategoriesMap, train_categories_map
from smt_morph.morphs.external import morfessor_tags, train_pieces
from smt_morph.morphs.files import read_segmentation
from smt_morph.morphs.gold import Gold, read_gold
from smt_morph.morphs.segmentation import list_segmentation
from smt_morph.morphs.settings import SegmenterSettings
from smt_morph.morphs.spellings import spell
from smt_morph.morphs.units import Segmenter, split_words
from smt_morph.support.errors import InputError
from smt_morph.support.storage import load

__all__ = ["Segmenter", "describe_segmenter", "load_segmenter", "train_segmenter"]


def train_segmenter(
    text: Corpus | Lines,
    settings: SegmenterSettings | Mapping[str, Any] | None = None,
    seed: int = 0,
    gold: Gold | Lines | None = None,
    jobs: int | None = None,
) -> Segmenter:
    """Learn to segment from the words of `text`."""
    text, settings = as_corpus(text), SegmenterSettings.of(settings)
    gold = gold if gold is None or isinstance(gold, Gold) else read_gold(gold)
    if not len(text.tokens):
        raise InputError("there is no text to learn morphs from")
    if gold is not None and settings.method != "categories-map":
        raise InputError(f"method '{settings.method}' cannot use gold words; categories-map can")
    text = text.compact()
    words, counts = text.vocabulary.words, text.counts()
    if settings.method == "categories-map":
        return train_categories_map(words, counts, settings, seed, gold, jobs)
    if settings.method in ("bpe", "unigram"):
        return train_pieces(words, counts, settings.method, settings.vocabulary_size)
    spellings = spell(words)
    if settings.method == "morfessor":
        tags = morfessor_tags(words, spellings, settings.corpus_weight, seed)
    else:
        tags = baseline_tags(spellings, settings.corpus_weight, seed)
    return list_segmentation(text.vocabulary, counts, spellings, tags, categorised=False)


def describe_segmenter(segmenter: Segmenter, text: Corpus) -> dict[str, float]:
    """How finely `segmenter` cuts `text`."""
    labels = split_words(text, segmenter)
    figures = {
        "word_types": len(text.vocabulary),
        "label_types": len(labels.vocabulary),
        "morphs_per_word": len(labels.tokens) / len(text.tokens),
    }
    return figures | (
        {"threshold": segmenter.threshold} if isinstance(segmenter, CategoriesMap) else {}
    )


def load_segmenter(path: str | Path, encoding: str = "utf-8") -> Segmenter:
    """The segmenter in a model folder, or in a Morfessor text file."""
    return read_segmentation(path, encoding) if Path(path).is_file() else load(path, Segmenter)
