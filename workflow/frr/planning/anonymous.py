"""Objects and types under names that do not give the domain away."""

import random
from collections.abc import Sequence
from typing import TypeVar

from frr.base import derive_seed
from frr.planning.strips import EITHER, Domain, Problem

P = TypeVar("P", bound=Problem)


class Anonymous:
    """Constants become c1, c2, other objects o1, o2, and types t1, t2."""

    def __init__(self, domain: Domain, constants: Sequence[str]) -> None:
        self._constants = {name: f"c{number}" for number, name in enumerate(constants, 1)}
        used = (kind for action in domain.actions.values() for kind in action.types.values())
        kinds = dict.fromkeys(one for kind in used for one in kind.split(EITHER))
        self._types = {kind: f"t{number}" for number, kind in enumerate(kinds, 1)}
        actions = {
            name: action.model_copy(
                update={"types": {p: self._type(kind) for p, kind in action.types.items()}}
            )
            for name, action in domain.actions.items()
        }
        self.domain = domain.model_copy(update={"actions": actions})

    def problem(self, problem: P) -> P:
        """Objects keep their PDDL names in tables. Types that no action asks for are dropped."""
        own = [name for name in problem.objects if name not in self._constants]
        random.Random(derive_seed(own, problem.init)).shuffle(own)
        labels = self._constants | {name: f"o{number}" for number, name in enumerate(own, 1)}
        types = {
            name: kept
            for name in labels
            if (kept := tuple(filter(None, map(self._types.get, problem.types.get(name, ())))))
        }
        return problem.model_copy(update={"objects": labels, "types": types})

    def _type(self, kind: str) -> str:
        return EITHER.join(self._types[one] for one in kind.split(EITHER))
