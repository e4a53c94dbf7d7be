"""Finding shortest plans by breadth-first search."""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import count

from frr import limits
from frr.errors import InputError
from frr.planning.strips import Action, Atom, Domain, Problem


def shortest_plan(domain: Domain, problem: Problem) -> tuple[Atom, ...]:
    """Return a plan with the fewest steps. Raise an InputError if the search finds none.

    Ties go to the earlier action in the domain, then to the earlier object. A state is held as a
    bit mask of its true facts.
    """
    if len(problem.objects) > limits.OBJECTS:
        raise _too_large(f"the number of objects is over {limits.OBJECTS}")
    bits: dict[Atom, int] = {}

    def mask(facts: Iterable[Atom]) -> int:
        return sum({bits.setdefault(fact, 1 << len(bits)) for fact in facts})

    moves = [
        (
            mask(action.ground(action.preconditions, arguments)),
            ~mask(action.ground(action.deletes, arguments)),
            mask(action.ground(action.adds, arguments)),
            (action.name, *arguments),
        )
        for action in domain.actions.values()
        for arguments in _possible_arguments(domain, action, problem)
    ]
    start, goal = mask(problem.init), mask(problem.goal)
    came_from: dict[int, tuple[int, Atom] | None] = {start: None}
    frontier = deque([start])
    while frontier:
        state = frontier.popleft()
        if state & goal == goal:
            plan = []
            while link := came_from[state]:
                state, step = link
                plan.append(step)
            return tuple(reversed(plan))
        for needs, keeps, adds, step in moves:
            if state & needs == needs:
                after = state & keeps | adds
                if after not in came_from:
                    came_from[after] = (state, step)
                    frontier.append(after)
        tried = (len(came_from) - len(frontier)) * len(moves)
        if len(came_from) > limits.SEARCH_STATES or tried > limits.SEARCH_STEPS:
            raise _too_large(f"a search of {len(came_from):,} states found no plan")
    raise InputError("the problem has no solution")


def _too_large(reason: str) -> InputError:
    return InputError(
        f"the problem is too large: {reason}. Give its plan in `plans`, or set `solve: false`."
    )


def _possible_arguments(domain: Domain, action: Action, problem: Problem) -> Iterator[Atom]:
    """Yield the action's argument lists, except those that can never apply.

    Types and equalities rule a list out, and so does a precondition that no action can make true.
    """
    fixed, init = domain.fixed_preconditions(action), set(problem.init)
    tried = count()

    def extend(chosen: Atom) -> Iterator[Atom]:
        if next(tried) > limits.GROUNDINGS:
            raise _too_large(f"{action.name} has over {limits.GROUNDINGS:,} lists of arguments")
        unbound = action.parameters[len(chosen) :]
        facts = action.ground(fixed, (*chosen, *unbound))
        if any(fact not in init and not set(fact) & set(unbound) for fact in facts):
            return
        if not unbound:
            yield chosen
            return
        for name in problem.objects:
            if not action.misfits((*chosen, name), problem):
                yield from extend((*chosen, name))

    return extend(())
