"""STRIPS domains and problems, and the validation of plans."""

from collections.abc import Sequence

from frr.base import Concept, Record

Atom = tuple[str, ...]
"""A fact or a plan step: a name, then its arguments."""
EITHER = " or "
"""The separator between the types of a parameter that accepts several."""


class Action(Record):
    """An action schema: its parameters, preconditions and effects."""

    name: str
    parameters: tuple[str, ...]
    """Parameter names start with "?". Any other argument in the facts below is a constant."""
    preconditions: tuple[Atom, ...]
    adds: tuple[Atom, ...]
    deletes: tuple[Atom, ...]
    types: dict[str, str] = {}
    """The type of each parameter that has one."""
    equal: tuple[Atom, ...] = ()
    """Atoms ("=", one, other), each for two arguments that must be the same object."""
    unequal: tuple[Atom, ...] = ()

    def misfits(self, arguments: Sequence[str], problem: "Problem") -> tuple[Atom, ...]:
        """Return the type and equality constraints that the arguments violate.

        The list of arguments may be incomplete. Only the parameters that it binds are checked.
        """
        given = dict(zip(self.parameters, arguments, strict=False))
        broken: list[Atom] = []
        for parameter, argument in given.items():
            wanted = self.types.get(parameter)
            if wanted and set(wanted.split(EITHER)).isdisjoint(problem.types.get(argument, ())):
                broken.append((wanted, argument))
        for relation, pairs in (("=", self.equal), ("!=", self.unequal)):
            for _, *pair in pairs:
                one, other = (given.get(part, part) for part in pair)
                known = not one.startswith("?") and not other.startswith("?")
                if known and (one == other) != (relation == "="):
                    broken.append((relation, one, other))
        return tuple(broken)

    def ground(self, facts: Sequence[Atom], arguments: Sequence[str]) -> list[Atom]:
        """Return the facts with each parameter replaced by its argument."""
        binding = dict(zip(self.parameters, arguments, strict=True))
        return [tuple(binding.get(part, part) for part in fact) for fact in facts]


class Domain(Record):
    """The actions and predicates of a planning domain."""

    actions: dict[str, Action]
    predicates: dict[str, int]
    """The number of arguments of each predicate."""

    def fixed_preconditions(self, action: Action) -> list[Atom]:
        """Return the action's preconditions that no action can make true."""
        addable = {fact[0] for other in self.actions.values() for fact in other.adds}
        return [fact for fact in action.preconditions if fact[0] not in addable]

    @property
    def concepts(self) -> tuple[Concept, ...]:
        """The actions and then the predicates, as concepts."""
        actions = [
            Concept(name=name, kind="action", arity=len(action.parameters))
            for name, action in self.actions.items()
        ]
        predicates = [
            Concept(name=name, kind="predicate", arity=arity)
            for name, arity in self.predicates.items()
        ]
        return (*actions, *predicates)


class Problem(Record):
    """A planning problem: its objects, initial state and goal."""

    objects: dict[str, str]
    """Maps each object's name to its label in the prompt."""
    init: tuple[Atom, ...]
    goal: tuple[Atom, ...]
    types: dict[str, tuple[str, ...]] = {}
    """Maps each typed object to its type and the supertypes of that type."""


class Failure(Record):
    """The reason why a plan is not a solution."""

    step: int | None
    """The failing step, counted from 1, or None if every step applies but the goal is unmet."""
    unmet: tuple[Atom, ...]


def validate(domain: Domain, problem: Problem, plan: Sequence[Atom]) -> Failure | None:
    """Simulate the plan. Return its first failure, or None if it solves the problem."""
    state = set(problem.init)
    for number, (name, *arguments) in enumerate(plan, 1):
        action = domain.actions[name]
        needed = action.ground(action.preconditions, arguments)
        missing = tuple(fact for fact in needed if fact not in state)
        if unmet := action.misfits(arguments, problem) or missing:
            return Failure(step=number, unmet=unmet)
        state.difference_update(action.ground(action.deletes, arguments))
        state.update(action.ground(action.adds, arguments))
    if unmet := tuple(fact for fact in problem.goal if fact not in state):
        return Failure(step=None, unmet=unmet)
    return None


def as_pddl(atoms: Sequence[Atom]) -> str:
    """Write facts or steps in PDDL, as in `(on a b) (clear a)`."""
    return " ".join(f"({' '.join(atom)})" for atom in atoms)
