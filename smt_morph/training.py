"""From a pair's data to a system. `train` runs the plan in memory, and experiments in a store."""

import shutil
import tempfile
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import Any
from uuid import uuid4

from smt_morph.corpus.lines import read_text
from smt_morph.morphs.segmenter import Segmenter
from smt_morph.support.graph import evaluate, stage
from smt_morph.support.settings import parse_toml
from smt_morph.system.data import DataPlan, PairData, plan_data
from smt_morph.system.plan import Engine, SystemPlan
from smt_morph.system.preparation import language_of
from smt_morph.system.recipe import plan_builtin
from smt_morph.system.settings import SystemSettings, resolved
from smt_morph.system.steps import pick
from smt_morph.system.text_lines import as_text
from smt_morph.system.translator import Translator

Lines = str | Path | Iterable[str]


def plan_system(
    data: PairData,
    source: str,
    settings: SystemSettings,
    seed: int,
    moses_root: Path | None = None,
    log_for: Callable[[str], object] = str,
) -> tuple[DataPlan, SystemPlan]:
    """`log_for` gives the path of the log of each step that Moses takes."""
    engine: Engine = plan_builtin
    if settings.engine == "moses":
        from smt_morph.moses.recipe import plan_moses  # sacremoses is slow to import

        engine = partial(plan_moses, root=moses_root, log_for=log_for)
    prepared = plan_data(data, source, settings)
    return prepared, engine(prepared, settings, seed)


def read_settings(path: str | Path, **changes: Any) -> SystemSettings:
    values = resolved(parse_toml(read_text(path), path), Path(path).parent, path)
    return SystemSettings.parse(values | changes, path)


def train(
    source: Lines,
    target: Lines,
    dev: tuple[Lines, Lines],
    settings: SystemSettings | Mapping[str, Any] | str | Path | None = None,
    *,
    languages: tuple[str, str] | None = None,
    segmenters: tuple[Segmenter | None, Segmenter | None] = (None, None),
    tokenized: bool | None = None,
    encoding: str = "utf-8",
    seed: int | None = None,
    jobs: int | None = None,
    moses_root: Path | None = None,
) -> Translator:
    """A system trained on `source` and `target`, and tuned on the `dev` pair: files or lists.

    `languages` choose the tokeniser's rules, and by default come from names such as `train.fi`.
    """
    if isinstance(settings, str | Path):
        settings = read_settings(settings)
    elif not isinstance(settings, SystemSettings):
        settings = SystemSettings.parse(resolved(settings or {}, Path(), "settings"))
    data = PairData(
        languages or (language_of(source), language_of(target)),
        (as_text(source, encoding), as_text(target, encoding)),
        (as_text(dev[0], encoding), as_text(dev[1], encoding)),
        raw=None if tokenized is None else not tokenized,
        segmenters=segmenters,
    )
    logs = Path(tempfile.gettempdir(), f"smt-morph-{uuid4().hex}")
    seed = settings.seeds[0] if seed is None else seed
    prepared, plan = plan_system(
        data, data.languages[0], settings, seed, moses_root, lambda step: logs / f"{step}.log"
    )
    translator = evaluate(stage("training", pick, [*prepared.checks, plan.translator], -1), jobs)
    shutil.rmtree(logs, ignore_errors=True)  # after a failure, its message points to them
    return translator
