"""The engine that drives Moses. The tests that run Moses need MOSES_ROOT."""

import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from helpers import AWKWARD_TOKENS, needs_moses, refusal

from smt_morph.align.links import Alignment
from smt_morph.corpus.lines import read_lines, write_lines
from smt_morph.corpus.parallel import Bitext
from smt_morph.corpus.text import Corpus
from smt_morph.moses import aligners, programs, training
from smt_morph.moses.exchange import export_system, prepare_input, restore_output
from smt_morph.moses.optimizers import optimize
from smt_morph.moses.outputs import read_best
from smt_morph.moses.programs import Installation, Program, workshop
from smt_morph.moses.recipe import plan_moses
from smt_morph.phrases.lookup import source_phrases, target_phrases
from smt_morph.support.errors import InputError
from smt_morph.support.graph import evaluate, stage
from smt_morph.system.data import DataPlan
from smt_morph.system.settings import SystemSettings
from smt_morph.tune.candidates import list_candidates

PYTHON = {"python": Program(sys.executable, "")}


def plan(sides, root, logs, settings=None, **moses):
    system = SystemSettings.parse({"engine": "moses", "moses": moses, **(settings or {})})
    return plan_moses(DataPlan.of(*sides, system), system, 0, root, lambda s: logs / f"{s}.log")


def installed(root, names):
    if not Installation(root).has(names):
        pytest.skip(f"{' or '.join(names)} is not installed")
    return Installation(root).require(names)


def test_every_missing_program_is_named_before_any_work(sides, tmp_path):
    with pytest.raises(InputError, match="needs .*GIZA.*mkcls.*consolidate.*moses2.*lmplz.*mert"):
        plan(sides, tmp_path, tmp_path, aligner="giza")
    assert not list(tmp_path.iterdir())
    message = refusal("run", "demo", "--engine", "moses", "--moses-root", "absent", cwd=tmp_path)
    assert "absent: no such folder" in message


@pytest.mark.parametrize("settings", [{"units": "morph-aware"}, {"context": {"epochs": 1}}])
def test_what_moses_cannot_do_is_refused(sides, tmp_path, settings):
    with pytest.raises(InputError, match="the Moses engine cannot do"):
        plan(sides, tmp_path, tmp_path, settings)


def test_programs_are_found_under_the_root_before_other_folders(tmp_path):
    for name in "root/tools/mkcls", "other/mkcls", "other/mgiza":
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).symlink_to(sys.executable)
    found = Installation(tmp_path / "root", [tmp_path / "other"]).require(
        ["mkcls", "mgiza", "sort"]
    )
    assert found["mkcls"].path == str(tmp_path / "root/tools/mkcls")
    assert found["mgiza"].path == str(tmp_path / "other/mgiza")


def test_arguments_reach_a_program_untouched_and_its_folder_is_removed(tmp_path):
    with workshop(PYTHON, tmp_path / "a b" / "step.log") as shop:
        shop.run("python", "-c", "import sys; print(sys.argv[1])", "$HOME; *", output="out")
        assert shop.take("out")["out"].tobytes() == b"$HOME; *\n"
    assert os.listdir(tmp_path / "a b") == ["step.log"]
    assert "CPU seconds" in shop.log.read_text()


def test_a_failure_names_the_command_and_the_end_of_its_log(tmp_path):
    script = "print(*range(50), sep=chr(10), flush=True); raise SystemExit('no' + ' room')"
    with pytest.raises(InputError) as failure, workshop(PYTHON, tmp_path / "step.log") as shop:
        shop.run("python", "-c", script)
    message = str(failure.value)
    assert sys.executable in message and "status 1" in message and "\n" not in message
    assert message.endswith("step.log ends: 46 / 47 / 48 / 49 / no room")


def test_children_are_ended_on_request(tmp_path):
    with workshop(PYTHON, tmp_path / "step.log") as shop, ThreadPoolExecutor(1) as pool:
        running = pool.submit(shop.run, "python", "-c", "import time; time.sleep(600)")
        while not running.done():
            programs.end_children()
            time.sleep(0.01)
    assert "ended by signal 9" in str(running.exception())


def test_pairs_past_gizas_limits_are_aligned_in_parts():
    lengths = [(5, 7), (100, 100), (101, 30), (1, 10), (3, 250), (400, 2), (317, 333), (11, 100)]
    bitext = Bitext(
        *(Corpus.from_sentences(map(str, range(n)) for n in side) for side in zip(*lengths))
    )
    pieces = aligners.fit_for_giza(bitext)
    sources, targets = pieces.text.source.lengths, pieces.text.target.lengths
    assert max(*sources, *targets) <= 100 and min(*sources, *targets) > 0
    assert (targets <= 9 * sources).all()
    assert pieces.first_piece[:3].tolist() == [0, 1, 2]
    # Tokens are their own places, so linking equal ones must give the diagonal again.
    links = Alignment.from_lines(
        " ".join(f"{source.index(t) if t in source else 0}-{j}" for j, t in enumerate(target))
        for source, target in zip(pieces.text.source.sentences(), pieces.text.target.sentences())
    )
    joined = pieces.joined(links)
    assert np.diff(joined.offsets).tolist() == [target for _, target in lengths]
    assert list(joined.lines())[1] == " ".join(f"{n}-{n}" for n in range(100))
    assert "300-300" in list(joined.lines())[6].split()


