"""From a pair's data to a system. `train` runs the plan in memory, and experiments in a store."""

import shutil
import tempfile
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any
from uuid import uuid4

from smt_morph.corpus.lines import Lines, is_path, read_text
from smt_morph.corpus.pairs import PairSource
from smt_morph.morphs.segmenter import load_segmenter
from smt_morph.support.errors import InputError
from smt_morph.support.graph import evaluate, stage
from smt_morph.support.settings import parse_toml
from smt_morph.support.threads import job_count
from smt_morph.system.back_translation import plan_back_translation
from smt_morph.system.data import DataPlan, PairData, plan_data
from smt_morph.system.given_text import GivenText
from smt_morph.system.pair_data import column_for
from smt_morph.system.plan import Engine, SystemPlan
from smt_morph.system.recipe import plan_builtin
from smt_morph.system.settings import SystemSettings, resolved
from smt_morph.system.source_settings import Extra
from smt_morph.system.steps import pick
from smt_morph.system.summary import plan_summary
from smt_morph.system.translator import Translator
from smt_morph.tune.settings import TuningSettings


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
    more = plan_back_translation(prepared, settings, engine) if settings.back_translation else None
    return prepared, engine(more or prepared, settings, seed)


def read_settings(path: str | Path | None, **changes: Any) -> SystemSettings:
    """Those of a TOML file, if there is one. A table of `changes` replaces only its own keys."""
    values = resolved(parse_toml(read_text(path), path), Path(path).parent, path) if path else {}
    for key, change in changes.items():
        table = isinstance(change, dict) and isinstance(values.get(key), dict)
        values[key] = values[key] | change if table else change
    return SystemSettings.parse(values, path or "settings")


def train(
    source: Lines | PairSource,
    target: Lines | None = None,
    dev: PairSource | None = None,
    settings: SystemSettings | Mapping[str, Any] | str | Path | None = None,
    *,
    extra: Iterable[PairSource | Extra] = (),
    monolingual: Iterable[Lines] = (),
    metric: str | None = None,
    languages: tuple[str, str] | None = None,
    segmenters: tuple[Any, Any] = (None, None),
    tokenized: bool | None = None,
    encoding: str = "utf-8",
    seed: int | None = None,
    jobs: int | None = None,
    moses_root: str | Path | None = None,
) -> Translator:
    """A system trained on `source` and `target`, or on the pairs that `source` alone holds.

    Any text is a file or a list of lines. Without a `dev` pair, lines are held out to tune on.
    `languages` by default come from names such as `train.fi`, or from a table's header.
    """
    jobs, chosen = job_count(jobs), _settings(settings, metric)
    given = GivenText(source, target, languages, encoding)
    first, second = (load_segmenter(s, encoding) if is_path(s) else s for s in segmenters)
    data = given.data(dev, extra, monolingual)
    data = replace(
        data, raw=None if tokenized is None else not tokenized, segmenters=(first, second)
    )
    check_languages(chosen, data.languages)
    logs = Path(tempfile.gettempdir(), f"smt-morph-{uuid4().hex}")
    prepared, plan = plan_system(
        data,
        data.languages[0],
        chosen,
        chosen.seeds[0] if seed is None else seed,
        Path(moses_root) if moses_root else None,
        lambda step: logs / f"{step}.log",
    )
    steps = [*prepared.checks, plan_summary(prepared), plan.translator]
    translator = evaluate(stage("training", pick, steps, -1), jobs)
    shutil.rmtree(logs, ignore_errors=True)  # after a failure, its message points to them
    return translator


def _settings(
    given: SystemSettings | Mapping[str, Any] | str | Path | None, metric: str | None
) -> SystemSettings:
    if isinstance(given, str | Path):
        given = read_settings(given)
    if not isinstance(given, SystemSettings):
        given = SystemSettings.parse(resolved(given or {}, Path(), "settings"))
    if not metric:
        return given
    tuning = TuningSettings.parse(given.tuning.model_dump() | {"metric": metric}, "metric")
    return given.model_copy(update={"tuning": tuning})


def check_languages(settings: SystemSettings, languages: tuple[str, str]) -> None:
    """A file that is meant for another language would be left out without a word."""
    for key, named in settings.languages().items():
        for language in sorted(named - set(languages)):
            raise InputError(
                f"{key}: names the language '{language}', but the text is in "
                f"{' and '.join(languages)}; --languages names its own"
            )
    files = [(text.path, text.language) for text in settings.monolingual]
    files += [(file.path, lm.language) for lm in settings.language_models for file in lm.files]
    for path, stated in files:
        if column_for(path, stated, languages, 1) is None:
            neither = " nor ".join(languages)
            raise InputError(f"{path}: by its name it is in neither {neither}; give its `language`")
