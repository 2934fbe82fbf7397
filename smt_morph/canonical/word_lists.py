"""The words that Morfessor learns from: unlabelled text under the 2022 paper's filters, and the
words of the labelled data."""

import json
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path

from smt_morph.canonical.rows import Dataset
from smt_morph.corpus.lines import read_lines
from smt_morph.corpus.text import Corpus, Vocabulary
from smt_morph.support.errors import InputError

MAX_LENGTH = 40
ENGLISH = ("eng", "en")


def text_files(path: Path) -> list[Path]:
    """A file of text, or the files below a folder such as WikiExtractor writes."""
    if not path.is_dir():
        return [path]
    if files := sorted(file for file in path.rglob("[!.]*") if file.is_file()):
        return files
    raise InputError(f"{path}: holds no text files")


def read_words(paths: Iterable[Path], language: str, encoding: str = "utf-8") -> Vocabulary:
    files = (file for path in paths for file in text_files(path))
    return frequent_words((line for file in files for line in read_lines(file, encoding)), language)


def frequent_words(lines: Iterable[str], language: str) -> Vocabulary:
    """The words of raw text or of WikiExtractor's output that have up to 40 letters and occur
    twice, lowercased. In English, those that occur three times in lowercase."""
    chunks: Counter[str] = Counter()
    for text in _texts(lines):
        chunks.update(text.split())
    english, words = language in ENGLISH, Counter[str]()
    for chunk, count in chunks.items():
        word = chunk.strip("".join(c for c in chunk if unicodedata.category(c)[0] in "PS"))
        if len(word) <= MAX_LENGTH and _script(word) and not (english and word != word.lower()):
            words[word.lower()] += count
    return Vocabulary.of(word for word, count in words.items() if count >= 2 + english)


def _texts(lines: Iterable[str]) -> Iterator[str]:
    for line in lines:
        if line.startswith('{"id"'):
            try:
                line = str(json.loads(line).get("text", ""))
            except ValueError:
                pass  # ordinary text that happens to begin so
        if not line.startswith(("<doc ", "</doc>")):
            yield line


def word_list(train: Sequence[Dataset], unlabelled: Vocabulary) -> Corpus:
    """Each word once, lowercased: all of the word data's, and of the rest those that are written
    in the labelled data's commonest script."""
    tokens = {
        task: [t for data in train if data.task == task for row in data.inputs for t in row.split()]
        for task in ("word", "sentence")
    }
    scripts = Counter(map(_script, dict.fromkeys(tokens["word"] + tokens["sentence"])))
    script = max(filter(None, scripts), key=scripts.__getitem__, default="")
    others = dict.fromkeys([*tokens["sentence"], *unlabelled.words])
    words = [*tokens["word"], *(word for word in others if _script(word) == script)]
    return Corpus.from_sentences([list(dict.fromkeys(map(str.lower, words)))])


def _script(word: str) -> str:
    """Such as LATIN or CYRILLIC, or "" unless the word is all letters of one script."""
    scripts = {_letter_script(letter) for letter in word} - {"COMBINING"}
    return scripts.pop() if len(scripts) == 1 else ""


@cache
def _letter_script(letter: str) -> str:
    is_letter = unicodedata.category(letter)[0] in "LM"
    return unicodedata.name(letter, "").partition(" ")[0] if is_letter else ""
