"""Making pairs of the target's monolingual text (Sennrich, Haddow and Birch 2016)."""

from dataclasses import replace

import numpy as np

from smt_morph.corpus.text import Corpus
from smt_morph.decode.translations import Translations
from smt_morph.support.errors import InputError
from smt_morph.support.graph import stage
from smt_morph.support.ragged import offsets_of
from smt_morph.system.data import DataPlan
from smt_morph.system.origins import MACHINE_MADE, MONOLINGUAL, TRANSLATED_BY_MACHINE, Origins
from smt_morph.system.plan import Engine
from smt_morph.system.settings import SystemSettings
from smt_morph.system.steps import pick

NO_TEXT = "back_translation needs monolingual text in {}; give some, or turn it off"


def plan_back_translation(data: DataPlan, settings: SystemSettings, engine: Engine) -> DataPlan:
    """`data` with those pairs, translated by the same kind of system in the other direction."""
    source, target = data.source, data.target
    name = f"{target.language}-{source.language}"
    if target.origins is None:
        raise InputError(NO_TEXT.format(target.language))
    words = stage(
        f"text to translate back {name}",
        _monolingual_lines,
        target.text,
        target.origins,
        target.language,
    )
    own_models = [model for model in settings.language_models if not model.files]
    backward = settings.model_copy(update={"lm": own_models})
    translate = engine(replace(data, source=target, target=source), backward, 0).translate
    assert translate
    adding = source.text, source.origins, translate(words), target.origins
    added = stage(f"back-translations {name}", _add_translations, *adding)
    text, own, other = (stage(f"{added.label}: part {n + 1}", pick, added, n) for n in range(3))
    sides = replace(source, text=text, origins=own), replace(target, origins=other)
    return DataPlan.of(*sides, settings, raw=data.raw)


def _monolingual_lines(text: Corpus, origins: Origins, language: str) -> Corpus:
    if MONOLINGUAL not in origins.kinds:
        raise InputError(NO_TEXT.format(language))
    return text.select(np.flatnonzero(origins.lines_of(MONOLINGUAL))).compact()


def _add_translations(
    text: Corpus, own: Origins, translations: Translations, other: Origins
) -> tuple[Corpus, Origins, Origins]:
    """The new lines follow the pairs, where the other side's monolingual lines stand already."""
    pairs, new = len(own.paired.names), other.kinds.count(MONOLINGUAL)
    parts = own.split(text)
    # The decoder numbers its words as it shares out the work; a result must not depend on that.
    parts.insert(pairs, Corpus.from_sentences(translations.words.sentences()))
    sizes = [*np.diff(other.offsets), *np.diff(own.offsets)[pairs:]]
    kinds = own.kinds[:pairs] + [MACHINE_MADE] * new + own.kinds[pairs:]
    return (
        Corpus.concatenate(parts),
        Origins(other.names + own.names[pairs:], kinds, offsets_of(sizes)),
        replace(other, kinds=other.kinds[:pairs] + [TRANSLATED_BY_MACHINE] * new),
    )
