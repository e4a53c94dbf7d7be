"""Result files of PlanBench (karthikv792/LLMs-Planning): their puzzles, answers and traces."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from frr import limits
from frr.base import CLEAN
from frr.errors import InputError
from frr.inputs.files import parse_json_object, read_text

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
    """A regular expression that matches the label of an object."""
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
    """The contents of a PlanBench result file."""

    language: Language
    traces: list[dict[str, Any]]
    """Each instance, as the fields of frr's format for imported traces."""
    published: list[bool | None]
    """PlanBench's own judgement of each trace."""


def read_results(path: Path) -> PlanBenchResults:
    """Read a PlanBench result file, and recover each puzzle from the text of its query."""
    content = parse_json_object(read_text(path, limits.DATA_BYTES), str(path))
    instances = content.get("instances")
    if not isinstance(instances, list) or not isinstance(content.get("domain"), str):
        raise InputError(
            f"{path} is not a PlanBench result file: it needs `domain` and `instances`"
        )
    language = _LANGUAGES.get(content["domain"].removesuffix("_3"))
    if language is None:
        known = ", ".join(_LANGUAGES)
        raise InputError(f"{path} is of the domain {content['domain']}, and frr reads {known}")
    traces, published = [], []
    for number, instance in enumerate(instances, 1):
        try:
            traces.append(_fields(instance, language))
        except (KeyError, TypeError, ValueError, AttributeError) as error:
            cause = f"it has no {error}" if isinstance(error, KeyError) else error
            raise InputError(f"{path}, entry {number} of `instances`: {cause}") from error
        verdict = str(instance.get("llm_correct", instance.get("correct"))).lower()
        published.append({"true": True, "false": False}.get(verdict))
    return PlanBenchResults(language, traces, published)


def _fields(instance: Mapping[str, Any], language: Language) -> dict[str, Any]:
    reply = instance.get("response_object")
    choice = (reply.get("choices") or [{}])[0] if isinstance(reply, dict) else {}
    return {
        "id": str(instance["instance_id"]),
        "prompt": instance["query"],
        "thinking": (choice.get("message") or {}).get("reasoning_content"),
        "answer": instance.get("llm_raw_response") or "",
        "truncated": choice.get("finish_reason") == "length",
        "problem": _problem(instance["query"], language),
    }


def _problem(query: str, language: Language) -> dict[str, Any]:
    found = _PUZZLE.search(query.rpartition("[STATEMENT]")[2] + "\n")
    if not found:
        raise ValueError("its query does not end in a [STATEMENT] with a start and a goal")
    init, goal = _facts(found[1], language), _facts(found[2], language)
    labels = sorted(set(re.findall(language.label, found[0])), key=_name)
    # In Logistics, a label such as "truck_0" starts with the object's type.
    types = {_name(label): [label.partition("_")[0]] for label in labels if "_" in label}
    objects = {_name(label): label for label in labels}
    return {"objects": objects, "init": init, "goal": goal, "types": types}


def _facts(listing: str, language: Language) -> list[tuple[str, ...]]:
    clauses = re.split(r",|\band\b", listing)
    return sorted(_fact(" ".join(clause.split()), language) for clause in clauses)


def _fact(text: str, language: Language) -> tuple[str, ...]:
    for predicate, sentence in language.facts.items():
        if found := re.fullmatch(sentence.replace("{}", f"({language.label})"), text):
            return (predicate, *map(_name, found.groups()))
    raise ValueError(f"cannot read the fact {text!r}")


def _name(label: str) -> str:
    """Return PlanBench's name for an object: `a` for the red block, `l1-0` for location_1_0."""
    first, *rest = re.split(r"[ _]", label)
    if first == "object":
        return rest[0]
    return _LETTERS.get(first) or first[0] + "-".join(rest)
