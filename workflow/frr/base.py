"""Types that every part of the library shares."""

import hashlib
import json
from typing import Annotated, Any, Literal, TypeVar, get_args

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
)

Kind = Literal["action", "predicate"]
KINDS: tuple[Kind, ...] = get_args(Kind)
Unit = Literal["tokens", "percent"]
"""Of timestamps and windows."""
Selection = Literal["correct", "all"]
"""Which traces are used."""
CLEAN = "clean"
SWAPPED = ".swapped"
"""Ends the name of a naming that gives another's words other roles."""
CONTROL_OF = {"short_memory": "joint", "placebo": "sentences", "filler": "sentences"}
"""The view of a rereading that each of its controls is set against."""
SCREEN = ".screen"
"""Ends the name of the experiment that screens another, and of its group."""
UNLABELLED = "unlabelled"
BASELINE, RERUN = "baseline", "baseline_rerun"

# Names become folders, wildcards and table cells.
NAME_PATTERN = r"[A-Za-z0-9][A-Za-z0-9._-]*"
Name = Annotated[str, StringConstraints(pattern=f"^{NAME_PATTERN}$")]

_SECRET = ("endpoint", "key_variable")

T = TypeVar("T")


def _no_repeats(values: tuple[T, ...]) -> tuple[T, ...]:
    for index, value in enumerate(values):
        if value in values[:index]:
            raise ValueError(f"{value} is listed twice")
    return values


Distinct = Annotated[tuple[T, ...], AfterValidator(_no_repeats)]


class Record(BaseModel):
    """An immutable value that rejects unknown keys."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


R = TypeVar("R", bound=BaseModel)


def narrow(target: type[R], source: BaseModel, **more: Any) -> R:
    """A `target` made of the fields that it shares with `source`, and of `more`."""
    return target(**{key: value for key, value in source if key in target.model_fields} | more)


def added(default: Any) -> Any:
    """The default of a field that a released record did not have.

    Fingerprints hash a record's JSON. At this value the field is left out of it, so that results
    from before the field existed stay fresh. The value must mean what frr did then.
    """
    return Field(default=default, exclude_if=lambda value: value == default)


class Concept(Record):
    """An action or predicate, whatever word a naming gives it."""

    name: str
    kind: Kind
    arity: int


def is_obfuscated(naming: str) -> bool:
    """Whether it enters a cross-naming mean. A swapped one shares its words, and so does not."""
    return naming != CLEAN and not naming.endswith(SWAPPED)


def digest(*parts: Any) -> str:
    """A stable hash of JSON values."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:32]


def derive_seed(*parts: Any) -> int:
    """A seed that depends on these values alone, so that no draw depends on the order of work."""
    return int(digest(*parts)[:15], 16)


def describe_invalid(error: ValidationError) -> str:
    """One line for each fault, led by the dotted path of the setting."""
    lines = []
    for fault in error.errors():
        place = ".".join(str(part) for part in fault["loc"])
        message = fault["msg"].removeprefix("Value error, ")
        if fault["type"] == "extra_forbidden":
            message = "unknown setting"
        elif fault["type"] == "default_factory_not_called":
            continue
        # A key that was put in the wrong place must not be shown.
        elif isinstance(fault["input"], str | int | float) and not place.endswith(_SECRET):
            message += f" (got {fault['input']!r})"
        lines.append(f"{place}: {message}" if place else message)
    return "\n".join(lines)
