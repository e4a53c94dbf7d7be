"""What is read as the final answer of a response. None stands for `unparsed`."""

import time

import pytest

from frr.families.prompts.source import Prompts
from frr.prompts.problems import ExpectedAnswer
from frr.scoring.choice import right_letters
from frr.scoring.judge import Judge, ScoringSettings

SHARED = Prompts(concepts=["oar", "sail"], puzzles=1).shared()
TASK = SHARED.task("boats", SHARED.clean)
METALS = ("tin", "copper", "zinc", "cast iron")
LIFE = ("C. elegans", "a fern", "B. subtilis spores", "D. melanogaster larvae", "kelp")
NOTES = ("G", "A", "B", "D")


def judge_of(scoring):
    return Judge(TASK, ScoringSettings(scoring=scoring))


def judged(scoring, response, right, choices=()):
    problem = ExpectedAnswer(accepted=(right,), choices=choices)
    if choices:
        problem = problem.model_copy(update={"letters": right_letters(problem)})
    judge_of(scoring).check(problem)
    return judge_of(scoring).judge(problem, response, None, truncated=False)


def read(scoring, response, right, choices=()):
    judgement = judged(scoring, response, right, choices)
    return None if judgement.outcome == "unparsed" else judgement.plan


NUMBERS = {
    "remarks": {
        "Answer: 42\n\nThis answer is built on 3 facts.": "42",
        "The answer is 42. The answer is consistent with clue 2.": "42",
        "**Answer: 42**\n\nCheck the answer: 42 - 30 = 12.": "42",
        "\\boxed{42}\nA common wrong answer is 36.": "42",
        "Answer: 42\nIf the boat were full, the answer is 50.": "42",
        "They row 42 miles.\n\nLet me know if you want the other 2 legs!": "42",
        "42\n\nThey rowed for 6 hours at 7 miles an hour.": "42",
        "Answer: 42\n\nQuestion: And by sail?\nAnswer: 9": "42",
        "Answer: 42. Tell me if that is wrong.": "42",
        "Answer: 42\nWait, let me check: 42 / 7 = 6. That is right.": "42",
        "Answer:\n1. Each hour gives 7.\n2. Six hours give 42.": "42",
        "Answer: First they row 7. Then more. So they row 42.": None,
        "The answer is 42. The answer is 6 times the hourly 7.": "42",
        "Answer:\n- first leg: 30\n- both legs: 42": "42",
        "Answer:\nThe first leg is 30.\nBoth legs are 42.": None,
        "They row 7 an hour.\nAnswer: I cannot tell.": None,
    },
    "retractions": {
        "The answer is 36. No, wait. The answer is 42.": "42",
        "\\boxed{36}\nHmm, I left out an hour. The answer is 42.": "42",
        "Answer: 36. Actually, it's 42.": "42",
        "The answer is 36, no wait, 42.": "42",
        "Answer: ~~36~~ 42": "42",
        "Answer: 36\nCorrection: 42": "42",
        "It is \\boxed{42}, not \\boxed{36}.": "42",
        "Answer: 36\n\nSorry, that is wrong.": None,
        "\\boxed{36} is incorrect, as I forgot 1 hour.": None,
        "Answer: 36\nWait, there is a sixth hour, which makes 42.": None,
        "I thought the answer is 36, but it is 42.": None,
        "The answer is 36. Hmm, that does not look right.": None,
        "They row 36. No, that can't be right.": None,
        "\\boxed{36}\nFinal answer: 42": None,
    },
    "several numbers": {
        "Answer: Not 36, it is 42.": "42",
        "The answer is not 36 but 42.": "42",
        "They row 42, not 36.": "42",
        "Answer: 6 * 7 = 42": "42",
        "Answer: 42 = 6 \\times 7": "42",
        "Answer: 42 miles in 6 hours": "42",
        "Answer: 42 (6 x 7)": "42",
        "They row 42 miles (6 times 7).": "42",
        "Answer: After 6 hours they have rowed **42** miles.": "42",
        "Answer: 0.5 or 1/2": "0.5",
        **dict.fromkeys(["Answer: 36 or 42", "Answer: 36 (or maybe 42)", "It is 36 or 42."]),
        **dict.fromkeys(["Answer: 30 + 12", "Answer: 21 + 21", "They row 50-8", "#### 6x7"]),
        **dict.fromkeys(["Answer: 36-42", "Answer: between 36 and 42", "Answer: 36, 42"]),
        **dict.fromkeys(["\\boxed{36} or \\boxed{42}", "\\boxed{x = 3 \\text{ or } x = 4}"]),
        **dict.fromkeys(["Answer: 2 hours 30 minutes", "Answer: more than 40", "Answer: not 42"]),
        "Answer: After 6 hours, they have rowed 42.": None,
    },
    "other ways of writing": {
        "Answer: 12 500": "12500",
        "Answer: 1\u202f250\u202f000 €": "1250000",
        "Answer: 12'500": "12500",
        "Answer: ₹2,50,000": "250000",
        "水位是-3米。": "-3",
        "答案是零下12度": "-12",
        "答案\uff1a3.5万": "35000",
        "一共是8千克": "8",
        "结果为\\frac{3}{4}。": "0.75",
        "答えは\uff14\uff12です。": "42",
        "الجواب \u0664\u066b\u0665": "4.5",
        "Answer: 3 and a half": "3.5",
        '{"answer": 42, "hours": 6}': "42",
        **dict.fromkeys(["Answer: 7,25", "Es sind 7,5 Meilen.", "\\boxed{7{,}5}", "Answer: 0,125"]),
        **dict.fromkeys(["Answer: 1.250,75", "Answer: 1.250.000", "Answer: 6:45", "Answer: 5k"]),
    },
}


