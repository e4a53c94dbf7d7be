"""A family of a user's own prompts, as a study file gives it."""

from pydantic import TypeAdapter, ValidationError

from frr.base import describe_invalid
from frr.errors import InputError
from frr.study.config.families import Families


def own_family(**settings):
    given = {"kind": "prompts", "namings": ["clean"], **settings}
    try:
        return TypeAdapter(Families).validate_python({"mine": given})["mine"]
    except ValidationError as error:
        raise InputError(describe_invalid(error)) from error
