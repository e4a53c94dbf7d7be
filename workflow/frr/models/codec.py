"""Convert between text and a model's token ids."""

import re
from collections.abc import Collection, Mapping, Sequence
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import Any

from tokenizers import Tokenizer
from tokenizers.decoders import DecodeStream

from frr.errors import InputError
from frr.inputs.traces.thinking import THINKING_END, openings_of
from frr.traces.records import TextTrace, Trace, thinking_of

TEMPLATE_DATE = date(2026, 1, 1)
# A macro shadows the function that gives today's date, as templates take only plain data.
_FIXED_DATE = """\
{% macro strftime_now(format) %}{% set made = namespace(text=format) %}\
{% for code, text in date_codes.items() %}{% set made.text = made.text.replace(code, text) %}\
{% endfor %}{{ made.text }}{% endmacro %}
"""
_DATE_CODES = ["%-d", "%-m", *(f"%{letter}" for letter in "aAbBcdDeFHIjmMpSTuwxXyYzZ")]


class Codec:
    """A model's tokenizer and chat template.

    It loads `tokenizer.json` unchanged, because AutoTokenizer rebuilds some tokenizers in a way
    that drops spaces.
    """

    def __init__(self, folder: Path, stop_tokens: Collection[int] = ()) -> None:
        self._folder, self._stop_tokens = folder, stop_tokens
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()

    @cached_property
    def _templates(self) -> Any:
        from transformers import PreTrainedTokenizerFast

        return PreTrainedTokenizerFast.from_pretrained(self._folder)

    def encode(self, text: str) -> list[int]:
        """Return the token ids of the text, without adding special tokens."""
        return list(self._tokenizer.encode(text, add_special_tokens=False).ids)

    def encode_prompt(
        self,
        text: str,
        chat: bool,
        system_prompt: str | None,
        arguments: Mapping[str, Any] | None = None,
        today: date = TEMPLATE_DATE,
    ) -> list[int]:
        """Return the token ids of a prompt, ready for the model to continue.

        Args:
            chat: Whether to use the chat template. If not, the text only gains a newline and the
                tokenizer's special tokens.
            arguments: Variables for the chat template.
            today: The date that the chat template takes as today's.
        """
        if not chat:
            return list(self._tokenizer.encode(text + "\n").ids)
        if not self._templates.chat_template:
            raise InputError("the model has no chat template: set `chat: false` in its entry")
        template = self._templates.get_chat_template()
        # A template silently ignores an unknown argument, such as a misspelt one.
        known = re.findall(r"\w+", template)
        if unused := [name for name in arguments or {} if name not in known]:
            raise InputError(
                f"template_arguments: the model's chat template does not use {unused[0]}"
            )
        messages = [{"role": "user", "content": text}]
        if system_prompt is not None:
            messages.insert(0, {"role": "system", "content": system_prompt})
        # The template writes any BOS token itself.
        templated = self._templates.apply_chat_template(
            messages,
            add_generation_prompt=True,
            tokenize=False,
            chat_template=_FIXED_DATE + template,
            date_codes={code: today.strftime(code) for code in _DATE_CODES},
            **arguments or {},
        )
        if system_prompt is not None and system_prompt.strip() not in templated:
            raise InputError(
                f"system_prompt: the model's chat template does not pass on {system_prompt!r} as "
                f"it is. The model would read {templated.partition(text.strip())[0][-300:]!r}. "
                "Reword it, and give a switch such as `enable_thinking` under `template_arguments`."
            )
        return self.encode(templated)

    def pieces(self, tokens: Sequence[int]) -> list[str]:
        """Return the text of each token. A final stop token gets none, as it is not answer text."""
        pieces: list[str] = []
        stream, fresh = DecodeStream(skip_special_tokens=False), True
        while len(pieces) < len(tokens):
            try:
                pieces.append(stream.step(self._tokenizer, tokens[len(pieces)]) or "")
                fresh = fresh and not pieces[-1]
            except Exception:  # tokenizers raises no more specific class.
                if fresh:
                    raise
                # With byte fallback, a stray byte corrupts the complete characters before it.
                # Keep their text, and decode the bytes after them again.
                while not pieces[-1]:
                    pieces.pop()
                stream, fresh = DecodeStream(skip_special_tokens=False), True
        if tokens[-1] in self._stop_tokens:
            pieces[-1] = ""
        return pieces

    def completes(self, strings: Sequence[str], tokens: Sequence[int]) -> bool:
        """Whether the last token finishes one of these strings."""
        tail = tokens[-max(len(string.encode()) for string in strings) - 1 :]
        before, after = (
            self._tokenizer.decode(part, skip_special_tokens=False) for part in (tail[:-1], tail)
        )
        return any(after.count(string) > before.count(string) for string in strings)


def reencode(
    trace: Trace | TextTrace, prompt: list[int], reader: Codec, limit: int, reader_tag: str | None
) -> Trace:
    """Return another author's thinking in the reader's tokens, after the reader's prompt.

    Args:
        prompt: The prompt in the reader's format and tokens.
        limit: The length in tokens at which the result is cut off.
        reader_tag: The text that ends the reader's own thinking.
    """
    if len(prompt) >= limit:
        raise InputError(f"decoding.max_tokens is {limit}, but a prompt alone takes {len(prompt)}")
    thinking = thinking_of(trace)
    lead = "".join(reader.pieces(prompt))
    openers = openings_of(trace.thinking_tag) + openings_of(reader_tag) + openings_of(THINKING_END)
    if lead.rstrip().endswith(openers):  # The template has opened the thinking already.
        for opener in openers:
            if thinking.lstrip().startswith(opener):
                spacing = lead[len(lead.rstrip()) :]
                thinking = thinking.lstrip().removeprefix(opener).removeprefix(spacing)
    tokens = (prompt + reader.encode(thinking))[:limit]
    return Trace(
        puzzle=trace.puzzle,
        sample=trace.sample,
        tokens=tokens,
        pieces=reader.pieces(tokens),
        prompt_length=len(prompt),
        truncated=True,
        thinking_tag=None,
    )
