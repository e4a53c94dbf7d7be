"""Reading PDDL files as they are published: STRIPS with types, equality and action costs.

Costs are ignored, so a shortest plan is one with the fewest steps. Any other feature is refused.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from frr.errors import InputError
from frr.planning.lisp import Tree, as_text, read_lists
from frr.planning.strips import EITHER, Action, Atom, Domain, Problem

_COST = ["total-cost"]
_FEATURES = {
    "negative conditions": ("not",),
    "disjunctive conditions": ("or", "imply"),
    "quantifiers": ("forall", "exists"),
    "conditional effects": ("when",),
    "numeric fluents": ("<", "<=", ">", ">=", "increase", "decrease", "assign", "scale-up"),
    "probabilistic effects": ("probabilistic", "oneof"),
    "preferences": ("preference",),
    "durative actions": (":durative-action",),
    "derived predicates": (":derived", ":axiom"),
    "constraints": (":constraints",),
}
_DOMAIN_SECTIONS = (":types", ":constants", ":predicates", ":action")
_IGNORED_SECTIONS = (":requirements", ":functions", ":domain", ":metric", ":length")


class _InvalidError(Exception):
    """The file is not valid PDDL. The message says why."""


class _NotStripsError(Exception):
    """The file uses a feature beyond STRIPS. The message is the name of the feature."""


class _Declarations(NamedTuple):
    """The types, constants and predicates that a domain declares."""

    above: dict[str, tuple[str, ...]]
    """Maps each type to itself and its supertypes."""
    constants: dict[str, str]
    predicates: dict[str, int]


def read_domain(path: Path) -> Domain:
    """Read a domain file. Raise an InputError unless it is valid STRIPS."""
    with _errors_naming(path):
        sections = _sections(path, "domain", _DOMAIN_SECTIONS)
        declared = _declarations(sections)
        actions = [_action(body, declared) for name, body in sections if name == ":action"]
        _check_distinct([action.name for action in actions], "the action")
    if not actions:
        raise InputError(f"{path} has no action. Declare at least one with `:action`.")
    if shared := [action.name for action in actions if action.name in declared.predicates]:
        raise InputError(
            f"{path} uses one name, {shared[0]}, for an action and a predicate. A naming could not "
            "tell them apart, so rename one."
        )
    return Domain(actions={one.name: one for one in actions}, predicates=declared.predicates)


def read_constants(domain: Path) -> list[str]:
    """Return the domain's constants: the objects that each of its problems has."""
    return list(_declared_in(domain).constants)


def read_problem(domain: Path, path: Path) -> Problem:
    """Read the problem file at `path`, and check it against the domain file."""
    declared = _declared_in(domain)
    with _errors_naming(path):
        sections = _sections(path, "problem", (":objects", ":init", ":goal"))
        own = _typed(_contents(sections, ":objects"), declared.above)
        _check_distinct([name for name, _ in own], "the object")
        objects = declared.constants | dict(own)
        # `=` only sets a cost, as no action may read a function. Unlisted facts are false anyway.
        init = [fact for fact in _contents(sections, ":init") if fact[:1] not in (["="], ["not"])]
        goal = list(_conjuncts(["and", *_contents(sections, ":goal")]))
        if not goal:
            raise _InvalidError("the problem has no goal")
        if any(EITHER in kind for kind in objects.values()):
            raise _NotStripsError("`either` as the type of an object")
        init_facts = {_atom(fact, declared.predicates, objects) for fact in init}
        goal_facts = {_atom(fact, declared.predicates, objects) for fact in goal}
    return Problem(
        objects={name: name for name in objects},
        init=tuple(sorted(init_facts)),
        goal=tuple(sorted(goal_facts)),
        types={name: declared.above[kind] for name, kind in objects.items() if kind != "object"},
    )


def read_plan_file(path: Path, domain: Domain, problem: Problem) -> tuple[Atom, ...]:
    """Read a plan of steps such as `(move a b)`. A planner's `0:` and `[1]` are ignored."""
    arities = {name: len(action.parameters) for name, action in domain.actions.items()}
    with _errors_naming(path):
        parts = read_lists(path)
        if words := [one for one in parts if isinstance(one, str) and one.strip("0123456789.:[]")]:
            raise _InvalidError(f"`{words[0]}` is outside the brackets of a step")
        steps = (step for step in parts if isinstance(step, list))
        return tuple(_atom(step, arities, problem.objects) for step in steps)


@contextmanager
def _errors_naming(path: Path) -> Iterator[None]:
    """Turn a parsing error into an InputError that names the file."""
    try:
        yield
    except _InvalidError as error:
        raise InputError(f"{path} is not valid PDDL: {error}") from error
    except _NotStripsError as error:
        raise InputError(f"{path} is not plain STRIPS: it uses {error}") from error


def _refuse_feature(keyword: Tree) -> None:
    for feature, keywords in _FEATURES.items():
        if keyword in keywords:
            raise _NotStripsError(feature)


def _check_distinct(names: Sequence[str], what: str) -> None:
    seen = set()
    for name in names:
        if name in seen:
            raise _InvalidError(f"{what} {name} is declared twice")
        seen.add(name)


def _sections(path: Path, kind: str, known: Collection[str]) -> list[tuple[str, list[Tree]]]:
    """Return the keyword and body of each `known` section of a domain or problem file."""
    # Old files start with `(in-package "PDDL")`.
    match [part for part in read_lists(path) if part[:1] != ["in-package"]]:
        case [["define", [found, _], *parts]] if found == kind:
            pass
        case _:
            raise _InvalidError(f"the file must hold one `(define ({kind} NAME) ...)`")
    sections = []
    for part in parts:
        match part:
            case [str(name), *body] if name in known:
                sections.append((name, body))
            case [name, *_] if name in _IGNORED_SECTIONS:
                pass
            case _:
                _refuse_feature(part[0] if part else "")
                raise _InvalidError(f"`{as_text(part)[:40]}` is not a section of a {kind}")
    return sections