def test_gizas_listing_is_read(tmp_path):
    heading = "# Sentence pair (7) source length 2 target length 3 alignment score : 1e-05"
    write_lines(tmp_path / "A3", [heading, "5 6 7 ", "NULL ({ 2 }) 8 ({ }) 9 ({ 1 3 }) "])
    assert list(aligners.read_giza(tmp_path / "A3")) == [(6, "1-0 1-2")]


@needs_moses
def test_moses_trains_the_table_that_we_do(systems, moses_root, tmp_path):
    ours = systems["morph"].model.table
    text = ours.evidence.bitext, ours.evidence.alignment
    tools = installed(moses_root, training.PHRASE_PROGRAMS)
    theirs = training.train_tables(*text, 10, False, tools, tmp_path / "log", 1)

    def listing(table):
        numbers, entries = np.arange(len(table.entries.scores)), table.entries
        pairs = zip(source_phrases(table, numbers).lines(), target_phrases(table, numbers).lines())
        scores = np.hstack([entries.scores[:, :4], entries.reordering[entries.reordering_row]])
        pairs, scores = zip(*sorted(zip(pairs, scores.tolist())))
        return pairs, np.array(scores)

    (our_pairs, our_scores), (their_pairs, their_scores) = listing(ours), listing(theirs)
    assert our_pairs == their_pairs
    # Moses takes the word NULL for its own empty word, which shifts its lexical weights a little.
    assert np.abs(our_scores - their_scores).max() < 0.05


@needs_moses
@pytest.mark.parametrize("decoder", ["moses", "moses2"])
@pytest.mark.parametrize("kind", ["word", "morph"])
def test_moses_translates_an_export_as_we_do(
    systems, test_lines, moses_root, tmp_path, kind, decoder
):
    system = systems[kind]
    with workshop(installed(moses_root, [decoder]), tmp_path / "a b" / "log") as shop:
        export_system(system, shop.folder)
        write_lines(shop.folder / "input", prepare_input(system, test_lines, tokenized=True))
        shop.run(decoder, "-f", "moses.ini", "-i", "input", "-output-hypo-score", output="output")
        theirs = read_best(read_lines(shop.folder / "output"))
    best, lists = system.translate_nbest(test_lines, 1, tokenized=True)
    assert theirs.scores == pytest.approx(lists.scores, abs=0.01)
    # So small a model leaves some translations tied.
    restored = restore_output(system, theirs.text.lines(), tokenized=True)
    assert sum(map(str.__eq__, restored, best)) >= 0.85 * len(best)


@needs_moses
@pytest.mark.parametrize("optimizer", ["mert", "kbmira"])
def test_the_optimisers_raise_the_bleu_of_the_lists(
    systems, sides, moses_root, tmp_path, optimizer
):
    system = systems["word"].with_search(beam=20)
    dev = Bitext(sides[0].dev, sides[1].dev)
    lists = list_candidates(system.model, system.weights, dev, system.search, 30)
    tools = installed(moses_root, [optimizer])
    weights = optimize([lists], [system.weights], 2, (0, 1), tools, tmp_path / "log", 1)
    assert weights[0] == 1
    assert optimize([lists], [weights, weights], 2, (0, 2), {}, tmp_path / "log") is weights
    assert lists.bleu_with(weights) > lists.first_bleu()


@needs_moses
@pytest.mark.parametrize(
    "settings, moses",
    [
        ({}, {"aligner": "fast_align", "smoothing": "kneser-ney"}),
        ({"units": "morph"}, {"aligner": "mgiza", "decoder": "moses", "optimizer": "kbmira"}),
        ({"units": "morph", "segment": "source", "lm": {"order": 8}}, {"aligner": "giza"}),
        ({"units": "morph", "segment": "target", "lm": "varigram"}, {"aligner": "fast_align"}),
    ],
)
def test_the_engine_gives_a_system_and_its_traced_translations(
    sides, test_lines, moses_root, tmp_path, settings, moses
):
    installed(moses_root, aligners.PROGRAMS[moses["aligner"]])
    planned = plan(sides, moses_root, tmp_path / "a b", settings, rounds=1, nbest=20, **moses)
    words = Corpus.from_lines(test_lines)
    both = stage("both", tuple, [planned.translator, planned.translate(words)])
    system, theirs = evaluate(both, 1)
    ours = system.with_search(beam=500).translate_corpus(words)

    lines = list(theirs.words.lines())
    assert set(AWKWARD_TOKENS) <= set(lines) and "" in lines
    same = [n for n in range(len(words)) if theirs.phrases(n) == ours.phrases(n)]
    assert len(same) >= 0.9 * len(words)
    assert theirs.scores[same] == pytest.approx(ours.scores[same], abs=0.01)
    assert theirs.untranslated().tolist() == ours.untranslated().tolist()
    assert all(path.suffix == ".log" for path in (tmp_path / "a b").iterdir())


@needs_moses
@pytest.mark.parametrize("aligner", ["mgiza", "giza"])
def test_giza_aligns_long_sentences_to_their_end(moses_root, tmp_path, aligner):
    random = np.random.default_rng(0)
    text = Corpus.from_sentences(map(str, random.permutation(130)[:n]) for n in [130] + [6] * 300)
    tools, log = installed(moses_root, aligners.PROGRAMS[aligner]), tmp_path / "log"
    classes = aligners.word_classes(text, tools, log)
    links = aligners.giza(text, text, classes, classes, 2, tools, log)
    assert {"0-0", "65-65", "129-129"} <= set(next(links.lines()).split())
    assert "truncated" not in log.read_text() and "Shortening" not in log.read_text()
