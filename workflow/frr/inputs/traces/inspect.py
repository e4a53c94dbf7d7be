"""The logs of Inspect, as JSON or as an `.eval` archive.

Inspect's own reader is not used, since its dependencies conflict with frr's tested versions.
"""

import sys
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from frr import limits
from frr.errors import InputError
from frr.inputs.files import parse_json_object
from frr.inputs.records import Placed, field, sole_score
from frr.inputs.traces.chat import fields_of_reply
from frr.inputs.traces.messages import as_prompt

# Inspect packs its logs with Zstandard.
if sys.version_info >= (3, 14):
    import zipfile

    from compression.zstd import ZstdError
else:
    from backports.zstd import ZstdError, zipfile


def read_eval_archive(path: Path) -> list[Placed]:
    """Return the samples of an `.eval` archive, ordered by id."""
    try:
        with zipfile.ZipFile(path) as archive:
            # A sample that was run again is written again, and the last one counts.
            members = {one.filename: one for one in archive.infolist()}
            names = sorted(name for name in members if name.startswith("samples/"))
            size = sum(members[name].file_size for name in names)
            limits.check(f"the unpacked size of {path}", size, limits.DATA_BYTES)
            texts = {name: archive.read(name).decode() for name in names}
    except (zipfile.BadZipFile, NotImplementedError, ZstdError, zlib.error) as error:
        raise InputError(f"{path} is damaged, or is not an Inspect log: {error}") from error
    records = [(name, parse_json_object(text, f"{path}, {name}")) for name, text in texts.items()]
    return sorted(records, key=lambda placed: str(placed[1].get("id")).zfill(20))


def fields_of_inspect(sample: Mapping[str, Any]) -> dict[str, Any]:
    """Return an Inspect sample as frr's fields, restoring long texts from its attachments."""
    if sample.get("error"):
        raise ValueError(f"the sample failed: {field(sample, 'error.message')}")
    scorers = sample.get("scores") or {}
    scores = {f"scores.{name}.value": score["value"] for name, score in scorers.items()}
    reply = fields_of_reply(sample.get("output"))
    if reply is None:
        raise ValueError("the sample has no output")
    found = {
        "prompt": as_prompt(sample.get("messages") or sample["input"]),
        "correct": sole_score(scores),
        **reply,
    }
    for key, text in (sample.get("attachments") or {}).items():
        for name in ("prompt", "thinking", "answer"):
            if found[name]:
                found[name] = found[name].replace(f"attachment://{key}", text)
    return found
