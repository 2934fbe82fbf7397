import itertools
import json
import random

import numpy as np
import pytest
from helpers import smt_morph

from smt_morph.canonical.enrichment import emma2
from smt_morph.canonical.recipe import train_canonical
from smt_morph.canonical.rows import Dataset
from smt_morph.canonical.scoring import row_statistics, scores
from smt_morph.canonical.settings import PAPER_SYSTEMS, system_settings
from smt_morph.canonical.symbols import EDGE, FIRST_LANGUAGE, WORD_TASK, Symbols, padded, pieces
from smt_morph.canonical.word_lists import frequent_words, read_words, word_list
from smt_morph.corpus.text import Corpus, Vocabulary
from smt_morph.support.storage import save

torch = pytest.importorskip("torch")

TINY = {"width": 16, "embedding": 8, "layers": 3, "heads": 2, "feed_forward": 16}


@pytest.fixture(params=["B", "F"])
def network(request):
    from smt_morph.canonical.neural import using_torch
    from smt_morph.canonical.seq2seq_network import _network

    with using_torch(1), torch.inference_mode():
        yield _network(
            Symbols([], "ab", False), system_settings(request.param, changes=TINY)
        ).eval()


def logits_of(network, sources, previous):
    from smt_morph.canonical.neural import tensor

    return network.decode(tensor(padded(previous)), *network.encode(tensor(padded(sources))))[0]


def test_padding_and_later_symbols_change_nothing(network):
    alone = logits_of(network, [[4, 5, 5, EDGE]], [[EDGE, 5]])[0]
    beside = logits_of(network, [[4, 5, 5, EDGE], [5] * 7], [[EDGE, 5, 4], [EDGE] * 3])[0, :2]
    assert torch.allclose(alone, beside, atol=1e-5)


def test_a_wide_beam_finds_the_likeliest_output(network, monkeypatch):
    from smt_morph.canonical.beam import beam_search
    from smt_morph.canonical.neural import tensor

    # Ending early is made unlikely, so that the best outputs are long enough to differ.
    decode = network.decode

    def late(previous, source, states):
        logits, following = decode(previous, source, states[:-1] if len(states) > 3 else states)
        done = states[-1] if len(states) > 3 else previous.new_zeros(len(previous), 1)
        places = done + torch.arange(previous.shape[1], device=previous.device)
        logits[..., EDGE] += torch.where(places < 4, -50, 50)
        return logits, [*following, done + previous.shape[1]]

    monkeypatch.setattr(network, "decode", late)
    sources = [[4, 5, EDGE], [5, 5, 4, 4, EDGE]]
    outputs = [[EDGE, *letters, EDGE] for letters in itertools.product((4, 5), repeat=4)]
    for source, found in zip(sources, beam_search(network, tensor(padded(sources)), 16, 4)):
        logs = logits_of(network, [source] * 16, [output[:-1] for output in outputs]).log_softmax(
            -1
        )
        totals = logs.gather(2, tensor(padded(outputs))[:, 1:, None]).sum((1, 2))
        assert [symbol for symbol in found if symbol >= 4] == outputs[totals.argmax()][1:-1]


def test_system_e_learns_and_loses_no_line(words, tmp_path):
    changes = {"width": 32, "embedding": 16, "transitions": 1, "epochs": 10, "learning_rate": 0.02}
    settings = system_settings("E", changes=changes | {"corpus_weights": [0.5, 1], "dropout": 0})
    model = train_canonical([words.train], words.dev, settings, jobs=1)
    assert scores(row_statistics(words.test.analyses, model.analyse(words.test.inputs, 1))).f1 > 85
    save(model, tmp_path / "model")
    copied = ["a" * 1000, "漢字 km/h"]
    done = smt_morph("canonical", "segment", tmp_path / "model", stdin="\n".join(["", *copied]))
    assert done.stdout.splitlines() == ["", *(f"{line}\t{line}" for line in copied)]


def test_the_papers_sizes_are_valid():
    sizes = {name: system_settings(name, "paper") for name in PAPER_SYSTEMS}
    assert [name for name, settings in sizes.items() if settings.morfessor] == ["A", "C", "E"]
    assert (sizes["B"].width, sizes["B"].feed_forward, sizes["F"].embedding) == (512, 1024, 128)


def test_selectors_name_the_language_and_then_the_word_task():
    symbols = Symbols(["ces", "mon"], "ab", True)
    assert symbols.selectors("mon", "word") == [FIRST_LANGUAGE + 1, WORD_TASK]
    assert symbols.selectors("ces", "sentence") == [FIRST_LANGUAGE]


def test_sentences_are_cut_between_tokens():
    tokens = "a bb ? c toolong d e".split()
    cut = pieces(tokens, [token != "?" for token in tokens], 4)
    assert [" ".join(tokens[piece]) for piece in cut] == ["a bb", "?", "c", "toolong", "d e"]


def test_emma2_equals_morphoeval():
    from morphoeval import AnalysisSet
    from morphoeval import emma2 as reference

    draw = random.Random(0)
    sides = [
        [sorted(draw.choices("abcdefgh", k=draw.randint(1, 4))) for _ in range(60)] for _ in "gp"
    ]
    sets = AnalysisSet(), AnalysisSet()
    for side, analyses in zip(sides, sets):
        for word, morphs in enumerate(side):
            analyses.add(str(word), morphs)
    assert np.allclose(emma2(*map(Corpus.from_sentences, sides)), reference(*sets))


def test_the_papers_filters():
    lines = [
        "Cats, cats (cats). cats Dogs Dogs dogs b2b b2b b2b once",
        f"{'x' * 41} " * 3,
        "two two",
    ]
    assert frequent_words(lines, "ces").words == ["cats", "dogs", "two"]
    assert frequent_words(lines, "eng").words == ["cats"]
    train = [
        Dataset.of([("Ab-1", "Ab-1"), ("гэр", "гэр")]),
        Dataset.of([("нэг 2 one уу", "нэг 2 one уу")]),
    ]
    assert word_list(train, Vocabulary.of(["two", "хоёр"])).sentence(0) == [
        "ab-1",
        "гэр",
        "нэг",
        "уу",
        "хоёр",
    ]


def test_wikiextractor_folders_are_read(tmp_path):
    (tmp_path / "AA").mkdir()
    (tmp_path / "AA" / "wiki_00").write_text('<doc id="1" title="A name name">\npes\n</doc>\n' * 2)
    (tmp_path / "AA" / "wiki_01").write_text(json.dumps({"id": "2", "text": "kočka\nkočka"}))
    assert read_words([tmp_path], "ces").words == ["pes", "kočka"]
