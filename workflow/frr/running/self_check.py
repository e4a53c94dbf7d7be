"""Choosing between the transformers engine's fast path and its plain one, by trying them."""

import logging
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import torch

from frr.engines.hf.check import LONGEST, mismatches
from frr.engines.hf.engine import TransformersEngine
from frr.engines.hf.plain import PlainEngine
from frr.engines.interface import Engine
from frr.engines.traits import rotary_boundary
from frr.errors import InputError
from frr.models.settings import Tuning
from frr.running.certificates import has_passed, note_pass, sample_text

log = logging.getLogger("frr")


def checked_engine(
    model: Any,
    tuning: Tuning,
    encode: Callable[[str], Sequence[int]],
    longest: int,
    certificate: Path | None,
) -> Engine:
    """The fastest engine that gives this model's plain results.

    A pass of the fast one is noted in `certificate`, with the length that it was tried at.
    """
    longest = min(longest, LONGEST)

    def faults(engine: Engine) -> list[str]:
        text = encode(sample_text())
        try:
            return mismatches(engine, model, text, longest)
        except torch.OutOfMemoryError:
            raise
        except Exception as error:  # As when a recurrent layer is handed a key-value cache.
            return [f"it fails with {type(error).__name__}: {error}"]

    if rotary_boundary(model.config.get_text_config().to_dict()):
        reasons = ["its rotary embedding changes with a sequence's length"]
    else:
        fast = TransformersEngine(model, tuning.batch_size, tuning.batch_tokens)
        if has_passed(certificate, longest):
            return fast
        if not (reasons := faults(fast)):
            log.info("the self-check passed")
            note_pass(certificate, longest)
            return fast
        fast.close()
    if wrong := faults(plain := PlainEngine(model)):
        raise InputError(
            f"frr cannot run {type(model).__name__} on transformers: even one sequence at a time, "
            + ", and ".join(wrong)
        )
    log.warning(
        "this model runs one sequence at a time, which is slow. In batches, %s.",
        ", and ".join(reasons),
    )
    return plain
