"""How a run was made: what failed, settings, signatures, data, versions and times."""

import json
from collections import defaultdict
from typing import Any

from smt_morph.evaluate.metrics import METRICS
from smt_morph.experiment.records import RunRecord, StageTime
from smt_morph.experiment.results import Results
from smt_morph.report.cells import count
from smt_morph.report.document import MISSING, Row, Section, Table, number
from smt_morph.report.layout import arrow, direction_of

MOST_SETTING_COLUMNS = 5
LONGEST_OPEN_TABLE = 24


def failure_section(results: Results) -> Section:
    rows = [Row([f.system, arrow(direction_of(f)), f.stage, f.cause]) for f in results.failures]
    header = ["system", "direction", "stage", "cause"]
    table = Table("failures", "Systems that did not finish", header, rows, headline=True)
    return Section("What failed", [table])


def record_section(
    record: RunRecord, systems: dict[str, dict[str, Any]], signatures: list[Row]
) -> Section:
    tables = [
        *_setting_tables(systems),
        Table(
            "signatures", "sacreBLEU signatures", ["metric", "directions", "signature"], signatures
        ),
        *_time_tables(record.stages),
        _listing("data", "Hashes of the data", ["file", "hash"], record.corpus.hashes),
        _listing("versions", "Versions", ["program", "version"], record.versions),
    ]
    return Section("Settings and times", tables)


def signature_rows(results: Results) -> list[Row]:
    if results.signatures:
        return [Row([METRICS[key].name, "all", text]) for key, text in results.signatures.items()]
    directions = defaultdict(list)
    for text in results.texts:
        for key, signature in text.signatures.items():
            directions[METRICS[key].name, signature].append(arrow(direction_of(text)))
    return [
        Row([name, "all" if len(own) == len(results.texts) else ", ".join(own), signature])
        for (name, signature), own in directions.items()
    ]


def flat_settings(settings: dict[str, Any], prefix: str = "") -> dict[str, str]:
    """Nested settings as text, by dotted key."""
    flat: dict[str, str] = {}
    for key, value in settings.items():
        if isinstance(value, list) and any(isinstance(item, dict) for item in value):
            value = value[0] if len(value) == 1 else dict(enumerate(value, 1))
        if isinstance(value, dict):
            flat |= flat_settings(value, f"{prefix}{key}.")
        elif value is not None:
            flat[f"{prefix}{key}"] = (
                value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
            )
    return flat


def _listing(name: str, title: str, header: list[str], values: dict[str, str]) -> Table:
    return Table(name, title, header, [Row(item) for item in values.items()], folded=True)


def _setting_tables(systems: dict[str, dict[str, Any]]) -> list[Table]:
    flat = {system: flat_settings(settings) for system, settings in systems.items()}
    keys = dict.fromkeys(key for settings in flat.values() for key in settings)
    values = {key: {settings.get(key, MISSING) for settings in flat.values()} for key in keys}
    varying = [key for key in keys if len(values[key]) > 1]
    shared = {key: min(values[key]) for key in keys if key not in varying}
    if len(varying) <= MOST_SETTING_COLUMNS:
        header, notes = (
            ["system", *varying],
            [f"{MISSING} is a setting that was left to its default."],
        )
        rows = [Row([name, *(own.get(k, MISSING) for k in varying)]) for name, own in flat.items()]
    else:
        header, notes = ["setting", "value", "systems"], []
        rows = [
            Row([key, value, ", ".join(n for n, own in flat.items() if own.get(key) == value)])
            for key in varying
            for value in dict.fromkeys(own[key] for own in flat.values() if key in own)
        ]
    folded = len(rows) > LONGEST_OPEN_TABLE
    return [
        Table(
            "systems", "Settings that differ", header, rows if varying else [], notes, folded=folded
        ),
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
