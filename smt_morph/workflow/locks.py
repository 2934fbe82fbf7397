"""Locks on files. The system lets go of them however the process ends."""

from pathlib import Path

from filelock import AcquireReturnProxy, FileLock, Timeout

from smt_morph.support.errors import InputError


class Busy(InputError):
    """Another process holds the lock."""


def lock_file(path: Path, seconds_to_wait: float = -1) -> AcquireReturnProxy:
    """Take the lock, for a `with` block to release. By default, wait as long as it takes."""
    try:
        return FileLock(path).acquire(seconds_to_wait)
    except Timeout:
        raise Busy(f"{path.parent}: a run is at work in it; wait for that to end") from None
    except (OSError, NotImplementedError) as error:
        cause = getattr(error, "strerror", None) or "the file system has no flock"
        raise InputError(f"{path}: cannot be locked: {cause}") from None
