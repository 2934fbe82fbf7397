"""Training with Moses' own programs.

These are the commands of steps 4 to 7 of `train-model.perl`. That script joins them with a shell,
which breaks on a space in any path.
"""

import re
import subprocess
import tempfile
from pathlib import Path

from smt_morph.align.links import Alignment
from smt_morph.corpus.lines import write_lines
from smt_morph.corpus.parallel import Bitext
from smt_morph.corpus.text import Corpus
from smt_morph.decode.targets import TargetModel
from smt_morph.moses.escapes import escape, escaped, unescape
from smt_morph.moses.programs import Files, Program, Programs, Workshop, workshop
from smt_morph.moses.read_tables import read_tables
from smt_morph.ngram.arpa import read_arpa, write_arpa
from smt_morph.ngram.model import NgramModel
from smt_morph.phrases.table import MOSES_SCORES, PhraseTable
from smt_morph.support.threads import job_count

PHRASE_PROGRAMS = (
    "extract-lex",
    "extract",
    "score",
    "consolidate",
    "lexical-reordering-score",
    "sort",
)
MEMORY = "1G"
"""For each sort. Several may run at once, and what does not fit goes to the workshop's folder."""


def train_tables(
    bitext: Bitext,
    alignment: Alignment,
    max_length: int,
    kneser_ney: bool,
    programs: Programs,
    log: Path,
    jobs: int | None = None,
) -> PhraseTable:
    with workshop(programs, log) as shop:
        write_lines(shop.folder / "source", escaped(bitext.source).lines())
        write_lines(shop.folder / "target", escaped(bitext.target).lines())
        write_lines(shop.folder / "links", alignment.lines())
        text = "target", "source", "links"
        shop.run("extract-lex", *text, "lex.f2e", "lex.e2f")
        shop.run("extract", *text, "extract", max_length, "orientation", "--model", "wbe-msd")
        for name in "extract", "extract.inv", "extract.o":
            _sort(shop, name, jobs)

        smoothing = ["--KneserNey"] if kneser_ney else []
        shop.run("score", "extract", "lex.f2e", "half.f2e", *smoothing)
        shop.run("score", "extract.inv", "lex.e2f", "half.e2f", "--Inverse", *smoothing)
        shop.remove("extract", "extract.inv")
        _sort(shop, "half.e2f", jobs)
        smoothing += ["half.f2e.coc"] if kneser_ney else []
        shop.run("consolidate", "half.f2e", "half.e2f", "phrase-table", *smoothing)
        shop.remove("half.f2e", "half.e2f")

        kind = "wbe-msd-bidirectional-fe"
        shop.run(
            "lexical-reordering-score", "extract.o", 0.5, "table.", "--model", f"wbe msd {kind}"
        )
        reordering = shop.folder / f"table.{kind}.gz"
        return read_tables(shop.folder / "phrase-table", reordering, len(MOSES_SCORES))


def _sort(shop: Workshop, name: str, jobs: int | None) -> None:
    shop.run("sort", "-S", MEMORY, "-T", ".", f"--parallel={job_count(jobs)}", "-o", name, name)


def lmplz(text: Corpus, order: int, programs: Programs, log: Path) -> NgramModel:
    with workshop(programs, log) as shop:
        write_lines(shop.folder / "text", filter(None, escaped(text).lines()))
        files = "--text", "text", "--arpa", "lm.arpa"
        shop.run("lmplz", "-o", order, "-S", MEMORY, "-T", "./", "--discount_fallback", *files)
        return read_arpa(shop.folder / "lm.arpa", unspell=unescape)


def binary_names(count: int) -> list[str]:
    return [f"lm{number or ''}.bin" for number in range(count)]


def build_binaries(models: list[TargetModel], programs: Programs, log: Path) -> Files:
    names = binary_names(len(models))
    with workshop(programs, log) as shop:
        for name, model in zip(names, models):
            write_arpa(model.ngrams, shop.folder / "lm.arpa", escape)
            shop.run("build_binary", "lm.arpa", name)
        return shop.take(*names)


def highest_order(build_binary: Program | None, wanted: int) -> int:
    """`wanted`, or the lower limit that KenLM was compiled with and names only in a refusal."""
    if not build_binary:
        return wanted
    with tempfile.TemporaryDirectory() as folder:
        counts = [f"ngram {order + 1}=1" for order in range(wanted)]
        write_lines(Path(folder, "probe"), ["\\data\\", *counts, ""])
        command = [build_binary.path, "probe", "binary"]
        message = subprocess.run(command, cwd=folder, capture_output=True).stderr
    limit = re.search(rb"compiled to support up to (\d+)", message)
    return int(limit[1]) if limit else wanted
