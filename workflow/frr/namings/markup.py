"""Finding the code and LaTeX in a prompt, which renaming leaves alone."""

from collections.abc import Callable

import regex

PROMPT_BREAK = "\n\f\n"
"""Joins prompts that are checked together. No code or LaTeX reaches across it."""

_ENVIRONMENTS = (
    "equation|align|alignat|gather|multline|eqnarray|displaymath|math|array|cases|[pbv]?matrix"
    "|verbatim|lstlisting|minted|tikzpicture"
)
# No pattern reads past the next of its own openers, so the search takes linear time.
_KINDS = (
    r"(?P<fence>```|~~~)[`~]*+(?:(?!(?P=fence))[^\f])*+(?:(?P=fence)[`~]*+)?",
    r"``(?:(?!``)[^\n])++``|`[^`\n]++`",
    r"<(?P<tag>code|pre)>(?:(?!</?(?P=tag)>)[^\f])*+</(?P=tag)>",
    r"\$\$[^$\f]++\$\$",
    # As in Pandoc, the spaces and digits beside a dollar sign tell a price from a formula.
    r"(?<![\\A-Za-z0-9])\$(?!\s)[^$\n]++(?<![\s\\])\$(?!\d)",
    r"\\\((?:(?!\\[()])[^\f])*+\\\)",
    r"(?<!\\)\\\[(?:(?!\\\]|(?<!\\)\\\[)[^\f])*+\\\]",
    rf"\\begin\{{(?P<name>(?:{_ENVIRONMENTS})\*?)\}}"
    r"(?:(?!\\(?:begin|end)\{(?P=name)\})[^\f])*+\\end\{(?P=name)\}",
    r"\\(?:begin|end)\{[a-z*]++\}",
    r"https?://[!-~]++",
)
_MARKUP = regex.compile("|".join(_KINDS))
# The rest of a name such as parent_id, get_parent or node.parent.
_NAME_BEFORE = regex.compile(r"(?<=[A-Za-z0-9]_|[a-z]\.(?=[a-z]))")
_NAME_AFTER = regex.compile(r"_[A-Za-z0-9]")


def markup_test(text: str) -> Callable[[int, int], bool]:
    """Return a function that says whether a span of the text is in code, LaTeX or an address."""
    is_marked = bytearray(len(text))
    for found in _MARKUP.finditer(text):
        is_marked[found.start() : found.end()] = b"\1" * len(found[0])

    def is_markup(start: int, end: int) -> bool:
        in_name = _NAME_BEFORE.match(text, start) or _NAME_AFTER.match(text, end)
        return bool(is_marked[start] or in_name)

    return is_markup
