"""Planning and writing the rereading of one naming's traces. `rereading` describes its views."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from frr.base import CLEAN, CONTROL_OF, KINDS, Concept, digest
from frr.engines.interface import Capture, Engine, Floats, Pool, common_length
from frr.namings.naming import Naming
from frr.representations.dump import CaptureJob, DumpAhead, DumpContents, TraceViews, write_views
from frr.representations.placebo import placebo_tokens
from frr.representations.rereading import BEFORE_THINKING, WORD, RereadingDesign
from frr.representations.sampling import Counts, Sampling, View, ViewName
from frr.traces.mentions import Mention, find_mentions
from frr.traces.records import Trace

_TRACES_AT_ONCE = 8
_Sums = dict[ViewName, Floats]


class _Plan(NamedTuple):
    """The positions at which one trace is read."""

    trace: Trace
    mentions: list[Mention]
    """The mentions of the concepts that are reread."""
    cuts: list[int]
    """Where the probe sentences are appended: before the thinking, and at each timestamp."""
    mentioned: Counts
    """[time, concept]: 1 where there is a last mention."""
    last_mentions: Pool

    @property
    def content(self) -> tuple[Any, ...]:
        """What the trace's states depend on, for a journal key."""
        return self.trace.tokens, self.cuts, self.mentions, self.last_mentions.spans


class _Part(NamedTuple):
    """A request, and the (view, row of that view's sums) that each of its slots is added to."""

    request: Capture
    places: Sequence[Sequence[tuple[ViewName, int]]]


