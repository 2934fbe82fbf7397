"""Ordinary text: whether it survives a system, what case costs, and the speed of tokenising.

    python -m benchmarks.text copying PAIR_FOLDERS
    python -m benchmarks.text case PAIR_FOLDERS
    python -m benchmarks.text europarl RAW_CORPUS
    python -m benchmarks.text speed RAW_CORPUS

RAW_CORPUS is what `europarl prepare --raw` writes.
"""

import re
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from sacrebleu import BLEU, CHRF
from sacremoses import MosesDetokenizer, MosesDetruecaser, MosesTokenizer, MosesTruecaser

from smt_morph import read_lines, train
from smt_morph.cli.options import command_group
from smt_morph.corpus.text import Vocabulary
from smt_morph.text.document import Document, Provenance
from smt_morph.text.learning import learn_preparation
from smt_morph.text.preparation import Preparation
from smt_morph.text.writing import write_document

PLAIN = {"cleaning": {"drop_hopeless": False}, "spelling": {"learn": False}}

app = command_group("Measure the handling of ordinary text.")


def lines_of(folder: Path, part: str, language: str) -> list[str]:
    return list(read_lines(next(folder.glob(f"{part}.{language}*"))))


def report(*cells: object) -> None:
    shown = (f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in cells)
    print(f"| {' | '.join(shown)} |", flush=True)


def cased_and_blind(metric: Callable[..., Any], output: list[str], references: list[str]) -> list:
    pairs = [pair for pair in zip(output, references) if pair[1].strip()]
    output, references = map(list, zip(*pairs))
    return [metric(lowercase=low).corpus_score(output, [references]).score for low in (False, True)]


@app.command()
def copying(folder: Path, units: str = "word", jobs: int = 1) -> None:
    """Each `dev` file through a system that was trained with it as source and target."""
    report("file", "lines", "unchanged", "%")
    for path in sorted(folder.glob("*/dev.*")):
        lines = list(read_lines(path))
        settings = {"units": units}
        system = train(lines, lines, (lines[:100], lines[:100]), settings, jobs=jobs)
        same = sum(
            re.sub(" +", " ", line) == re.sub(" +", " ", output)
            for line, output in zip(lines, system.translate(lines, jobs=jobs))
        )
        report(path.relative_to(folder), len(lines), same, 100 * same / len(lines))


@app.command()
def case(folder: Path, units: str = "word", case: str = "truecase", jobs: int = 1) -> None:
    """chrF++ on the second half of `dev`, after tuning on the first, with and without case."""
    report("pair", "cased", "case-blind")
    for pair in sorted(folder.glob("*-*")):
        languages = pair.name.split("-")
        texts, devs = (
            [lines_of(pair, part, code) for code in languages] for part in ("train", "dev")
        )
        settings = PLAIN | {"units": units, "text": {"case": case}}
        tuning = tuple(lines[::2] for lines in devs)
        system = train(*texts, tuning, settings, languages=tuple(languages), jobs=jobs)
        output = system.translate(devs[0][1::2], jobs=jobs)
        scores = cased_and_blind(lambda **more: CHRF(word_order=2, **more), output, devs[1][1::2])
        report(pair.name, *scores)


@app.command()
def europarl(
    folder: Path,
    directions: str = "da-fi,fi-sv,sv-da",
    part: str = "test",
    seeds: int = 1,
    jobs: int = 1,
) -> None:
    """BLEU of a word system, beside the same engine between sacremoses' tools."""
    report("direction", "cased", "case-blind", "sacremoses, cased", "sacremoses, case-blind")
    for direction in directions.split(","):
        languages = tuple(direction.split("-"))
        texts = {
            p: [lines_of(folder, p, code) for code in languages] for p in ("train", "dev", part)
        }
        tools = [Sacremoses(code, lines) for code, lines in zip(languages, texts["train"])]
        ready = {p: [t.prepare(side) for t, side in zip(tools, texts[p])] for p in texts}
        scores = []
        for seed in range(seeds):
            settings = PLAIN | {"tuning": {"metric": "bleu"}}
            options = {"languages": languages, "seed": seed, "jobs": jobs}
            ours = train(*texts["train"], tuple(texts["dev"]), settings, **options)
            peer = train(*ready["train"], tuple(ready["dev"]), settings, tokenized=True, **options)
            outputs = (
                ours.translate(texts[part][0], jobs=jobs),
                tools[1].restore(peer.translate(ready[part][0], True, jobs)),
            )
            scores.append(
                [s for out in outputs for s in cased_and_blind(BLEU, out, texts[part][1])]
            )
        report(direction, *np.mean(scores, axis=0).tolist())


@app.command()
def speed(folder: Path, languages: str = "da,fi,sv", repeats: int = 3) -> None:
    """CPU seconds to prepare the training texts and to restore them, with the models learnt."""
    seconds: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(2))
    exact: Counter[str] = Counter()
    texts = {code: lines_of(folder, "train", code) for code in languages.split(",")}
    for language, lines in texts.items():
        side, peer = learn_preparation([lines], language), Sacremoses(language, lines)
        for name, steps in {
            "smt-morph": (side.read, partial(restored, side)),
            "sacremoses": (peer.prepare, peer.restore),
            "sacremoses without case": (peer.tokenize, peer.detokenize),
        }.items():
            times = np.zeros((repeats, 2))
            for repeat, step in product(range(repeats), range(2)):
                started = time.process_time()
                if step == 0:
                    value = lines
                value = steps[step](value)
                times[repeat, step] = time.process_time() - started
            seconds[name] += times.min(axis=0)
            exact[name] += sum(map(str.__eq__, value, lines))
    lines = [line for text in texts.values() for line in text]
    print(f"{sum(len(line.split()) for line in lines):,} words")
    report("program", "preparing", "restoring", "our speed-up", "lines restored exactly, %")
    for name, used in seconds.items():
        speedup = float(used.sum() / seconds["smt-morph"].sum())
        report(name, *used.tolist(), speedup, 100 * exact[name] / len(lines))


def restored(side: Preparation, document: Document) -> list[str]:
    """As after a system that has translated each word as itself."""
    places = np.arange(len(document.gaps))
    words = replace(document.words, vocabulary=Vocabulary(document.words.vocabulary.spelling))
    provenance = Provenance.of(document, words, places, places + 1, places < 0)
    return write_document(words, provenance, places >= 0, side, side)


class Sacremoses:
    def __init__(self, language: str, lines: list[str]) -> None:
        self.tokenizer, self.detokenizer = MosesTokenizer(language), MosesDetokenizer(language)
        self.truecaser = MosesTruecaser()
        self.truecaser.train([line.split() for line in self.tokenize(lines)])

    def tokenize(self, lines: list[str]) -> list[str]:
        return [self.tokenizer.tokenize(line, return_str=True) for line in lines]

    def detokenize(self, lines: list[str]) -> list[str]:
        return [self.detokenizer.detokenize(line.split()) for line in lines]

    def prepare(self, lines: list[str]) -> list[str]:
        return [self.truecaser.truecase(line, return_str=True) for line in self.tokenize(lines)]

    def restore(self, lines: list[str]) -> list[str]:
        recaser = MosesDetruecaser()
        return self.detokenize([recaser.detruecase(line, return_str=True) for line in lines])


if __name__ == "__main__":
    app()
