"""ARPA files, the text format that n-gram toolkits share."""

import re
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path

import numpy as np

from smt_morph.corpus.lines import display_name, read_lines, write_lines
from smt_morph.corpus.text import Vocabulary
from smt_morph.corpus.words import NEWLINE
from smt_morph.ngram.arpa_lines import (
    LN_10,
    NUMBER_WIDTH,
    ArpaEntries,
    format_lines,
    parse_lines,
)
from smt_morph.ngram.listing import Listing, build_model, list_ngrams
from smt_morph.ngram.model import BEGIN, END, NO_TOKEN, UNIGRAMS, UNKNOWN, NgramModel
from smt_morph.support.errors import InputError
from smt_morph.support.hashing import int_table
from smt_morph.support.progress import task
from smt_morph.support.ragged import offsets_of

MARKERS = {"<unk>": UNKNOWN, "<UNK>": UNKNOWN, "<s>": BEGIN, "</s>": END}
MISSING_UNKNOWN = -100.0
"""KenLM's log-probability for `<unk>` in a file that has none."""
BLOCK_LINES = 50_000
BLOCK_BYTES = 1 << 22

# A word of the text that is spelt like a marker, after any backslashes, gets one backslash more.
_LIKE_MARKER = re.compile(r"\\*(?:" + "|".join(MARKERS) + ")")
_COUNT = re.compile(r"ngram\s+(\d+)\s*=\s*(\d{1,12})")
_UNIGRAM_WORD = re.compile(r"^\s*\S+\s+(\S+)", re.ASCII | re.MULTILINE)


def write_arpa(model: NgramModel, path: str | Path, spell: Callable[[str], str] = str) -> None:
    """Write `model`, compressed if the name says so, with each word as `spell` gives it."""
    write_lines(path, _arpa_text(model, spell))


def _arpa_text(model: NgramModel, spell: Callable[[str], str]) -> Iterator[str]:
    words = [
        f"\\{word}" if _LIKE_MARKER.fullmatch(word) else word
        for word in map(spell, model.vocabulary.words)
    ]
    spelling = Vocabulary.of(["", "</s>", "<s>", "<unk>", *words]).spelling  # from NO_TOKEN up
    word_starts = np.flatnonzero(np.append(NEWLINE, spelling) == NEWLINE)
    longest_line = model.order * np.diff(word_starts).max() + 2 * NUMBER_WIDTH
    text = np.empty(max(BLOCK_BYTES, longest_line), np.uint8)
    listing = list_ngrams(model)
    # KenLM reads no file of unigrams alone, but accepts an empty section of bigrams.
    sizes = model.sizes if model.order > 1 else (*model.sizes, 0)
    yield "\\data\\"
    yield from (f"ngram {order}={size}" for order, size in enumerate(sizes, 1))
    ngram, section_end = 1, 1
    for order, size in enumerate(sizes, 1):
        yield f"\n\\{order}-grams:"
        section_end += size
        while ngram < section_end:
            ngram, length = format_lines(
                listing, ngram, order, spelling, word_starts, np.empty(order, np.int32), text
            )
            yield str(text[: length - 1].data, "utf-8")
    yield "\n\\end\\"


def read_arpa(
    path: str | Path, encoding: str = "utf-8", unspell: Callable[[str], str] = str
) -> NgramModel:
    """The model in a plain or compressed file, with each word as `unspell` gives it."""
    reader = _ArpaReader(path, encoding)
    sizes = reader.header()
    with task(f"reading {reader.name}", sum(sizes)) as report:
        sections = [reader.section(order, size, report) for order, size in enumerate(sizes, 1)]
    reader.expect("\\end\\")
    for marker in ("<s>", "</s>"):
        if marker not in reader.words:
            raise InputError(f"{reader.name}: has no {marker}; train it with sentence boundaries")
    numbers: dict[str, int] = {}
    tokens = [
        MARKERS.get(word)
        or numbers.setdefault(
            unspell(word[1:] if _LIKE_MARKER.fullmatch(word) else word), len(numbers)
        )
        for word in reader.words
    ]
    listing = _link(sections, np.array(tokens, np.int32), len(numbers))
    return build_model(Vocabulary.of(numbers), listing)


