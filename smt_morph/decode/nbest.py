"""N-best lists: each sentence's best distinct translations, with their features and phrases."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from smt_morph.context.scorer import FIRST_HISTORY, ContextScorer, score_option
from smt_morph.corpus.text import Corpus, Vocabulary, drop_unused
from smt_morph.decode.coverage import orientation_of
from smt_morph.decode.model import DISTORTION, NETWORK, REORDERING, TABLE, Model
from smt_morph.decode.options import Batch
from smt_morph.decode.paths import Paths
from smt_morph.decode.records import Options
from smt_morph.decode.scorers import Scorer, Step, last_step, step
from smt_morph.decode.translations import Trace, join_traces
from smt_morph.phrases.table import NEXT
from smt_morph.support.jit import inline, kernel
from smt_morph.support.ragged import join_offsets, row_of_items


@dataclass(frozen=True, eq=False)
class NbestLists:
    """Sentence `n` has the translations from `offsets[n]` to the next: at least one, best first."""

    offsets: np.ndarray
    target: Corpus
    scores: np.ndarray
    features: np.ndarray
    trace: Trace

    @classmethod
    def concatenate(cls, parts: list["NbestLists"]) -> "NbestLists":
        return cls(
            join_offsets([part.offsets for part in parts]),
            Corpus.concatenate([part.target for part in parts]),
            np.concatenate([part.scores for part in parts]),
            np.concatenate([part.features for part in parts]),
            join_traces([part.trace for part in parts]),
        )

    def moses_lines(self, model: Model, first_number: int = 0) -> Iterator[str]:
        """The lists in Moses' format, with morphs joined into words."""
        words = model.join(self.target)
        numbers = (row_of_items(self.offsets) + first_number).tolist()
        template = " ".join(
            f"{name}={' {:.7g}' * len(group)}" for name, group in model.feature_groups.items()
        )
        for number, line, features, score in zip(
            numbers, words.lines(), self.features, self.scores
        ):
            values = template.format(*features.tolist())
            yield f"{number} ||| {line.replace('|', '&#124;')} ||| {values} ||| {score:.7g}"


def read_paths(batch: Batch, paths: Paths, offsets: np.ndarray) -> NbestLists:
    """Spell the paths out, and work out their features afresh from their phrases."""
    options, count = batch.options, paths.sentence_offsets[-1]
    step_offsets = paths.offsets[: count + 1]
    chosen = paths.option[: step_offsets[-1]]
    lengths = (options.records["end_token"] - options.records["first_token"])[chosen]
    tokens, token_offsets = np.empty(lengths.sum(), np.int32), np.zeros(count + 1, np.int64)
    features = np.zeros((count, options.features.shape[1]))
    starts, ends = np.empty((2, len(chosen)), np.int32)
    _read_phrases(
        options, batch.context, paths, offsets, starts, ends, tokens, token_offsets, features
    )
    _score_tokens(batch.scorers, tokens, token_offsets, features)

    words, tokens = drop_unused(batch.target_tokens, tokens)
    target = Corpus(Vocabulary.of(words), tokens, token_offsets)
    trace = Trace(step_offsets, starts, ends, lengths, batch.copied[options.records["row"][chosen]])
    return NbestLists(paths.sentence_offsets, target, paths.scores[:count], features, trace)


@kernel
def _read_phrases(
    options: Options,
    context: ContextScorer,
    paths: Paths,
    offsets: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
    tokens: np.ndarray,
    token_offsets: np.ndarray,
    features: np.ndarray,
) -> None:
    written = 0
    for sentence in range(len(offsets) - 1):
        first_span = options.sentence_spans[sentence]
        first, last = offsets[sentence], offsets[sentence + 1] - 1
        for path in range(paths.sentence_offsets[sentence], paths.sentence_offsets[sentence + 1]):
            start, end, history = -1, 0, FIRST_HISTORY
            for phrase in range(paths.offsets[path], paths.offsets[path + 1]):
                span = options.spans[first_span + paths.span[phrase]]
                option = options.records[paths.option[phrase]]
                for column in range(features.shape[1]):
                    if not REORDERING <= column < TABLE:
                        features[path, column] += options.features[option.row, column]
                column = REORDERING + orientation_of(start, end, span.start, span.end)
                features[path, column] += options.features[option.row, column]
                if phrase > paths.offsets[path]:
                    earlier = options.records[paths.option[phrase - 1]].row
                    features[path, column + NEXT] += options.features[earlier, column + NEXT]
                features[path, DISTORTION] -= abs(span.start - end)
                starts[phrase], ends[phrase] = start, end = span.start, span.end
                if len(context.slots):
                    score, history = score_option(context, option, first + start, last, history)
                    features[path, NETWORK] += score
                for place in range(option.first_token, option.end_token):
                    tokens[written], written = options.tokens[place], written + 1
            token_offsets[path + 1] = written


@kernel
def _score_tokens(
    scorers: tuple[Scorer, ...], tokens: np.ndarray, offsets: np.ndarray, features: np.ndarray
) -> None:
    for scorer in scorers:
        for path in range(len(features)):
            state = scorer.start
            for place in range(offsets[path], offsets[path + 1]):
                state = _note(scorer, step(scorer, state, tokens[place]), features, path)
            if offsets[path + 1] > offsets[path]:
                _note(scorer, last_step(scorer, state), features, path)


@inline
def _note(scorer: Scorer, taken: Step, features: np.ndarray, path: int) -> int:
    features[path, scorer.column] += taken.log_probability
    if scorer.whole_words:
        features[path, scorer.column + 1] += taken.words
        features[path, scorer.column + 2] += taken.nonwords
    return taken.state
