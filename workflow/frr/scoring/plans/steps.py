"""Reading one line of an answer as plan steps. The reader tracks no state, and guesses none."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from frr.namings.naming import Naming, plain_spelling
from frr.planning.strips import Action, Atom, Domain, Problem
from frr.scoring.outline import undecorated

_LINKS = {
    *("the", "from", "on", "onto", "atop", "top", "of", "off", "to", "into", "in", "at", "with"),
    *("and", "back", "over", "using", "other", "another", "object", "block", "blocks"),
}
_LEAD = re.compile(
    r"(?:[\s(\[,:.\"'-]|(?:now|then|next|first|second|third|finally|lastly|and|so|i|we|you|will"
    r"|can|let's|perform|execute|do|use|apply|the|action|step|plan)\b)*"
)
_JOIN = re.compile(r"(?:[\s,;.()\[\]>→]|->|\d+[.)]|(?:and|then|next|now|finally)\b)*")
_TOKEN = re.compile(r"\s*(\w+(?:-\w+)*|\S)")
_ASIDE = re.compile(r"\(([^()]*)\)")
_ARTICLE = re.compile(r"a (?:block|object|clear|new|different)\b")
# Matches `(move a b)` or `move(a, b)` at the start of a line, or straight after a closing bracket.
_CALL = re.compile(
    r"(^|(?<=\))[ ,;]*)(?:\(([a-z][\w-]*)((?:[ ,]+[\w-]+)+) ?\)|([a-z][\w-]*)\(([\w, -]+)\))"
)
_REMARK = re.compile(r"not|or|now|goal|for|like|after|before|\w+(?:[^s]s|ing|ed)")
_UNKNOWN = "\0"


class Line(NamedTuple):
    """The steps that one line of an answer gives."""

    steps: tuple[Atom, ...] = ()
    broken: bool = False
    """Whether the steps are followed by one whose action or objects cannot be read."""


class StepReader:
    """Reads lines of text as steps of one problem, in one naming."""

    def __init__(self, domain: Domain, naming: Naming, problem: Problem) -> None:
        # Markup is stripped from an answer's lines, so a word such as `a*b` must lose it too.
        naming = _undecorated(naming)
        self.domain, self.problem, self._naming = domain, problem, naming
        self._verbs: dict[str, list[Action]] = defaultdict(list)
        self._links = _LINKS | {kind for types in problem.types.values() for kind in types}
        for name, action in domain.actions.items():
            term = naming.terms[name]
            for verb in dict.fromkeys(map(_squeeze, (term.word, *term.paraphrases))):
                self._verbs[verb].append(action)
        for name, term in naming.terms.items():
            # A phrase's other words may link objects, as "table" does in "put down A on the table".
            if name in domain.actions or " " in term.word:
                self._links |= set(re.findall(r"[a-z]+", term.phrase or "")) - {"is", *self._verbs}
        terms = [naming.terms[name] for name in domain.actions]
        verbs = _any_of(verb for term in terms for verb in (term.word, *term.paraphrases))
        # In "drive truck_0" the verb is "drive", though "drive truck" is one too.
        self._verb = re.compile(verbs.pattern + r"(?![ _-]\d)")
        spellings = _spellings(problem.objects)
        self._objects = {_squeeze(spelling): name for spelling, name in spellings.items()}
        self._object = _any_of(spellings)
        halves = [term.word.split() for term in terms if len(term.word.split()) == 2]
        between = rf"(?:the )?(?:it|{self._object.pattern})(?: back)?"
        self._split_verbs = [
            re.compile(rf"\b({re.escape(verb)}) ({between}) ({re.escape(particle)})\b")
            for verb, particle in halves
        ]

    def read(self, text: str) -> Line:
        """Return the steps that the text starts with. Whatever follows them is a comment."""
        text = _ASIDE.sub(self._without_remark, _CALL.sub(self._mark_unknown, text.lower()))
        for split_verb in self._split_verbs:  # As in "put it down".
            text = split_verb.sub(r"\1 \3 \2", text)
        if whole := self._as_phrased(text):
            return Line((whole,))
        steps: list[Atom] = []
        # A lead word may itself be the verb.
        at = 0 if self._verb.match(text) else _skip(_LEAD, text, 0)
        while verb := self._verb.match(text, at):
            actions = self._verbs[_squeeze(verb[0])]
            arguments, at = self._arguments(text, verb.end(), actions, steps)
            step = self._step(actions, arguments)
            if step is None:
                return Line(tuple(steps), broken=bool(arguments) or not steps)
            if steps[-1:] != [step]:
                steps.append(step)
            at = _skip(_JOIN, text, at)
        return Line(tuple(steps), broken=text.startswith(_UNKNOWN, at))

    def _mark_unknown(self, call: re.Match[str]) -> str:
        """Replace a call of an unknown action with `_UNKNOWN`, so that it is not skipped.

        `(move b a)` is a step even if "move" is no action. `(frees b)` and `(on a b)` are remarks.
        """
        word = call[2] or call[4]
        known = word in self.domain.predicates or word in self._links or self._verb.match(word)
        is_remark = known or _REMARK.fullmatch(word) or any(self._naming.find(call[0]))
        has_objects = all(map(self._object.fullmatch, re.findall(r"[\w-]+", call[3] or call[5])))
        is_step = has_objects and not (is_remark or self._object.fullmatch(word))
        return call[1] + _UNKNOWN if is_step else call[0]

    def names_an_object(self, text: str) -> bool:
        """Whether the text names one of the problem's objects."""
        text = text.lower()
        return any(self._object_at(text, word.start()) for word in re.finditer(r"\w+", text))

    def names_a_predicate(self, text: str) -> bool:
        """Whether the text mentions a predicate."""
        return any(name in self.domain.predicates for name, _, _ in self._naming.find(text))

    def _without_remark(self, aside: re.Match[str]) -> str:
        """Drop a text in brackets, unless it holds steps or objects."""
        inside = aside[1].strip()
        words = re.findall(r"\w+", self._object.sub("", inside))
        return aside[0] if self._verb.match(inside) or self._links.issuperset(words) else ""

    def _as_phrased(self, text: str) -> Atom | None:
        """Read a text that is an action's own phrase, which may put its objects anywhere."""
        for name, action in self.domain.actions.items():
            if phrase := self._naming.terms[name].phrase:
                pattern = re.sub(
                    r"\\\{(\d+)\\\}",
                    lambda slot: f"(?P<slot{slot[1]}>{self._object.pattern})",
                    re.escape(phrase.lower()),
                )
                if said := re.fullmatch(pattern + r"\W*", text.strip()):
                    slots = (said[f"slot{index}"] for index in range(len(action.parameters)))
                    return (name, *(self._objects[_squeeze(slot)] for slot in slots))
        return None

    def _object_at(self, text: str, at: int) -> re.Match[str] | None:
        return None if _ARTICLE.match(text, at) else self._object.match(text, at)

    def _arguments(
        self, text: str, at: int, actions: Sequence[Action], earlier: Sequence[Atom]
    ) -> tuple[list[str], int]:
        """Return the objects that follow a verb, and the offset at which the step ends."""
        arguments: list[str] = []
        while token := _TOKEN.match(text, at):
            if found := self._object_at(text, token.start(1)):
                name = self._objects[_squeeze(found[0])]
                # As in "the yellow block (Y)".
                restated = text.endswith("(", 0, at) and arguments[-1:] == [name]
                if not restated:
                    arguments.append(name)
                at = found.end()
                continue
            word = token[1]
            complete = self._step(actions, arguments, whole=True) is not None
            if word == "it" and earlier and not arguments:
                arguments += earlier[-1][1:2]
            elif word not in self._links and (complete or word not in "()[],:\"'_-=>→"):
                break
            at = token.end()
        return arguments, at

    def _step(
        self, actions: Sequence[Action], arguments: Sequence[str], whole: bool = False
    ) -> Atom | None:
        """Return the step of the one action that fits the arguments, or None.

        Where actions share a verb, the number and types of the objects decide. With `whole`, no
        implied object is filled in.
        """
        steps = []
        for action in actions:
            given = list(arguments) if whole else self._with_implied(action, list(arguments))
            fits = len(actions) == 1 or not action.misfits(given, self.problem)
            if len(given) == len(action.parameters) and fits:
                steps.append((action.name, *given))
        return steps[0] if len(steps) == 1 else None

    def _with_implied(self, action: Action, given: list[str]) -> list[str]:
        """Add an omitted last object if a static fact determines it, such as a location's city."""
        if given and len(given) == len(action.parameters) - 1:
            last, init = action.parameters[-1], set(self.problem.init)
            for fact in self.domain.fixed_preconditions(action):
                if last in fact and len(fact) > 2:
                    options = [[*given, name] for name in self.problem.objects]
                    options = [one for one in options if action.ground([fact], one)[0] in init]
                    return options[0] if len(options) == 1 else given
        return given


