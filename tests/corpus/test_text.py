import random

import numpy as np
import pytest
from helpers import AWKWARD_TOKENS
from sacremoses import MosesTokenizer

from smt_morph.corpus.parallel import CleaningSettings, clean_pairs, read_bitext
from smt_morph.corpus.text import Corpus
from smt_morph.corpus.tokenize import tokenize
from smt_morph.support.errors import InputError


def test_corpus_operations_equal_those_on_lists():
    draw = random.Random(0)
    sentences = [draw.choices(AWKWARD_TOKENS, k=draw.randrange(5)) for _ in range(50)]
    text = Corpus.from_sentences(sentences)
    picked = text.select(np.array([7, 3, 3, 49])).compact()
    assert list(picked.sentences()) == [sentences[n] for n in (7, 3, 3, 49)]
    assert picked.counts().all()
    both = Corpus.concatenate([picked, text])
    assert list(both.sentences()) == [*picked.sentences(), *sentences]
    letters = text.rewrite(Corpus.from_sentences(text.vocabulary.words))
    assert list(letters.sentences()) == [list("".join(sentence)) for sentence in sentences]


@pytest.mark.parametrize("language", ["fi", "sv", "en", "fr"])
def test_tokenising_by_chunks_equals_sacremoses_on_whole_lines(language):
    chunks = """Hej hej. Mr. No. 5 5,300 5, t.ex. (ja) "Nej!" EU:N l'eau it's 'tis dogs'
        ... . , ' a-b 3.5 Åland, vad?! km/h slut.' 1. ä""".split()
    draw, whole = random.Random(1), MosesTokenizer(language)
    for _ in range(300):
        line = " ".join(draw.choices(chunks, k=draw.randrange(8)))
        assert tokenize(line, language) == whole.tokenize(line, escape=False), line


def test_cleaning_drops_empty_long_and_uneven_pairs():
    lengths = [(1, 1), (0, 3), (80, 80), (81, 80), (9, 1), (1, 10)]
    source, target = (Corpus.from_sentences(["w"] * n for n in side) for side in zip(*lengths))
    assert clean_pairs(source, target, CleaningSettings()).tolist() == [0, 2, 4]


def test_unequal_files_are_refused_with_both_counts(tmp_path):
    (tmp_path / "a").write_text("x\ny\n")
    (tmp_path / "b").write_text("x\n")
    with pytest.raises(InputError, match="a has 2 lines but .*b has 1"):
        read_bitext(tmp_path / "a", tmp_path / "b")
