"""A family of a user's own prompts, as a study file gives it."""

from pydantic import TypeAdapter

from frr.study.config.families import Families


def own_family(**settings):
    given = {"kind": "prompts", "namings": ["clean"], **settings}
    return TypeAdapter(Families).validate_python({"mine": given})["mine"]
