"""Puzzles, plans and prompts, checked against a BlocksWorld written without PDDL."""

import random
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

from frr import RESOURCES
from frr.errors import InputError
from frr.families import FAMILY_KINDS, blocksworld, built_in, listed_namings
from frr.families.gsm8k.wording import word_list
from frr.families.planning.source import solve
from frr.families.planning.wording import Wording
from frr.namings.files import read_namings
from frr.namings.naming import Naming, shared_words
from frr.planning.pddl import read_domain
from frr.planning.strips import validate
from frr.prompts.order import ListOrder
from frr.prompts.templates import compile_template, read_template
from frr.stages.puzzles import PuzzlesJob
from support.data import FERRY

NAMINGS = listed_namings("blocksworld")
TEMPLATE = compile_template(read_template("planning"))


@pytest.fixture(scope="module")
def shared():
    return built_in("blocksworld")


def supports(facts):
    """Return what each block rests on."""
    return {f[1]: f[2] if f[0] == "on" else "table" for f in facts if f[0] in ("on", "ontable")}


def legal_moves(rests):
    free = [block for block in rests if block not in rests.values() and rests[block] != "hand"]
    for held in (block for block in rests if rests[block] == "hand"):
        moves = {("stack", held, block): rests | {held: block} for block in free}
        return moves | {("put-down", held): rests | {held: "table"}}
    return {
        ("pick-up", b) if rests[b] == "table" else ("unstack", b, rests[b]): rests | {b: "hand"}
        for b in free
    }


def solved(rests, problem):
    return supports(problem.goal).items() <= rests.items()


def test_four_blocks_have_1728_distinct_unsolved_puzzles():
    problems = blocksworld.draw_problems(1728, 4, 3, seed=0)
    assert len({(p.init, p.goal) for p in problems}) == blocksworld.count_problems(4, 3) == 1728
    assert not any(solved(supports(p.init), p) for p in problems)
    with pytest.raises(InputError, match="only 1728"):
        blocksworld.draw_problems(1729, 4, 3, seed=0)


@pytest.mark.parametrize(("blocks", "facts"), [(2, 1), (3, 1), (3, 2), (4, 1), (4, 2)])
def test_every_counted_puzzle_can_be_drawn_and_none_is_a_worked_example(blocks, facts):
    problems = blocksworld.draw_problems(
        blocksworld.count_problems(blocks, facts), blocks, facts, 0
    )
    assert all(len(p.goal) == facts and p not in blocksworld.EXAMPLES for p in problems)


def test_the_seed_fixes_the_puzzles_and_more_puzzles_keep_the_earlier_ones():
    few, more, other = (blocksworld.draw_problems(n, 4, 3, s) for n, s in ((9, 1), (20, 1), (9, 2)))
    assert few == more[:9] != other


def test_the_validator_agrees_with_plain_blocksworld(shared):
    rng, seen = random.Random(0), set()
    every = [(n, b) for n in ("pick-up", "put-down") for b in "abc"]
    every += [(n, a, b) for n in ("stack", "unstack") for a in "abc" for b in "abc"]
    for problem in blocksworld.draw_problems(30, 3, 1, seed=0) * 40:
        rests, plan, bad_step = supports(problem.init), [], None
        while len(plan) < 8 and rng.random() < 0.9 and not bad_step:
            moves = legal_moves(rests)
            plan.append(rng.choice(every if rng.random() < 0.1 else list(moves)))
            rests, bad_step = moves.get(plan[-1], rests), None if plan[-1] in moves else len(plan)
        failure = validate(shared.domain, problem, plan)
        assert (failure is None) == (not bad_step and solved(rests, problem))
        assert failure is None or failure.step == bad_step
        seen.add((failure is None, bad_step is None))
    assert len(seen) == 3


def test_reference_plans_are_valid_and_shortest(shared):
    for problem in blocksworld.draw_problems(25, 4, 3, seed=3):
        plan = solve(shared.domain, problem).plan
        assert validate(shared.domain, problem, plan) is None
        states = [supports(problem.init)]
        for _ in plan:
            assert not any(solved(state, problem) for state in states)
            after = [rests for state in states for rests in legal_moves(state).values()]
            states = list({str(rests): rests for rests in after}.values())


