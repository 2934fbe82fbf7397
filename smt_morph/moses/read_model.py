"""The model that a `moses.ini` describes. Whatever would change Moses' output and is not
implemented here is refused by name."""

import re
from pathlib import Path
from typing import NamedTuple

import numpy as np

from smt_morph.decode.model import Model
from smt_morph.decode.settings import WINDOW, SearchSettings
from smt_morph.decode.targets import TargetModel
from smt_morph.moses.escapes import unescape
from smt_morph.moses.ini import IniFeature, IniLine, read_ini
from smt_morph.moses.read_tables import LOWEST_SCORE, read_tables
from smt_morph.ngram.arpa import read_arpa
from smt_morph.ngram.model import UNIGRAMS, UNKNOWN
from smt_morph.phrases.lookup import source_phrases
from smt_morph.phrases.table import PhraseTable
from smt_morph.support.errors import InputError

TABLE, REORDERING, LANGUAGE_MODEL = "TranslationModel0", "LexicalReordering0", "LM"
USUAL_PHRASE_LIMIT = 20

_FILE_OPTIONS = {"path": ".+", "input-factor": "0", "output-factor": "0"}
_LM_OPTIONS = {"path": ".+", "factor": "0", "order": r"\d+", "oov-feature": "0|false"}
_TYPE = "((wbe|phrase)-)?msd-bidirectional-fe(-allff)?"
_COMMON_OPTIONS = {"num-features": r"\d+", "tuneable": ".*", "filterable": ".*", "verbosity": ".*"}
_KINDS = {  # our name for each kind of feature, its number of weights, and the options we implement
    "UnknownWordPenalty": ("UnknownWordPenalty0", 1, {}),
    "WordPenalty": ("WordPenalty0", 1, {}),
    "PhrasePenalty": ("PhrasePenalty0", 1, {}),
    "Distortion": ("Distortion0", 1, {}),
    "PhraseDictionaryMemory": (TABLE, None, {**_FILE_OPTIONS, "table-limit": r"\d{1,5}"}),
    "LexicalReordering": (REORDERING, 6, {**_FILE_OPTIONS, "type": _TYPE}),
    "KENLM": (LANGUAGE_MODEL, 1, {**_LM_OPTIONS, "lazyken": ".*", "load": ".*"}),
    "SRILM": (LANGUAGE_MODEL, 1, _LM_OPTIONS),
}
_SECTIONS = {  # the lines that each other section may hold
    "input-factors": "0",
    "output-factors": "0",
    "inputtype": "0",
    "mapping": r"(0\s+)?T\s+0",
    "search-algorithm": "[01]",
    "distortion-limit": r"-?\d+",
    "max-phrase-length": r"\d+",
}
_SHORT_NAMES = {"dl": "distortion-limit"}
_NO_PART_OF_THE_MODEL = re.compile(
    "threads|th|verbose|v|stack|s|stack-diversity|sd|beam-threshold|b|cube-pruning-.*|cbp|cbd|"
    "n-best-.*|report-segmentation|t|translation-details|T"
)


class Imported(NamedTuple):
    model: Model
    weights: np.ndarray
    search: SearchSettings


def read_model(path: Path, encoding: str = "utf-8") -> Imported:
    sections, declared = read_ini(path, encoding)
    sections = {_SHORT_NAMES.get(name, name): lines for name, lines in sections.items()}
    features = _by_our_names(declared)
    for needed, kind in (TABLE, "phrase table"), (f"{LANGUAGE_MODEL}0", "language model"):
        if needed not in features:
            raise InputError(f"{path}: declares no {kind}")
    table_limit = int(features[TABLE].options.get("table-limit", 20)) or 100_000  # 0: no limit
    search = SearchSettings.parse(
        {"distortion_limit": _distortion_limit(path, sections), "table_limit": table_limit}, path
    )
    files = {
        name: _find_file(path, feature)
        for name, feature in features.items()
        if "path" in _KINDS[feature.kind][2]
    }

    language_models = tuple(
        _language_model(features[name], files[name], encoding)
        for name in files
        if name.startswith(LANGUAGE_MODEL)
    )
    score_count = len(features[TABLE].weights or [])
    table = read_tables(files[TABLE], files.get(REORDERING), score_count, encoding)
    _check_phrase_limit(sections, table)
    model = Model(table, language_models)
    weights = [
        features[name].weights or untuned if name in features else [0.0] * len(untuned)
        for name, untuned in model.feature_groups.items()
    ]
    return Imported(model, np.concatenate(weights), search)


