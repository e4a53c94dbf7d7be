"""Choose between the fast and the plain transformers engine by testing them on the model."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import torch

from frr.base import log
from frr.engines.hf.check import LONGEST, mismatches
from frr.engines.hf.engine import TransformersEngine
from frr.engines.hf.plain import PlainEngine
from frr.engines.interface import Engine
from frr.engines.traits import rotary_boundary
from frr.errors import InputError
from frr.models.settings import Tuning
from frr.running.certificates import check_once, sample_text


def checked_engine(
    model: Any,
    tuning: Tuning,
    encode: Callable[[str], Sequence[int]],
    longest: int,
    certificate: Path | None,
) -> Engine:
    """Return the fastest engine that reproduces this model's plain results.

    If the fast engine passes, `certificate` records the length that it was tested at. If neither
    engine passes, raise InputError.
    """
    longest = min(longest, LONGEST)

    def faults(engine: Engine) -> list[str]:
        text = encode(sample_text())
        try:
            return mismatches(engine, model, text, longest)
        except torch.OutOfMemoryError:
            raise
        except Exception as error:  # For example, a recurrent layer refuses a key-value cache.
            return [f"it fails with {type(error).__name__}: {error}"]

    if rotary_boundary(model.config.get_text_config().to_dict()):
        reasons = ["its rotary embedding changes with a sequence's length"]
    else:
        fast = TransformersEngine(model, tuning.batch_size, tuning.batch_tokens)
        reasons = check_once(certificate, longest, lambda: faults(fast))
        if not reasons:
            return fast
        fast.close()
    plain = PlainEngine(model)
    if wrong := faults(plain):
        raise InputError(
            f"frr cannot run {type(model).__name__} on transformers: even one sequence at a time, "
            + ", and ".join(wrong)
        )
    log.warning(
        "this model runs one sequence at a time, which is slow. In batches, %s.",
        ", and ".join(reasons),
    )
    return plain