def _undecorated(naming: Naming) -> Naming:
    terms = {
        name: term.model_copy(
            update={
                "word": undecorated(term.word) or term.word,
                "phrase": term.phrase and re.sub(r"[*`$\\]", "", term.phrase),
                "paraphrases": tuple(map(undecorated, term.paraphrases)),
            }
        )
        for name, term in naming.terms.items()
    }
    unchanged = terms == naming.terms  # Reusing the naming keeps its compiled patterns.
    return naming if unchanged else Naming.model_construct(name=naming.name, terms=terms)


def _spellings(objects: dict[str, str]) -> dict[str, str]:
    """Map each way to write an object to its name.

    An object goes by its name, its label, its label without the words that all labels share, and
    the initial of that short label if it is unique.
    """
    labels = {name: plain_spelling(label).split() for name, label in objects.items()}
    common = set.intersection(*map(set, labels.values())) if len(labels) > 1 else set()
    short = {" ".join(w for w in words if w not in common): n for n, words in labels.items()}
    counts = Counter(word[:1] for word in short)
    initials = {word[0]: n for word, n in short.items() if word.isalpha() and counts[word[0]] == 1}
    every = initials | short | {name: name for name in objects} | {v: k for k, v in objects.items()}
    return {
        spelling: name for spelling, name in every.items() if spelling and not spelling.isdigit()
    }


def _squeeze(spelling: str) -> str:
    """Return a key that is equal for "pick-up" and "PickUp", but not for "l1-11" and "l11-1"."""
    return re.sub(r"(?<!\d) | (?!\d)", "", plain_spelling(spelling))


def _any_of(spellings: Iterable[str]) -> re.Pattern[str]:
    """Compile a pattern that matches any of the spellings as whole words, longest first."""
    choices = []
    for spelling in sorted(set(map(plain_spelling, spellings)), key=len, reverse=True):
        pattern = re.sub(r"(?<=\d)\\ (?=\d)", "[ _-]+", re.escape(spelling))
        choices.append(pattern.replace("\\ ", "[ _-]*"))
    return re.compile(rf"(?<![^\W_])(?:{'|'.join(choices) or '(?!)'})(?![^\W_])")


def _skip(pattern: re.Pattern[str], text: str, at: int) -> int:
    found = pattern.match(text, at)
    return found.end() if found else at
