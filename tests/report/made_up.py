"""Results that no system made, for what a report says of them."""

from itertools import permutations

from smt_morph.canonical.settings import system_settings
from smt_morph.evaluate.metrics import METRICS
from smt_morph.experiment.canonical_results import CanonicalResults
from smt_morph.experiment.results import Results
from smt_morph.report.published import Paper
from smt_morph.report.runs import describe_run

NORDIC = list(permutations(["da", "fi", "sv"], 2))
OTHERS = ["aym", "bzd", "gn", "hch", "nah", "shp"]
SPANISH = [*(("es", other) for other in OTHERS), *((other, "es") for other in OTHERS)]
UNITS = {"word": {"units": "word"}, "morph": {"units": "morph"}}
SIGNATURE = "nrefs:1|case:mixed|eff:yes|nc:6|nw:2|space:no|version:2.5.1"


def directed(direction):
    return {"source": direction[0], "target": direction[1]}


def buckets(labels, keys, score):
    return [{"label": label, "size": 10, "scores": dict.fromkeys(keys, score)} for label in labels]


def result(system, direction, score=20.0, seeds=1, spread=0.0, **changes):
    """With the same `score` on every metric; the seeds lie `spread` apart around it."""

    def figures(value):
        untranslated = 50 if system == "word" else 10
        scores = dict.fromkeys(METRICS, value)
        return {
            "bleu": value,
            "chrf": value,
            "scores": scores,
            "untranslated_sentences": untranslated,
        }

    frequencies = ["<1", "1", "2", "3", "4", "[5,10)", "[10,100)", "[100,1000)", ">=1000"]
    return {
        "system": system,
        **directed(direction),
        **figures(score),
        "spreads": dict.fromkeys(METRICS, spread),
        "seeds": [{"seed": n, **figures(score + (n - seeds // 2) * spread)} for n in range(seeds)],
        "length_ratio": 0.98 if system == "word" else 1.02,
        "test_sentences": 203,
        "training_pairs": 5000,
        "causes": {"same": 3, "unreachable": 150, "model": 40, "search": 10},
        "breakdown": {
            "by_frequency": buckets(frequencies, ["f"], 2 * score),
            "by_length": buckets(["<10", "[10,20)", ">=20"], METRICS, score),
        },
        **changes,
    }


def difference(direction, gain, p=0.5, holm=None, **changes):
    """`p` is two-sided."""

    def on(metric):
        side = "" if metric.sign * gain > 0 else "_worse"
        return {
            "baseline": 20,
            "system": 20 + gain,
            "difference": gain,
            "low": gain - 1,
            "high": gain + 1,
            "higher_is_better": metric.higher_is_better,
            f"bootstrap_p{side}": p / 2,
            f"wilcoxon_p{side}": 0.03,
            "holm_p": holm,
            **changes,
        }

    return directed(direction) | {"metrics": {key: on(metric) for key, metric in METRICS.items()}}


def compared(differences, system="morph", baseline="word", **changes):
    return {"system": system, "baseline": baseline, "differences": differences, **changes}


def describe(folder, directions=NORDIC, systems=UNITS, note="", raw=False, **fields):
    fields.setdefault("results", [result(s, d) for s in systems for d in directions])
    (folder / "text.txt").write_text("A line.\n", "utf-8")
    text = {"files": ["text.txt"] * 2, "sentences": 203, "raw": raw}
    text |= {
        "copy_scores": dict.fromkeys(METRICS, 11),
        "signatures": dict.fromkeys(METRICS, SIGNATURE),
    }
    texts = [directed(direction) | text for direction in directions]
    corpus = {"path": "/data/text", "note": note, "hashes": {"train.fi": "0123456789abcdef" * 2}}
    results = Results(experiment="made-up", corpus=corpus, systems=systems, texts=texts, **fields)
    (folder / "results.json").write_text(results.model_dump_json(), "utf-8")
    return describe_run(folder)


def describe_grid(folder, directions, systems, **fields):
    """Three seeds of every system, each compared with the first."""
    baseline, *others = systems
    results = [
        result(system, direction, 10 + n + place / 7, seeds=3, spread=0.25)
        for n, system in enumerate(systems)
        for place, direction in enumerate(directions)
    ]
    tests = [difference(d, 12.5 - 4 * n, 0.001, 0.006) for n, d in enumerate(directions)]
    fields.setdefault("comparisons", [compared(tests, system, baseline) for system in others])
    return describe(folder, directions, systems, results=results, **fields)


def describe_segmentation(folder, **fields):
    """The systems of `auuh2022`, with two seeds, on all of the shared task's languages."""
    kinds = [*"ABCDEF", "tagger"]
    systems = {
        kind: {"system": kind, "size": "small"}
        | system_settings(kind, "small", {}, "").model_dump(mode="json")
        for kind in kinds
    }
    figures = {"precision": 90, "recall": 91, "f1": 90.5, "distance": 0.25, "test_rows": 57_755}
    figures |= {"f1_by_seed": {1: 90, 2: 91}, "f1_by_category": {f"{n:03b}": 80 for n in range(8)}}
    places = [
        {
            "language": language,
            "task": task,
            "training_files": ["eng.word", "ces.word", "mon.sentence"],
        }
        for language in Paper.named("auuh2022").table("word-f1").columns
        for task in ("word", "sentence")
    ]
    tested = {
        "system": "A",
        "baseline": "B",
        "difference": difference("ab", 1, 0.01)["metrics"]["bleu"],
    }
    results = CanonicalResults(
        experiment="made-up",
        corpus={"path": "/data/words"},
        systems=systems,
        results=[place | figures | {"system": kind} for kind in kinds for place in places],
        differences=[place | tested for place in places],
        **fields,
    )
    (folder / "results.json").write_text(results.model_dump_json(), "utf-8")
    return describe_run(folder)
