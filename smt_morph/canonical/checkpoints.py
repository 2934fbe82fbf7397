"""The state of unfinished training, kept in a folder under a key of what is being trained."""

import shutil
from contextlib import suppress
from pathlib import Path

from smt_morph.support.files import HEADER, SCRATCH_PREFIX, remove_written
from smt_morph.support.storage import load, save

_PREFIX = "training-"


def save_checkpoint(folder: Path, key: str, state: dict) -> None:
    # In a folder of its own, so that what a killed save leaves beside it is cleared with it.
    save(state, folder / f"{_PREFIX}{key}" / "state")


def load_checkpoint(folder: Path, key: str) -> dict | None:
    place = folder / f"{_PREFIX}{key}" / "state"
    return load(place, dict) if (place / HEADER).exists() else None


def clear_checkpoints(folder: Path) -> None:
    """Remove the checkpoints, and the folder if it holds nothing else."""
    for checkpoint in folder.glob(f"{_PREFIX}{'[0-9a-f]' * 32}"):
        remove_written(checkpoint / "state")
        for scratch in checkpoint.glob(f"{SCRATCH_PREFIX}*"):
            shutil.rmtree(scratch)
        with suppress(OSError):
            checkpoint.rmdir()
    with suppress(OSError):
        folder.rmdir()
