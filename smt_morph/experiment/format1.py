"""The `results.json` of format 1, in today's keys."""

from statistics import stdev
from typing import Any

from smt_morph.evaluate.difference import Difference
from smt_morph.evaluate.significance import corrected
from smt_morph.experiment.records import failure_cautions

Table = dict[str, Any]

_METRICS = ("bleu", "chrf")


def upgrade_translation(values: Table) -> Table:
    rows = {(row["system"], row["source"], row["target"]): row for row in values["results"]}
    texts = {}
    for (_, source, target), row in rows.items():
        for scored in (row, *row["seeds"]):
            scored["scores"] = {key: scored[key] for key in _METRICS}
        seeds = row["seeds"]
        row["spreads"] = {k: stdev(s[k] for s in seeds) if seeds[1:] else 0.0 for k in _METRICS}
        texts[source, target] = {
            "source": source,
            "target": target,
            "files": [f"test/{source}.txt", f"test/{target}.txt"],
            "sentences": row["test_sentences"],
            "signatures": values["signatures"],
        }
    for comparison in values["comparisons"]:
        tests, names = comparison["differences"], (comparison["baseline"], comparison["system"])
        family = [
            _differences(test, *(rows[name, test["source"], test["target"]] for name in names))
            for test in tests
        ]
        for test, metrics in zip(tests, corrected(family)):
            test["metrics"] = metrics
    of_paper = any(comparison["paper_table"] for comparison in values["comparisons"])
    added = {"texts": list(texts.values()), "published": "virpioja2007" if of_paper else ""}
    return values | added | {"cautions": _cautions(values, "directions")}


def upgrade_canonical(values: Table) -> Table:
    f1 = {(row["system"], row["language"], row["task"]): row["f1"] for row in values["results"]}
    for test in values["differences"]:
        scores = (f1[test[key], test["language"], test["task"]] for key in ("baseline", "system"))
        test["difference"] = _difference(*scores, p=test["bootstrap_p"], ends=test["f1_interval"])
    return values | {"published": "auuh2022", "cautions": _cautions(values, "sets")}


def _differences(test: Table, baseline: Table, system: Table) -> dict[str, Difference]:
    return {
        "bleu": _difference(
            baseline["bleu"],
            system["bleu"],
            p=test["bootstrap_p"],
            ends=test["bleu_interval"],
            wilcoxon_p=test["wilcoxon_p_better"],
            wilcoxon_p_worse=test["wilcoxon_p_worse"],
        ),
        "chrf": _difference(
            baseline["chrf"], system["chrf"], p=test["chrf_bootstrap_p"], ends=test["chrf_interval"]
        ),
    }


def _difference(*scores: float, p: float, ends: list[float], **more: float) -> Difference:
    """Format 1 kept the bootstrap's p on the side of the change only."""
    baseline, system = scores
    more["bootstrap_p_worse" if system < baseline else "bootstrap_p"] = p
    figures = {"baseline": baseline, "system": system, "difference": system - baseline}
    return Difference.model_validate(figures | {"low": ends[0], "high": ends[1]} | more)


def _cautions(values: Table, unit: str) -> list[str]:
    failed, finished = ([row["system"] for row in values[key]] for key in ("failures", "results"))
    return failure_cautions(failed, failed + finished, unit)
