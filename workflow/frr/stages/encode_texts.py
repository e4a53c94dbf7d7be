"""Turn a shard of a family's texts into one model's tokens. No weights are loaded."""

from pathlib import Path
from statistics import fmean
from typing import Self

from frr.base import Record
from frr.models.codec import Codec
from frr.models.fetching import read_model
from frr.models.texts import text_as_trace
from frr.prompts.records import read_prompts
from frr.storage.files import Provenance
from frr.storage.records import write_records
from frr.study.stage import Stage
from frr.study.study import Study, shard_bounds
from frr.traces.records import Authorship


class EncodeJob(Record):
    """The texts of one shard, and the length that none of them may pass."""

    puzzles: tuple[int, int]
    max_tokens: int

    @classmethod
    def of(cls, study: Study, author: str, shard: str) -> Self:
        return cls(puzzles=shard_bounds(shard), max_tokens=study.config.token_limit(author))


def encode_texts(
    provenance: Provenance, settings: EncodeJob, model: Path, prompts: Path, out: Path
) -> None:
    """Write each text as a trace, so that later stages read it as they read a model's thinking."""
    fetched = read_model(model)
    codec = Codec(fetched.folder(), fetched.stop_tokens)
    task, by_puzzle = read_prompts(prompts)
    traces = [
        text_as_trace(codec, task, prompt, settings.max_tokens)
        for prompt in by_puzzle[slice(*settings.puzzles)]
    ]
    lengths = {
        "prompt": fmean(trace.prompt_length for trace in traces),
        "total": fmean(len(trace.tokens) for trace in traces),
    }
    about = Authorship(tokenizer=fetched.tokenizer)
    write_records(out, "traces", {**provenance, "mean_tokens": lengths}, traces, about)


STAGE = Stage(encode_texts, version=1, tracked={"settings": EncodeJob.of})
