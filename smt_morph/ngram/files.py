"""Models on disk: our own folders, which load at once, or ARPA files."""

from pathlib import Path

from smt_morph.ngram.arpa import read_arpa, write_arpa
from smt_morph.ngram.model import NgramModel
from smt_morph.support.files import check_writable
from smt_morph.support.storage import check_destination, load, save


def _names_arpa(path: Path) -> bool:
    return ".arpa" in [suffix.lower() for suffix in path.suffixes[-2:]]


def check_model_path(path: Path) -> None:
    (check_writable if _names_arpa(path) else check_destination)(path)


def save_ngrams(model: NgramModel, path: str | Path) -> None:
    """Write an ARPA file if `path` ends in `.arpa`, `.arpa.gz` or the like, or else a folder."""
    (write_arpa if _names_arpa(Path(path)) else save)(model, path)


def load_ngrams(path: str | Path, encoding: str = "utf-8") -> NgramModel:
    return load(path, NgramModel) if Path(path).is_dir() else read_arpa(path, encoding)
