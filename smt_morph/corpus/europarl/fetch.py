"""Downloading Europarl."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from urllib.parse import urlsplit

import pooch
from requests import HTTPError, RequestException

from smt_morph.corpus.europarl.sources import ARCHIVES, find_europarl
from smt_morph.support.errors import InputError, suggestion
from smt_morph.support.files import check_writable, replacing
from smt_morph.support.progress import log, task

URLS = {
    "release": "https://www.statmt.org/europarl/v7/europarl.tgz",
    "sample": "https://raw.githubusercontent.com/nltk/nltk_data/gh-pages/packages/corpora/"
    "europarl_raw.zip",
}
_MEGABYTE = 1 << 20


def fetch_europarl(what: str, folder: Path, url: str | None = None) -> Path:
    """The archive of the "release" or the "sample" in `folder`, downloaded unless it is there."""
    if what not in URLS:
        raise InputError(f"{what}: nothing of that name to fetch; {suggestion(what, URLS)}")
    url = url or URLS[what]
    archive = folder / Path(urlsplit(url).path).name
    if not archive.name.endswith(ARCHIVES):
        raise InputError(f"{url}: name an archive, ending in one of {', '.join(ARCHIVES)}")
    if archive.exists():
        if not _is_europarl(archive):
            raise InputError(f"{archive}: is there but is not Europarl; remove it, or change --out")
        log.info("%s is there already", archive)
        return archive
    check_writable(archive)
    pooch.get_logger().setLevel("WARNING")
    with replacing(archive) as draft, _Progress(f"megabytes of {archive.name}") as progress:
        downloader = pooch.HTTPDownloader(progressbar=progress, chunk_size=_MEGABYTE)
        try:
            pooch.retrieve(url, None, draft.name, draft.parent, downloader=downloader)
        except RequestException as error:
            raise InputError(f"{url}: {_cause(error)}") from None
        if not _is_europarl(draft):
            raise InputError(f"{url}: what came back is not an archive of Europarl")
    return archive


def _is_europarl(archive: Path) -> bool:
    try:
        return find_europarl(archive) is not None
    except InputError:
        return False


def _cause(error: RequestException) -> str:
    if isinstance(error, HTTPError) and error.response is not None:
        return f"the server answered {error.response.status_code}; name a mirror with --url"
    if isinstance(error, ValueError):
        return "not an http or https address"
    return (
        "the connection failed or broke off; if this machine is offline, download the file "
        "elsewhere and give it to `smt-morph europarl prepare`"
    )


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
