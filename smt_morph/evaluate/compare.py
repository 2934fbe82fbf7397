"""Comparing any systems' output files with a reference."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from smt_morph.corpus.lines import check_has_text, check_parallel, display_name, read_lines
from smt_morph.corpus.text import Corpus
from smt_morph.corpus.tokenize import looks_raw
from smt_morph.evaluate.metrics import (
    METRICS,
    Statistics,
    bleu_statistics,
    chrf_statistics,
    corpus_scores,
    signatures,
)
from smt_morph.evaluate.significance import (
    BLOCKS,
    RESAMPLES,
    TRANSLATION_SCORES,
    Difference,
    describe_blocks,
    holm,
    paired_tests,
    spread,
)
from smt_morph.support.errors import InputError, suggestion

TOKENIZERS = ("auto", "none", "13a", "intl", "zh", "char")
LINES_TO_JUDGE = 2000

File = str | Path


@dataclass(frozen=True)
class ComparedSystem:
    name: str
    seeds: int
    scores: dict[str, float]
    """By metric, the mean over the system's files."""
    spreads: dict[str, float]
    differences: dict[str, Difference]
    """From the baseline, which itself has none."""
    holm: dict[str, dict[str, float]]
    """By metric and test: the p in the direction of the difference, corrected across systems."""

    def figures(self) -> dict[str, Any]:
        tests = {
            key: found._asdict() | {f"holm_{test}_p": p for test, p in self.holm[key].items()}
            for key, found in self.differences.items()
        }
        spreads = {f"{key}_spread": value for key, value in self.spreads.items()}
        return {"name": self.name, "seeds": self.seeds, **self.scores, **spreads, "tests": tests}


@dataclass(frozen=True)
class FileComparison:
    systems: list[ComparedSystem]
    """The baseline first."""
    sentences: int
    blocks: str
    resamples: int
    signatures: dict[str, str]

    def figures(self) -> dict[str, Any]:
        return vars(self) | {"systems": [system.figures() for system in self.systems]}


def compare_files(
    reference: File,
    systems: Sequence[File | Sequence[File]],
    encoding: str = "utf-8",
    tokenize: str = "auto",
    lowercase: bool = False,
    blocks: int = BLOCKS,
    resamples: int = RESAMPLES,
    seed: int = 0,
    jobs: int | None = None,
) -> FileComparison:
    """Score systems, and test each against the first. A system is a file, or one for each seed.

    `tokenize` names a tokeniser of sacreBLEU's; `auto` is `13a` if a file is raw, else `none`.
    """
    if tokenize not in TOKENIZERS:
        raise InputError(f"--tokenize {tokenize}: unknown; {suggestion(tokenize, TOKENIZERS)}")
    groups = [[system] if isinstance(system, str | Path) else system for system in systems]
    paths = dict.fromkeys([reference, *(path for group in groups for path in group)])
    texts = {path: list(read_lines(path, encoding)) for path in paths}
    check_has_text(reference, any(map(str.strip, texts[reference])))
    check_parallel(*texts.items())
    sentences = len(texts[reference])
    described = describe_blocks(sentences, blocks) if len(groups) > 1 else ""
    if tokenize == "auto":
        tokenize = (
            "13a" if any(looks_raw(lines[:LINES_TO_JUDGE]) for lines in texts.values()) else "none"
        )

    tokens, words = _prepare(texts[reference], tokenize, lowercase)

    def statistics(path: File) -> Statistics:
        own_tokens, own_words = _prepare(texts[path], tokenize, lowercase)
        return {
            "bleu": bleu_statistics(own_tokens, tokens, jobs=jobs),
            "chrf": chrf_statistics(own_words, words, jobs),
        }

    runs = [[statistics(path) for path in group] for group in groups]
    tests = (
        paired_tests(runs, TRANSLATION_SCORES, seed, resamples, blocks, jobs) if described else []
    )
    names = [",".join(map(display_name, group)) for group in groups]
    compared = list(map(_compared, names, runs, [{}, *tests], [{}, *_corrected(tests)]))
    return FileComparison(
        compared, sentences, described, resamples, signatures(tokenize, lowercase)
    )


def _prepare(lines: list[str], tokenize: str, lowercase: bool) -> tuple[Corpus, Corpus]:
    """The text as BLEU sees it, and as chrF does."""
    from sacrebleu import BLEU

    lines = [line.lower() for line in lines] if lowercase else lines
    words = Corpus.from_lines(lines)
    if tokenize == "none":
        return words, words
    return Corpus.from_lines(map(BLEU(tokenize=tokenize).tokenizer, words.lines())), words


def _corrected(tests: list[dict[str, Difference]]) -> list[dict[str, dict[str, float]]]:
    corrected: list[dict[str, dict[str, float]]] = [{key: {} for key in METRICS} for _ in tests]
    for key in METRICS:
        for test in ("wilcoxon", "bootstrap"):
            for system, p in zip(corrected, holm([found[key].p(test) for found in tests])):
                system[key][test] = p
    return corrected


def _compared(
    name: str,
    runs: list[Statistics],
    differences: dict[str, Difference],
    corrected: dict[str, dict[str, float]],
) -> ComparedSystem:
    scores = [corpus_scores(run) for run in runs]
    means, spreads = zip(*(spread([run[key] for run in scores]) for key in METRICS))
    return ComparedSystem(
        name,
        len(runs),
        dict(zip(METRICS, means)),
        dict(zip(METRICS, spreads)),
        differences,
        corrected,
    )
