"""Seeded Logistics problems: trucks carry packages within a city, and airplanes between cities."""

import random
from collections.abc import Iterable
from typing import Annotated, Literal, NamedTuple, Self

from pydantic import Field, model_validator

from frr.base import derive_seed
from frr.families.kind import PuzzleCount, check_count
from frr.families.planning.source import BuiltInDomain, solve
from frr.families.planning.wording import Puzzle
from frr.planning.strips import Atom, Problem

MAX_LOGISTICS_STATES = 200_000
_TYPES = {"p": "package", "t": "truck", "a": "airplane", "l": "location", "c": "city"}


class Size(NamedTuple):
    cities: int
    locations: int
    """In each city. The first is its airport."""
    packages: int
    airplanes: int

    @property
    def _vehicle_states(self) -> int:
        return int(self.locations**self.cities * self.cities**self.airplanes)

    @property
    def states(self) -> int:
        holders = self.cities * self.locations + self.cities + self.airplanes
        return int(self._vehicle_states * holders**self.packages)

    @property
    def problems(self) -> int:
        """How many distinct ones there are, less any worked example."""
        places = self.cities * self.locations
        every = self._vehicle_states * (places * (places - 1)) ** self.packages
        return int(every) - _EXAMPLE_SIZES.count(self)


def make_problem(init: Iterable[Atom], goal: Iterable[Atom]) -> Problem:
    """Objects are named as in PlanBench: `l1-0`, or `location_1_0`, is place 0 of city 1."""
    init, goal = tuple(sorted(init)), tuple(sorted(goal))
    names = sorted({name for fact in (*init, *goal) for name in fact[1:]})
    return Problem(
        objects={name: f"{_TYPES[name[0]]}_{name[1:].replace('-', '_')}" for name in names},
        init=init,
        goal=goal,
        types={name: (_TYPES[name[0]],) for name in names},
    )


def _draw(size: Size, rng: random.Random) -> Problem:
    """Every package must move. It always can, since each city has a truck and an airport."""
    cities = [[f"l{c}-{n}" for n in range(size.locations)] for c in range(size.cities)]
    init: list[Atom] = [("at", f"a{n}", rng.choice(cities)[0]) for n in range(size.airplanes)]
    for number, places in enumerate(cities):
        init += [("airport", places[0]), ("at", f"t{number}", rng.choice(places))]
        init += [("in-city", place, f"c{number}") for place in places]
    goal = []
    for number in range(size.packages):
        start, end = rng.sample([place for places in cities for place in places], 2)
        init.append(("at", f"p{number}", start))
        goal.append(("at", f"p{number}", end))
    return make_problem(init, goal)


_EXAMPLE_SIZES = (Size(2, 1, 1, 1), Size(2, 2, 1, 1))
_AIRPORTS = [("airport", "l0-0"), ("airport", "l1-0"), ("at", "t0", "l0-0"), ("at", "t1", "l1-0")]
_MAP = [*_AIRPORTS, ("in-city", "l0-0", "c0"), ("in-city", "l1-0", "c1"), ("at", "a0", "l0-0")]
EXAMPLES = (
    make_problem([*_MAP, ("at", "p0", "l1-0")], [("at", "p0", "l0-0")]),
    make_problem(
        [*_MAP, ("in-city", "l0-1", "c0"), ("in-city", "l1-1", "c1"), ("at", "p0", "l0-1")],
        [("at", "p0", "l1-0")],
    ),
)


def draw_problems(count: int, size: Size, seed: int) -> list[Problem]:
    """Distinct problems, uniformly. A larger `count` keeps the earlier ones."""
    rng = random.Random(seed)
    drawn = {(example.init, example.goal): example for example in EXAMPLES}
    while len(drawn) < len(EXAMPLES) + min(count, size.problems):
        problem = _draw(size, rng)
        drawn.setdefault((problem.init, problem.goal), problem)
    return list(drawn.values())[len(EXAMPLES) :]


class Logistics(BuiltInDomain):
    """Packages, each of which must reach another place."""

    worked_examples = EXAMPLES

    kind: Literal["logistics"] = "logistics"
    puzzles: PuzzleCount = 300
    cities: Annotated[int, Field(ge=1, le=9)] = 2
    locations: Annotated[int, Field(ge=1, le=9)] = 2
    """In each city."""
    packages: Annotated[int, Field(ge=1, le=9)] = 2
    airplanes: Annotated[int, Field(ge=1, le=9)] = 1

    @model_validator(mode="after")
    def _can_be_drawn_and_solved(self) -> Self:
        if self.size.states > MAX_LOGISTICS_STATES:
            raise ValueError(
                f"so many cities, locations, packages and airplanes give {self.size.states:,} "
                f"states. Finding shortest plans allows {MAX_LOGISTICS_STATES:,}."
            )
        check_count(self.puzzles, self.size.problems)
        return self

    @property
    def size(self) -> Size:
        return Size(self.cities, self.locations, self.packages, self.airplanes)

    def solved(self, seed: int) -> list[Puzzle]:
        problems = draw_problems(self.puzzles, self.size, derive_seed(seed, self.kind))
        domain = self.shared().domain
        return [solve(domain, problem) for problem in problems]


SOURCE = Logistics