@pytest.mark.parametrize(
    ("response", "number"), [case for kind in NUMBERS.values() for case in kind.items()]
)
def test_a_number_is_read_whole_and_only_if_it_is_the_one_answer(response, number):
    assert read("numeric", response, "1") == number


@pytest.mark.parametrize(
    ("response", "letter"),
    [
        ("Answer: C\n\nI trust the answer is useful to you.", "C"),
        ("The answer is C.\nThe answer is not A, as tin is soft.", "C"),
        ("Answer: C\nA: tin. That is wrong.\nB: copper. This is incorrect.", "C"),
        ("Answer: C\n\nA: tin is too soft.", "C"),
        ("**C**\n\nA. tin: soft\nB. copper: red\nD. cast iron: heavy", "C"),
        ("Answer:\nC. zinc\n\nThe rest:\nA. tin\nB. copper", "C"),
        ("Answer: C\nHow I got the answer: by weight", "C"),
        ("The answer is C. A is tempting, but that is wrong.", "C"),
        ("Answer: A\nLet me reconsider. C fits better.", None),
        ("C\nHope that helps!", "C"),
        ("A. tin\nB. copper\nC. zinc", None),
        ("Answer:\nA. tin: no\nB. copper: yes", None),
        ("Zinc fits.\nD) cast iron does not fit", None),
        ("Answer: A. Wait, no, it's C.", "C"),
        ("Answer: A\nOn reflection, the answer is C.", "C"),
        ("Answer: A\nI made a mistake there.", None),
        ("Answer: A\nFinal answer: none of them", None),
        ("Answer: not A, but C", "C"),
        *((f"Answer: {said}", "C") for said in ("c", "[C]", "c) zinc", "C zinc", "zinc (C)")),
        *((f"Answer: {said}", "C") for said in ("C, not A", "C. A is too soft.", "zinc, as it is")),
        *((said, "C") for said in ("The correct option is (C).", "Option C is correct.")),
        *((said, "C") for said in ("答案\uff1aC。", "\\boxed{\\text{Answer: C}}", "I pick C.")),
        *((f"Answer: {said}", None) for said in ("A, C", "A/C", "A. zinc", "tin or zinc")),
        *((f"Answer: {said}", None) for said in ("A (tin) or C (zinc)", "tin, zinc", "tin (C)")),
    ],
)
def test_a_choice_is_the_one_option_that_the_response_settles_on(response, letter):
    assert read("choice", response, "C", METALS) == letter


@pytest.mark.parametrize(
    ("choices", "said", "letter"),
    [
        (LIFE, "C. elegans", "A"),
        (LIFE, "*C. elegans*, because it is a worm", "A"),
        (LIFE, "A. C. elegans", "A"),
        (LIFE, "A fern", "B"),
        (LIFE, "C", "C"),
        (LIFE, "B. subtilis", None),
        (LIFE, "C. elegans has the fewest cells", None),
        (("tin", "zinc", "A and B"), "A and B", "C"),
        (("the", "a", "an"), "a", "B"),
        (("the", "a", "an"), "A", "A"),
        (("Co", "CO"), "CO", "B"),
        (NOTES, "G", "A"),
        (NOTES, "D", "D"),
        (NOTES, "(B)", "B"),
        (NOTES, "B. A", "B"),
        (NOTES, "B", None),
    ],
)
@pytest.mark.parametrize("scoring", ["choice", "exact"])
def test_an_options_text_is_not_a_letter(scoring, choices, said, letter):
    assert read(scoring, f"Answer: {said}", "(A)", choices) == letter
    key = ExpectedAnswer(accepted=(said,), choices=choices)
    if "because" not in said:
        assert right_letters(key) == ((letter,) if letter else ())