def test_all_twenty_namings_give_prompts_with_no_clean_phrase(shared):
    assert list(NAMINGS) == ["clean", *(f"mystery-{n}" for n in range(1, 21))]
    for naming in list(NAMINGS.values())[1:]:
        shared.check(naming, NAMINGS["clean"], TEMPLATE, shared.examples[0])
        prompt = shared.prompt(naming, TEMPLATE, shared.examples[0], ListOrder()).text
        assert {concept for concept, _, _ in naming.find(prompt)} == set(naming.terms)
        assert not any(word in prompt for word in ("stack", "pick", "table", "on top", "holding"))


def test_craves_is_on_and_pain_is_holding(shared):
    said = Wording(shared.domain, NAMINGS["mystery-1"]).say(
        [("on", "a", "b"), ("holding", "a")], {}
    )
    assert said == ["a craves b", "pain a"]


def test_overlaps_between_namings_are_found():
    found = {(word, a, b) for word, a, _, b, _ in shared_words(list(NAMINGS.values()))}
    expected = {("whisper", 5, 13), ("crystal", 5, 10), ("nebula", 8, 11)}
    assert {(word, f"mystery-{a}", f"mystery-{b}") for word, a, b in expected} <= found


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"stack": "attack"}, "'attack' is the word for both"),
        ({"stack": "goal"}, "a word that the prompt already uses"),
        ({"clear": "stack"}, "the clean phrase for stack"),
        ({"jump": "leap"}, "has a word for jump"),
        ({"on": {"word": "craves", "phrase": "{0} craves"}}, "each of its 2 arguments once"),
    ],
)
def test_a_naming_that_would_confuse_the_measurement_is_refused(shared, change, message):
    with pytest.raises(ValueError, match=message):
        naming = Naming(name="mine", terms=NAMINGS["mystery-1"].terms | change)
        shared.check(naming, NAMINGS["clean"], TEMPLATE, shared.examples[0])


def test_a_naming_file_from_windows_reads_like_a_clean_one(tmp_path):
    text = "mine:\n  on: no\n  clear: [café, cafés]\n"
    (tmp_path / "a.yaml").write_text(text, "utf-8")
    (tmp_path / "b.yaml").write_text(text, "utf-8-sig", newline="\r\n")
    (tmp_path / "c.yaml").write_text(text, "utf-16")
    assert read_namings(tmp_path / "a.yaml") == read_namings(tmp_path / "b.yaml")
    assert read_namings(tmp_path / "a.yaml")["mine"].terms["on"].word == "no"
    with pytest.raises(InputError, match="not UTF-8"):
        read_namings(tmp_path / "c.yaml")


def test_pddl_beyond_strips_is_refused(tmp_path):
    (tmp_path / "d.pddl").write_text(
        "(define (domain d) (:requirements :strips :negative-preconditions) (:predicates (p ?x))"
        " (:action a :parameters (?x) :precondition (not (p ?x)) :effect (p ?x)))"
    )
    with pytest.raises(InputError, match="negative conditions"):
        read_domain(tmp_path / "d.pddl")


@pytest.mark.parametrize(
    ("kind", "file", "old", "new"),
    [
        ("blocksworld", "domain.pddl", "(handempty)", "(and (handempty))"),
        ("logistics", "domain.pddl", "airport", "hub"),
        ("gsm8k", "meanings.yaml", "buy: ", "buy: often "),
        ("gsm8k", "namings.yaml", "bought", "purchased"),
    ],
)
def test_an_edited_built_in_file_changes_the_puzzles_fingerprint(tmp_path, kind, file, old, new):
    def hash_with(text):
        (folder / file).write_bytes(text.encode())
        word_list.cache_clear()
        return PuzzlesJob.of(study, kind).built_in

    study = SimpleNamespace(config=SimpleNamespace(families={kind: FAMILY_KINDS[kind]()}, seed=0))
    folder = shutil.copytree(RESOURCES / kind, tmp_path / kind)
    text = (folder / file).read_text()
    with pytest.MonkeyPatch.context() as patch:
        for module in ("planning.source", "gsm8k.wording"):
            patch.setattr(f"frr.families.{module}.RESOURCES", tmp_path)
        comment = "; A comment.\n" if file.endswith(".pddl") else "# A comment.\n"
        edited = hash_with(text.replace(old, new, 1))
        saved_elsewhere = hash_with((comment + text).replace("\n", "\r\n"))
    assert edited != saved_elsewhere == PuzzlesJob.of(study, kind).built_in


def test_a_domain_is_read_again_once_its_file_changes(tmp_path):
    path = Path(shutil.copy(FERRY / "domain.pddl", tmp_path))
    assert "sail" in read_domain(path).actions
    path.write_text(path.read_text().replace("sail", "row"))
    assert "row" in read_domain(path).actions
