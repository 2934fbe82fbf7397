"""Aligning one way with MGIZA, GIZA++ or fast_align.

The programs see token numbers and not words, so no spelling is special to them.
"""

import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np

from smt_morph.align.links import Alignment, read_alignment
from smt_morph.corpus.lines import read_lines, write_lines
from smt_morph.corpus.parallel import Bitext
from smt_morph.corpus.text import Corpus, Vocabulary
from smt_morph.moses.programs import Files, Programs, Workshop, workshop
from smt_morph.support.errors import InputError
from smt_morph.support.progress import log as progress
from smt_morph.support.ragged import offsets_of, places_in_rows, row_of_items, spans

PROGRAMS = {
    "mgiza": ("mgiza", "snt2cooc", "mkcls"),
    "giza": ("GIZA++", "snt2cooc.out", "mkcls"),
    "fast_align": ("fast_align",),
}
GIZA_LONGEST, GIZA_RATIO = 100, 9
"""Past these limits GIZA cuts a sentence pair short, with no more than a line in its log."""
MARGIN = 10
FIRST_GIZA_ID = 2
GIZA_OPTIONS = (  # those of Moses' train-model.perl
    "-p0 0.999 -m1 5 -m2 0 -m3 3 -m4 3 -nodumps 1 -onlyaldumps 1 -nsmooth 4 "
    "-model1dumpfrequency 1 -model4smoothfactor 0.4"
)


class Pieces(NamedTuple):
    """Parts of sentence pairs, in order. Each target token is in exactly one."""

    text: Bitext
    first_piece: np.ndarray  # [pairs + 1]
    source_start: np.ndarray  # from the start of the sentence
    target_start: np.ndarray

    def joined(self, links: Alignment) -> Alignment:
        piece = row_of_items(links.offsets)
        return Alignment.of(
            links.source + self.source_start[piece],
            links.target + self.target_start[piece],
            links.offsets[self.first_piece],
        )


def select(text: Corpus, rows: np.ndarray) -> Corpus:
    return text.select(rows)


def fast_align(
    source: Corpus, target: Corpus, threads: int, programs: Programs, log: Path
) -> Alignment:
    """At most one source token for each target token."""
    with workshop(programs, log) as shop:
        sides = _numbered(source).lines(), _numbered(target).lines()
        write_lines(shop.folder / "text", map(" ||| ".join, zip(*sides)))
        shop.run("fast_align", "-i", "text", "-d", "-o", "-v", output="links", threads=threads)
        return read_alignment(shop.folder / "links", Bitext(source, target))


def word_classes(text: Corpus, programs: Programs, log: Path) -> Files:
    with workshop(programs, log) as shop:
        write_lines(shop.folder / "text", _numbered(text).lines())
        shop.run("mkcls", "-c50", "-n2", "-ptext", "-Vclasses", "opt")
        return shop.take("classes")


def giza(
    source: Corpus,
    target: Corpus,
    source_classes: Files,
    target_classes: Files,
    threads: int,
    programs: Programs,
    log: Path,
) -> Alignment:
    """At most one source token for each target token, by whichever GIZA `programs` holds."""
    pieces = fit_for_giza(Bitext(_numbered(source), _numbered(target)))
    with workshop(programs, log) as shop:
        for name, side, classes in [
            ("source.vcb", pieces.text.source, source_classes),
            ("target.vcb", pieces.text.target, target_classes),
        ]:
            counted = zip(side.vocabulary.words, side.counts().tolist())
            rows = (f"{word}\t{word}\t{count}" for word, count in counted)
            write_lines(shop.folder / name, chain(["1\tUNK\t0"], rows))
            shop.put({f"{name}.classes": classes["classes"]})
        sides = pieces.text.source.lines(), pieces.text.target.lines()
        write_lines(shop.folder / "text.snt", map("1\n{}\n{}".format, *sides))

        files = "source.vcb", "target.vcb", "text.snt"
        options = f"{GIZA_OPTIONS} -s {files[0]} -t {files[1]} -c {files[2]} -o out".split()
        if "mgiza" in programs:
            shop.run("snt2cooc", "pairs", *files)
            shop.run("mgiza", *options, "-CoocurrenceFile", "pairs", "-ncpus", threads)
        else:
            shop.run("snt2cooc.out", *files, output="pairs")
            shop.run("GIZA++", *options, "-CoocurrenceFile", "pairs")
        return pieces.joined(_giza_links(shop, len(pieces.text)))


def fit_for_giza(bitext: Bitext) -> Pieces:
    """Pairs past GIZA's limits as equal parts of the target, each with the source around it."""
    sources, targets = bitext.source.lengths, bitext.target.lengths
    longer = np.maximum(sources, targets)
    for_length = np.where(longer > GIZA_LONGEST, -(-longer // (GIZA_LONGEST - 2 * MARGIN - 1)), 1)
    parts = np.maximum(for_length, -(-targets // (GIZA_RATIO * sources)))
    if split := np.count_nonzero(parts > 1):
        progress.info("%d sentence pairs are past GIZA's limits and are aligned in parts", split)

    first_part = offsets_of(parts)
    pair, part = row_of_items(first_part), places_in_rows(first_part)
    target_start, target_end = (n * targets[pair] // parts[pair] for n in (part, part + 1))
    source_start = np.maximum(part * sources[pair] // parts[pair] - MARGIN, 0)
    source_end = np.minimum((part + 1) * sources[pair] // parts[pair] + MARGIN, sources[pair])
    kept = np.flatnonzero(target_end > target_start)

    def cut(side: Corpus, start: np.ndarray, end: np.ndarray) -> Corpus:
        positions, offsets = spans((side.offsets[pair] + start)[kept], (end - start)[kept])
        return Corpus(side.vocabulary, side.tokens[positions], offsets)

    text = Bitext(
        cut(bitext.source, source_start, source_end), cut(bitext.target, target_start, target_end)
    )
    first_piece = np.searchsorted(pair[kept], np.arange(len(bitext) + 1))
    return Pieces(text, first_piece, source_start[kept], target_start[kept])


def _numbered(text: Corpus) -> Corpus:
    text = text.compact()
    numbers = range(FIRST_GIZA_ID, FIRST_GIZA_ID + len(text.vocabulary))
    return Corpus(Vocabulary.of(map(str, numbers)), text.tokens, text.offsets)


def _giza_links(shop: Workshop, pairs: int) -> Alignment:
    """MGIZA writes a file for each thread, so the pairs come in any order."""
    lines = dict(chain.from_iterable(map(read_giza, shop.folder.glob("out.A3.final*"))))
    if len(lines) != pairs:
        raise InputError(f"GIZA aligned {len(lines)} of {pairs} sentence pairs; see {shop.log}")
    return Alignment.from_lines(lines[number] for number in range(pairs))


def read_giza(path: Path) -> Iterator[tuple[int, str]]:
    """The number of each pair in an `A3` file, and its `source-target` links."""
    lines = read_lines(path)
    for heading, _, listing in zip(lines, lines, lines):
        partners = re.findall(r"\(\{([\d ]*)\}\)", listing)[1:]  # the first are those of NULL
        links = (f"{i}-{int(j) - 1}" for i, some in enumerate(partners) for j in some.split())
        yield int(re.findall(r"\d+", heading)[0]) - 1, " ".join(links)
