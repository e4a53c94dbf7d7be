"""A user's own planning domain and problems, from PDDL files."""

import glob
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from frr.base import added, derive_seed
from frr.errors import InputError
from frr.families.kind import PuzzleCount, check_count
from frr.families.planning.source import PlanningSource, solve
from frr.families.planning.wording import PlanningSet, Puzzle
from frr.planning.anonymous import anonymous_domain, anonymous_problem
from frr.planning.pddl import read_constants, read_domain, read_plan_file, read_problem
from frr.planning.strips import Domain, Problem, as_pddl, validate

# A study may give one path in place of a list.
Paths = Annotated[tuple[str, ...], BeforeValidator(lambda v: [v] if isinstance(v, str) else v)]


class Pddl(PlanningSource):
    """Puzzles from a user's own PDDL domain and problem files."""

    implied_by = "domain"

    kind: Literal["pddl"] = "pddl"
    domain: str
    """The path of a STRIPS domain, with or without types."""
    problems: Paths
    """The paths of the problem files. A path may hold the wildcard `*`."""
    examples: Paths = ()
    """Problem files that the prompt shows with their plans. They are never puzzles."""
    puzzles: PuzzleCount = Field(default_factory=lambda given: len(_puzzle_files(given)))
    """The number of puzzles. By default, every problem is one."""
    plans: Paths = added(())
    """Paths of plan files, which replace frr's search. `p01.plan` is the plan of `p01.pddl`."""
    solve: bool = added(True)
    """Whether to search for missing plans. A puzzle with no plan has no reference likelihood."""
    rename_objects: bool = added(False)
    """Whether prompts call objects o1, o2 and types t1, t2, in every naming."""

    @model_validator(mode="after")
    def _has_enough_puzzles(self) -> Self:
        check_count(self.puzzles or 1, len(_puzzle_files(dict(self))))
        return self

    def user_files(self) -> list[Path]:
        problems = [*_expand(self.examples), *_puzzle_files(dict(self))]
        return [Path(self.domain), *problems, *_expand(self.plans)]

    def lacks_references(self) -> str | None:
        planned = self._plan_files()
        if self.solve or all(path.stem in planned for path in _puzzle_files(dict(self))):
            return None
        return "with `solve: false`, not every puzzle has a plan"

    def shared(self) -> PlanningSet:
        domain, plans = read_domain(Path(self.domain)), self._plan_files()
        examples = [self._puzzle(domain, path, plans, True) for path in _expand(self.examples)]
        if self.rename_objects:
            domain = anonymous_domain(domain)
        # Steps are not linked, since "from" would imply that the second object is a starting point.
        return PlanningSet(domain=domain, examples=tuple(examples), linked=False)

    def trial_puzzle(self) -> Problem:
        return self._puzzle(read_domain(Path(self.domain)), _puzzle_files(dict(self))[0], {}, False)

    def solved(self, seed: int) -> list[Puzzle]:
        """Return the puzzles in a seeded order, since file names often go from easy to hard."""
        shared, paths = self.shared(), _puzzle_files(dict(self))
        paths.sort(key=lambda path: derive_seed(seed, path.name))
        domain, plans = read_domain(Path(self.domain)), self._plan_files()
        puzzles = {
            path: self._puzzle(domain, path, plans, self.solve) for path in paths[: self.puzzles]
        }
        first = {(example.init, example.goal): "an example" for example in shared.examples}
        for path, puzzle in puzzles.items():
            other = first.setdefault((puzzle.init, puzzle.goal), str(path))
            if other != str(path):
                raise InputError(f"{path} is the same problem as {other}. Remove one.")
        return list(puzzles.values())

    def _plan_files(self) -> dict[str, Path]:
        """Return the plan files, keyed by the stem of their problem's file name."""
        names = [path.stem for path in (*_expand(self.examples), *_puzzle_files(dict(self)))]
        files: dict[str, Path] = {}
        for path in _expand(self.plans):
            name = path.stem.removesuffix(".pddl")
            if name in files or names.count(name) > 1:
                raise InputError(
                    f"{path}: two plans or two problems are called {name}. Rename one."
                )
            files[name] = path
        return files

    def _puzzle(self, domain: Domain, path: Path, plans: dict[str, Path], search: bool) -> Puzzle:
        """Read a problem. Its plan comes from its plan file, or else from a search if `search`."""
        problem = read_problem(Path(self.domain), path)
        if path.stem in plans:
            puzzle = _with_plan(domain, problem, plans[path.stem])
        elif not search:
            puzzle = Puzzle(**dict(problem), plan=())
        else:
            try:
                puzzle = solve(domain, problem)
            except InputError as error:
                raise InputError(f"{path}: {error}") from error
        if self.rename_objects:
            return anonymous_problem(puzzle, domain, read_constants(Path(self.domain)))
        return puzzle


def _with_plan(domain: Domain, problem: Problem, path: Path) -> Puzzle:
    """Return the problem with the plan in this file, which must solve it."""
    plan = read_plan_file(path, domain, problem)
    if failure := validate(domain, problem, plan):
        where = f"step {failure.step} needs" if failure.step else "the plan does not reach"
        raise InputError(f"{path} does not solve its problem: {where} {as_pddl(failure.unmet)}")
    if not plan:
        raise InputError(f"{path} has no step. Write each step as `(move a b)`.")
    return Puzzle(**dict(problem), plan=plan)


def _expand(patterns: Sequence[str]) -> list[Path]:
    """Return the distinct files that the patterns match. Each pattern must match some file."""
    paths = []
    for pattern in patterns:
        # Only `*` is special, since brackets are common in the names of folders.
        found = glob.glob(glob.escape(pattern).replace("[*]", "*"))  # noqa: PTH207
        if not found:
            raise InputError(f"no file matches {pattern}")
        paths += sorted(map(Path, found))
    return list(dict.fromkeys(paths))


def _puzzle_files(settings: dict[str, Any]) -> list[Path]:
    """Return the files that `problems` matches, less the domain and the examples."""
    others = [Path(settings.get("domain", "")), *_expand(settings.get("examples", ()))]
    skipped = {path.resolve() for path in others}
    return [path for path in _expand(settings.get("problems", ())) if path.resolve() not in skipped]


SOURCE = Pddl
