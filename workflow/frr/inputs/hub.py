"""Downloading from Hugging Face, through its cache."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import tenacity

from frr.base import log
from frr.errors import InputError

PAUSES = (10, 60, 300)
"""The seconds to wait before each retry when Hugging Face is busy."""


def snapshot(
    repository: str, revision: str, patterns: Sequence[str], advice: str, **options: Any
) -> Path:
    """Return the cache folder that holds the matching files. Its name is their commit.

    Args:
        advice: What the error suggests if the files cannot be had.
        options: More arguments for `snapshot_download`.
    """
    import huggingface_hub as hub

    with_retries = tenacity.Retrying(
        retry=tenacity.retry_if_exception(_is_busy),
        wait=tenacity.wait_chain(*map(tenacity.wait_fixed, PAUSES)),
        stop=tenacity.stop_after_attempt(1 + len(PAUSES)),
        before_sleep=lambda _: log.warning("Hugging Face is busy: waiting"),
        reraise=True,
    )
    wanted = {"revision": revision, "allow_patterns": list(patterns)}
    try:
        return Path(str(with_retries(hub.snapshot_download, repository, **wanted, **options)))
    except (OSError, hub.errors.HFValidationError) as error:
        raise InputError(
            f"cannot get {repository} at revision {revision} from Hugging Face or its cache. "
            f"({advice}) {error}"
        ) from error


def _is_busy(error: BaseException) -> bool:
    replies = (getattr(one, "response", None) for one in (error, error.__cause__))
    return any(getattr(reply, "status_code", 0) in (429, 502, 503, 504) for reply in replies)
