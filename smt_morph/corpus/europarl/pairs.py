"""Europarl's ready-aligned pair files, such as `europarl-v7.fi-en.fi`."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from smt_morph.corpus.europarl.sittings import strip_markup
from smt_morph.corpus.europarl.sources import File
from smt_morph.corpus.lines import check_parallel, read_lines
from smt_morph.support.errors import InputError

Pair = dict[str, File]


def join_pairs(
    files: list[File], languages: Sequence[str], encoding: str, origin: Path
) -> list[list[str]]:
    """Parallel lines in each language. Several pairs are joined on the language that they share."""
    pairs: dict[str, Pair] = {}
    for file in files:
        pairs.setdefault(file.name, {}).setdefault(file.language, file)
    whole = [pair for pair in pairs.values() if len(pair) == 2]
    for pivot in [*languages, *sorted({file.language for file in files})]:
        partners = {name: pair for pair in whole if pivot in pair for name in pair if name != pivot}
        others = [language for language in languages if language != pivot]
        if all(language in partners for language in others):
            texts = {name: dict(_keyed(partners[name], pivot, name, encoding)) for name in others}
            keys = [key for key in texts[others[0]] if all(key in t for t in texts.values())]
            return [
                [texts[language][key] if language != pivot else key[0] for key in keys]
                for language in languages
            ]
    raise InputError(
        f"{origin}: no two files of a pair, nor pairs with a language in common, join "
        f"{', '.join(languages)}; found {', '.join(file.path.name for file in files)}"
    )


def _keyed(
    pair: Pair, pivot: str, language: str, encoding: str
) -> Iterator[tuple[tuple[str, int], str]]:
    """Each line, under its translation in the pivot language and how often that has come before."""
    files = pair[pivot], pair[language]
    sides = [list(read_lines(file.path, encoding, file.label)) for file in files]
    check_parallel(*((file.label, side) for file, side in zip(files, sides)))
    seen: Counter[str] = Counter()
    for shared, line in zip(*(map(strip_markup, side) for side in sides)):
        if shared and line:
            seen[shared] += 1
            yield (shared, seen[shared]), line
