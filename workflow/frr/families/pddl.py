"""A user's own planning domain and problems, from PDDL files."""

import glob
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from frr.base import added, derive_seed
from frr.errors import InputError
from frr.families.kind import PuzzleCount, check_count
from frr.families.planning.source import PlanningSource, solve
from frr.families.planning.wording import PlanningSet, Puzzle
from frr.planning.anonymous import Anonymous
from frr.planning.pddl import read_constants, read_domain, read_plan_file, read_problem
from frr.planning.strips import Domain, Problem, as_pddl, validate


class Pddl(PlanningSource):
    implied_by = "domain"

    kind: Literal["pddl"] = "pddl"
    domain: str
    """The path of a STRIPS domain, with or without types."""
    problems: tuple[str, ...]
    """Paths of problem files, which may hold `*`."""
    examples: tuple[str, ...] = ()
    """Problem files that the prompt shows with their plans. They are never puzzles."""
    puzzles: PuzzleCount = Field(default_factory=lambda given: len(_puzzle_files(given)))
    """By default, all the problems."""
    plans: tuple[str, ...] = added(())
    """Paths of plan files, in place of frr's own search. `p01.plan` is the plan of `p01.pddl`."""
    solve: bool = added(True)
    """With false, a puzzle with no plan file has no reference plan, and so no likelihood."""
    rename_objects: bool = added(False)
    """Whether prompts call objects o1, o2 and types t1, t2, in every naming."""

    @model_validator(mode="before")
    @classmethod
    def _from_one_path(cls, given: Any) -> Any:
        return {
            key: [value]
            if key in ("problems", "examples", "plans") and isinstance(value, str)
            else value
            for key, value in dict(given).items()
        }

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
            domain = self._anonymous().domain
        # "From" would say that the second object is where a step starts.
        return PlanningSet(domain=domain, examples=tuple(examples), linked=False)

    def trial_puzzle(self) -> Problem:
        return self._puzzle(read_domain(Path(self.domain)), _puzzle_files(dict(self))[0], {}, False)

    def solved(self, seed: int) -> list[Puzzle]:
        """In a seeded order, since file names often go from easy to hard."""
        shared, paths = self.shared(), _puzzle_files(dict(self))
        paths.sort(key=lambda path: derive_seed(seed, path.name))
        domain, plans = read_domain(Path(self.domain)), self._plan_files()
        puzzles = {
            path: self._puzzle(domain, path, plans, self.solve) for path in paths[: self.puzzles]
        }
        first = {(example.init, example.goal): "an example" for example in shared.examples}
        for path, puzzle in puzzles.items():
            if (other := first.setdefault((puzzle.init, puzzle.goal), str(path))) != str(path):
                raise InputError(f"{path} is the same problem as {other}. Remove one.")
        return list(puzzles.values())

    def _anonymous(self) -> Anonymous:
        return Anonymous(read_domain(Path(self.domain)), read_constants(Path(self.domain)))

    def _plan_files(self) -> dict[str, Path]:
        """By the name of the problem's file, less its suffix."""
        names = [path.stem for path in (*_expand(self.examples), *_puzzle_files(dict(self)))]
        files: dict[str, Path] = {}
        for path in _expand(self.plans):
            name = path.stem.removesuffix(".pddl")
            if name in files or names.count(name) > 1:
                raise InputError(f"{path}: two plans or two problems are called {name}")
            files[name] = path
        return files

    def _puzzle(self, domain: Domain, path: Path, plans: dict[str, Path], search: bool) -> Puzzle:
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
        return self._anonymous().problem(puzzle) if self.rename_objects else puzzle


def _with_plan(domain: Domain, problem: Problem, path: Path) -> Puzzle:
    plan = read_plan_file(path, domain, problem)
    if failure := validate(domain, problem, plan):
        where = f"step {failure.step} needs" if failure.step else "it does not reach"
        raise InputError(f"{path} does not solve its problem: {where} {as_pddl(failure.unmet)}")
    if not plan:
        raise InputError(f"{path} has no step")
    return Puzzle(**dict(problem), plan=plan)


def _expand(patterns: Sequence[str]) -> list[Path]:
    paths = []
    for pattern in patterns:
        # Only `*` is special, since brackets are common in the names of folders.
        if not (found := glob.glob(glob.escape(pattern).replace("[*]", "*"))):  # noqa: PTH207
            raise InputError(f"no file matches {pattern}")
        paths += sorted(map(Path, found))
    return list(dict.fromkeys(paths))


def _puzzle_files(settings: dict[str, Any]) -> list[Path]:
    others = [Path(settings.get("domain", "")), *_expand(settings.get("examples", ()))]
    skipped = {path.resolve() for path in others}
    return [path for path in _expand(settings.get("problems", ())) if path.resolve() not in skipped]


SOURCE = Pddl
