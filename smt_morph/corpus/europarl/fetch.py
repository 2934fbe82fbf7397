"""Downloading Europarl."""

from pathlib import Path
from urllib.parse import urlsplit

from smt_morph.corpus.download import download
from smt_morph.corpus.europarl.sources import ARCHIVES, find_europarl, is_whole
from smt_morph.support.errors import InputError, suggestion
from smt_morph.support.files import check_writable, replacing
from smt_morph.support.progress import log

URLS = {
    "release": "https://www.statmt.org/europarl/v7/europarl.tgz",
    "sample": "https://raw.githubusercontent.com/nltk/nltk_data/gh-pages/packages/corpora/"
    "europarl_raw.zip",
}
_OFFLINE = "download the file elsewhere and give it to `smt-morph europarl prepare`"


def fetch_europarl(what: str, folder: str | Path, url: str | None = None) -> Path:
    """The archive of the "release" or the "sample" in `folder`, downloaded unless it is there."""
    if what not in URLS:
        raise InputError(f"{what}: nothing of that name to fetch; {suggestion(what, URLS)}")
    url = url or URLS[what]
    archive = Path(folder, Path(urlsplit(url).path).name)
    if not archive.name.endswith(ARCHIVES):
        raise InputError(f"{url}: name an archive, ending in one of {', '.join(ARCHIVES)}")
    if archive.exists():
        if not _is_europarl(archive):
            raise InputError(f"{archive}: is there but is not Europarl; remove it, or change --out")
        if not is_whole(archive):
            raise InputError(f"{archive}: is there but is cut short; remove it, or change --out")
        log.info("%s is there already", archive)
        return archive
    check_writable(archive)
    with replacing(archive) as draft:
        download(url, draft, _OFFLINE)
        if not _is_europarl(draft):
            raise InputError(f"{url}: what came back is not an archive of Europarl")
        if not is_whole(draft):
            raise InputError(f"{url}: the download broke off, or the archive is damaged")
    return archive


def _is_europarl(archive: Path) -> bool:
    try:
        return find_europarl(archive) is not None
    except InputError:
        return False
