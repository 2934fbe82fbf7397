"""How development and test sets relate to the training pairs, and to each other."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain, compress
from unicodedata import category

import numpy as np

from smt_morph.check.findings import Finding, counted, examples_of
from smt_morph.check.profiles import profiles, without_names
from smt_morph.check.screening import sample_rows, shifted_pairs
from smt_morph.corpus.parallel import Bitext
from smt_morph.corpus.text import Corpus
from smt_morph.support.errors import InputError

SERIOUS_SHARE = 0.05
"""Of a set's lines, or for unseen letters of its words."""
LEAST_SHARE = 0.03
"""A translator's loans and liberties can make this share of lines look foreign or shifted."""
_EXAMPLES = 10


def held_out_findings(
    train: Bitext,
    train_keys: np.ndarray,
    sets: dict[str, Bitext],
    keys: list[np.ndarray],
    languages: tuple[str, str],
    jobs: int | None,
) -> Iterator[Finding]:
    """`train` is the pairs that are kept. The keys are `pair_keys` of all pairs, and of `sets`."""
    if not sets:
        return
    parts = [train.select(sample_rows(len(train))), *sets.values()]
    source = Corpus.concatenate([part.source.compact() for part in parts])
    together = Bitext(source, Corpus.concatenate([part.target.compact() for part in parts]))
    owners = np.repeat(np.arange(len(parts)), [len(part) for part in parts])
    foreign = _foreign(together, owners, list(sets), languages)
    filled = np.minimum(together.source.lengths, together.target.lengths) > 0
    shifted = shifted_pairs(together, owners, filled & ~foreign, False, jobs)
    known = [_spellings(side) for side in (train.source, train.target)]
    earlier = {"the training text": train_keys}
    for number, ((name, text), own) in enumerate(zip(sets.items(), keys), 1):
        mine = owners == number
        faults = [("empty", ~filled[mine], "")]
        for kind, found in (("wrong-language", foreign[mine]), ("shifted", shifted[mine])):
            faults += [(kind, found, "a side")] * bool(found.mean() > LEAST_SHARE)
        for place, other in earlier.items():
            # Either side gives a line away, for either may be the one to translate.
            seen = (np.isin(own[0], other[0]) | np.isin(own[1], other[1])) & own.all(axis=0)
            faults.append(("overlap", seen, place))
        earlier[name] = own
        for kind, chosen, about in faults:
            if count := int(chosen.sum()):
                phrase = counted(kind, count, len(text), "line", about)
                examples = examples_of(text, np.flatnonzero(chosen))
                serious = count > SERIOUS_SHARE * len(text)
                yield Finding(name, kind, count, len(text), phrase, examples, serious=serious)
        for side, words, language in zip((text.source, text.target), known, languages):
            yield from _unseen(name, _word_counts(side), words, language)


def _foreign(
    together: Bitext, owners: np.ndarray, names: list[str], languages: tuple[str, str]
) -> np.ndarray:
    """The pairs with a side in the other side's language. A set of swapped pairs is refused."""
    sides = profiles(together.source, together.target)
    counts = [side.word_counts(owners == 0) for side in sides]
    leaning = np.array([sides[k].preference(counts[1 - k], counts[k]) for k in (0, 1)])
    source, target = (without_names(*order) for order in (sides, sides[::-1]))
    for number, name in enumerate(names, 1):
        mine = owners == number
        if np.mean((leaning[:, mine] > 1).all(axis=0)) > 0.5 and leaning[:, mine].sum() > 30:
            raise InputError(
                f"the two sides of the {name} set are swapped: its {languages[0]} text is like the "
                f"training text's {languages[1]}, and the other way round; exchange them"
            )
    return source.prefers(counts[1], counts[0]) | target.prefers(counts[0], counts[1])


def _spellings(text: Corpus) -> set[str]:
    """The words that occur, without case."""
    return set(
        compress("\n".join(text.vocabulary.words).lower().split("\n"), text.counts().tolist())
    )


def _word_counts(text: Corpus) -> Counter[str]:
    """Of the words that have a letter, without case."""
    counts: Counter[str] = Counter()
    for word, count in zip(text.vocabulary.words, text.counts().tolist()):
        if count and any(map(str.isalpha, word)):
            counts[word.lower()] += count
    return counts


def _unseen(part: str, words: Counter[str], known: set[str], language: str) -> Iterator[Finding]:
    unseen = Counter({word: count for word, count in words.items() if word not in known})
    total = words.total()
    if unseen:
        text = f"{unseen.total() / total:.1%} of {language} words are unseen"
        examples = [word for word, _ in unseen.most_common(_EXAMPLES)]
        yield Finding(part, "unseen-words", unseen.total(), total, text, examples)
    letters = set(chain.from_iterable(unseen)) - set("".join(known))
    letters = {letter for letter in letters if not letter.isdigit()}
    if count := sum(n for word, n in unseen.items() if not letters.isdisjoint(word)):
        uses = Counter(letter for word in unseen.elements() for letter in word if letter in letters)
        shown = [_visible(letter) for letter, _ in uses.most_common(_EXAMPLES)]
        listed = " ".join(shown) + " ..." * (len(uses) > len(shown))
        text = counted("unseen-letters", count, total, f"{language} word", listed)
        serious = count > SERIOUS_SHARE * total
        yield Finding(part, "unseen-letters", count, total, text, shown, serious=serious)


def _visible(letter: str) -> str:
    if not letter.isprintable():
        return f"U+{ord(letter):04X}"
    return f"◌{letter}" if category(letter).startswith("M") else letter
