"""The state at each mention of each trace, unpooled.

The file is a dump with one view, whose "timestamps" number each trace's mentions from 0.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import numpy as np
from pydantic import Field, NonNegativeInt, PositiveInt

from frr.base import Concept, Distinct, Record
from frr.engines.interface import Capture, Floats, Pool
from frr.errors import InputError
from frr.namings.naming import Naming
from frr.representations.dump import DumpContents, read_view
from frr.representations.sampling import Sampling, View
from frr.storage.hdf5 import open_hdf5
from frr.traces.outline import Outline
from frr.traces.records import Trace

MENTIONS = "mentions"
"""The name of the file's only view."""
_PLACE = ("start", "end", "prompt_length", "thinking_end")


class MentionStateSettings(Record):
    """Which unpooled states at mentions are stored."""

    layers: Annotated[Distinct[NonNegativeInt], Field(min_length=1)] | None = None
    """The layers to store. The default is the analysis layers."""
    puzzles: PositiveInt = 20
    """How many puzzles' traces to store, held-out puzzles first. `frr plan` shows the size."""


def plan_mention_states(
    traces: Sequence[Trace],
    naming: Naming,
    concepts: Sequence[Concept],
    sampling: Sampling,
    width: int,
) -> tuple[DumpContents, dict[int, Capture]]:
    """Return what the file will hold, and a capture request for each trace that has a mention.

    A state is the mean over a mention's span, as in a dump. The layers come from `sampling`.
    """
    names = [concept.name for concept in concepts]
    outlines = [Outline.of(trace, naming) for trace in traces]
    found = [
        [one for one in outline.mentions if one.concept in names and one.start > 0]
        for outline in outlines
    ]
    most = max(map(len, found), default=0)
    counts = np.zeros((len(traces), most, len(names)), np.int32)
    requests, places = {}, []
    for row, (trace, mentions) in enumerate(zip(traces, found, strict=True)):
        spans = []
        for number, mention in enumerate(mentions):
            counts[row, number, names.index(mention.concept)] = 1
            spans.append((*sampling.span(mention, sampling.preceding_token), number))
            places.append((mention.start, mention.end, trace.prompt_length, trace.thinking_end))
        if spans:
            pool = Pool(sampling.layers, len(spans), tuple(spans), skip_sinks=True)
            requests[row] = Capture(tokens=trace.tokens, pools=(pool,))
    contents = DumpContents(
        traces,
        [sampling.clock(outline, concepts) for outline in outlines],
        concepts,
        {MENTIONS: View(tuple(range(most)), sampling.layers, sampling.preceding_token)},
        {MENTIONS: counts},
        width,
        {"places": np.array(places, np.int64).reshape(-1, len(_PLACE))},
    )
    return contents, requests


class MentionStates(NamedTuple):
    """The states at one naming's mentions, ordered by trace and then by position."""

    labels: dict[str, Any]
    """Arrays over mentions: `puzzle`, `sample`, `concept`, `kind`, and the token positions
    `start`, `end`, `prompt_length` and `thinking_end`."""
    states: Floats
    """[mention, layer, width], not centred."""


def read_mention_states(shards: Sequence[Path], layers: Sequence[int]) -> MentionStates:
    """Read the states at these layers from a naming's shards."""
    view = read_view(shards[:1], MENTIONS)
    concepts, stored = view.concepts, view.layers
    if not (layers and set(layers) <= set(stored)):
        raise InputError(
            f"the stored layers are {list(stored)}: choose from them, not {list(layers)}"
        )
    states = [np.empty((0, len(layers), view.width), np.float32)]
    owners, places = [], []
    for path in shards:
        with open_hdf5(path, "dump") as file:
            places.append(file["places"][:])
        for trace in read_view([path], MENTIONS).traces():
            columns = np.nonzero(trace.counts)[1]
            owners += [(trace.puzzle, trace.sample, column) for column in columns]
            if len(columns):
                states.append(np.stack([trace.sums(stored.index(one)) for one in layers], axis=1))
    puzzles, samples, columns = np.array(owners, np.int64).reshape(-1, 3).T
    labels = {
        "puzzle": puzzles,
        "sample": samples,
        "concept": np.array([concept.name for concept in concepts])[columns],
        "kind": np.array([concept.kind for concept in concepts])[columns],
        **dict(zip(_PLACE, np.concatenate(places).T, strict=True)),
    }
    return MentionStates(labels, np.concatenate(states))
