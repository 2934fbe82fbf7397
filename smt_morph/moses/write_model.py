"""Writing a model as the files that Moses reads."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from smt_morph.corpus.lines import write_lines
from smt_morph.decode.model import Model
from smt_morph.decode.settings import SearchSettings
from smt_morph.moses.escapes import escape
from smt_morph.moses.ini import ini_lines
from smt_morph.moses.write_tables import phrase_lines, reordering_lines
from smt_morph.ngram.arpa import write_arpa

INI, PHRASES, REORDERING = "moses.ini", "phrase-table.gz", "reordering-table.gz"
PROBING = "probing-table"


def write_model(
    model: Model, weights: np.ndarray, search: SearchSettings, entries: np.ndarray, folder: Path
) -> None:
    """`moses.ini` and its files, by paths relative to `folder`, with these entries of the table."""
    write_lines(folder / PHRASES, phrase_lines(model.table, entries))
    write_lines(folder / REORDERING, reordering_lines(model.table, entries))
    names = [f"lm{number or ''}.arpa.gz" for number in range(len(model.language_models))]
    for name, language_model in zip(names, model.language_models):
        write_arpa(language_model.ngrams, folder / name, escape)
    write_lines(folder / INI, configuration(model, weights, search, names))


def configuration(
    model: Model,
    weights: np.ndarray,
    search: SearchSettings,
    language_models: list[str],
    probing: bool = False,
) -> Iterator[str]:
    """The lines of `moses.ini`, for the two text tables or for one probing table."""
    factors = "input-factor=0 output-factor=0"
    table = f"ProbingPT path={PROBING}" if probing else f"PhraseDictionaryMemory path={PHRASES}"
    reordering = "property-index=0" if probing else f"path={REORDERING}"
    features = [
        f"{table} name=TranslationModel0 num-features={len(model.table.score_names)} "
        f"table-limit={search.table_limit} {factors}",
        f"LexicalReordering {reordering} name=LexicalReordering0 num-features=6 "
        f"type=wbe-msd-bidirectional-fe-allff {factors}",
        *(
            f"KENLM path={path} name=LM{number} order={scorer.ngrams.order} factor=0"
            for number, (path, scorer) in enumerate(zip(language_models, model.language_models))
        ),
    ]
    return ini_lines(features, model.by_group(weights), search.distortion_limit)
