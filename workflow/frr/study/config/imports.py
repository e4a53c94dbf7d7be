"""Settings for traces that were written elsewhere."""

from typing import Annotated

from pydantic import Field

from frr.base import Name
from frr.traces.importing import FieldMap


def is_url(location: str) -> bool:
    return location.startswith(("http://", "https://"))


class Import(FieldMap):
    """One author's traces of one family. Models read them by this entry's name."""

    family: Name | None = None
    """May be left out if the study has only one."""
    files: Annotated[dict[Name, str], Field(min_length=1)]
    """For each naming, a file of traces: `.jsonl`, `.json`, `.csv` or an Inspect log."""
    root: str = "."
    """The folder or URL that relative paths in `files` start from."""
    rewrite_from: Name | None = None
    """The naming whose traces are rewritten into each naming that has no file."""
    separate_traces: bool | None = None
    """Give each rewritten naming traces of its own, as by default. With `false` they share them.

    Stored namings that share their traces are never replaced unless this is set.
    """

    def location(self, naming: str) -> str:
        """The path or URL of that naming's own file."""
        file = self.files[naming]
        whole = is_url(file) or file.startswith("/") or self.root == "."
        return file if whole else f"{self.root.rstrip('/')}/{file}"
