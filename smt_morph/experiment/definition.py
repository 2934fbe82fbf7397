"""A translation experiment's file: its systems, with sweeps spelt out, and its comparisons."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from math import prod
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field, StrictInt, field_validator

from smt_morph.experiment.plan import Request
from smt_morph.experiment.results import Comparison
from smt_morph.moses.settings import MosesSettings
from smt_morph.ngram.settings import load_recipe
from smt_morph.support.errors import InputError, suggestion
from smt_morph.support.settings import Settings
from smt_morph.system.settings import SystemSettings

MOST_SYSTEMS = 10_000
_UNFIT_NAME = re.compile(r"^$|^[. ]|[. ]$|[/\\,\x00-\x1f]")

Table = dict[str, Any]


class UserFile(Settings):
    """Written as a path, from the experiment file's folder, or as a table with an encoding."""

    path: str
    encoding: str = "utf-8"

    def within(self, folder: Path) -> Path:
        return folder / Path(self.path).expanduser()


def _as_files(files: Any) -> Any:
    if not isinstance(files, dict):
        return files
    return {key: {"path": file} if isinstance(file, str) else file for key, file in files.items()}


class SystemTable(SystemSettings):
    """A system's settings, and what an experiment adds to them."""

    engine: Literal["builtin", "moses"] = "builtin"
    moses: MosesSettings = MosesSettings()
    seeds: list[Annotated[StrictInt, Field(ge=0)]] = Field(default=[0], min_length=1)
    train_size: StrictInt | None = Field(default=None, ge=1)
    """Train on only this many of the first lines."""
    segmenters: dict[str, UserFile] = {}
    """By language: a saved model or a Morfessor file, used in place of training one."""
    annotations: dict[str, UserFile] = {}
    """By language: gold segmentations for the segmenter to learn from."""

    _files = field_validator("segmenters", "annotations", mode="before")(_as_files)

    @field_validator("seeds")
    @classmethod
    def _distinct(cls, seeds: list[int]) -> list[int]:
        if len(set(seeds)) < len(seeds):
            raise ValueError("a seed is given twice")
        return seeds


class ComparisonTable(Settings):
    system: str
    baseline: str
    title: str = ""
    paper_table: int | None = None


class ExperimentFile(Settings):
    description: str = ""
    corpus: str | None = None
    languages: list[str] = []
    directions: list[str] = []
    split: str | None = None
    """How a Europarl release is divided: a definition's name or path."""
    gold: dict[str, UserFile] = {}
    """By language: gold segmentations to score segmenters on."""
    defaults: Table = {}
    sweep: Table = {}
    systems: dict[str, Table] = Field(min_length=1)
    baseline: str | None = None
    comparisons: list[ComparisonTable] = []

    _files = field_validator("gold", mode="before")(_as_files)


@dataclass(frozen=True)
class System:
    name: str
    family: str
    """The name in the file. A sweep makes several systems of it."""
    swept: Table
    table: SystemTable
    settings: SystemSettings


def read_systems(file: ExperimentFile, path: Path, request: Request) -> list[System]:
    systems: dict[str, System] = {}
    for family, own in file.systems.items():
        own, origin = dict(own), f"{path}: systems.{family}"
        own_sweep = own.pop("sweep", {})
        if not isinstance(own_sweep, dict):
            raise InputError(f"{origin}.sweep: should be a table of settings and lists of values")
        axes = dict(_leaves(file.sweep)) | dict(_leaves(own_sweep))
        for swept in _grid(axes, origin, MOST_SYSTEMS - len(systems)):
            name = "@".join([family, *(f"{key}={_spelt(value)}" for key, value in swept.items())])
            if _UNFIT_NAME.search(name) or len(name.encode()) > 200:
                raise InputError(
                    f"{origin}: {name!r} cannot name a folder; keep it under 200 bytes, "
                    "without / \\ or a comma, and without a dot or space at either end"
                )
            if name.casefold() in systems:
                raise InputError(f"{origin}: two systems have the name {name!r}")
            layers = [file.defaults, own, *(_nested(key, value) for key, value in swept.items())]
            values = _overridden(_merged(layers, path, origin), request)
            table = SystemTable.parse(values, origin)
            shared = {key: values[key] for key in values if key in SystemSettings.model_fields}
            settings = SystemSettings.parse(shared, origin)
            systems[name.casefold()] = System(name, family, swept, table, settings)
    return list(systems.values())