def test_options_that_only_the_prompt_lists_are_named_by_their_letters():
    assert judged("choice", "Answer: B) copper", "B. copper").outcome == "correct"
    assert judged("choice", "Answer: (A) tin or (B) copper", "A").outcome == "unparsed"


@pytest.mark.parametrize("scoring", ["choice", "exact"])
def test_a_key_that_could_be_two_options_is_refused(scoring):
    with pytest.raises(ValueError, match=r"could be option B or C.*columns\.answer.*\(B\)"):
        judged(scoring, "Answer: B", "B", NOTES)


@pytest.mark.parametrize(
    ("right", "response", "outcome"),
    [
        ("no", "Answer: No, the oar is shorter.", "correct"),
        ("no", "Answer: No, it is not.", "correct"),
        ("yes", "Answer: No, the oar is shorter.", "wrong"),
        ("no", "Is the oar longer?\nNo, it is shorter.", "correct"),
        ("no", "Answer: No\nNo, it is shorter.", "correct"),
        ("yes", "Answer: Yes. No, it is shorter.", "unparsed"),
        ("Oslo", "Answer: Bergen. No, it is Oslo.", "correct"),
        ("Oslo", "Answer: Oslo. No.", "unparsed"),
        ("true", "**Answer: True** \u2014 both float.", "correct"),
        ("Oslo", "Answer: Oslo, which lies on a fjord", "correct"),
        ("Oslo", "Answer: Oslo, the capital of Norway.", "correct"),
        ("Oslo", "Answer: **Oslo** is the port.", "correct"),
        ("Oslo", "Answer: Oslo\n\nThe answer is well known.", "correct"),
        ("Oslo", "Oslo\nGood luck!", "correct"),
        ("Oslo", "Answer: Bergen. Sorry, I meant Oslo.", "correct"),
        ("Bergen", "Answer: Bergen. Sorry, I meant Oslo.", "wrong"),
        ("Oslo", "Answer: Oslo, Bergen", "unparsed"),
        ("Oslo", "Answer: Oslo (or Bergen)", "unparsed"),
        ("Oslo", "Answer: The ship sails to Oslo", "unparsed"),
        ("yes", "Answer: Yes, or perhaps no", "unparsed"),
        ("correct", "So the answer is correct.", "correct"),
        ("St. Ives", "Answer: St. Ives. It has a harbour.", "correct"),
        ("oar, sail", "Answer: oar, sail, mast", "wrong"),
        ("船长", "答案\uff1a「船长」。", "correct"),
        ("船长", "答案是船长\uff0c因为他掌舵。", "correct"),
        ("船长", "答案是水手。", "wrong"),
        ("नाव", "उत्तर: नाव।", "correct"),
        ("İzmir", "Answer: izmir", "correct"),
        ("] }", "Answer: ]}", "correct"),
        ("] }", "\\boxed{] \\}}", "correct"),
        ("] }", "Answer: ]", "wrong"),
        ("{1, 2}", "Answer: 1, 2", "wrong"),
        ("\\frac{2}{13}", "\\boxed{\\dfrac{2}{13}}", "correct"),
        ("\\frac{2}{13}", "\\boxed{\\frac{21}{3}}", "wrong"),
        ("x^{2}", "Answer: $x^2$", "correct"),
        ("2^{10}", "Answer: 2^{1}0", "wrong"),
        ("32", "Answer: 3\u00b2", "wrong"),
        ("9", "Answer: 9 - 2", "unparsed"),
        ("yes", "Answer: **Yes, it floats.**", "correct"),
        ("yes", "Answer: yes, no", "unparsed"),
        ("2*3", "Answer: 23", "wrong"),
        ("a*b*c", "Answer: abc", "wrong"),
        ("4!", "Answer: 4", "wrong"),
        ("f'", "Answer: f", "wrong"),
        ("__len__", "Answer: len", "wrong"),
        ("len", "Answer: _len_", "correct"),
    ],
)
def test_an_exact_answer_keeps_what_matters_and_may_go_on(right, response, outcome):
    assert judged("exact", response, right).outcome == outcome


@pytest.mark.parametrize("scoring", ["exact", "choice", "numeric"])
@pytest.mark.parametrize("loop", ["Wait, the answer is 7, or ", " ", "\n", "7,", "*", "A. no. "])
def test_a_response_that_loops_takes_linear_time(scoring, loop):
    def seconds(repeats):
        began = time.process_time()
        judged(scoring, "Answer: 2" + loop * repeats + "x", "2", ("1", "2") * (scoring == "choice"))
        return time.process_time() - began

    assert seconds(2000) < 8 * seconds(500) + 0.05
