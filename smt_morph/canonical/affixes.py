"""Prefixes, stems and suffixes among canonical morphemes, which annotated data does not mark.

A word's stem is likely its rarest and longest morpheme. An affix is a morpheme that is seldom the
stem: a prefix if it begins more words than it ends, and otherwise a suffix.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from smt_morph.canonical.rows import BOUNDARY
from smt_morph.morphs.labels import Morph

MOST_AS_STEM = 0.2
"""An affix is expected to be the stem in fewer than this share of its words."""
PRIOR_AS_STEM = 0.5
"""Words added to that expectation, so that a morpheme of a few words stays a stem."""


def morphemes_of(analysis: str) -> list[str]:
    return [morpheme for morpheme in analysis.split(BOUNDARY) if morpheme]


def learn_affixes(analyses: Iterable[str]) -> dict[str, str]:
    """The lowercased affixes of these analyses, each with its category, PRE or SUF."""
    words = list(filter(None, map(morphemes_of, dict.fromkeys(map(str.lower, analyses)))))
    counts = Counter(morpheme for word in words for morpheme in word)
    as_stem: dict[str, float] = defaultdict(lambda: PRIOR_AS_STEM)
    for word in words:
        odds = [len(morpheme) ** 2 / counts[morpheme] for morpheme in word]
        for morpheme, own in zip(word, odds):
            as_stem[morpheme] += own / sum(odds)
    initials = Counter(word[0] for word in words)
    finals = Counter(word[-1] for word in words)
    return {
        morpheme: "PRE" if initials[morpheme] > finals[morpheme] else "SUF"
        for morpheme, count in counts.items()
        if as_stem[morpheme] < MOST_AS_STEM * count
    }


def categorised(
    texts: Sequence[str], morphemes: Sequence[str], affixes: Mapping[str, str]
) -> list[Morph]:
    """A word's `texts`, each in the category of its morpheme. Every word gets a stem, with no
    suffix before its first and no prefix after its last."""
    found = [affixes.get(morpheme.lower(), "STM") for morpheme in morphemes]
    if "STM" not in found:
        prefixes = next((n for n, category in enumerate(found) if category != "PRE"), len(found))
        last_prefix, first_suffix = max(prefixes - 1, 0), min(prefixes, len(found) - 1)
        found[max((last_prefix, first_suffix), key=lambda n: len(morphemes[n]))] = "STM"
    first, last = found.index("STM"), len(found) - found[::-1].index("STM")
    return list(
        map(Morph, texts, ["PRE"] * first + found[first:last] + ["SUF"] * (len(found) - last))
    )
