"""Renaming objects and types, so that their names do not give the domain away."""

import random
from collections.abc import Sequence
from typing import TypeVar

from frr.base import derive_seed
from frr.planning.strips import EITHER, Domain, Problem

P = TypeVar("P", bound=Problem)


def anonymous_domain(domain: Domain) -> Domain:
    """Return the domain with its types renamed to t1, t2 and so on."""
    labels = _type_labels(domain)
    actions = {}
    for name, action in domain.actions.items():
        types = {
            parameter: EITHER.join(labels[one] for one in kind.split(EITHER))
            for parameter, kind in action.types.items()
        }
        actions[name] = action.model_copy(update={"types": types})
    return domain.model_copy(update={"actions": actions})


def anonymous_problem(problem: P, domain: Domain, constants: Sequence[str]) -> P:
    """Return the problem with its constants labelled c1, c2 and its other objects o1, o2.

    Objects keep their PDDL names in tables. Types are renamed as in `anonymous_domain`, and a type
    that no action asks for is dropped. `domain` must still have its original type names.
    """
    own = [name for name in problem.objects if name not in constants]
    random.Random(derive_seed(own, problem.init)).shuffle(own)
    labels = {name: f"c{number}" for number, name in enumerate(constants, 1)}
    labels |= {name: f"o{number}" for number, name in enumerate(own, 1)}
    type_labels = _type_labels(domain)
    types = {}
    for name in labels:
        if kept := [kind for kind in problem.types.get(name, ()) if kind in type_labels]:
            types[name] = tuple(type_labels[kind] for kind in kept)
    return problem.model_copy(update={"objects": labels, "types": types})


def _type_labels(domain: Domain) -> dict[str, str]:
    used = [kind for action in domain.actions.values() for kind in action.types.values()]
    kinds = dict.fromkeys(one for kind in used for one in kind.split(EITHER))
    return {kind: f"t{number}" for number, kind in enumerate(kinds, 1)}
