"""Other packages' segmenters: Morfessor 2.0's Baseline, and sentencepiece's BPE and unigram."""

import io
import random
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from threading import Lock
from typing import Any

import numpy as np

from smt_morph.morphs.labels import Morph
from smt_morph.morphs.spellings import LONGEST_WORD, Spellings, morphs_of, spell, tags_at
from smt_morph.morphs.units import Segmenter
from smt_morph.support.storage import stored

_shared_generator = Lock()


def morfessor_tags(
    words: Sequence[str], spellings: Spellings, corpus_weight: float, seed: int
) -> np.ndarray:
    """What the `morfessor` package makes of `words`, with the defaults of its command line."""
    import morfessor

    morfessor.utils.show_progress_bar = False
    model = morfessor.BaselineModel(forcesplit_list=["-"], corpusweight=corpus_weight)
    model.load_data((1, word) for word in words if len(word) <= LONGEST_WORD)
    with _shared_generator:  # the package shuffles with the global one
        state = random.getstate()
        random.seed(seed)
        model.train_batch()
        random.setstate(state)
    segmented = (model.segment(word) if len(word) <= LONGEST_WORD else [word] for word in words)
    return tags_at(spellings, (len(morph) for morphs in segmented for morph in morphs))


@stored("sentencepiece")
@dataclass(frozen=True, eq=False)
class SentencePieces(Segmenter):
    model: np.ndarray
    """The bytes of sentencepiece's model file."""

    def __repr__(self) -> str:
        return f"<SentencePieces: {len(self._processor):,}>"

    def _segment(self, words: list[str]) -> list[list[Morph]]:
        spellings = spell(words)
        # Only the pieces' lengths are used, less the mark that opens a word: no text is lost.
        lengths = (
            len(piece) - (place == 0)
            for pieces in self._processor.encode(words, out_type=str, num_threads=1)
            for place, piece in enumerate(pieces)
        )
        return morphs_of(spellings, tags_at(spellings, lengths))

    @cached_property
    def _processor(self) -> Any:
        from sentencepiece import SentencePieceProcessor

        return SentencePieceProcessor(model_proto=self.model.tobytes())


def train_pieces(
    words: Sequence[str], counts: np.ndarray, method: str, size: int
) -> SentencePieces:
    from sentencepiece import SentencePieceTrainer

    model = io.BytesIO()
    SentencePieceTrainer.train(
        sentence_iterator=(
            f"{word[:LONGEST_WORD]}\t{n}" for word, n in zip(words, counts.tolist())
        ),
        input_format="tsv",
        model_writer=model,
        model_type=method,
        vocab_size=max(size, len(set("".join(words))) + 4),
        hard_vocab_limit=False,
        character_coverage=1.0,
        normalization_rule_name="identity",
        remove_extra_whitespaces=False,
        num_threads=1,  # the result depends on the number
        minloglevel=2,
    )
    return SentencePieces(np.frombuffer(bytearray(model.getvalue()), np.uint8))
