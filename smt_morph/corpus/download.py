"""Downloading a file, with progress, a time limit and plain messages."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path

import pooch
from requests import HTTPError, RequestException

from smt_morph.support.errors import InputError
from smt_morph.support.progress import task

PATIENCE = 30.0
"""Seconds to wait for a server that has fallen silent."""
_MEGABYTE = 1 << 20


def download(url: str, path: Path, offline_advice: str) -> None:
    """Write what `url` holds to `path`.

    A server that gives no length can stop early unnoticed, so check what has come.
    """
    pooch.get_logger().setLevel("WARNING")
    with _Progress(f"megabytes of {path.name}") as progress:
        downloader = pooch.HTTPDownloader(progress, _MEGABYTE, timeout=PATIENCE)
        try:
            pooch.retrieve(url, None, path.name, path.parent, downloader=downloader)
        except RequestException as error:
            raise InputError(f"{url}: {_cause(error, offline_advice)}") from None


def _cause(error: RequestException, offline_advice: str) -> str:
    if isinstance(error, HTTPError) and error.response is not None:
        return f"the server answered {error.response.status_code}; name a mirror with --url"
    if isinstance(error, ValueError):
        return "not an http or https address"
    failure = "the connection failed, timed out or broke off"
    return f"{failure}; if this machine is offline, {offline_advice}"


class _Progress(ExitStack):
    """Our progress report, behind the methods of tqdm that pooch calls."""

    total = 0

    def __init__(self, name: str) -> None:
        super().__init__()
        self.name = name

    @cached_property
    def _advance(self) -> Callable[[int], None]:
        return self.enter_context(task(self.name, -(-self.total // _MEGABYTE) or None))

    def update(self, _: int) -> None:
        self._advance(1)

    def reset(self) -> None:
        """Pooch refills the bar at the end; ours is full already."""
        self._advance = lambda _: None
