"""Start vLLM in the mode that a job wants, falling back to eager mode if a self-check fails."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, Literal

from frr.base import log
from frr.engines.vllm.check import mismatches
from frr.engines.vllm.engine import VllmEngine
from frr.errors import EngineError, InputError
from frr.models.fetching import FetchedModel
from frr.running.certificates import check_once, sample_text
from frr.running.vllm_weights import folder_for_vllm

Mode = Literal["compiled", "decode graphs", "eager"]


def checked_vllm(
    model: FetchedModel,
    wanted: Mode,
    options: Mapping[str, Any],
    encode: Callable[[str], Sequence[int]],
    certificate: Path | None,
) -> tuple[VllmEngine, Mode]:
    """Return an engine that has passed its self-check, and the mode that it runs in.

    A pass is recorded beside `certificate`, so that later jobs skip the check. If no mode passes,
    raise InputError.
    """
    longest = options["max_model_len"] - 1
    hooks = wanted != "compiled"
    folder = folder_for_vllm(model, options["dtype"])

    def faults(engine: VllmEngine) -> list[str]:
        float32 = options["dtype"] == "float32"
        try:
            return mismatches(engine, encode(sample_text()), model.layers, longest, float32)
        except EngineError as error:
            return [str(error).rstrip(".")]

    modes: list[Mode] = [wanted] if wanted == "eager" else [wanted, "eager"]
    for mode in modes:
        log.info("vLLM mode: %s", mode)
        eager = {"enforce_eager": True} if mode != wanted else {}
        engine = VllmEngine(str(folder), hooks, mode == "decode graphs", **{**options, **eager})
        name = f".{mode.replace(' ', '-')}{'-hooks' if hooks else ''}.txt"
        note = certificate.with_suffix(name) if certificate else None
        reasons = check_once(note, longest, partial(faults, engine))
        if not reasons:
            return engine, mode
        log.warning("in mode %s, the self-check failed: %s", mode, ", and ".join(reasons))
        engine.close()
    raise InputError(
        f"frr cannot run {model.source} on vLLM: {', and '.join(reasons)}. Try "
        "`engine.name: transformers`."
    )
