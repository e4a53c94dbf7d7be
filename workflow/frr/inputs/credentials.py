"""Keeping credentials out of everything that frr stores or shows.

A URL's user info and query are taken out as a study is loaded. The whole URL is kept only in the
environment, where the job that downloads it finds it.
"""

import os
import re
from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import quote

from frr.base import digest

# A password that holds an unescaped `/`, `?` or `#` shows as a colon with no port after it.
_USER = r"[^/?#]*|[^/?#:@\[]*:(?!\d*(?:[/?#]|$))[^@]*"
_URL = re.compile(rf"(https?://)(?:({_USER})@)?([^?#]*)(?:\?([^#]*))?(?:#.*)?", re.DOTALL)
_URL_IN_TEXT = re.compile(r"(https?:/+)(\S+)", re.IGNORECASE)
_MARK = "?hidden-"
_CREDENTIAL = re.compile(
    r"api[-_]?key|authorization|password|secret|(^|(access|api|auth|bearer|hf)[-_]?)token$",
    re.IGNORECASE,
)


def withhold(location: str) -> str:
    """Return a location without its credentials. `restore` gives the whole of it back.

    A query may also say which file is meant, so a hash of it stays, and a new query downloads anew.
    """
    url = _URL.fullmatch(location)
    if not url:
        return location
    scheme, user, path, query = url.groups()
    if user is None and f"?{query}".startswith(_MARK):
        return location
    shown = scheme + path + (f"{_MARK}{digest(query)[:12]}" if query else "")
    if shown != location:
        login = f"{quote(user, safe=':%')}@" if user else ""
        os.environ[_variable(shown)] = scheme + login + path + (f"?{query}" if query else "")
    return shown


def restore(shown: str) -> str:
    """Return the whole URL that `withhold` was given, in this process or one that started it."""
    return os.environ.get(_variable(shown), shown)


def _variable(shown: str) -> str:
    return f"FRR_URL_{digest(shown)}"


def without_credentials(message: str) -> str:
    """Return a message in which no URL has user info or a query."""

    def cleaned(url: re.Match[str]) -> str:
        address, has_query, _ = url[2].rpartition("@")[2].partition("?")
        is_cut = "?" in url[2].rpartition("@")[0]  # The last @ may be part of the query.
        return url[1] + ("..." if is_cut else address + ("?..." if has_query else ""))

    return _URL_IN_TEXT.sub(cleaned, message)


def named_credentials(settings: Any, place: str) -> Iterator[str]:
    """Yield the dotted path of each free-form setting whose name says that it is a credential."""
    for key, value in settings.items() if isinstance(settings, Mapping) else ():
        if isinstance(value, str) and _CREDENTIAL.search(str(key)):
            yield f"{place}.{key}"
        yield from named_credentials(value, f"{place}.{key}")
