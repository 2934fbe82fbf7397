"""How a run was made: what failed, settings, signatures, data, versions and times."""

import json
from collections import defaultdict
from typing import Any

from smt_morph.experiment.results import Results, RunRecord, StageTime
from smt_morph.report.cells import count
from smt_morph.report.document import MISSING, Row, Section, Table, number
from smt_morph.report.layout import arrow, direction_of


def failure_section(results: Results) -> Section:
    rows = [Row([f.system, arrow(direction_of(f)), f.stage, f.cause]) for f in results.failures]
    header = ["system", "direction", "stage", "cause"]
    table = Table("failures", "Systems that did not finish", header, rows, headline=True)
    return Section("What failed", [table] if rows else [])


def record_section(
    record: RunRecord, systems: dict[str, dict[str, Any]], signatures: dict[str, str]
) -> Section:
    tables = [
        *_setting_tables(systems),
        _listing("signatures", "sacreBLEU signatures", ["metric", "signature"], signatures, False),
        *_time_tables(record.stages),
        _listing("data", "Hashes of the data", ["file", "hash"], record.corpus.hashes),
        _listing("versions", "Versions", ["program", "version"], record.versions),
    ]
    return Section("Settings and times", [table for table in tables if table.rows])


def flat_settings(settings: dict[str, Any], prefix: str = "") -> dict[str, str]:
    """Nested settings as text, by dotted key."""
    flat: dict[str, str] = {}
    for key, value in settings.items():
        if isinstance(value, dict):
            flat |= flat_settings(value, f"{prefix}{key}.")
        elif value is not None:
            flat[prefix + key] = value if isinstance(value, str) else json.dumps(value)
    return flat


def _listing(
    name: str, title: str, header: list[str], values: dict[str, str], folded: bool = True
) -> Table:
    return Table(name, title, header, [Row(item) for item in values.items()], folded=folded)


def _setting_tables(systems: dict[str, dict[str, Any]]) -> list[Table]:
    flat = {system: flat_settings(settings) for system, settings in systems.items()}
    keys = dict.fromkeys(key for settings in flat.values() for key in settings)
    values = {key: {settings.get(key, MISSING) for settings in flat.values()} for key in keys}
    varying = [key for key in keys if len(values[key]) > 1]
    shared = {key: min(values[key]) for key in keys if key not in varying}
    rows = [Row([name, *(own.get(key, MISSING) for key in varying)]) for name, own in flat.items()]
    header, notes = ["system", *varying], [f"{MISSING} is a setting that was left to its default."]
    return [
        Table("systems", "Settings that differ", header, rows if varying else [], notes),
        _listing("settings", "Settings that all systems share", ["setting", "value"], shared),
    ]


def _time_tables(stages: list[StageTime]) -> list[Table]:
    by_step = defaultdict(list)
    for stage in stages:
        by_step[stage.step.replace("_", " ")].append(stage.seconds)
    steps = sorted(by_step.items(), key=lambda item: -sum(item[1]))
    if stages:
        steps.append(("all", [stage.seconds for stage in stages]))
    summary = [
        Row([step], [count(len(times)), number(sum(times), ",.1f"), number(max(times), ",.1f")])
        for step, times in steps
    ]
    each = [
        Row([stage.label], [number(stage.seconds, ",.2f"), count(stage.threads)])
        for stage in sorted(stages, key=lambda stage: -stage.seconds)
    ]
    notes = ["Each stage's wall time when it was built. Stages overlap, and systems share them."]
    return [
        Table("times", "Time by step", ["step", "stages", "seconds", "longest"], summary, notes),
        Table("stages", "Time of each stage", ["stage", "seconds", "threads"], each, folded=True),
    ]
