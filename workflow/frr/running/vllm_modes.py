"""Starting vLLM in the mode that a job wants, or else in the plainest one, by trying them."""

import logging
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

from frr.engines.vllm.check import mismatches
from frr.engines.vllm.engine import VllmEngine
from frr.errors import EngineError, InputError
from frr.models.fetching import FetchedModel
from frr.running.certificates import has_passed, note_pass, sample_text

log = logging.getLogger("frr")
Mode = Literal["compiled", "decode graphs", "eager"]


def checked_vllm(
    model: FetchedModel,
    wanted: Mode,
    options: Mapping[str, Any],
    encode: Callable[[str], Sequence[int]],
    certificate: Path | None,
) -> tuple[VllmEngine, Mode]:
    """An engine that has passed its self-check, now or as noted beside `certificate`."""
    longest, hooks = options["max_model_len"] - 1, wanted != "compiled"
    modes: list[Mode] = [wanted] if wanted == "eager" else [wanted, "eager"]
    for mode in modes:
        log.info("vLLM mode: %s", mode)
        eager = {"enforce_eager": True} if mode != wanted else {}
        engine = VllmEngine(
            str(model.folder()), hooks, mode == "decode graphs", **{**options, **eager}
        )
        name = f".{mode.replace(' ', '-')}{'-hooks' if hooks else ''}.txt"
        if has_passed(note := certificate and certificate.with_suffix(name), longest):
            return engine, mode
        try:
            float32 = options["dtype"] == "float32"
            reasons = mismatches(engine, encode(sample_text()), model.layers, longest, float32)
        except EngineError as error:
            reasons = [str(error).rstrip(".")]
        if not reasons:
            log.info("the self-check passed")
            note_pass(note, longest)
            return engine, mode
        log.warning("in mode %s, the self-check failed: %s", mode, ", and ".join(reasons))
        engine.close()
    raise InputError(
        f"frr cannot run {model.source} on vLLM: {', and '.join(reasons)}. With "
        "`engine.name: transformers` it takes another path."
    )