def _contents(sections: Sequence[tuple[str, list[Tree]]], wanted: str) -> list[Tree]:
    """Return the joined bodies of all sections with the wanted keyword."""
    return [part for name, body in sections if name == wanted for part in body]


def _declared_in(domain: Path) -> _Declarations:
    with _errors_naming(domain):
        return _declarations(_sections(domain, "domain", _DOMAIN_SECTIONS))


def _declarations(sections: Sequence[tuple[str, list[Tree]]]) -> _Declarations:
    parents: dict[str, list[str]] = {}
    for name, parent in _typed(_contents(sections, ":types"), None):
        if EITHER in parent:
            raise _NotStripsError("`either` as the parent of a type")
        parents.setdefault(name, []).append(parent)
        parents.setdefault(parent, [])
    above: dict[str, tuple[str, ...]] = {"object": ()}
    for name in parents.keys() - {"object"}:
        lineage = [name]
        for kind in lineage:  # The loop also visits the types that it appends.
            lineage += [one for one in parents[kind] if one not in (*lineage, "object")]
        above[name] = tuple(lineage)
    predicates = []
    for given in _contents(sections, ":predicates"):
        match given:
            case [str(name), *parameters]:
                predicates.append((name, len(_typed(parameters, above))))
            case _:
                raise _InvalidError(f"`{as_text(given)}` is not a predicate")
    _check_distinct([name for name, _ in predicates], "the predicate")
    constants = _typed(_contents(sections, ":constants"), above)
    return _Declarations(above, dict(constants), dict(predicates))


def _typed(parts: Sequence[Tree], types: Collection[str] | None) -> list[tuple[str, str]]:
    """Return each name in a list such as `a b - block c`, with its type.

    Args:
        types: The declared types, or None to accept any type.
    """
    typed, waiting = [], []
    rest = iter(parts)
    for part in rest:
        if not isinstance(part, str):
            raise _InvalidError(f"expected a name, but found `{as_text(part)}`")
        if part != "-":
            waiting.append(part)
            continue
        given = next(rest, "")
        kinds = list(map(as_text, given[1:] if given[:1] == ["either"] else [given]))
        if unknown := [kind for kind in kinds if types is not None and kind not in types]:
            raise _InvalidError(f"`{unknown[0]}` is not among the domain's types")
        typed += [(name, "object" if "object" in kinds else EITHER.join(kinds)) for name in waiting]
        waiting = []
    return typed + [(name, "object") for name in waiting]


def _action(body: list[Tree], declared: _Declarations) -> Action:
    name = as_text(body[0]) if body else ""
    keys = list(map(as_text, body[1::2]))
    if len(body) % 2 == 0 or not {":parameters", ":precondition", ":effect"} >= set(keys):
        raise _InvalidError(f"action {name} takes only `:parameters`, `:precondition`, `:effect`")
    _check_distinct(keys, f"in action {name},")
    given = dict(zip(keys, body[2::2], strict=True))
    typed = _typed(given.get(":parameters", []), declared.above)
    parameters = tuple(parameter for parameter, _ in typed)
    _check_distinct(parameters, f"in action {name}, the parameter")
    if not all(parameter.startswith("?") for parameter in parameters):
        raise _InvalidError(f"each parameter of action {name} must start with `?`")
    facts: dict[str, list[Atom]] = {"preconditions": [], "adds": [], "deletes": []}

    def note(role: str, fact: Tree, arities: Mapping[str, int] = declared.predicates) -> None:
        facts.setdefault(role, []).append(_atom(fact, arities, [*parameters, *declared.constants]))

    for condition in _conjuncts(given.get(":precondition", [])):
        match condition:
            case ["=", str(), str()]:
                note("equal", condition, {"=": 2})
            case ["not", ["=", str(), str()] as same]:
                note("unequal", same, {"=": 2})
            case _:
                note("preconditions", condition)
    for effect in _conjuncts(given.get(":effect", [])):
        match effect:
            case ["increase", function, _] if function == _COST:
                pass
            case ["not", fact]:
                note("deletes", fact)
            case _:
                note("adds", effect)
    types = {parameter: kind for parameter, kind in typed if kind != "object"}
    return Action.model_validate({"name": name, "parameters": parameters, "types": types, **facts})


def _conjuncts(tree: Tree) -> Iterator[Tree]:
    """Yield the terms of a possibly nested `and`."""
    if tree[:1] == ["and"]:
        for part in tree[1:]:
            yield from _conjuncts(part)
    elif tree:
        yield tree


def _atom(tree: Tree, arities: Mapping[str, int], names: Collection[str]) -> Atom:
    """Parse a fact or step, and check that its head and arguments are declared."""
    if isinstance(tree, str) or not tree:
        raise _InvalidError(f"expected a fact, but found `{as_text(tree)}`")
    head, *arguments = map(as_text, tree)
    if head not in arities:
        _refuse_feature("<" if head == "=" else head)
        raise _InvalidError(f"in `{as_text(tree)}`, {head} is not declared")
    if len(arguments) != arities[head]:
        raise _InvalidError(f"in `{as_text(tree)}`, {head} needs {arities[head]} arguments")
    if unknown := [argument for argument in arguments if argument not in names]:
        raise _InvalidError(f"in `{as_text(tree)}`, {unknown[0]} is not declared")
    return (head, *arguments)
