"""How a model is run: its engine, its decoding, and what every job that loads it is told."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, ConfigDict, Field, NonNegativeInt, PositiveInt, model_validator

from frr import limits
from frr.base import Record, added, derive_seed
from frr.models.gpus import GpuModel
from frr.models.registry import CpuDtype, Dtype, PromptFormat, Sampler


def _loads_as_registered(options: dict[str, Any]) -> dict[str, Any]:
    for key in ("model", "revision", "dtype", "load_format", "trust_remote_code"):
        if key in options:
            raise ValueError(f"`{key}` follows from the model's registry entry")
    return options


class Numerics(Record):
    """Engine settings that can change a result."""

    name: Literal["auto", "vllm", "transformers"] = "auto"
    """`auto` is vLLM on a GPU if it is installed. A study keeps to what it first chose."""
    device: Literal["auto", "cpu"] = "auto"
    """`auto` follows the model's `gpus`."""
    dtype: Dtype | None = None
    """In place of the model's own."""
    vllm: Annotated[dict[str, Any], AfterValidator(_loads_as_registered)] = {}
    """More arguments for `vllm.LLM`."""


class Tuning(Record):
    """Engine settings that change only speed and memory, and so rerun nothing."""

    batch_size: PositiveInt = 16
    """Sequences in a transformers batch."""
    batch_tokens: PositiveInt = 32768
    """Padded tokens in a transformers batch. A sequence that is decoded counts its limit."""
    batch_namings: bool = added(False)
    """Let one rollout job decode a shard in all namings. For one machine, and small shards."""
    checkpoint_seconds: Annotated[float, Field(ge=0)] = added(30)
    """How often unfinished sequences go to the journal, and so the most that a kill loses."""
    gpu_memory_utilization: Annotated[float, Field(gt=0, le=1)] = 0.9
    """vLLM's share of each GPU."""
    decode_graphs: bool = True
    """Let edited vLLM jobs decode with CUDA graphs, where `frr doctor --engine` has passed."""


class EngineSettings(Numerics, Tuning):
    pack_hours: Annotated[float, Field(ge=0)] = added(3)
    """A model's jobs share one load, up to about so many forecast hours. With 0, none do."""
    gpu_model: GpuModel = added("h100")
    """The GPU that the forecast is for. A cluster's profile chooses the one that jobs get."""


class Decoding(Sampler):
    max_tokens: Annotated[int, Field(gt=0, le=limits.TOKENS)] = 24576
    """The limit on prompt and response together. Raising it continues the traces that it cut."""
    recommended: bool = added(False)
    """Sample from each model as `sampling` in its registry entry says."""
    samples: Annotated[int, Field(gt=0, le=limits.SAMPLES)] = added(1)
    """Traces of each puzzle in each naming."""
    seed: NonNegativeInt | None = added(None)
    """For sampling alone, in place of the study's, which also draws the puzzles."""

    @model_validator(mode="after")
    def _has_one_sampler(self) -> Self:
        if self.recommended and (given := self.model_fields_set & Sampler.model_fields.keys()):
            raise ValueError(
                f"{min(given)} contradicts `recommended`. Remove one, or change `sampling` in the "
                "model's registry entry."
            )
        return self

    def seed_of(self, study_seed: int, family: str, naming: str, puzzle: int, sample: int) -> int:
        """A puzzle's first sample does not depend on how many follow."""
        seed = study_seed if self.seed is None else self.seed
        return derive_seed(seed, family, naming, puzzle, *([sample] if sample else []))


class Hardware(Tuning):
    """What a model job runs on. A change reruns nothing."""

    gpus: int
    records: Path | None = None
    """The folder, shared by all studies, that holds what is known of each model's engine."""
    stored: tuple[str, ...] = ()
    """Glob patterns of the study's results from this model, whose engine `auto` keeps to."""
    vllm: dict[str, Any] = {}
    """Arguments for `vllm.LLM` that `frr doctor` sets for its own requests."""


class ModelJob(Record):
    """The settings that decide what a model computes."""

    model_config = ConfigDict(serialize_by_alias=True, validate_by_name=True)

    engine: Numerics
    gpu_dtype: Dtype
    prompt_format: PromptFormat = Field(alias="dialect")
    """Its key in fingerprints is `dialect`."""
    cpu_dtype: CpuDtype = added("float32")


class GenerationJob(ModelJob):
    """Those of a job in which the model writes."""

    decoding: Decoding
    seed: int