class _ArpaReader:
    def __init__(self, path: str | Path, encoding: str) -> None:
        self.name = display_name(path)
        self.words: list[str] = []
        self._lines = read_lines(path, encoding)
        self._line_number = 0
        self._numbers = int_table(0)
        self._pending = ""

    def _fault(self, cause: str) -> InputError:
        return InputError(f"{self.name}, line {self._line_number}: {cause}")

    def _take(self, count: int) -> list[str]:
        lines = list(islice(self._lines, count))
        self._line_number += len(lines)
        if len(lines) < count:
            raise self._fault("the file ends before \\end\\; it is cut short")
        return lines

    def _next_line(self) -> str:
        """The next line that is not blank."""
        line, self._pending = self._pending, ""
        while not line:
            line = self._take(1)[0].strip()
        return line

    def expect(self, heading: str) -> None:
        if (line := self._next_line()) != heading:
            raise self._fault(f"expected {heading} by the header's counts, not {line[:60]!r}")

    def header(self) -> list[int]:
        """The number of n-grams of each order."""
        for line in map(str.strip, self._lines):
            self._line_number += 1
            if line == "\\data\\":
                break
            if line in ("iARPA", "qARPA", "\\interpolated"):
                raise self._fault(f"{line} is a toolkit's own format; have it write plain ARPA")
        else:
            raise InputError(f"{self.name}: not an ARPA file: it has no \\data\\ line")
        sizes: list[int] = []
        while (count := _COUNT.fullmatch(line := self._next_line())) or not sizes:
            if not count or count[1] != str(len(sizes) + 1):
                raise self._fault(f"expected 'ngram {len(sizes) + 1}=COUNT', not {line[:60]!r}")
            sizes.append(int(count[2]))
        self._pending = line
        return sizes

    def section(self, order: int, size: int, report: Callable[[int], None]) -> list[ArpaEntries]:
        self.expect(f"\\{order}-grams:")
        blocks: list[ArpaEntries] = []
        while size:
            # The unigrams come as one block, so that their rows can number the words.
            lines = self._take(size if order == 1 else min(size, BLOCK_LINES))
            if order == 1:
                while missing := size - sum(1 for line in lines if line.strip()):
                    lines += self._take(missing)
                self._numbers = int_table(size)
                self.words = _UNIGRAM_WORD.findall("\n".join(lines))
            blocks.append(self._parse(lines, order))
            size -= len(blocks[-1].words)
            report(len(blocks[-1].words))
        return blocks

    def _parse(self, lines: list[str], order: int) -> ArpaEntries:
        text = Vocabulary.of(lines).spelling
        words = np.empty((len(lines), order), np.int32)
        weights = np.empty((len(lines), 2), np.float32)
        rows, good = parse_lines(text, self._numbers, ArpaEntries(words, weights))
        if good < len(lines):
            self._line_number -= len(lines) - good - 1
            if lines[good].lstrip().startswith("\\"):
                raise self._fault(f"there are fewer {order}-grams than the header says")
            expected = "a word" if order == 1 else f"{order} words that have unigrams"
            raise self._fault(
                f"expected a log-probability, {expected} and perhaps a back-off, "
                f"not {lines[good][:60]!r}"
            )
        return ArpaEntries(words[:rows], weights[:rows])


def _link(sections: list[list[ArpaEntries]], token_of_word: np.ndarray, word_count: int) -> Listing:
    """Number the n-grams order by order, adding any context that the file leaves out."""
    unigram_count = word_count + UNIGRAMS
    unigram_of_word = token_of_word + UNIGRAMS
    blocks = [block for section in sections for block in section]
    prefixes = np.concatenate([unigram_of_word[block.words[:, 0]] for block in blocks])
    keys = [np.arange(unigram_count)]  # context * unigram_count + unigram
    weights, first = [], 0  # `first` is the number of the first n-gram of the current order
    for order, section in enumerate(sections, 1):
        if order > 1:
            last = [unigram_of_word[block.words[:, order - 1]] for block in blocks] or [prefixes]
            pairs = (prefixes.astype(np.int64) + first) * unigram_count + np.concatenate(last)
            first += len(keys[-1])
            distinct, prefixes = np.unique(pairs, return_inverse=True)
            keys.append(distinct)
        given = np.concatenate([np.empty((0, 2), np.float32), *(b.weights for b in section)])
        weights.append(_place_weights(given, prefixes[: len(given)], len(keys[-1])))
        blocks, prefixes = blocks[len(section) :], prefixes[len(given) :]
    np.nan_to_num(weights[0], copy=False, nan=MISSING_UNKNOWN)
    contexts, unigrams = np.divmod(np.concatenate(keys), unigram_count)
    log_probabilities, backoffs = np.concatenate(weights, axis=1) * np.float32(LN_10)
    return Listing(
        contexts.astype(np.int32),
        (unigrams + NO_TOKEN).astype(np.int32),
        log_probabilities,
        backoffs,
        offsets_of([1, unigram_count - 1, *map(len, keys[1:])]),
    )


def _place_weights(given: np.ndarray, ngrams: np.ndarray, size: int) -> np.ndarray:
    """Log-probabilities and back-offs by n-gram. Two spellings of one word may list an n-gram
    twice, and then the likelier entry counts."""
    weights = np.zeros((2, size), np.float32)
    weights[0] = np.nan
    np.fmax.at(weights[0], ngrams, given[:, 0])
    likeliest = weights[0, ngrams] == given[:, 0]
    weights[1, ngrams[likeliest]] = given[likeliest, 1]
    return weights
