"""A small real experiment, and ways to look at its folder."""

from smt_morph.corpus.lines import read_lines

EXPERIMENT = """
corpus = "corpus"
directions = ["sv-fi", "fi-sv"]
baseline = "word"
defaults.tuning = {rounds = 1, nbest = 10}
[systems.word]
[systems.morph]
units = "morph"
"""
PUBLISHED = "translations", "systems", "traces", "statistics", "test"
UNTUNED = {"systems": {"word": {"tuning": {"rounds": 0}}}}


def files(folder, *names):
    paths = (path for name in names or [""] for path in (folder / name).rglob("*"))
    return {path.relative_to(folder): path.read_bytes() for path in paths if path.is_file()}


def as_raw(path):
    return [line.capitalize().replace(" .", ".").replace(" ,", ",") for line in read_lines(path)]


def cells(run):
    return [f"{row.system} {row.direction}" for row in run.results.results]


def cautions(run):
    return " ".join(run.results.cautions)
