"""Decoding with `moses` or `moses2`."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from smt_morph.corpus.lines import read_lines, write_lines
from smt_morph.corpus.parallel import Bitext
from smt_morph.corpus.text import Corpus
from smt_morph.decode.model import Model
from smt_morph.decode.nbest import NbestLists
from smt_morph.decode.settings import SearchSettings
from smt_morph.decode.translations import Translations
from smt_morph.moses.escapes import escaped
from smt_morph.moses.outputs import Outputs, read_best, read_nbest, read_trace, restore_units
from smt_morph.moses.programs import Files, Programs, workshop
from smt_morph.moses.training import binary_names
from smt_morph.moses.write_model import INI, PHRASES, PROBING, REORDERING, configuration
from smt_morph.moses.write_tables import entries_for, merged_lines, phrase_lines, reordering_lines
from smt_morph.ngram.score import score_text
from smt_morph.support.errors import InputError
from smt_morph.support.storage import stored
from smt_morph.support.threads import job_count
from smt_morph.system.translator import translations_of
from smt_morph.tune.candidates import Candidates
from smt_morph.tune.objective import Objective

PROGRAMS = {"moses2": ("moses2", "CreateProbingPT"), "moses": ("moses",)}


@stored("moses-search")
class Search(NamedTuple):
    settings: SearchSettings
    pop_limit: int
    nbest: int
    rescore: bool
    """Whether Moses has a language model of lower order, so that its lists must be ranked again."""


def filter_tables(model: Model, sentences: Corpus, programs: Programs, log: Path) -> Files:
    """The part of the tables that `sentences` can use, in the form that the decoder loads best."""
    table = model.table
    entries = np.union1d(entries_for(table, sentences), [0])  # Moses cannot load an empty table
    with workshop(programs, log) as shop:
        if "moses" in programs:
            write_lines(shop.folder / PHRASES, phrase_lines(table, entries))
            write_lines(shop.folder / REORDERING, reordering_lines(table, entries))
            return shop.take(PHRASES, REORDERING)
        write_lines(shop.folder / "merged", merged_lines(table, entries))
        sizes = "--num-scores", len(table.score_names), "--num-lex-scores", 6
        files = "--input-pt", "merged", "--output-dir", PROBING
        shop.run("CreateProbingPT", *sizes, "--log-prob", *files)
        return shop.take(f"{PROBING}/*")


def list_candidates(
    model: Model,
    weights: np.ndarray,
    dev: Bitext,
    objective: Objective,
    search: Search,
    files: list[Files],
    programs: Programs,
    log: Path,
    jobs: int | None = None,
) -> Candidates:
    """N-best lists for tuning, with the statistics of their joined words."""
    outputs = _decode(model, weights, dev.source, search, False, files, programs, log, jobs)
    words = model.join(restore_units(model, outputs.text))
    offsets = outputs.offsets(len(dev))
    return Candidates.of(offsets, outputs.features, words, dev.target, objective, jobs)


def translate(
    model: Model,
    weights: np.ndarray,
    units: Corpus,
    search: Search,
    files: list[Files],
    programs: Programs,
    log: Path,
    jobs: int | None = None,
) -> Translations:
    outputs = _decode(model, weights, units, search, True, files, programs, log, jobs)
    best = outputs.select(outputs.offsets(len(units))[:-1])
    target, trace = restore_units(model, best.text), read_trace(model, units, best.text)
    lists = NbestLists(best.offsets(len(units)), target, best.scores, best.features, trace)
    return translations_of(model, units, lists)


def _decode(
    model: Model,
    weights: np.ndarray,
    sentences: Corpus,
    search: Search,
    traced: bool,
    files: list[Files],
    programs: Programs,
    log: Path,
    jobs: int | None,
) -> Outputs:
    decoder = "moses" if "moses" in programs else "moses2"
    listed = search.rescore or not traced
    with workshop(programs, log) as shop:
        for some in files:
            shop.put(some)
        binaries = binary_names(len(model.language_models))
        ini = configuration(model, weights, search.settings, binaries, decoder == "moses2")
        write_lines(shop.folder / INI, ini)
        write_lines(shop.folder / "input", escaped(sentences).lines())
        options = [
            "-cube-pruning-pop-limit",
            search.pop_limit,
            "-threads",
            job_count(jobs),
            "-v",
            0,
        ]
        options += ["-report-segmentation"] if traced else []
        options += ["-n-best-list", "lists", search.nbest, "distinct"] if listed else []
        shop.run(decoder, "-f", INI, "-i", "input", "-output-hypo-score", *options, output="best")
        lines = read_lines(shop.folder / ("lists" if listed else "best"))
        outputs = read_nbest(lines, model) if listed else read_best(lines)
        if len(lost := np.flatnonzero(np.diff(outputs.offsets(len(sentences))) == 0)):
            raise InputError(f"{decoder} gave no translation of line {lost[0] + 1}; see {shop.log}")
    return _rescored(outputs, model, weights) if search.rescore else outputs


def _rescored(outputs: Outputs, model: Model, weights: np.ndarray) -> Outputs:
    """The lists ranked with the model's own language models."""
    text, features = restore_units(model, outputs.text), outputs.features.copy()
    columns = model.by_group(np.arange(len(weights)))
    for number, language_model in enumerate(model.language_models):
        exact = score_text(language_model.ngrams, text).sentence_log10_probabilities() * np.log(10)
        exact[text.lengths == 0] = 0  # no decoder scores an empty line
        features[:, int(columns[f"LM{number}"][0])] = exact
    scores = outputs.scores + (features - outputs.features) @ weights
    order = np.lexsort((-scores, outputs.sentence))
    return outputs._replace(scores=scores, features=features).select(order)
