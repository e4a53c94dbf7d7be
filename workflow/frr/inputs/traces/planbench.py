"""Result files of PlanBench (karthikv792/LLMs-Planning): their puzzles, answers and traces."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from frr import limits
from frr.base import CLEAN
from frr.errors import InputError
from frr.families import logistics
from frr.inputs.files import parse_json_object, read_text
from frr.planning.strips import Atom, Problem
from frr.prompts.templates import STATEMENT
from frr.traces.records import THINKING_END, TextTrace, join_reply

_COLOURS = "red blue orange yellow white magenta black cyan green violet silver gold"
_LETTERS = dict(zip(_COLOURS.split(), "abcdefghijkl", strict=True))
_PUZZLE = re.compile(
    r"conditions I have that,(.*?)\.\s+My goal is to have that(.*?)\.\s", re.DOTALL
)


@dataclass(frozen=True)
class Language:
    """How one PlanBench domain words its puzzles."""

    kind: str
    naming: str
    label: str
    """A pattern for an object."""
    facts: Mapping[str, str]


_BLOCKS = Language(
    "blocksworld",
    CLEAN,
    rf"(?:{'|'.join(_LETTERS)}) block",
    {
        "ontable": "the {} is on the table",
        "clear": "the {} is clear",
        "handempty": "the hand is empty",
        "holding": "the hand is currently holding {}",
        "on": "the {} is on top of the {}",
    },
)
_MYSTERY = Language(
    "blocksworld",
    "mystery-1",
    r"object [a-z]",
    {
        "ontable": "planet {}",
        "clear": "province {}",
        "handempty": "harmony",
        "holding": "pain {}",
        "on": "{} craves {}",
    },
)
_LOGISTICS = Language(
    "logistics",
    CLEAN,
    r"(?:package|truck|airplane|location|city)(?:_\d+)+",
    {
        "airport": "{} is an airport",
        "at": "{} is at {}",
        "in": "{} is in {}",
        "in-city": "{} is in the city {}",
    },
)
_LANGUAGES = {"blocksworld": _BLOCKS, "mystery_blocksworld": _MYSTERY, "logistics": _LOGISTICS}


@dataclass(frozen=True)
class PlanBenchResults:
    language: Language
    traces: list[TextTrace]
    published: list[bool | None]
    """PlanBench's own verdict on each."""


def read_results(path: Path) -> PlanBenchResults:
    content = parse_json_object(read_text(path, limits.DATA_BYTES), str(path))
    instances = content.get("instances")
    if not isinstance(instances, list) or not isinstance(content.get("domain"), str):
        raise InputError(
            f"{path} is not a PlanBench result file: it needs `domain` and `instances`"
        )
    if (language := _LANGUAGES.get(content["domain"].removesuffix("_3"))) is None:
        known = ", ".join(_LANGUAGES)
        raise InputError(f"{path} is of the domain {content['domain']}, and frr reads {known}")
    traces, published = [], []
    for number, instance in enumerate(instances):
        try:
            traces.append(_trace(number, instance, language))
        except (KeyError, TypeError, ValueError, AttributeError) as error:
            cause = f"it has no {error}" if isinstance(error, KeyError) else error
            raise InputError(f"{path}, entry {number + 1} of `instances`: {cause}") from error
        verdict = str(instance.get("llm_correct", instance.get("correct"))).lower()
        published.append({"true": True, "false": False}.get(verdict))
    return PlanBenchResults(language, traces, published)


def _trace(number: int, instance: Mapping[str, Any], language: Language) -> TextTrace:
    reply = instance.get("response_object")
    choice = (reply.get("choices") or [{}])[0] if isinstance(reply, dict) else {}
    thinking = (choice.get("message") or {}).get("reasoning_content")
    answer = instance.get("llm_raw_response") or ""
    truncated = choice.get("finish_reason") == "length"
    return TextTrace(
        puzzle=number,
        id=str(instance["instance_id"]),
        prompt=instance["query"],
        **join_reply(thinking, answer, truncated, THINKING_END if THINKING_END in answer else None),
        problem=_problem(instance["query"], language),
    )


def _problem(query: str, language: Language) -> Problem:
    if not (found := _PUZZLE.search(query.rpartition(STATEMENT)[2] + "\n")):
        raise ValueError(f"its query does not end in a {STATEMENT} with a start and a goal")
    init, goal = (
        [_fact(" ".join(text.split()), language) for text in re.split(r",|\band\b", part)]
        for part in found.groups()
    )
    if language.kind == "logistics":
        return logistics.make_problem(init, goal)
    labels = sorted(set(re.findall(language.label, found[0])), key=_name)
    objects = {_name(label): label for label in labels}
    return Problem(objects=objects, init=tuple(sorted(init)), goal=tuple(sorted(goal)))


def _fact(text: str, language: Language) -> Atom:
    for predicate, sentence in language.facts.items():
        if found := re.fullmatch(sentence.replace("{}", f"({language.label})"), text):
            return (predicate, *map(_name, found.groups()))
    raise ValueError(f"cannot read the fact {text!r}")


def _name(label: str) -> str:
    """PlanBench's name for an object: `a` for the red block, `l1-0` for location_1_0."""
    first, *rest = re.split(r"[ _]", label)
    if first == "object":
        return rest[0]
    return _LETTERS.get(first) or first[0] + "-".join(rest)
