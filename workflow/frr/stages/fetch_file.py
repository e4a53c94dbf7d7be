"""Download a file of traces that a study imports."""

from base64 import b64encode
from http.client import HTTPException
from pathlib import Path
from string import punctuation
from urllib.parse import quote, unquote, urlsplit
from urllib.request import Request, urlopen

from frr import limits
from frr.errors import InputError
from frr.inputs.credentials import restore
from frr.inputs.datasets import is_dataset, local_file
from frr.storage.files import Provenance, stamped_beside
from frr.study.stage import Stage
from frr.study.study import Study


def fetch_file(provenance: Provenance, url: str, out: Path) -> None:
    """Store the file at a URL, or a data set's split. `url` is without its credentials."""
    if is_dataset(url):
        copy = local_file(url)
        content = copy.read_bytes()
        provenance = {**provenance, "revision": copy.name.partition(".")[0]}
    else:
        content = _download(url)
    with stamped_beside(out, "download", provenance) as scratch:
        scratch.write_bytes(content)


def _download(url: str) -> bytes:
    try:
        with urlopen(_request(restore(url)), timeout=120) as response:
            limits.check(f"the size of {url}", response.length or 0, limits.DATA_BYTES)
            content: bytes = response.read(None if response.length else limits.DATA_BYTES + 1)
    except (OSError, HTTPException) as error:
        raise InputError(f"cannot get {url}: {error}. A local path works as well.") from None
    limits.check(f"the size of {url}", len(content), limits.DATA_BYTES)
    return content


def _request(url: str) -> Request:
    """Return the request for a URL. Any user info goes in a header that no redirect carries on."""
    parts = urlsplit(url)
    user, _, host = parts.netloc.rpartition("@")
    # urllib refuses a space, in an error that quotes the query.
    request = Request(quote(parts._replace(netloc=host).geturl(), safe=punctuation))
    if user:
        pair = unquote(user if ":" in user else f"{user}:")
        request.add_unredirected_header(
            "Authorization", f"Basic {b64encode(pair.encode()).decode()}"
        )
    return request


def _url(study: Study, author: str, naming: str) -> str:
    return study.config.imports[author].location(naming)


STAGE = Stage(fetch_file, version=1, tracked={"url": _url}, online=True)
