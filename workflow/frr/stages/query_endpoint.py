"""Let a model behind an OpenAI-compatible endpoint answer a shard of puzzles."""

from itertools import product
from pathlib import Path
from typing import Self

from frr.base import Record, narrow
from frr.models.registry import Connection, Endpoint
from frr.models.settings import Decoding
from frr.prompts.records import read_prompts
from frr.running.endpoints import chat_request, get_replies
from frr.storage.files import Provenance
from frr.storage.journal import Journal
from frr.storage.records import write_records
from frr.study.stage import Stage, journal_of
from frr.study.study import Study, shard_bounds
from frr.traces.records import Authorship, TextTrace
from frr.traces.replies import Written, join_replies


class EndpointJob(Record):
    """The model to ask, how it samples, and the shard's puzzles as [start, end)."""

    model: Endpoint
    decoding: Decoding
    seed: int
    puzzles: tuple[int, int]

    @classmethod
    def of(cls, study: Study, author: str, shard: str) -> Self:
        endpoint = narrow(Endpoint, study.config.registry[author])
        return narrow(cls, study.config, model=endpoint, puzzles=shard_bounds(shard))


def query_endpoint(
    provenance: Provenance,
    settings: EndpointJob,
    connection: Connection,
    prompts: Path,
    journal: Path,
    out: Path,
) -> None:
    """Request each sample of each puzzle in the shard, and write the replies as traces."""
    task, all_prompts = read_prompts(prompts)
    model, decoding = settings.model, settings.decoding
    chosen = list(product(all_prompts[slice(*settings.puzzles)], range(decoding.samples)))
    requests = []
    for prompt, sample in chosen:
        seed = decoding.seed_of(settings.seed, task.family, task.naming.name, prompt.puzzle, sample)
        requests.append(chat_request(model, decoding, prompt.text, seed % 2**31))
    replies = get_replies(model.endpoint, connection, requests, Journal(journal))
    written = [
        Written(prompt.text, reply["thinking"], reply["answer"], reply["truncated"])
        for (prompt, _), reply in zip(chosen, replies, strict=True)
    ]
    responses = join_replies(written, model.thinking_end)
    traces = [
        TextTrace(
            puzzle=prompt.puzzle,
            sample=sample,
            prompt=prompt.text,
            **response,
            response_tokens=reply["tokens"],
            problem=prompt.problem,
        )
        for (prompt, sample), reply, response in zip(chosen, replies, responses, strict=True)
    ]
    served = sorted({reply["model"] for reply in replies})
    write_records(out, "traces", {**provenance, "served_by": served}, traces, Authorship())


STAGE = Stage(
    query_endpoint,
    version=2,
    why_this_version="may hold thinking that an earlier release took for the answer. It is made "
    "again from the journal's replies.",
    tracked={"settings": EndpointJob.of},
    untracked={
        "connection": lambda study, author: narrow(Connection, study.config.registry[author]),
        "journal": journal_of("ask"),
    },
)
