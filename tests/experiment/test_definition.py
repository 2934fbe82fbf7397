import pytest

from smt_morph.experiment.definition import ExperimentFile, read_systems
from smt_morph.experiment.plan import Definition, Request
from smt_morph.experiment.runner import load_plan, preview
from smt_morph.support.errors import InputError

WORD = "[systems.word]\n"


@pytest.fixture
def plan(tmp_path, corpus):
    def load(text, **request):
        path = tmp_path / "trial.toml"
        path.write_bytes(text.encode() if isinstance(text, str) else text)
        request = {"corpus": corpus, "directions": ["sv-fi"]} | request
        return load_plan(path, Request(tmp_path / "run", **request))[0]

    return load


def systems(plan):
    return {slot.system: goal.settings for slot, goal in plan.goals.items()}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[sytems.word]", "unknown key 'sytems'; did you mean 'systems'"),
        (WORD + "unit = 'word'", "systems.word: unknown key 'unit'; did you mean 'units'"),
        (WORD + "train_sise = 5", "did you mean 'train_size'"),
        (WORD + "phrases.max_lenght = 5", "'phrases.max_lenght'; did you mean 'max_length'"),
        (WORD + "sweep.lm.ordre = [3]", "'lm.ordre'; did you mean 'order'"),
        ("[defaults]\nengin = 'moses'\n" + WORD, "did you mean 'engine'"),
        (WORD + "lm = '4-gram'", "did you mean '4gram'"),
        (WORD + "lm.order = 'four'", "lm.order: .*integer.*'four'"),
        (WORD + "lm.order = true", "lm.order"),
        (WORD + "units = 'morf'", "units: .*'morph'.*not 'morf'"),
        (WORD + "seeds = 3", "seeds: .*list"),
        (WORD + "seeds = [1, 1]", "given twice"),
        (WORD + "sweep.lm = '3gram'", "sweep.lm: should be a list"),
        (WORD + "sweep = 3", "sweep: should be a table"),
        (WORD + "sweep.seed = [1, 1]", "two systems have the name"),
        (WORD + f"sweep.seed = {[*range(200)]}\nsweep.train_size = {[*range(200)]}", "limit"),
        (WORD + "segmenters.fin = 'model'", "no language 'fin'; did you mean 'fi'"),
        (WORD + "segmenters.fi = 'model'", "model: [Nn]o such"),
        ("baseline = 'words'\n" + WORD, "no system is named 'words'; did you mean 'word'"),
        ("kind = 'translate'\n" + WORD, "did you mean 'translation'"),
        (WORD + "[slurm]\nworkers = 1\ncore = 2", "'slurm.core'; did you mean 'cores'"),
        ('[systems."../up"]', "cannot name a folder"),
        ("[systems.word]\n[systems.Word]", "two systems have the name"),
        ("[systems.word", "not valid TOML"),
        ("", "systems: Field required"),
        (WORD.encode("utf-16"), "line 1: not utf-8 text; .*save it as UTF-8"),
    ],
)
def test_a_faulty_file_is_refused_by_name(plan, text, message):
    with pytest.raises(InputError, match=message):
        plan(text)


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ({"systems": ["wrod"]}, "--systems: no system is named 'wrod'; did you mean 'word'"),
        ({"directions": ["sv-fin"]}, "--directions: the corpus has no 'sv-fin'; did you mean"),
        ({"languages": ["sv", "de"]}, "--languages: the corpus has no language 'de'"),
        ({"corpus": None}, "give one with --corpus"),
    ],
)
def test_a_faulty_option_is_refused_by_name(plan, option, message):
    with pytest.raises(InputError, match=message):
        plan(WORD, **option)


def test_a_file_saved_on_windows_is_the_same_experiment(plan):
    text = "# för\n[systems.word]\nlm = '3gram'\n"
    assert systems(plan(text.replace("\n", "\r\n").encode("utf-8-sig"))) == systems(plan(text))


def test_settings_come_from_defaults_then_the_system_then_the_sweep(plan, tmp_path):
    (tmp_path / "mine.toml").write_text("order = 6")
    found = systems(
        plan("""
        defaults = {lm = "varigram", tuning.rounds = 1, tuning.nbest = 7}
        [systems.a]
        units = "morph"
        tuning.rounds = 2
        lm.order = 5
        [systems.b]
        sweep = {lm = ["3gram", "mine.toml"], "tuning.nbest" = [9]}
        """)
    )
    a, trigram, mine = found.values()
    assert list(found)[1] == "b@lm=3gram@tuning.nbest=9"
    assert (a["tuning"]["rounds"], a["tuning"]["nbest"], a["phrases"]["max_length"]) == (2, 7, 10)
    assert (a["lm"]["order"], a["lm"]["size_of_order"]) == (5, 4)
    assert (trigram["lm"]["order"], trigram["lm"]["size_of_order"]) == (3, None)
    assert (mine["lm"]["order"], mine["tuning"]["rounds"], mine["tuning"]["nbest"]) == (6, 1, 9)


def test_a_swept_system_is_compared_with_the_baseline_of_the_same_values(plan):
    swept = plan(
        """
        baseline = "word"
        sweep.train_size = [50, 100]
        [systems.word]
        [systems.morph]
        sweep.lm = ["3gram", "4gram"]
        """,
        systems=["morph"],
    )
    assert len(systems(swept)) == 4
    assert [(c.system, c.baseline) for c in swept.comparisons] == [
        (f"morph@train_size={size}@lm={lm}", f"word@train_size={size}")
        for size in (50, 100)
        for lm in ("3gram", "4gram")
    ]


@pytest.mark.parametrize("name", ["demo", "word-vs-morph", "virpioja2007", "morph-aware"])
def test_shipped_experiments_plan_all_six_directions(name, corpus, tmp_path):
    planned, _ = load_plan(name, Request(tmp_path / "run", corpus))
    assert {"word da-fi", "morph sv-da"} <= set(map(str, planned.goals))
    assert len(planned.goals) == 6 * len(systems(planned))


@pytest.mark.parametrize(("name", "count"), [("ablation", 15), ("learning-curve", 12)])
def test_the_studies_of_the_morph_aware_system_plan(name, count, corpus, tmp_path):
    planned, _ = load_plan(name, Request(tmp_path / "run", corpus))
    assert len(systems(planned)) == count


def test_every_segmenter_is_scored_without_training_another(corpus, tmp_path):
    (corpus / "gold.fi").write_text("talossa\ttalo ssa\n")
    stages = preview("morph-aware", Request(tmp_path / "run", corpus, directions=["sv-fi"]))
    labels = [stage.label for stage in stages]
    assert labels.count("boundaries fi") == labels.count("segmenter fi") == 2


def test_a_moses_system_is_described_by_the_smoothing_that_it_uses(tmp_path):
    file = ExperimentFile.parse({"systems": {"ours": {}, "theirs": {"engine": "moses"}}})
    found = read_systems(file, Definition("trial", tmp_path, "trial"), Request(tmp_path))
    smoothings = [system.settings.described()["phrases"]["smoothing"] for system in found]
    assert smoothings == ["kneser-ney", "none"]


def test_a_dry_run_lists_shared_stages_once_and_writes_nothing(corpus, tmp_path):
    stages = preview("word-vs-morph", Request(tmp_path / "run", corpus))
    labels = [stage.label for stage in stages]
    assert sum(label.startswith("segmenter") for label in labels) == 3
    assert sum(label.startswith("language model") for label in labels) == 6
    assert not any(stage.cached for stage in stages)
    assert not (tmp_path / "run").exists()
