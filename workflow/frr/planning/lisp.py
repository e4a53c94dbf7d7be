"""Parsing the nested lists in which PDDL files and plans are written."""

import re
from pathlib import Path

from frr import limits
from frr.errors import InputError
from frr.inputs.files import read_text

Tree = str | list["Tree"]
# Published files leave out the space in "(room?to)" and in "?x -block".
_TOKEN = re.compile(r"[()]|\?[^\s()?]*|-(?=[a-z])|[^\s()?]+")


def read_lists(path: Path) -> list[Tree]:
    """Parse a file into nested lists, in lower case and without comments."""
    open_lists: list[tuple[int, list[Tree]]] = [(0, [])]
    for number, line in enumerate(read_text(path).lower().splitlines(), 1):
        for token in _TOKEN.findall(line.partition(";")[0]):
            if token == "(":
                open_lists.append((number, []))
                limits.check(f"the depth of brackets in {path}", len(open_lists), limits.DEPTH)
            elif token != ")":
                open_lists[-1][1].append(token)
            elif len(open_lists) == 1:
                raise InputError(f"{path} is not valid PDDL: line {number} has an extra `)`")
            else:
                _, closed = open_lists.pop()
                open_lists[-1][1].append(closed)
    if len(open_lists) > 1:
        raise InputError(
            f"{path} is not valid PDDL: a `(` on line {open_lists[-1][0]} is never closed"
        )
    return open_lists[0][1]


def as_text(tree: Tree) -> str:
    """Write a tree back as text with brackets."""
    return tree if isinstance(tree, str) else f"({' '.join(map(as_text, tree))})"