def select_systems(systems: Sequence[System], names: Iterable[str], origin: object) -> list[System]:
    """A name stands for one system, or for all that a sweep makes of it."""
    known = {name for system in systems for name in (system.name, system.family)}
    wanted = set(names)
    for name in sorted(wanted - known):
        raise InputError(f"{origin}: no system is named '{name}'; {suggestion(name, known)}")
    return [system for system in systems if wanted & {system.name, system.family}]


def read_comparisons(
    file: ExperimentFile, systems: Sequence[System], path: Path
) -> list[Comparison]:
    """Those listed, and then each other system against `baseline`. Swept values are matched."""
    tables = list(file.comparisons)
    if file.baseline is not None:
        select_systems(systems, [file.baseline], f"{path}: baseline")
        tables += [ComparisonTable(system=name, baseline=file.baseline) for name in file.systems]
    found: dict[tuple[str, str], Comparison] = {}
    for table in tables:
        origin = f"{path}: comparisons"
        baselines = select_systems(systems, [table.baseline], origin)
        for system in select_systems(systems, [table.system], origin):
            for baseline in _counterparts(system, baselines):
                names = {"system": system.name, "baseline": baseline.name}
                comparison = Comparison.model_validate(table.model_dump() | names)
                found.setdefault((system.name, baseline.name), comparison)
    return [comparison for (system, baseline), comparison in found.items() if system != baseline]


def name_or_file(given: str, folder: Path) -> str | Path:
    """A shipped definition's name as it is, and a file's path from the experiment's `folder`."""
    return folder / Path(given).expanduser() if Path(given).suffix else given


def _counterparts(system: System, baselines: list[System]) -> list[System]:
    """The baselines that differ from `system` in the fewest of the settings that both sweep."""
    misfits = [
        sum(system.swept.get(key, value) != value for key, value in baseline.swept.items())
        for baseline in baselines
    ]
    least = min(misfits)
    return [baseline for baseline, misfit in zip(baselines, misfits) if misfit == least]


def _leaves(table: Table, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _leaves(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _nested(dotted_key: str, value: Any) -> Table:
    first, _, rest = dotted_key.partition(".")
    return {first: _nested(rest, value) if rest else value}


def _grid(axes: Table, origin: str, room: int) -> list[Table]:
    for key, values in axes.items():
        if not (isinstance(values, list) and values):
            raise InputError(f"{origin}: sweep.{key}: should be a list of values, not {values!r}")
    if prod(map(len, axes.values())) > room:
        raise InputError(f"{origin}: the sweep is past the limit of {MOST_SYSTEMS:,} systems")
    return [dict(zip(axes, values)) for values in product(*axes.values())]


def _spelt(value: Any) -> str:
    """A swept value as part of a folder's name."""
    if isinstance(value, dict):
        return "+".join(f"{key}={_spelt(item)}" for key, item in value.items())
    if isinstance(value, list):
        return "+".join(map(_spelt, value))
    return str(value).lower() if isinstance(value, bool) else re.sub(r"[/\\,]", "_", str(value))


def _merged(layers: list[Table], path: Path, origin: str) -> Table:
    """Later layers win, key by key, except that a recipe replaces the whole `lm` table."""
    values: Table = {}
    for layer in map(dict, layers):
        if "seed" in layer:
            layer["seeds"] = [layer.pop("seed")]
        if isinstance(recipe := layer.get("lm"), str):
            try:
                settings = load_recipe(name_or_file(recipe, path.parent))
            except InputError as error:
                raise InputError(f"{origin}: lm: {error}") from None
            values["lm"], layer["lm"] = {}, settings.model_dump(exclude_unset=True)
        values = _updated(values, layer)
    return values


def _updated(table: Any, changes: Any) -> Any:
    if not (isinstance(table, dict) and isinstance(changes, dict)):
        return changes
    return table | {key: _updated(table.get(key), value) for key, value in changes.items()}


def _overridden(values: Table, request: Request) -> Table:
    """The command line's engine and seed replace the file's."""
    engine = {"engine": request.engine} if request.engine else {}
    return values | engine | ({} if request.seed is None else {"seeds": [request.seed]})
