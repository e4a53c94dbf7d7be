"""Progress lines for a job's log."""

import logging
import time

from tqdm import tqdm

from frr.base import log


def start_logging() -> None:
    """Send frr's log messages to standard error, each with its time."""
    logging.basicConfig(format="%(asctime)s %(message)s")
    log.setLevel(logging.INFO)


class Progress:
    """Logs how many of a job's requests are done, and how long the rest should take.

    Args:
        label: What the requests do, such as "capture".
        total: How many requests there are to do.
        found: How many more were found in the journal.
        every_seconds: The time between lines. The first and the last request get one too.
        tokens: For generation, the most tokens that the requests can write. The time left then
            goes by tokens, since no sequence may finish for hours.
    """

    def __init__(
        self, label: str, total: int, found: int = 0, every_seconds: float = 30, tokens: int = 0
    ) -> None:
        self._label, self._total, self._every, self._tokens = label, total, every_seconds, tokens
        self._done = self._written = 0
        self._started = self._logged = time.monotonic()
        log.info("%s: %d to do, and %d found in the journal", label, total, found)

    def wrote(self, tokens: int) -> None:
        """Count tokens that were just generated."""
        self._written += tokens
        self._log(always=False)

    def advance(self, unused_tokens: int = 0) -> None:
        """Count a finished request, and the tokens that it could still have written."""
        self._done += 1
        self._tokens -= unused_tokens
        self._log(always=self._done in (1, self._total))

    def _log(self, always: bool) -> None:
        now = time.monotonic()
        if not always and now - self._logged < self._every:
            return
        self._logged = now
        line = f"{self._label}: {self._done}/{self._total} done"
        done, total = self._done, self._total
        if self._tokens:
            done, total = self._written, self._tokens
            line += f", {self._written} tokens written"
        template = "{elapsed} so far, about {remaining} left"
        pace = tqdm.format_meter(done, total, now - self._started, bar_format=template)
        log.info("%s, %s", line, pace)
