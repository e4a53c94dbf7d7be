"""Convert traces to the tokens of the model that reads them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from frr.base import Selection
from frr.errors import InputError
from frr.models.codec import Codec, reencode
from frr.models.fetching import FetchedModel
from frr.models.registry import PromptFormat
from frr.prompts.records import Prompt
from frr.scoring.scores import read_correctness
from frr.traces.records import Authorship, TextTrace, Trace, read_traces


def prompt_tokens(codec: Codec, form: PromptFormat, text: str) -> list[int]:
    """Return the token ids of a prompt in the model's prompt format."""
    return codec.encode_prompt(
        text, form.chat, form.system_prompt, form.template_arguments, form.template_date
    )


@dataclass
class Reader:
    """A model that reads traces, its own or another author's."""

    model: FetchedModel
    prompt_format: PromptFormat
    max_tokens: int

    @cached_property
    def _codec(self) -> Codec:
        return Codec(self.model.folder(), self.model.stop_tokens)

    def read(self, trace: Trace | TextTrace, by: Authorship, prompts: Sequence[Prompt]) -> Trace:
        """Return the trace in this model's tokens, re-encoding it if its tokenizer differs."""
        if isinstance(trace, Trace) and by.tokenizer == self.model.tokenizer:
            return trace
        text = prompts[trace.puzzle].text if isinstance(trace, Trace) else trace.prompt
        prompt = prompt_tokens(self._codec, self.prompt_format, text)
        tag = self.prompt_format.thinking_end
        return reencode(trace, prompt, self._codec, self.max_tokens, tag)

    def after_prompt(self, trace: Trace, text: str) -> Trace:
        """Return a trace in this model's tokens, with another prompt before its response."""
        prompt = prompt_tokens(self._codec, self.prompt_format, text)
        changed = {
            "tokens": prompt + trace.tokens[trace.prompt_length :],
            "pieces": self._codec.pieces(prompt) + trace.pieces[trace.prompt_length :],
            "prompt_length": len(prompt),
        }
        return Trace(**{field: getattr(trace, field) for field in Trace.model_fields} | changed)

    def stored_and_read(
        self, traces: Path, scores: list[Path], select: Selection, prompts: Sequence[Prompt]
    ) -> Iterator[tuple[Trace | TextTrace, Trace]]:
        """Yield each selected trace as its author wrote it, and in this model's tokens."""
        authorship, stored = read_traces(traces)
        correctness = read_correctness(scores)
        for trace in stored:
            if select == "all" or correctness.get((trace.puzzle, trace.sample)):
                yield trace, self.read(trace, authorship, prompts)
            elif (trace.puzzle, trace.sample) not in correctness:
                raise InputError(
                    f"the traces in {traces} have no `problem` or `correct`, so none is known to "
                    "be correct: set `representations.select: all`"
                )
