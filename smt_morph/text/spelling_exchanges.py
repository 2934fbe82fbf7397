"""Candidates for spelling rules: letters that one text has in excess, and what stands for them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from os.path import commonprefix

import numpy as np

from smt_morph.corpus.text import Corpus

EDGE = " "
"""Stands before and after a word. No word has one inside."""
LONGEST_OLD, LONGEST_NEW = 3, 3
SHORTEST_WORD, LONGEST_WORD = 3, 40
"""Shorter words turn into one another by chance."""
SAMPLE = 15_000
"""Tokens of a text in which its letters are counted."""
EXCESS, LEAST_EXPECTED = 4.0, 8.0
"""Letters are suspect if the development text has them this many times less often than the text
would lead one to expect, and it would lead one to expect at least so many."""
CANDIDATES = 80


def edged_words(text: Corpus, borrowed: frozenset[str]) -> set[str]:
    words = set(text.compact().vocabulary.words) - borrowed
    return {f"{EDGE}{word}{EDGE}" for word in words if SHORTEST_WORD <= len(word) <= LONGEST_WORD}


def _pieces(word: str, shortest: int, longest: int) -> Iterator[tuple[int, int]]:
    for length in range(shortest, longest + 1):
        for start in range(len(word) - length + 1):
            yield start, start + length


def runs_of(word: str) -> Iterator[str]:
    return (word[start:end] for start, end in _pieces(word, 1, LONGEST_OLD))


def suspect_runs(text: Corpus, dev: Corpus, borrowed: frozenset[str]) -> frozenset[str]:
    """Runs of letters that many words of the text have, and few of `dev`."""

    def count_runs(text: Corpus) -> tuple[Counter[str], int]:
        sample = text.tokens[:: len(text.tokens) // SAMPLE + 1]
        words = edged_words(Corpus(text.vocabulary, sample, np.array([0, len(sample)])), borrowed)
        return Counter(chain.from_iterable(map(runs_of, words))), sum(map(len, words))

    (found, letters), (in_dev, dev_letters) = count_runs(text), count_runs(dev)
    return frozenset(
        run
        for run, count in found.items()
        if count * dev_letters / letters >= max(LEAST_EXPECTED, EXCESS * in_dev[run])
        and not any(map(str.isdigit, run))
    )


def gaps_in(words: set[str]) -> dict[tuple[str, str], list[str]]:
    """By what stands before and after them, the short runs of letters in these words."""
    gaps = defaultdict(list)
    for word in words:
        for start, end in _pieces(word, 0, LONGEST_NEW):
            gaps[word[:start], word[end:]].append(word[start:end])
    return gaps


def likely_exchanges(
    holders: dict[str, list[str]], spelt: dict[str, str], gaps: dict[tuple[str, str], list[str]]
) -> Sequence[tuple[str, str]]:
    """Those that most often turn a known word, in one place, into a wanted one."""
    counts: Counter[tuple[str, str]] = Counter()
    for old, words in holders.items():
        for word in words:
            before, _, after = spelt[word].partition(old)
            counts.update((old, new) for new in gaps.get((before, after), ()))
    ranked = sorted(counts, key=lambda exchange: (-counts[exchange], exchange))
    return list(islice((exchange for exchange in ranked if _is_small(*exchange)), CANDIDATES))


def _is_small(old: str, new: str) -> bool:
    """Whether it changes one letter, or one into two or two into one. More makes other words."""
    if (old[0] == EDGE, old[-1] == EDGE) != (new.startswith(EDGE), new.endswith(EDGE)):
        return False
    start = len(commonprefix([old, new]))
    end = len(commonprefix([old[start:][::-1], new[start:][::-1]]))
    taken, given = len(old) - start - end, len(new) - start - end
    return 0 < taken + given <= 3 and abs(taken - given) <= 1