def _by_our_names(declared: list[IniFeature]) -> dict[str, IniFeature]:
    features: dict[str, IniFeature] = {}
    for feature in declared:
        kind, fault = feature.kind, feature.line.fault
        if kind not in _KINDS:
            raise fault(f"{kind} is not implemented; the features are {', '.join(_KINDS)}")
        name, size, options = _KINDS[kind]
        for key, value in feature.options.items():
            if not re.fullmatch({**_COMMON_OPTIONS, **options}.get(key, "(?!)"), value):
                raise fault(f"{kind} with {key}={value} is not implemented")
        if name == LANGUAGE_MODEL:
            name += str(sum(other.startswith(LANGUAGE_MODEL) for other in features))
        if name in features:
            raise fault(f"a second {kind} is not implemented")
        given = len(feature.weights or [])
        size = size or int(feature.options.get("num-features", given)) or 1
        # Moses gives the unknown-word penalty a weight of 1 by itself.
        if given != size and (given or kind != "UnknownWordPenalty"):
            raise fault(f"{kind} needs {size} weights, and has {given}")
        features[name] = feature
    return features


def _distortion_limit(path: Path, sections: dict[str, list[IniLine]]) -> int:
    """The one thing that the other sections may set."""
    for name, lines in sections.items():
        if _NO_PART_OF_THE_MODEL.fullmatch(name):
            continue
        if name not in _SECTIONS:
            raise InputError(f"{path}: [{name}] is not implemented")
        for line in lines:
            if not re.fullmatch(_SECTIONS[name], line.text):
                raise line.fault(f"[{name}] {line.text} is not implemented")
    limit = next((int(line.text) for line in sections.get("distortion-limit", [])), -1)
    if not 0 <= limit <= WINDOW:
        raise InputError(
            f"{path}: a [distortion-limit] that is absent, negative or above {WINDOW} "
            "is not implemented; set one, such as 6"
        )
    return limit


def _check_phrase_limit(sections: dict[str, list[IniLine]], table: PhraseTable) -> None:
    """A limit changes nothing unless the table has a longer source phrase."""
    longest = source_phrases(table, np.array([len(table.entries.scores) - 1])).lengths[0]
    for line in sections.get("max-phrase-length", []):
        if int(line.text) < min(longest, USUAL_PHRASE_LIMIT):
            raise line.fault(
                f"a [max-phrase-length] below the table's {longest} tokens is not implemented"
            )


def _find_file(ini: Path, feature: IniFeature) -> Path:
    """Moses reads a relative path from wherever it is started, which is mostly beside the file."""
    name = feature.options.get("path", "")
    for path in ini.parent / name, ini.parent / f"{name}.gz", Path(name), Path(f"{name}.gz"):
        if path.is_file():
            return path
    raise feature.line.fault(f"{feature.kind} path={name}: no such file")


def _language_model(feature: IniFeature, path: Path, encoding: str) -> TargetModel:
    with path.open("rb") as stream:
        if stream.read(7) == b"mmap lm":
            raise feature.line.fault(f"{path} is a KenLM binary; name its ARPA file instead")
    ngrams = read_arpa(path, encoding, unescape)
    # KenLM ignores `order`, but with SRILM it cuts the model short.
    if feature.kind == "SRILM" and int(feature.options.get("order", ngrams.order)) < ngrams.order:
        raise feature.line.fault("SRILM with an order below its file's is not implemented")
    unknown = ngrams.index.arcs[UNKNOWN + UNIGRAMS]
    unknown["log_probability"] = max(unknown["log_probability"], LOWEST_SCORE)
    return TargetModel(ngrams)
