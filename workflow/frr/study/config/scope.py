"""The part of a study that a figure or a table shows."""

from pydantic import NonNegativeInt

from frr.base import Distinct, Kind, Name, Record


class Scope(Record):
    """The part of a study that a figure or table shows. An empty list means all."""

    models: Distinct[Name] = ()
    families: Distinct[Name] = ()
    experiments: Distinct[Name] = ()
    namings: Distinct[Name] = ()
    """The namings to show. This applies to the tables of accuracy and of words."""
    layers: Distinct[NonNegativeInt] = ()
    kinds: Distinct[Kind] = ()
    own_traces: bool = False
    """Whether to leave out the readings in which a model reads another author's traces."""

    def has(self, **values: str) -> bool:
        """Whether the scope includes each value, given under the name of its list."""
        return all(value in (getattr(self, key) or [value]) for key, value in values.items())


WHOLE = Scope()
