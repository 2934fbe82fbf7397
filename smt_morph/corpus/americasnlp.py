"""Fetching the AmericasNLP shared task's Spanish pairs from its organisers' repositories."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from smt_morph.corpus.download import download
from smt_morph.corpus.lines import read_lines, write_lines
from smt_morph.support.errors import InputError, suggestion
from smt_morph.support.files import check_folder, replacing, written
from smt_morph.support.progress import log

HOST = "https://raw.githubusercontent.com"
TRAINING = "americasnlp2025/1d9ded6b6540c2094c9238ef63d9dd45ec7cda14/ST1_MachineTranslation/data"
TESTS = "americasnlp2021/d3f519c6b38299d8149311e65a369047350e6849/test_data"
TEST_SOURCE = "americasnlp2021/c20c952e66ca6bc5de540eea71bd7415eed96ffa/data/aymara-spanish/test.es"
"""All the languages' test sets translate the same Spanish lines."""
TEST_LINES = 1003
KIND = "americasnlp"
_OFFLINE = "fetch the data on another and copy the folder"


class Language(NamedTuple):
    """Its folder at the publishers', and the number of lines in each file."""

    name: str
    train: int
    dev: int
    extra: int = 0
    synthetic: int = 0


LANGUAGES = {
    "aym": Language("aymara", 6531, 996, synthetic=16750),
    "bzd": Language("bribri", 7508, 996),
    "gn": Language("guarani", 26032, 995),
    "hch": Language("wixarika", 8966, 994, 2653, 511),
    "nah": Language("nahuatl", 16145, 672, 2493, 9222),
    "shp": Language("shipibo_konibo", 14592, 996, 16721, 23595),
}


def fetch_americasnlp(
    folder: str | Path, languages: Sequence[str] = (), url: str | None = None
) -> Path:
    """`folder`, with a pair folder such as `es-shp` for each language. `url` is a mirror of `HOST`.

    A pair appears whole or not at all, and one that is there already is kept.
    """
    pairs = {code: Path(folder, f"es-{code}") for code in languages or LANGUAGES}
    for code, pair in list(pairs.items()):
        if code not in LANGUAGES:
            raise InputError(f"{code}: no such language to fetch; {suggestion(code, LANGUAGES)}")
        held = written(pair)
        if held and held.kind == KIND and all((pair / name).exists() for name in held.files):
            log.info("%s is there already", pairs.pop(code))
        else:
            check_folder(pair, KIND)
    for code, pair in pairs.items():
        with replacing(pair, KIND) as draft:
            for name, place, size in _files(code):
                address = f"{(url or HOST).rstrip('/')}/AmericasNLP/{place}"
                write_lines(draft / f"{name}.gz", _fetch_lines(address, name, size))
        log.info("fetched %s", pair)
    return Path(folder)


def _files(code: str) -> Iterator[tuple[str, str, int]]:
    """Each file's name, its place at the publishers', and its number of lines."""
    language = LANGUAGES[code]
    sizes = {f"train.{side}": language.train for side in ("es", code)}
    sizes |= {f"dev.{side}": language.dev for side in ("es", code)}
    sizes |= {"extra.tsv": language.extra, "synthetic.tsv": language.synthetic}
    for name, size in sizes.items():
        if size:
            yield name, f"{TRAINING}/{language.name}-spanish/{name}", size
    yield "test.es", TEST_SOURCE, TEST_LINES
    yield f"test.{code}", f"{TESTS}/test.{code}", TEST_LINES


def _fetch_lines(url: str, name: str, size: int) -> list[str]:
    with TemporaryDirectory(prefix="americasnlp-") as scratch:
        download(url, Path(scratch, name), _OFFLINE)
        lines = list(read_lines(Path(scratch, name), name=url, compose=False))
    if len(lines) != size:
        cause = "the download broke off, or this is another file"
        raise InputError(f"{url}: gave {len(lines)} lines, not {size}; {cause}")
    return lines
