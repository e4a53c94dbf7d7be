"""A family's `geometry`: the structure that its concepts' distances are compared with."""

from collections.abc import Sequence
from typing import Self

import numpy as np
import scipy  # Loads scipy.sparse and scipy.spatial only on use.
from pydantic import model_validator

from frr.base import Record
from frr.errors import InputError


class Geometry(Record):
    """A structure of the concepts. With none, their distances are only compared across namings."""

    edges: tuple[tuple[str, str], ...] = ()
    """Pairs of concepts that are neighbours. A distance is the length of the shortest path."""
    coordinates: dict[str, tuple[float, ...]] = {}
    """A point for each concept. A distance is the Euclidean one."""

    @model_validator(mode="after")
    def _has_one_structure(self) -> Self:
        if self.edges and self.coordinates:
            raise ValueError("give `edges` or `coordinates`, not both")
        if len(set(map(len, self.coordinates.values()))) > 1:
            raise ValueError("every concept needs the same number of `coordinates`")
        return self

    def distances(self, concepts: Sequence[str]) -> list[list[float]] | None:
        """Return the distance between each two of these concepts, or None with no structure."""
        points = {name.lower(): point for name, point in self.coordinates.items()}
        edges = [(first.lower(), second.lower()) for first, second in self.edges]
        named = {*points, *(name for edge in edges for name in edge)}
        if not named:
            return None
        if unmatched := sorted(named.symmetric_difference(concepts)):
            raise InputError(
                f"`geometry` must name exactly the concepts {', '.join(concepts)}, and differs in "
                f"{', '.join(unmatched)}"
            )
        if points:
            ordered = [points[name] for name in concepts]
            distances = scipy.spatial.distance.cdist(ordered, ordered)
        else:
            adjacent = np.zeros((len(concepts), len(concepts)))
            for first, second in edges:
                adjacent[concepts.index(first), concepts.index(second)] = 1
            distances = scipy.sparse.csgraph.shortest_path(adjacent, directed=False)
        pairs = distances[np.triu_indices(len(concepts), 1)]
        if not np.isfinite(pairs).all():
            raise InputError("`geometry.edges` must give a path between every two concepts")
        if np.allclose(pairs, pairs[0]):
            raise InputError("`geometry` puts all concepts equally far apart, which shows nothing")
        return list(distances.tolist())
