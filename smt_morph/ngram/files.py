"""Models on disk: our own folders, which load at once, or ARPA files."""

from collections.abc import Iterable
from pathlib import Path

from smt_morph.ngram.arpa import read_arpa, write_arpa
from smt_morph.ngram.model import NgramModel
from smt_morph.support.files import check_output, stream_of
from smt_morph.support.storage import check_destination, load, save


def _names_arpa(path: Path) -> bool:
    return ".arpa" in map(str.lower, path.suffixes[-2:]) or stream_of(path) is not None


def check_model_path(path: Path, inputs: Iterable[object]) -> None:
    if _names_arpa(path):
        check_output(path, inputs)
    else:
        check_destination(path, NgramModel, inputs)


def save_ngrams(model: NgramModel, path: str | Path) -> None:
    """Write ARPA to a stream or to a name such as `lm.arpa` or `lm.arpa.gz`, or else a folder."""
    (write_arpa if _names_arpa(Path(path)) else save)(model, path)


def load_ngrams(path: str | Path, encoding: str = "utf-8") -> NgramModel:
    return load(path, NgramModel) if Path(path).is_dir() else read_arpa(path, encoding)
