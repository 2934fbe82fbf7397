"""Training one system from text files."""

from pathlib import Path

from smt_morph.corpus.lines import check_has_text, check_parallel, read_lines
from smt_morph.corpus.text import Corpus
from smt_morph.morphs.segmenter import Segmenter
from smt_morph.support.graph import evaluate
from smt_morph.system.preparation import language_of, prepare_text
from smt_morph.system.recipe import Side, plan_system
from smt_morph.system.settings import SystemSettings
from smt_morph.system.translator import Translator

File = str | Path


def train(
    source: File,
    target: File,
    dev: tuple[File, File],
    settings: SystemSettings | None = None,
    *,
    languages: tuple[str, str] | None = None,
    segmenters: tuple[Segmenter | None, Segmenter | None] = (None, None),
    tokenized: bool | None = None,
    encoding: str = "utf-8",
    seed: int = 0,
    jobs: int | None = None,
) -> Translator:
    """A system trained on `source` and `target`, and tuned on the `dev` pair of files.

    `languages` choose the tokeniser's rules, and by default come from names such as `train.fi`.
    """
    languages = languages or (language_of(source), language_of(target))
    sides, train_texts, dev_texts = [], [], []
    for path, dev_path, language, segmenter in zip((source, target), dev, languages, segmenters):
        preparation, text = prepare_text(read_lines(path, encoding), language, tokenized)
        dev_text = preparation.prepare_text(read_lines(dev_path, encoding), tokenized)
        train_texts.append(_not_empty(path, text))
        dev_texts.append(_not_empty(dev_path, dev_text))
        sides.append(Side(language, preparation, text, dev_text, segmenter))
    check_parallel(*train_texts)
    check_parallel(*dev_texts)
    plan = plan_system(sides[0], sides[1], settings or SystemSettings(), seed)
    return evaluate(plan.translator, jobs)


def _not_empty(path: File, text: Corpus) -> tuple[File, Corpus]:
    check_has_text(path, len(text.tokens) > 0)
    return path, text
