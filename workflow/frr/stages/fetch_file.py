"""Download a file of traces that a study imports."""

from http.client import HTTPException
from pathlib import Path
from urllib.request import urlopen

from frr import limits
from frr.errors import InputError
from frr.storage.files import Provenance, stamped_beside
from frr.study.stage import Stage
from frr.study.study import Study


def fetch_file(provenance: Provenance, url: str, out: Path) -> None:
    try:
        with urlopen(url, timeout=120) as response:
            limits.check(f"the size of {url}", response.length or 0, limits.DATA_BYTES)
            content = response.read(None if response.length else limits.DATA_BYTES + 1)
    except (OSError, HTTPException) as error:
        raise InputError(f"cannot get {url}: {error}. A local path works as well.") from error
    limits.check(f"the size of {url}", len(content), limits.DATA_BYTES)
    with stamped_beside(out, "download", provenance) as scratch:
        scratch.write_bytes(content)


def _url(study: Study, author: str, naming: str) -> str:
    return study.config.imports[author].location(naming)


STAGE = Stage(fetch_file, version=1, tracked={"url": _url})
