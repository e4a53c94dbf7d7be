"""Registry entries: a model's weights or endpoint, and how it is prompted."""

import re
from datetime import date
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    JsonValue,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
)

from frr.base import Record, added
from frr.models.codec import TEMPLATE_DATE

Dtype = Literal["bfloat16", "float16", "float32"]
CpuDtype = Literal["float32", "bfloat16", "fastest"]
Text = Annotated[str, Field(min_length=1)]

# These patterns leave out pickles and code.
_MODEL_FILES = ["*.json", "*.safetensors", "*.jinja"]


class Source(Record):
    """Where a model's files are."""

    source: Text
    """A Hugging Face id, or a folder whose path starts with `.` or `/`."""
    revision: Text = "main"

    @property
    def is_folder(self) -> bool:
        return self.source.startswith((".", "/"))


class Weights(Source):
    """A model's files, with the depth and context length that they must have."""

    layers: PositiveInt
    """The number of blocks. It is checked against the model's own config."""
    context: PositiveInt
    """The longest sequence that the model takes, in tokens."""
    remote_code: bool = False
    """Whether to download and run the Python files that come with the model."""

    @property
    def file_patterns(self) -> list[str]:
        return [*_MODEL_FILES, "*.py"] if self.remote_code else _MODEL_FILES

    def local_files(self) -> list[Path]:
        """Return the files of a model in a local folder, or none for a model on Hugging Face."""
        patterns = self.file_patterns if self.is_folder else []
        return sorted(path for pattern in patterns for path in Path(self.source).glob(pattern))


def _switches_are_booleans(arguments: dict[str, JsonValue]) -> dict[str, JsonValue]:
    for name, value in arguments.items():
        if (name == "thinking" or name.startswith("enable_")) and not isinstance(value, bool):
            raise ValueError(f"{name} must be true or false. A template would misread {value!r}.")
    return arguments


class Sampler(Record):
    """How the next token is drawn. The filters apply as in vLLM: min_p, top_k and then top_p."""

    temperature: Annotated[float, Field(ge=0)] = 0
    """The sampling temperature. 0 decodes greedily."""
    top_p: Annotated[float, Field(gt=0, le=1)] = 1
    top_k: NonNegativeInt = added(0)
    """Sample from only this many of the likeliest tokens. 0 keeps all tokens."""
    min_p: Annotated[float, Field(ge=0, le=1)] = added(0)
    """Sample only tokens with at least this fraction of the likeliest token's probability."""


class PromptFormat(Record):
    """How a model is given a prompt, and how its thinking and its response end."""

    chat: bool = True
    """Whether the prompt goes through the model's chat template."""
    system_prompt: str | None = None
    thinking_end: Text | None = None
    """The text that ends thinking, such as `</think>`."""
    stop: tuple[Text, ...] = ()
    """Strings that end a response. A base model needs one."""
    template_arguments: Annotated[dict[str, JsonValue], AfterValidator(_switches_are_booleans)] = (
        added({})
    )
    """Variables for the chat template, such as `enable_thinking: false`."""
    template_date: date = added(TEMPLATE_DATE)
    """The date that the chat template takes as today's, so that prompts never vary by day."""


class ModelEntry(Weights, PromptFormat):
    """A model in the registry."""

    dtype: Dtype = "bfloat16"
    """The dtype on a GPU."""
    cpu_dtype: CpuDtype = added("float32")
    """The dtype on a CPU. `fastest` is bfloat16 if the processor has instructions for it."""
    sampling: Sampler | None = added(None)
    """The sampling that the model's makers recommend. `decoding.recommended` turns it on."""
    gpus: NonNegativeInt = 1
    """The number of GPUs. 0 runs on the CPU, and with more than 1 vLLM uses tensor parallelism."""
    cpus: PositiveInt = 4
    memory_gb: PositiveFloat = 32
    """Host memory for a job that loads the model."""
    tokens_per_second: PositiveFloat = 500
    """A cautious estimate of a whole batch's decoding rate, which sets jobs' time limits."""
    load_minutes: PositiveFloat = 15
    gpu_memory_gb: PositiveFloat | None = None
    """Each GPU's memory, overriding `engine.gpu_model`. Forecasts use this and the keys below."""
    billion_parameters: PositiveFloat | None = None
    width: PositiveInt | None = None
    """The width of the residual stream."""
    kv_width: PositiveInt | None = None
    """The number of key-value heads times the size of a head."""
    typical_tokens: PositiveInt | None = None
    """The mean length of a prompt and its response. By default, `decoding.max_tokens`."""


def _holds_no_secret(url: str) -> str:
    if re.search("[@?]", url):
        raise ValueError("the URL is stored with results, so it cannot hold a password or a query")
    return url


class Endpoint(Record):
    """A model behind an OpenAI-compatible API. It writes traces, and gives no activations."""

    endpoint: Annotated[str, Field(pattern="^https?://"), AfterValidator(_holds_no_secret)]
    """The base URL, such as `https://api.openai.com/v1`."""
    source: Text
    """The model's name at the endpoint."""
    system_prompt: str | None = None
    thinking_end: Text | None = None
    """The text that ends thinking that the server leaves in the answer, if frr does not know it."""
    options: dict[str, Any] = {}
    """Extra fields for each request. A value of `null` removes that field."""


class Connection(Record):
    """How an endpoint is reached. Changing these settings reruns nothing."""

    key_variable: Annotated[str, Field(pattern="^[A-Z_][A-Z0-9_]*$")] | None = None
    """The name of the environment variable that holds the key. Without one, no key is sent."""
    concurrency: PositiveInt = 8
    retries: NonNegativeInt = 8
    timeout_minutes: PositiveFloat = 30


class EndpointEntry(Endpoint, Connection):
    """A registry entry for a model behind an OpenAI-compatible API."""


def _by_endpoint(given: Any) -> Any:
    """Validate as one class of entry, so that an error lists no complaints from the other."""
    remote = isinstance(given, Endpoint) or (isinstance(given, dict) and "endpoint" in given)
    return (EndpointEntry if remote else ModelEntry).model_validate(given)


Entry = Annotated[ModelEntry | EndpointEntry, BeforeValidator(_by_endpoint)]
