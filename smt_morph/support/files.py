"""Output that appears whole or not at all."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from smt_morph.support.errors import InputError

SCRATCH_PREFIX = ".unfinished-"


def check_writable(path: Path) -> None:
    """Refuse an output that cannot be made, before the work that would fill it."""
    parent = next(folder for folder in path.absolute().parents if folder.exists())
    try:
        tempfile.TemporaryFile(dir=parent).close()
    except OSError as error:
        raise InputError(f"{path}: cannot write in {parent}: {error.strerror}") from None


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A scratch path of the same name, for a file or a folder. On success it becomes `path`."""
    if path.exists() and not (path.is_file() or path.is_dir()):
        yield path  # a pipe or a device, such as /dev/stdout, is written to and never replaced
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=SCRATCH_PREFIX, dir=path.parent) as scratch:
        draft = Path(scratch, path.name)
        yield draft
        if path.is_dir() and not draft.is_dir():
            raise InputError(f"{path}: is a folder; name a file to write")
        if path.is_dir():
            shutil.move(path, Path(scratch, f"{path.name}.old"))
        os.replace(draft, path)
