"""Whole systems to Moses and back, and the text that an exported system takes and gives."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from smt_morph.corpus.text import Corpus, Vocabulary
from smt_morph.decode.model import Model
from smt_morph.morphs.segmenter import Segmenter
from smt_morph.morphs.units import read_labels
from smt_morph.moses.escapes import escaped
from smt_morph.moses.limits import check_translator
from smt_morph.moses.outputs import restore_units
from smt_morph.moses.read_model import read_model
from smt_morph.moses.write_model import write_model
from smt_morph.support import storage
from smt_morph.support.errors import InputError
from smt_morph.support.files import check_folder, replacing
from smt_morph.support.progress import log
from smt_morph.system.language_models import holds_labels
from smt_morph.system.translator import Translator, make_translator
from smt_morph.text.preparation import Preparation

HANDLING = "text-handling"
USUAL_KENLM_LIMIT = 6
EXPORT = "moses-export"


@storage.stored("text-handling")
class TextHandling(NamedTuple):
    """What a system knows that Moses' files cannot hold. An export keeps it for a later import."""

    source: Preparation
    target: Preparation
    source_segmenter: Segmenter | None
    target_segmenter: Segmenter | None


def export_system(translator: Translator, folder: str | Path) -> None:
    """Write `folder`, whole or not at all, replacing an earlier export."""
    check_translator(translator)
    folder, (model, weights) = Path(folder), _without_words(translator)
    check_folder(folder, EXPORT)
    handling = TextHandling(*(getattr(translator, part) for part in TextHandling._fields))
    with replacing(folder, EXPORT) as draft:
        storage.save(handling, draft / HANDLING)
        entries = np.arange(len(model.table.entries.scores), dtype=np.int32)
        write_model(model, weights, translator.search, entries, draft)
    if (order := max(lm.ngrams.order for lm in model.language_models)) > USUAL_KENLM_LIMIT:
        log.info("to load this model, Moses must be compiled with --max-kenlm-order=%d", order)


def _without_words(translator: Translator) -> tuple[Model, np.ndarray]:
    """Moses cannot judge morphs as whole words. The morphs' own model takes over that weight."""
    model, weights = translator.model, dict(translator.named_weights)
    if not (model.boundaries or any(lm.whole_words for lm in model.language_models)):
        return model, translator.weights
    log.warning(
        "Moses lacks the features of whole words, so this export translates differently; "
        "train with whole_words = false for one that translates the same"
    )
    own = [(lm, weights.pop(f"LM{number}")[0]) for number, lm in enumerate(model.language_models)]
    kept = [(lm, weight) for lm, weight in own if not lm.whole_words]
    weights |= {f"LM{number}": [weight] for number, (_, weight) in enumerate(kept)}
    weights["LM0"][0] += sum(weight for lm, weight in own if lm.whole_words)
    model = replace(model, language_models=tuple(lm for lm, _ in kept), boundaries=None)
    return model, model.weights_from(weights)


def import_system(
    ini: str | Path,
    languages: tuple[str, str] | None = None,
    lowercase: bool | None = None,
    segmenter: Segmenter | None = None,
    encoding: str = "utf-8",
) -> Translator:
    """The system that a `moses.ini` describes.

    By default input is lowercased if the table's source words are. A table of morph labels needs
    the `segmenter` that made its source side, unless it is an export of ours.
    """
    ini = Path(ini)
    folder = ini.parent / HANDLING
    saved = storage.load(folder, TextHandling) if folder.is_dir() else None
    model, weights, search = read_model(ini, encoding)
    vocabularies = model.table.source_vocabulary, model.table.target_vocabulary
    source_morphs, target_morphs = map(holds_labels, vocabularies)
    source, target = map(_preparation, vocabularies)
    handling = saved or TextHandling(source, target, None, None)
    source, target = handling.source, handling.target
    if languages:
        source, target = source.with_language(languages[0]), target.with_language(languages[1])
    if lowercase is not None:
        source = source.with_lowercase(lowercase)
    if segmenter and not source_morphs:
        raise InputError(
            f"{ini}: its source phrases are not labels such as talo/STM+, so no segmenter fits"
        )
    segmenter = segmenter or handling.source_segmenter
    if source_morphs and not segmenter:
        raise InputError(
            f"{ini}: its source phrases are morph labels; name their segmenter with --segmenter"
        )
    model = Model(model.table, model.language_models, source_morphs, target_morphs)
    return make_translator(
        source, target, segmenter, handling.target_segmenter, model, weights, search
    )


def _preparation(vocabulary: Vocabulary) -> Preparation:
    """Truecased text has capitals in many of its words, and lowercased text in next to none."""
    labelled = holds_labels(vocabulary)
    words = read_labels(vocabulary)[0] if labelled else vocabulary.words
    lowercase = sum(word != word.lower() for word in words) < 0.03 * len(words)
    return Preparation.moses(lowercase=lowercase, vocabulary=None if labelled else vocabulary)


def prepare_input(translator: Translator, lines: Iterable[str], tokenized: bool) -> Iterator[str]:
    """Lines as the exported system takes them: prepared, segmented and escaped."""
    document = translator.source.read(list(lines), tokenized)
    return escaped(translator.split(document.by_line(document.words))).lines()


def restore_output(translator: Translator, lines: Iterable[str], tokenized: bool) -> Iterator[str]:
    """The exported system's output as words."""
    words = translator.model.join(restore_units(translator.model, Corpus.from_lines(lines)))
    if tokenized:
        return words.lines()
    return iter(translator.target.restore(words))
