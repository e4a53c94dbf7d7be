"""A text that a model only reads, in the form of a trace."""

from frr.errors import InputError
from frr.models.codec import Codec
from frr.prompts.records import Prompt, Task
from frr.traces.records import Trace


def text_as_trace(codec: Codec, task: Task, prompt: Prompt, max_tokens: int) -> Trace:
    """Return a trace whose prompt is the family's preamble, and whose thinking is the text.

    No chat template is used. The preamble ends with a line break, so even an empty one keeps the
    text's first word from being the first token, whose state is huge.
    """
    assert task.preamble is not None
    preamble = codec.encode_prompt(task.preamble, chat=False, system_prompt=None)
    tokens = preamble + codec.encode(prompt.text)
    if len(tokens) >= max_tokens:
        raise InputError(
            f"families.{task.family}: in the naming {task.naming.name}, the text "
            f"{prompt.text[:40]!r}... takes {len(tokens):,} tokens. The model's context and "
            f"`decoding.max_tokens` leave room for {max_tokens - 1:,}. Shorten it."
        )
    # A trace that was not cut off ends with a token that is no part of its text. It is never read.
    return Trace(
        puzzle=prompt.puzzle,
        tokens=[*tokens, preamble[-1]],
        pieces=[*codec.pieces(tokens), ""],
        prompt_length=len(preamble),
        truncated=False,
        thinking_tag=None,
    )
