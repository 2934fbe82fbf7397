"""The figures of Virpioja, Väyrynen, Creutz and Sadeniemi (2007), to set beside a run's."""

CITATION = (
    "Virpioja, Väyrynen, Creutz and Sadeniemi (2007), “Morphology-Aware Statistical Machine "
    "Translation Based on Morphs Induced in an Unsupervised Manner”"
)

Direction = tuple[str, str]
Figures = dict[Direction, float]

DIRECTIONS = [("da", "fi"), ("da", "sv"), ("fi", "da"), ("fi", "sv"), ("sv", "da"), ("sv", "fi")]


def _by_direction(*figures: float) -> Figures:
    return dict(zip(DIRECTIONS, figures, strict=True))


TRAINING_PAIRS = {
    "word": _by_direction(877_944, 877_683, 877_944, 888_668, 877_683, 888_668),
    "morph": _by_direction(863_454, 862_146, 863_454, 876_600, 862_146, 876_600),
}
TEST_SENTENCES = 1000

CHANGES = {
    2: _by_direction(+0.59, +1.19, +1.07, +0.93, +0.37, -0.18),
    3: _by_direction(+0.23, +0.29, +0.36, +0.80, -0.25, +0.02),
    4: _by_direction(+0.27, -0.06, +0.31, +0.09, +0.23, +0.20),
    5: _by_direction(-0.55, -1.09, -0.01, +0.20, -0.07, +0.31),
    7: _by_direction(-0.60, -0.52, -1.23, -2.14, -0.46, -1.14),
}
"""Changes in BLEU, by table."""

SETTING_TITLES = {
    2: "Morphs: a 4-gram model instead of a 3-gram model",
    3: "Words: a 4-gram model instead of a 3-gram model",
    4: "Morphs: phrases of up to 10 instead of 7",
    5: "Morphs: a varigram model instead of a 4-gram model",
}

BLEU = {
    "word": _by_direction(18.26, 33.16, 23.63, 22.85, 35.95, 18.19),
    "morph": _by_direction(17.66, 32.64, 22.40, 20.71, 35.49, 17.05),
}

UNIT_COUNTS = {
    "da": {"word": (226_332, 22_714_631), "morph": (55_319, 29_862_089)},
    "fi": {"word": (459_125, 17_403_219), "morph": (78_222, 27_076_855)},
    "sv": {"word": (233_217, 21_789_747), "morph": (59_045, 29_370_823)},
}
"""Types and tokens."""

UNTRANSLATED = {
    "word": _by_direction(128, 74, 189, 195, 76, 132),
    "morph": _by_direction(31, 12, 41, 44, 21, 42),
}

BOUNDARY_WORDS = 500
BOUNDARY_SCORES = {
    "da": (84.96, 64.59, 73.39),
    "fi": (78.72, 52.29, 62.84),
    "sv": (82.87, 64.14, 72.31),
}
"""Precision, recall and F."""
