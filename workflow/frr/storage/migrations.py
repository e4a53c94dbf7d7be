"""Reading version 1 of each format. `study/upgrade.py` refuses the results that cannot be kept.

Two releases wrote version 1. The first stored no checksums, and the second added those and some
fields. A field that a record lacks takes its default, which is what frr did before it existed.
"""

from collections.abc import Mapping
from typing import Any


def lacks_checksum(stamp: Mapping[str, Any]) -> bool:
    """Whether a stamp has no checksum because of its age, and not because of damage."""
    return stamp["version"] == 1 and "checksum" not in stamp


def upgraded_stamp(stamp: dict[str, Any]) -> dict[str, Any]:
    """Return the header of a file of records as the current version would have written it."""
    if stamp["version"] > 1:
        return stamp
    about, provenance = dict(stamp["about"]), dict(stamp["provenance"])
    had_scoring = about.pop("scoring", None) is not None
    if stamp["format"] == "prompts":
        about["text_answers"] = had_scoring
    if stamp["format"] == "archived_traces":
        provenance.setdefault("order", "fixed")
    if stamp["format"] == "traces" and "model" in provenance:
        engine = "{engine} on {device} in {dtype}".format(**provenance["model"])
        provenance.setdefault("written_with", [engine])
    return stamp | {"about": about, "provenance": provenance}


def samples_of_dump(file: Any) -> list[int]:
    """Return which sample of its puzzle each trace is. A puzzle used to have only one."""
    if file.attrs["version"] == 1 and "samples" not in file:
        return [0] * len(file["puzzles"])
    return list(file["samples"][:].tolist())


def concept_traces(view: Any) -> Any:
    """Return how many traces mention each concept, or the most that the other counts allow."""
    if view.file.attrs["version"] == 1 and "concept_traces" not in view:
        return view["counts"][:].clip(max=view["traces"][:][:, None])
    return view["concept_traces"][:]


def checksums_of_array(group: Any, name: str) -> Any | None:
    """Return an HDF5 dataset of checksums, or None if its file is too old to have it."""
    return group.get(name) if group.file.attrs["version"] == 1 else group[name]
