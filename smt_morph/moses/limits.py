"""What Moses cannot do. Its engine asks of a system's settings, and an export of the system."""

from collections.abc import Callable
from typing import NamedTuple

from smt_morph.support.errors import InputError
from smt_morph.system.settings import SystemSettings
from smt_morph.system.translator import Translator


class Lacking(NamedTuple):
    in_settings: Callable[[SystemSettings], object]
    in_translator: Callable[[Translator], object]


KNOWN = "LM", "Context", "WordBoundaries"
"""Features with a scorer that Moses has, that are named below, or that an export leaves out."""

LACKING = {
    "a context model": Lacking(lambda s: s.context.epochs, lambda t: t.model.context),
    "a morph-aware system's translations for rare words and models of endings": Lacking(
        lambda s: s.units == "morph-aware",
        lambda t: t.rare_words or any(lm.classes for lm in t.model.language_models),
    ),
    "a language model of joined words": Lacking(
        lambda s: s.segments_target and any(lm.arpa for lm in s.language_models),
        lambda t: t.model.language_models[0].whole_words,
    ),
    "a feature that was added to the decoder": Lacking(
        lambda s: False,
        lambda t: any(f.scorer and not f.name.startswith(KNOWN) for f in t.model.features),
    ),
}


def check_settings(settings: SystemSettings) -> None:
    if used := [name for name, feature in LACKING.items() if feature.in_settings(settings)]:
        raise InputError(f"the Moses engine cannot do {'; '.join(used)}; use the built-in engine")


def check_translator(translator: Translator) -> None:
    if used := [name for name, feature in LACKING.items() if feature.in_translator(translator)]:
        raise InputError(f"this system cannot be exported: Moses lacks {'; '.join(used)}")
