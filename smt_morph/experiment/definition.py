"""A translation experiment's file: its systems, with sweeps spelt out, and its comparisons."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from math import prod
from pathlib import Path
from typing import Any

from pydantic import Field

from smt_morph.evaluate.settings import MetricKey, Side
from smt_morph.experiment.outside import OutsideSettings
from smt_morph.experiment.plan import Definition, Published, Request
from smt_morph.experiment.rows import Comparison
from smt_morph.support.errors import InputError, suggestion
from smt_morph.support.settings import Settings
from smt_morph.system.settings import SystemSettings, resolved
from smt_morph.system.user_files import UserFile

MOST_SYSTEMS = 10_000
_UNFIT_NAME = re.compile(r"^$|^[. ]|[. ]$|[/\\,\x00-\x1f]")

Table = dict[str, Any]


class ComparisonTable(Settings):
    system: str
    baseline: str
    title: str = ""
    side: Side | None = None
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
    metric: MetricKey | None = None
    """It heads the report, and tuning maximises it. By default chrF++ for raw text, else BLEU."""
    published: Published = ""
    side: Side = "two-sided"
    """Of the tests, where a comparison does not give its own."""
    paper_test: bool = False
    defaults: Table = {}
    sweep: Table = {}
    systems: dict[str, Table] = Field(min_length=1)
    baseline: str | None = None
    comparisons: list[ComparisonTable] = []


@dataclass(frozen=True)
class System:
    name: str
    family: str
    """The name in the file. A sweep makes several systems of it."""
    swept: Table
    settings: SystemSettings | OutsideSettings


def read_systems(file: ExperimentFile, source: Definition, request: Request) -> list[System]:
    systems: dict[str, System] = {}
    tables = [
        (f"{source.label}: systems.{n}", n, own, source.home) for n, own in file.systems.items()
    ]
    tables += [
        ("--outside", n, {"translations": str(p)}, Path()) for n, p in request.outside.items()
    ]
    defaults = [{"tuning": {"metric": file.metric}}] * bool(file.metric) + [file.defaults]
    for origin, family, own, home in tables:
        if "translations" in own:
            found = [System(family, family, {}, OutsideSettings.parse(own, origin).within(home))]
        else:
            found, own = [], dict(own)
            if not isinstance(own_sweep := own.pop("sweep", {}), dict):
                raise InputError(
                    f"{origin}.sweep: should be a table of settings and lists of values"
                )
            axes = dict(_leaves(file.sweep)) | dict(_leaves(own_sweep))
            for swept in _grid(axes, origin, MOST_SYSTEMS - len(systems)):
                name = "@".join(
                    [family, *(f"{key}={_spelt(value)}" for key, value in swept.items())]
                )
                layers = [*defaults, own, *(_nested(key, value) for key, value in swept.items())]
                values = _overridden(_merged(layers, home, origin), request)
                found.append(System(name, family, swept, SystemSettings.parse(values, origin)))
        for system in found:
            if _UNFIT_NAME.search(system.name) or len(system.name.encode()) > 200:
                raise InputError(
                    f"{origin}: {system.name!r} cannot name a folder; keep it under 200 bytes, "
                    "without / \\ or a comma, and without a dot or space at either end"
                )
            if systems.setdefault(system.name.casefold(), system) is not system:
                raise InputError(f"{origin}: two systems have the name {system.name!r}")
    return list(systems.values())


def select_systems(systems: Sequence[System], names: Iterable[str], origin: object) -> list[System]:
    """A name stands for one system, or for all that a sweep makes of it."""
    known = {name for system in systems for name in (system.name, system.family)}
    wanted = set(names)
    for name in sorted(wanted - known):
        raise InputError(f"{origin}: no system is named '{name}'; {suggestion(name, known)}")
    return [system for system in systems if wanted & {system.name, system.family}]


def read_comparisons(
    file: ExperimentFile, systems: Sequence[System], label: str
) -> list[Comparison]:
    """Those listed, and then each other system against `baseline`. Swept values are matched.
    An outside system that none of these names is a baseline for every trained one."""
    tables = list(file.comparisons)
    outside = [s.name for s in systems if isinstance(s.settings, OutsideSettings)]
    trained = [name for name in file.systems if name not in outside]
    if file.baseline is not None:
        select_systems(systems, [file.baseline], f"{label}: baseline")
        tables += [ComparisonTable(system=name, baseline=file.baseline) for name in trained]
    named = {name for table in tables for name in (table.system, table.baseline)}
    for unnamed in (name for name in outside if name not in named):
        tables += [ComparisonTable(system=name, baseline=unnamed) for name in trained]
    found: dict[tuple[str, str], Comparison] = {}
    for table in tables:
        origin = f"{label}: comparisons"
        baselines = select_systems(systems, [table.baseline], origin)
        for system in select_systems(systems, [table.system], origin):
            for baseline in _counterparts(system, baselines):
                names = {"system": system.name, "baseline": baseline.name}
                test = {"side": table.side or file.side, "paper_test": file.paper_test}
                comparison = Comparison.model_validate(table.model_dump() | names | test)
                found.setdefault((system.name, baseline.name), comparison)
    return [comparison for (system, baseline), comparison in found.items() if system != baseline]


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


def _merged(layers: list[Table], home: Path, origin: str) -> Table:
    """Later layers win, key by key, except that a recipe or a list replaces the whole of `lm`."""
    values: Table = {}
    for layer in layers:
        if not isinstance(layer.get("lm", {}), dict):
            values["lm"] = {}
        values = _updated(values, resolved(layer, home, origin))
    return values


def _updated(table: Any, changes: Any) -> Any:
    if not (isinstance(table, dict) and isinstance(changes, dict)):
        return changes
    return table | {key: _updated(table.get(key), value) for key, value in changes.items()}


def _overridden(values: Table, request: Request) -> Table:
    """The command line's engine, metric and seed replace the file's."""
    values = _updated(values, {"tuning": {"metric": request.metric}}) if request.metric else values
    engine = {"engine": request.engine} if request.engine else {}
    return values | engine | ({} if request.seed is None else {"seeds": [request.seed]})
