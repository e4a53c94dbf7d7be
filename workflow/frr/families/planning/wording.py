"""Writing planning puzzles in a naming."""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

from jinja2 import Template

from frr.base import Concept, Record
from frr.errors import InputError
from frr.namings.naming import Naming
from frr.planning.strips import Action, Atom, Domain, Problem
from frr.prompts.order import ListOrder
from frr.prompts.records import PLAN_END, PLAN_START, Prompt, Task
from frr.prompts.templates import check_frame, fill
from frr.scoring.outline import read_rows
from frr.scoring.plans.steps import StepReader


class Puzzle(Problem):
    """A planning problem with its reference plan."""

    plan: tuple[Atom, ...]
    """A shortest plan, or the user's own. It is empty if the family has no plan for the puzzle."""


class Wording:
    """Writes the steps, facts and prompts of one domain in one naming."""

    def __init__(self, domain: Domain, naming: Naming, linked: bool = True) -> None:
        naming.check_covers(domain.concepts)
        self.domain, self.naming, self._linked = domain, naming, linked
        self._concepts = {concept.name: concept for concept in domain.concepts}

    def say(self, atoms: Sequence[Atom], labels: Mapping[str, str]) -> list[str]:
        """Write each step or fact in the naming's words, calling objects by their labels."""
        sentences = []
        for name, *arguments in atoms:
            objects = [labels.get(argument, argument) for argument in arguments]
            sentences.append(self.naming.say(self._concepts[name], objects, self._linked))
        return sentences

    def reference(self, puzzle: Puzzle) -> str:
        """Return the puzzle's plan as an answer would give it, after the opening tag."""
        return "\n".join([*self.say(puzzle.plan, puzzle.objects), PLAN_END]) if puzzle.plan else ""

    def check_readable(self, problem: Problem) -> None:
        """Raise an InputError if a correctly written step would not be read back as that step."""
        reader = StepReader(self.domain, self.naming, problem)
        for action in self.domain.actions.values():
            step = _some_step(action, problem)
            if step is None:
                continue
            [said] = self.say([step], problem.objects)
            if [reader.read(row.text).steps for row in read_rows(said)] != [(step,)]:
                raise InputError(
                    f"naming {self.naming.name}: an answer's step {said!r} could not be read, so "
                    f"no answer would be correct. Give {action.name} another word."
                )

    def prompt(
        self, template: Template, puzzle: Problem, examples: Sequence[Puzzle], order: ListOrder
    ) -> str:
        """Fill the template with the domain's rules, the worked examples and the puzzle."""
        rules = [self._rule(action, puzzle, order) for action in self.domain.actions.values()]
        worked = [
            self._statement(example, order, f"example {number}")
            | {"plan": self.say(example.plan, example.objects)}
            for number, example in enumerate(examples)
        ]
        return fill(
            template,
            actions=order.arrange(rules, "rules"),
            examples=order.arrange(worked, "examples"),
            puzzle=self._statement(puzzle, order, "puzzle"),
            words={name: term.word for name, term in self.naming.terms.items()},
        )

    def _statement(self, problem: Problem, order: ListOrder, title: str) -> dict[str, Any]:
        typed = [(t, problem.objects[name]) for name, types in problem.types.items() for t in types]
        return {
            "objects": list(problem.objects.values()),
            "types": _by_type(typed),
            "init": order.arrange(self.say(problem.init, problem.objects), f"start of {title}"),
            "goal": order.arrange(self.say(problem.goal, problem.objects), f"goal of {title}"),
        }

    def _rule(self, action: Action, problem: Problem, order: ListOrder) -> dict[str, Any]:
        # A rule may name one of the domain's constants.
        letters = problem.objects | dict(zip(action.parameters, "XYZWVUTSRQPONMLKJ", strict=False))
        relations = [
            f"{letters.get(one, one)} {sign} {letters.get(other, other)}"
            for sign, pairs in (("=", action.equal), ("\u2260", action.unequal))
            for _, one, other in pairs
        ]
        facts = {
            "needs": self.say(action.preconditions, letters) + relations,
            "adds": self.say(action.adds, letters),
            "deletes": self.say(action.deletes, letters),
        }
        return {
            "step": self.say([(action.name, *action.parameters)], letters)[0],
            "types": _by_type([(kind, letters[name]) for name, kind in action.types.items()]),
            **{part: order.arrange(said, f"{action.name} {part}") for part, said in facts.items()},
        }


def _some_step(action: Action, problem: Problem) -> Atom | None:
    """Return a step of the action with well-typed objects, distinct where possible, or None."""
    chosen: list[str] = []
    for _ in action.parameters:
        fitting = [name for name in problem.objects if not action.misfits([*chosen, name], problem)]
        if not fitting:
            return None
        chosen.append(min(fitting, key=chosen.count))
    return (action.name, *chosen)


def _by_type(typed: Sequence[tuple[str, str]]) -> list[str]:
    """Group (type, label) pairs into one line for each type, such as "truck t0, t1"."""
    return [
        f"{kind} {', '.join(label for other, label in typed if other == kind)}"
        for kind in dict.fromkeys(kind for kind, _ in typed)
    ]


class PlanningSet(Record):
    """The `PuzzleSet` of a planning family: its domain and worked examples."""

    domain: Domain
    examples: tuple[Puzzle, ...]
    linked: bool = True
    """Whether a step with no phrase reads "attack a from b", as in PlanBench's mystery namings."""

    @property
    def named(self) -> tuple[Concept, ...]:
        return self.domain.concepts

    def task(self, family: str, naming: Naming) -> Task:
        lead = f"{PLAN_START}\n"
        return Task(
            family=family, naming=naming, concepts=self.named, answer_lead=lead, domain=self.domain
        )

    def prompt(
        self, naming: Naming, template: Template, puzzle: Puzzle, order: ListOrder
    ) -> Prompt:
        wording = Wording(self.domain, naming, self.linked)
        return Prompt(
            puzzle=order.puzzle,
            text=wording.prompt(template, puzzle, self.examples, order),
            reference=wording.reference(puzzle),
            problem=Problem.model_validate(puzzle.model_dump(exclude={"plan"})),
        )

    def check(
        self, naming: Naming, clean: Naming | None, template: Template, puzzle: Problem
    ) -> None:
        terms = {concept.name: "#" * n for n, concept in enumerate(self.named, 1)}
        blank = Naming.model_validate({"name": "blank", "terms": terms})
        naming.check_covers(self.named)
        frame = Wording(self.domain, blank, self.linked).prompt(
            template, puzzle, self.examples, ListOrder()
        )
        try:
            check_frame(naming, clean, frame)
        except InputError as error:
            labels = "\n".join([*puzzle.objects.values(), *chain(*puzzle.types.values())])
            if not self.linked and any(any(one.find(labels)) for one in (naming, clean or naming)):
                advice = "An object or type holds such a word. Try `rename_objects: true`."
                raise InputError(f"{error} {advice}") from error
            raise
        Wording(self.domain, naming, self.linked).check_readable(puzzle)
