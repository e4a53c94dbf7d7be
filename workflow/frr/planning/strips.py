"""STRIPS domains and problems, and what a plan does to them."""

from collections.abc import Sequence

from frr.base import Concept, Record

Atom = tuple[str, ...]
"""A fact or a plan step: a name, then its arguments."""
EITHER = " or "
"""Joins the types of a parameter that takes several."""


class Action(Record):
    name: str
    parameters: tuple[str, ...]
    """Each starts with "?". Any other argument in the facts below is a constant."""
    preconditions: tuple[Atom, ...]
    adds: tuple[Atom, ...]
    deletes: tuple[Atom, ...]
    types: dict[str, str] = {}
    """The type of each parameter that has one."""
    equal: tuple[Atom, ...] = ()
    """Each is ("=", one, other), for two arguments that must be the same object."""
    unequal: tuple[Atom, ...] = ()

    def misfits(self, arguments: Sequence[str], problem: "Problem") -> tuple[Atom, ...]:
        """The types and equalities that these arguments break. Later ones may be left out."""
        given = dict(zip(self.parameters, arguments, strict=False))
        broken: list[Atom] = [
            (wanted, argument)
            for parameter, argument in given.items()
            if (wanted := self.types.get(parameter))
            and set(wanted.split(EITHER)).isdisjoint(problem.types.get(argument, ()))
        ]
        for relation, pairs in (("=", self.equal), ("!=", self.unequal)):
            for _, *pair in pairs:
                one, other = (given.get(part, part) for part in pair)
                known = not one.startswith("?") and not other.startswith("?")
                if known and (one == other) != (relation == "="):
                    broken.append((relation, one, other))
        return tuple(broken)

    def ground(self, facts: Sequence[Atom], arguments: Sequence[str]) -> list[Atom]:
        binding = dict(zip(self.parameters, arguments, strict=True))
        return [tuple(binding.get(part, part) for part in fact) for fact in facts]


class Domain(Record):
    actions: dict[str, Action]
    predicates: dict[str, int]
    """The number of arguments of each."""

    def fixed_preconditions(self, action: Action) -> list[Atom]:
        """Those that no action can make true."""
        addable = {fact[0] for other in self.actions.values() for fact in other.adds}
        return [fact for fact in action.preconditions if fact[0] not in addable]

    @property
    def concepts(self) -> tuple[Concept, ...]:
        return (
            *(
                Concept(name=name, kind="action", arity=len(action.parameters))
                for name, action in self.actions.items()
            ),
            *(
                Concept(name=name, kind="predicate", arity=arity)
                for name, arity in self.predicates.items()
            ),
        )


class Problem(Record):
    objects: dict[str, str]
    """What the prompt calls each object."""
    init: tuple[Atom, ...]
    goal: tuple[Atom, ...]
    types: dict[str, tuple[str, ...]] = {}
    """For each object that has a type, that type and those above it."""


class Failure(Record):
    """Why a plan is not a solution."""

    step: int | None
    """Counted from 1. None if every step applies and the goal is still unmet."""
    unmet: tuple[Atom, ...]


def validate(domain: Domain, problem: Problem, plan: Sequence[Atom]) -> Failure | None:
    state = set(problem.init)
    for number, (name, *arguments) in enumerate(plan, 1):
        action = domain.actions[name]
        needed = action.ground(action.preconditions, arguments)
        if unmet := action.misfits(arguments, problem) or tuple(
            fact for fact in needed if fact not in state
        ):
            return Failure(step=number, unmet=unmet)
        state.difference_update(action.ground(action.deletes, arguments))
        state.update(action.ground(action.adds, arguments))
    if unmet := tuple(fact for fact in problem.goal if fact not in state):
        return Failure(step=None, unmet=unmet)
    return None


def as_pddl(atoms: Sequence[Atom]) -> str:
    return " ".join(f"({' '.join(atom)})" for atom in atoms)
