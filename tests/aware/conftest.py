import pytest

from smt_morph.aware.analyses import analyse_words
from smt_morph.morphs.labels import Morph


class Fours:
    """Stems of four letters, and what is left over as a suffix."""

    def segment(self, words):
        cut = [[word[at : at + 4] for at in range(0, len(word), 4)] for word in words]
        return [
            [Morph(t, "SUF" if n and len(t) < 4 else "STM") for n, t in enumerate(w)] for w in cut
        ]


@pytest.fixture
def analysed():
    return lambda text, letters=3: analyse_words(text, Fours(), letters)
