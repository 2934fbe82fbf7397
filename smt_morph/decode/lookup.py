"""Finding the phrases of some sentences in a table, and choosing their best translations."""

from typing import NamedTuple

import numpy as np

from smt_morph.corpus.text import Corpus
from smt_morph.decode.language_model import TokenAutomaton, isolated_state, step, weigh
from smt_morph.decode.model import TABLE, TOKENS
from smt_morph.decode.settings import WINDOW, SearchSettings
from smt_morph.ngram.model import EMPTY_CONTEXT, advance
from smt_morph.phrases.table import ROOT, Entries, PhraseTable, SourceTrie, child
from smt_morph.support.heap import HEAP, keep_best, pop
from smt_morph.support.jit import inline, kernel
from smt_morph.support.ragged import offsets_of

SHORTLIST = 3
"""A frequent phrase has thousands of translations. Only this many times the table limit are scored
with the language models; they are picked with unigram probabilities instead."""
BEAM_PER_SHORTLIST = 12
"""A wider beam lengthens the shortlist, so that a very wide one chooses exactly as Moses does."""
OPTIONS_PER_BEAM = 2
"""More translations of one phrase than this many beams hardly ever enter the beam."""
UNIGRAM_SHARE = 0.8
"""In context, a token costs about this share of its unigram log-probability."""


class Matches(NamedTuple):
    """Runs of tokens that a table can translate."""

    start: np.ndarray  # counted from the start of the corpus
    length: np.ndarray
    node: np.ndarray


class Choice(NamedTuple):
    """Match `n` gets the entries from `offsets[phrase[n]]` to the next."""

    phrase: np.ndarray
    entries: np.ndarray
    offsets: np.ndarray


def find_matches(table: PhraseTable, sentences: Corpus) -> Matches:
    tokens = table.source_vocabulary.ids(sentences.vocabulary.words)[sentences.tokens]
    found = _walk(table.trie, tokens, sentences.offsets)
    return Matches(*found.T)


def best_entries(
    trie: SourceTrie,
    entries: Entries,
    matches: Matches,
    weights: np.ndarray,
    models: tuple[TokenAutomaton, ...],
    settings: SearchSettings,
) -> Choice:
    """Each phrase's best entries by their score out of context, best first."""
    nodes, phrase = np.unique(matches.node, return_inverse=True)
    limit = min(settings.table_limit, OPTIONS_PER_BEAM * settings.beam)
    offsets = offsets_of(np.minimum(trie.first_entry[nodes + 1] - trie.first_entry[nodes], limit))
    chosen = np.empty(offsets[-1], np.int64)
    heaps = (
        np.empty(max(SHORTLIST, settings.beam // BEAM_PER_SHORTLIST) * limit, HEAP),
        np.empty(limit, HEAP),
    )
    _choose(trie.first_entry, entries, nodes, weights, models, *heaps, chosen)
    return Choice(phrase, chosen, offsets)


def entries_within(
    trie: SourceTrie,
    entries: Entries,
    matches: Matches,
    source_offsets: np.ndarray,
    allowed: np.ndarray,
    allowed_offsets: np.ndarray,
    numbers: np.ndarray,
) -> Choice:
    """All the entries of each match that have only the tokens `allowed` in its sentence. `numbers`
    has each target token's number among those, or -1."""
    sentence = np.searchsorted(source_offsets, matches.start, side="right") - 1
    first, end = trie.first_entry[matches.node], trie.first_entry[matches.node + 1]
    # Pages that are never touched cost nothing.
    choice = Choice(
        np.arange(len(end)), np.empty(np.sum(end - first), np.int32), offsets_of(0 * end)
    )
    _within(entries, first, end, sentence, allowed, allowed_offsets, numbers, choice)
    return choice._replace(entries=choice.entries[: choice.offsets[-1]])


@kernel
def _within(
    entries: Entries,
    first_entry: np.ndarray,
    end_entry: np.ndarray,
    sentences: np.ndarray,
    allowed: np.ndarray,
    allowed_offsets: np.ndarray,
    numbers: np.ndarray,
    choice: Choice,
) -> None:
    count = 0
    allowed_in = np.full(len(allowed) + 1, -1)  # the last stands for number -1
    for match, sentence in enumerate(sentences):
        if match == 0 or sentence != sentences[match - 1]:
            for place in range(allowed_offsets[sentence], allowed_offsets[sentence + 1]):
                allowed_in[allowed[place]] = sentence
        for entry in range(first_entry[match], end_entry[match]):
            start = entries.target_start[entry]
            for place in range(start, start + entries.target_length[entry]):
                if allowed_in[numbers[entries.target_pool[place]]] != sentence:
                    break
            else:
                choice.entries[count], count = entry, count + 1
        choice.offsets[match + 1] = count


@kernel
def _walk(trie: SourceTrie, tokens: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    depth, level = 0, trie.first_child[ROOT]
    while level < len(trie.token) and depth < WINDOW:
        depth, level = depth + 1, trie.first_child[level]
    found, count = np.empty((len(tokens) * depth, 3), np.int64), 0
    for sentence in range(len(offsets) - 1):
        for start in range(offsets[sentence], offsets[sentence + 1]):
            node = ROOT
            for last in range(start, min(start + depth, offsets[sentence + 1])):
                node = child(trie, node, tokens[last])
                if node < 0:
                    break
                if trie.first_entry[node + 1] > trie.first_entry[node]:
                    found[count, 0], found[count, 1] = start, last + 1 - start
                    found[count, 2] = node
                    count += 1
    return found[:count]


@kernel
def _choose(
    first_entry: np.ndarray,
    entries: Entries,
    nodes: np.ndarray,
    weights: np.ndarray,
    models: tuple[TokenAutomaton, ...],
    shortlist: np.ndarray,
    best: np.ndarray,
    chosen: np.ndarray,
) -> None:
    written, surface, unigram_weight = 0, models[0], 0.0
    for model in models:
        unigram_weight += model.weights[0]
    for node in nodes:
        listed = kept = 0
        for entry in range(first_entry[node], first_entry[node + 1]):
            start, score = entries.target_start[entry], _table_score(entries, entry, weights)
            if listed == len(shortlist) and unigram_weight >= 0 and -score >= shortlist[0].key:
                continue
            for token in entries.target_pool[start : start + entries.target_length[entry]]:
                unigram = advance(surface.ngrams, EMPTY_CONTEXT, surface.ids[token])[0]
                score += UNIGRAM_SHARE * unigram_weight * unigram
            listed = keep_best(shortlist, listed, score, entry)
        for place in range(listed):
            entry = shortlist[place].item
            start, score = entries.target_start[entry], _table_score(entries, entry, weights)
            for model in models:
                state = isolated_state(model, entries.target_pool[start])
                for token in entries.target_pool[start : start + entries.target_length[entry]]:
                    taken = step(model, state, token)
                    score, state = score + weigh(model, taken), taken.state
            kept = keep_best(best, kept, score, entry)
        written += kept
        for rank in range(kept):
            chosen[written - 1 - rank], kept = pop(best, kept)


@inline
def _table_score(entries: Entries, entry: int, weights: np.ndarray) -> float:
    score = -weights[TOKENS] * entries.target_length[entry]
    for column in range(entries.scores.shape[1]):
        score += weights[TABLE + column] * entries.scores[entry, column]
    return score
