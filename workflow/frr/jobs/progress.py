"""Progress lines for a job's log."""

import logging
import time
from collections.abc import Sequence
from datetime import timedelta

log = logging.getLogger("frr")


def start_logging() -> None:
    logging.basicConfig(format="%(asctime)s %(message)s")
    log.setLevel(logging.INFO)


class Progress:
    """Logs how much is done and how long the rest should take."""

    def __init__(self, label: str, total: int, found: int = 0, every_seconds: float = 30) -> None:
        self._label, self._total, self._every = label, total, every_seconds
        self._done = 0
        self._started = self._logged = time.monotonic()
        log.info("%s: %d to do, and %d found in the journal", label, total, found)

    def advance(self) -> None:
        self._done += 1
        now = time.monotonic()
        if self._done not in (1, self._total) and now - self._logged < self._every:
            return
        self._logged = now
        spent = now - self._started
        left = spent / self._done * (self._total - self._done)
        log.info(
            "%s: %d/%d done in %s, about %s left",
            self._label,
            self._done,
            self._total,
            timedelta(seconds=round(spent)),
            timedelta(seconds=round(left)),
        )


class TokenProgress:
    """Logs generation by tokens, since no sequence may finish for hours."""

    def __init__(self, room: Sequence[int], found: int, every_seconds: float) -> None:
        """`room` has the most tokens that each request can write."""
        self._total, self._room, self._every = len(room), sum(room), every_seconds
        self._done = self._written = 0
        self._started = self._logged = time.monotonic()
        log.info("generate: %d to do, and %d found in the journal", self._total, found)

    def wrote(self, tokens: int) -> None:
        self._written += tokens
        self._room -= tokens
        if time.monotonic() - self._logged >= self._every:
            self._log()

    def advance(self, unused_room: int) -> None:
        """A sequence has finished."""
        self._done += 1
        self._room -= unused_room
        if self._done in (1, self._total):
            self._log()

    def _log(self) -> None:
        self._logged = time.monotonic()
        rate = max(self._written, 1) / (self._logged - self._started)
        log.info(
            "generate: %d/%d done, %d tokens written, %.1f a second, at most %s left",
            self._done,
            self._total,
            self._written,
            rate,
            timedelta(seconds=round(self._room / rate)),
        )
