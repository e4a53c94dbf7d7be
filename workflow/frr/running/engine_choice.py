"""Resolve `engine.name: auto` and `cpu_dtype: fastest`, once for each model of a study.

Their meaning depends on the machine, but a fingerprint holds only the word. So a job keeps the
choice behind the model's earlier results, and one study never mixes engines or dtypes.
"""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from importlib.util import find_spec
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from frr.errors import DamagedFileError, InputError
from frr.models.registry import CpuDtype, Dtype
from frr.models.settings import Hardware, ModelJob
from frr.storage.fingerprints import read_stamp

MIXED_ENGINES = (
    "These results are rounded differently, so frr does not pool them. Set `engine.name` and "
    "`engine.dtype` to compute them all with one engine and dtype."
)


class EngineChoice(NamedTuple):
    """The engine, device and dtype with which a model runs."""

    engine: str
    device: str
    dtype: str

    def __str__(self) -> str:
        return f"{self.engine} on {self.device} in {self.dtype}"

    @classmethod
    def of(cls, identity: Mapping[str, Any]) -> "EngineChoice":
        """Return the choice in the model identity that a result or a journal records."""
        return cls(*(identity[field] for field in cls._fields))


def choose_engine(settings: ModelJob, hardware: Hardware) -> EngineChoice:
    """Return the choice behind the model's earlier results, or else the one for this machine."""
    if earlier := next(earlier_choices(settings, hardware), None):
        return earlier
    on_gpu, engine = settings.engine.device != "cpu", settings.engine.name
    if engine == "auto":
        engine = "vllm" if on_gpu and find_spec("vllm") else "transformers"
    dtype = settings.engine.dtype or (settings.gpu_dtype if on_gpu else _on_cpu(settings.cpu_dtype))
    return EngineChoice(engine, "cuda" if on_gpu else "cpu", dtype)


def earlier_choices(settings: ModelJob, hardware: Hardware) -> Iterator[EngineChoice]:
    """Yield the choice behind each stored result that has these engine settings.

    Yield nothing if the settings mean the same on every machine.
    """
    if not _depends_on_machine(settings):
        return
    keys = ("engine", "gpu_dtype", "cpu_dtype")
    own = settings.model_dump(mode="json")
    for path in chain.from_iterable(sorted(Path().glob(pattern)) for pattern in hardware.stored):
        with suppress(DamagedFileError, FileNotFoundError):
            made = read_stamp(path)["provenance"]
            if all(made["arguments"]["settings"].get(key) == own.get(key) for key in keys):
                yield EngineChoice.of(made["model"])


def engine_of(results: Iterable[Path]) -> dict[str, str]:
    """Raise InputError if one model's results come from different engines, devices or dtypes.

    Otherwise return their engine, to add to the provenance of whatever is made from them, where the
    next such check reads it.
    """
    found: dict[str, Path] = {}
    for path in results:
        made = read_stamp(path)["provenance"]
        engine = str(EngineChoice.of(made["model"])) if "model" in made else made.get("engine")
        if engine:
            found.setdefault(engine, path)
    if len(found) > 1:
        origins = " and ".join(f"{path} comes from {engine}" for engine, path in found.items())
        raise InputError(f"{origins}. {MIXED_ENGINES}")
    return {"engine": next(iter(found))} if found else {}


def fallback_warning(settings: ModelJob, hardware: Hardware, max_tokens: int) -> str | None:
    """Return a warning if `auto` resolves to transformers on a GPU, and otherwise None."""
    choice = choose_engine(settings, hardware) if settings.engine.device != "cpu" else None
    if settings.engine.name != "auto" or choice is None or choice.engine != "transformers":
        return None
    batch = max(min(hardware.batch_size, hardware.batch_tokens // max_tokens), 1)
    cause = "its earlier results did" if find_spec("vllm") else "vLLM is not installed"
    return (
        f"`engine.name: auto` runs on transformers, since {cause}. That is far slower, and decodes "
        f"{batch} trace(s) at a time (`engine.batch_tokens`). For vLLM, install `frr[vllm]` before "
        "the first model job, or set `engine.name: vllm`, which runs the model's jobs again."
    )


def _depends_on_machine(settings: ModelJob) -> bool:
    if settings.engine.device != "cpu":
        return settings.engine.name == "auto"
    return settings.engine.dtype is None and settings.cpu_dtype == "fastest"


def _on_cpu(wanted: CpuDtype) -> Dtype:
    if wanted != "fastest":
        return wanted
    from frr.engines.cpu import has_bfloat16

    return "bfloat16" if has_bfloat16() else "float32"
