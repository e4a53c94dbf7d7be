"""The marks that open and end a model's thinking, for local models, endpoints and imports alike."""

import re
from typing import NamedTuple

THINKING_END = "</think>"
"""The mark that joins the thinking and the answer when a source gives them separately."""

_HARMONY_OPENING, _HARMONY_END = "<|channel|>analysis<|message|>", "<|channel|>final<|message|>"
_GRANITE_OPENINGS = ("Here is my thought process:", "Here's my thought process:")

# Each end of thinking that is no closing tag, with the marks that open that thinking.
_TOKENS = {
    _HARMONY_END: (_HARMONY_OPENING,),  # gpt-oss
    "<channel|>": ("<|channel>thought",),  # Gemma 4
    "<unused95>": ("<unused94>thought",),  # MedGemma
    "<|END_THINKING|>": ("<|START_THINKING|>",),  # Command
    "<|close|>think<|sep|>": ("<|open|>think<|sep|>",),  # Kimi K3
    "<|inner_suffix|>": ("<|inner_prefix|>",),  # Apertus
    "<|end_of_thought|>": ("<|begin_of_thought|>",),  # OpenThinker
    "<|plamo:end_think:plamo|>": ("<|plamo:begin_think:plamo|>",),  # PLaMo
    "[BEGIN FINAL RESPONSE]": ("Here are my reasoning steps:",),  # Apriel
}
# Any model may write one of these phrases, so it ends thinking only after its opening.
_PHRASES = dict.fromkeys(("Here is my response:", "Here's my response:"), _GRANITE_OPENINGS)


def _tags(names: str) -> re.Pattern[str]:
    """Return a pattern for a closing tag with such a name, or an opening one that starts a line."""
    name = rf"[\w:|]{{0,24}}(?i:{names})[\w:]{{0,24}}"
    return re.compile(rf"[<\[◁]/{name}[>\]▷]|^[ \t]*[<◁]{name}[>▷]", re.MULTILINE)


# A model that thinks inside <think> may use a tag of the second kind in its thinking or its answer.
_TAGS = (
    re.compile(_tags("think").pattern + r"|<think>|\[THINK]", re.MULTILINE),
    _tags("thought|reasoning|analysis|scratch_?pad"),
)
# The tokens that only frame a message, such as <|im_end|>. They are no part of what a model said.
_FRAMING = re.compile(
    r"<\|start\|>assistant|<\|channel\|>\w+|<\|(?:open|close)\|>\w+<\|sep\|>|\[END FINAL RESPONSE]"
    r"|<[|\uff5c][\w▁]+[|\uff5c]>|<turn\|>|<end_of_turn>|<seed:eos>|<eos>|<pad>|</s>"
)


class Split(NamedTuple):
    """A response, divided where its thinking ends."""

    thinking: str
    """The response up to the mark that ends its thinking, or all of it if there is none."""
    answer: str | None
    """The text to judge, or None if the thinking never ended."""


def thinking_ends(text: str) -> list[str]:
    """Return the marks that end thinking in a response or a chat template, the likeliest first.

    An opening mark stands for its end. Only the surest kind of mark that occurs is returned:
    special tokens come before tags, and tags before phrases.
    """
    tokens = [end for end, marks in _TOKENS.items() if any(one in text for one in (end, *marks))]
    if tokens:
        return tokens
    for pattern in _TAGS:
        if tags := [tag.strip() for tag in pattern.findall(text)]:
            return list(dict.fromkeys(f"{tag[0]}/{tag[1:].removeprefix('/')}" for tag in tags))
    opened = [end for end, marks in _PHRASES.items() if any(one in text for one in marks)]
    return ([end for end in opened if end in text] or opened)[:1]


def unknown_end(response: str) -> str | None:
    """Return a token of a response that looks like an end of thinking, such as `<|think_end|>`."""
    for token in re.findall(r"[<\[][^\s<>\[\]]{5,40}[>\]]", response):
        names_thinking = re.search("think|thought|reason", token, re.IGNORECASE)
        if names_thinking and re.search("/|end|stop|close", token, re.IGNORECASE):
            return str(token)
    return None


def openings_of(end: str | None) -> tuple[str, ...]:
    """Return the marks that open the thinking that `end` ends. A user's own mark may have none."""
    if end is None:
        return ()
    if is_closing_tag(end):
        return (end.replace("/", "", 1),)
    return _TOKENS.get(end) or _PHRASES.get(end, ())


def is_closing_tag(end: str) -> bool:
    """Whether a mark has the form of `</think>`, `[/THINK]` or `<|/think|>`."""
    return bool(re.fullmatch(r"\s*[<\[◁]\|?/[^/]+[>\]▷]\s*", end))


def opening_at_end(prompt: str, end: str | None) -> str:
    """Return the opening mark that a prompt ends with, or "" if it leaves the thinking unopened."""
    return next((mark for mark in openings_of(end) if prompt.rstrip().endswith(mark)), "")


def split_response(response: str, end: str | None, truncated: bool) -> Split:
    """Divide a response into its thinking and its answer.

    The answer is the last text that stands outside all blocks of thinking, and everything before it
    is thinking. A response that stops inside a block has no answer.

    Args:
        end: The mark that ends thinking. Without one, the response is both thinking and answer.
        truncated: Whether the response was cut off before the model ended it.
    """
    if end is None:
        return Split(response, _FRAMING.sub("", response))
    openings = openings_of(end)
    # A mark that nothing opens, such as a blank line, cannot end a second block.
    parts = response.split(end) if openings else response.split(end, 1)
    said, is_open = _outside_thinking(parts[-1], openings)
    if len(parts) == 1:
        return Split(response, None if is_open or truncated else said)
    if is_open:
        return Split(response, None)
    for index in reversed(range(1, len(parts))):
        said, _ = _outside_thinking(parts[index], openings)
        if said.strip() or truncated:
            return Split(end.join(parts[:index]), said)
    # A model may be asked to answer first, and to reason afterwards.
    said, is_open = _outside_thinking(parts[0], openings)
    return Split(end.join(parts[:-1]), said if is_open else "")


def _outside_thinking(text: str, openings: tuple[str, ...]) -> tuple[str, bool]:
    """Return a text up to its first opening mark, and whether it has one."""
    starts = [text.index(mark) for mark in openings if mark in text]
    return _FRAMING.sub("", text[: min(starts, default=len(text))]), bool(starts)


def without_marks(thinking: str, end: str) -> str:
    """Return the words of some thinking, without its marks and the tokens that frame them."""
    for mark in (*openings_of(end), end):
        thinking = thinking.replace(mark, "\n")
    return "\n".join(filter(str.strip, map(str.strip, _FRAMING.split(thinking))))


def with_harmony_tokens(response: str) -> str:
    """Restore the marks of a gpt-oss response that was decoded without its special tokens.

    Such a response reads "analysisWe need...assistantfinalThe answer". A final channel that names
    a format gets the plain mark too. Any other response is unchanged.
    """
    response = re.sub(
        r"<\|channel\|>final ?<\|constrain\|>\w+<\|message\|>", _HARMONY_END, response
    )
    start = response.lstrip()
    if "assistantfinal" in response or re.match(r"(assistant)?analysis[^\W_a-z]", start):
        start = re.sub("^analysis|assistantanalysis", _HARMONY_OPENING, start)
        return start.replace("assistantfinal", _HARMONY_END)
    return response