class Rereader:
    """Reads one naming's traces in every view.

    Args:
        encode: Turns a text into token ids.
        context: The model's context length. Every request is shorter.
    """

    def __init__(
        self,
        design: RereadingDesign,
        sampling: Sampling,
        naming: Naming,
        concepts: Sequence[Concept],
        encode: Callable[[str], list[int]],
        context: int,
    ) -> None:
        self._design, self._sampling, self._naming = design, sampling, naming
        measurable = [kind for kind in KINDS if sum(one.kind == kind for one in concepts) > 1]
        self._concepts = [one for one in concepts if one.kind in (design.kinds or measurable[:1])]
        self._sentence_views = [
            f"sentence_{number}" for number, _ in enumerate(design.sentences, 1)
        ]
        self._plain_views = ("joint", "sentences", *self._sentence_views)
        self._filler = encode(design.filler)
        # The clean words are only ever a target, so they need no controls.
        self._controls = () if naming.name == CLEAN else design.controls
        words = [naming.terms[concept.name].word for concept in self._concepts]
        self._endings = [[_ending(one, word, encode) for word in words] for one in design.sentences]
        self._longest_ending = max(len(tokens) for each in self._endings for tokens, _ in each)
        self.longest_request = min(sampling.max_tokens + self._longest_ending, context - 1)

    def write(
        self, job: CaptureJob, traces: Sequence[Trace], width: int, dump: DumpAhead | None = None
    ) -> None:
        """Write the rereading of these traces, and capture what `dump` lacks in the same pass."""
        engine, identity = job.engine, job.identity
        plans = [self._plan(trace) for trace in traces]
        layers = self._sampling.layers
        counts = self._counts(plans)

        def capture(wanted: Sequence[TraceViews]) -> Iterator[tuple[TraceViews, list[Floats]]]:
            def zeros(group: TraceViews) -> _Sums:
                rows = {view: np.count_nonzero(counts[view][group.row]) for view in group.views}
                return {view: np.zeros((n, len(layers), width), "f4") for view, n in rows.items()}

            fillers = [one for one in wanted if one.views == ("filler",)]
            by_cut = self._filler_sums(
                {c for one in fillers for c in plans[one.row].cuts}, engine()
            )
            for group in fillers:
                yield group, [np.concatenate([by_cut[cut] for cut in plans[group.row].cuts])]
            # Each kind gets its own calls, since a dump may need more layers than the controls do.
            for views in dict.fromkeys(one.views for one in wanted if one.views != ("filler",)):
                groups = [one for one in wanted if one.views == views]
                for first in range(0, len(groups), _TRACES_AT_ONCE):
                    sums = {one: zeros(one) for one in groups[first : first + _TRACES_AT_ONCE]}
                    self._read(plans, sums, engine(), dump)
                    yield from ((group, [*each.values()]) for group, each in sums.items())

        # Each control has its own key, so a control that is added later costs only its own reading.
        settings = {self._plain_views: self._endings} | {
            (control,): self._settings_of(control) for control in self._controls
        }
        keys = {
            TraceViews(row, views): digest(identity, layers, views, own, plan.content)
            for row, plan in enumerate(plans)
            for views, own in settings.items()
        }
        view = View((BEFORE_THINKING, *self._sampling.timestamps), layers, preceding_token=False)
        clocks = [self._sampling.clock(trace) for trace in traces]
        starts = [t.prompt_length - clock.origin for t, clock in zip(traces, clocks, strict=True)]
        places = np.array([self._list_places(plan) for plan in plans], np.int64)
        places = places.reshape(len(plans), len(self._concepts))
        more = {"thinking_starts": np.array(starts, np.int64), "list_places": places}
        views = dict.fromkeys(counts, view)
        contents = DumpContents(traces, clocks, self._concepts, views, counts, width, more)
        write_views(job, contents, keys, capture)

    def _settings_of(self, control: ViewName) -> Any:
        """Return the settings that a control's states depend on."""
        if control == "short_memory":
            return self._design.memory
        return self._endings, self._filler if control == "filler" else None

    def _plan(self, trace: Trace) -> _Plan:
        sampling = self._sampling
        names = [concept.name for concept in self._concepts]
        mentions = [one for one in find_mentions(trace, self._naming) if one.concept in names]
        clock = sampling.clock(trace)
        # A trace that has stopped thinking is cut where it stopped.
        latest = min(trace.thinking_end, self.longest_request - self._longest_ending)
        positions = (trace.prompt_length, *map(clock.position, sampling.timestamps))
        view = View(sampling.timestamps, sampling.layers, preceding_token=False, one_mention=True)
        counts, pool = sampling.plan(view, mentions, clock, self._concepts)
        in_prompt = {m.concept: m for m in mentions if m.start and m.end <= trace.prompt_length}
        spans = [in_prompt[name][1:] for name in names if name in in_prompt]
        spans += [span[:2] for span in pool.spans]
        slotted = tuple((start, end, slot) for slot, (start, end) in enumerate(spans))
        last_mentions = Pool(sampling.layers, len(spans), slotted, skip_sinks=True)
        mentioned = np.vstack([[name in in_prompt for name in names], counts]).astype(np.int32)
        cuts = [min(position, latest) for position in positions]
        return _Plan(trace, mentions, cuts, mentioned, last_mentions)

    def _counts(self, plans: Sequence[_Plan]) -> dict[ViewName, Counts]:
        """Return each view's counts of spans, as [trace, time, concept]."""
        shape = (len(plans), 1 + len(self._sampling.timestamps), len(self._concepts))
        mentioned = np.array([plan.mentioned for plan in plans], np.int32).reshape(shape)
        sentences = np.full(shape, len(self._sentence_views), np.int32)
        counts = {"joint": mentioned, "sentences": sentences}
        for control in self._design.controls:
            plain = counts[CONTROL_OF[control]]
            counts[control] = plain if self._controls else np.zeros_like(plain)
        return counts | dict.fromkeys(self._sentence_views, np.ones(shape, np.int32))

    def _list_places(self, plan: _Plan) -> list[int]:
        """Return each concept's place in the order in which the prompt first names them, or -1."""
        in_prompt = (one for one in plan.mentions if one.end <= plan.trace.prompt_length)
        order = list(dict.fromkeys(one.concept for one in in_prompt))
        return [order.index(c.name) if c.name in order else -1 for c in self._concepts]

    def _read(
        self,
        plans: Sequence[_Plan],
        sums: dict[TraceViews, _Sums],
        engine: Engine,
        dump: DumpAhead | None,
    ) -> None:
        """Capture the views that `sums` names, and add their states to it."""
        parts = [(one, part) for one in sums for part in self._parts(plans[one.row], one, dump)]
        requests = [part.request for _, part in parts]
        for index, (slots, *for_dump) in engine.capture(requests) if requests else ():
            group, part = parts[index]
            for values, places in zip(slots, part.places, strict=True):
                for view, at in places:
                    sums[group][view][at] += values
            if dump and for_dump:
                dump.store(plans[group.row].trace, for_dump)

    def _parts(self, plan: _Plan, group: TraceViews, dump: DumpAhead | None) -> Iterator[_Part]:
        if group.views == ("short_memory",):
            return self._short_memory_parts(plan)
        if group.views == ("placebo",):
            return self._placebo_parts(plan)
        return self._plain_parts(plan, dump.pools_of(plan.trace) if dump else ())

    def _plain_parts(self, plan: _Plan, for_dump: Sequence[Pool]) -> Iterator[_Part]:
        """Yield the requests on the trace itself, ordered so that each builds on the one before."""
        pools = (plan.last_mentions, *for_dump)
        if any(pool.spans for pool in pools):
            places = [[("joint", slot)] for slot in range(plan.last_mentions.slots)]
            yield _Part(Capture(tokens=plan.trace.tokens, pools=pools), places)
        for sentence, at, request in self._at_each_cut(plan.trace.tokens, plan.cuts):
            yield _Part(request, [[("sentences", at), (self._sentence_views[sentence], at)]])

    def _short_memory_parts(self, plan: _Plan) -> Iterator[_Part]:
        whole = plan.trace.tokens
        for start, end, slot in plan.last_mentions.spans:
            # The first token is kept, since it is the attention sink.
            tokens = whole[:1] + whole[max(start - self._design.memory, 1) : end]
            yield _Part(self._capture_last(tokens, end - start), [[("short_memory", slot)]])

    def _placebo_parts(self, plan: _Plan) -> Iterator[_Part]:
        placebo = placebo_tokens(plan.trace, plan.mentions, plan.cuts)
        for _, at, request in self._at_each_cut(placebo, plan.cuts):
            yield _Part(request, [[("placebo", at)]])

    def _at_each_cut(
        self, tokens: list[int], cuts: Sequence[int]
    ) -> Iterator[tuple[int, int, Capture]]:
        """Yield (sentence, row of a view's sums, request), from the longest prefix down."""
        for time, cut in sorted(enumerate(cuts), key=lambda one: -one[1]):
            for sentence, endings in enumerate(self._endings):
                for column, (ending, word_tokens) in enumerate(endings):
                    request = self._capture_last(tokens[:cut] + ending, word_tokens)
                    yield sentence, time * len(endings) + column, request

    def _capture_last(self, tokens: list[int], count: int) -> Capture:
        span = (len(tokens) - count, len(tokens), 0)
        pool = Pool(self._sampling.layers, 1, (span,), skip_sinks=True)
        return Capture(tokens=tokens, pools=(pool,))

    def _filler_sums(self, lengths: Collection[int], engine: Engine) -> dict[int, Floats]:
        """Return, for each length of filler, [concept, layer, width] summed over the sentences."""
        if not lengths:
            return {}
        cuts = sorted(lengths)
        every = list(self._at_each_cut(self._filler * (cuts[-1] // len(self._filler) + 1), cuts))
        sums: dict[int, Any] = defaultdict(float)
        for index, [slots] in engine.capture([request for _, _, request in every]):
            sums[every[index][1]] += slots[0]
        rows = np.stack([sums[at] for at in sorted(sums)])
        return dict(zip(cuts, np.split(rows, len(cuts)), strict=True))


def _ending(sentence: str, word: str, encode: Callable[[str], list[int]]) -> tuple[list[int], int]:
    """Return the tokens of a sentence with its word, and how many of the last are the word's."""
    lead = sentence.removesuffix(WORD)
    tokens = encode(lead + word)
    return tokens, max(len(tokens) - common_length(tokens, encode(lead.rstrip(" "))), 1)
