"""Fractions, roots and powers have the values that a person would read."""

from fractions import Fraction

import pytest

from frr.scoring.final_answer import final_answer
from frr.scoring.stated_numbers import read_number


@pytest.mark.parametrize(
    ("text", "value"),
    [
        (r"\boxed{-\frac{1}{2}}", "-1/2"),
        (r"\boxed{\frac12}", "1/2"),
        (r"\boxed{\frac{-1.5}{3}}", "-1/2"),
        (r"\boxed{2\tfrac{1}{2}}", "5/2"),
        (r"The answer is \(\dfrac{3}{4}\).", "3/4"),
        (r"It is a share (\frac{3}{4} of them).", "3/4"),
        (r"\boxed{\frac{1{,}000}{4}}", "250"),
        (r"\boxed{\sqrt[3]{27}}", "3"),
        (r"\boxed{1.5 \times 10^{3}}", "1500"),
        (r"\boxed{18 \text{ cm}^2}", "18"),
        (r"\boxed{90^\circ}", "90"),
        ("The answer is 2\u00b3.", "8"),
        ("It takes 2\u00bd cups", "5/2"),
        ("1.8e3", "1800"),
        *(
            (f"\\boxed{{{minus}10}}", "-10")
            for minus in ("\u2212", "\u2013", "\u2014", "- ", r"-\,")
        ),
        ("The answer is \u201310.", "-10"),
        ("The answer is negative 10.", "-10"),
        ("\\fbox{18}\nThat took 3 steps.", "18"),
        ("<answer>\n18\n</answer> in 3 steps", "18"),
        ("<|begin_of_box|>18<|end_of_box|> in 3 steps", "18"),
        (r"\boxed{18}, in \boxed{} or \boxed{...} as asked", "18"),
        *((rf"\boxed{{{latex}}}", None) for latex in (r"\pm 3", r"\frac{x}{2}", "9^{9^{9}}", "5!")),
        (r"\boxed{\frac{1}{0}}", None),
    ],
)
def test_a_number_has_the_value_that_a_person_would_read(text, value):
    assert final_answer(text, read_number).value == (value and Fraction(value))


@pytest.mark.parametrize("text", [r"\boxed{\sqrt{18}}", "It is \u221a18.", r"So 3\sqrt2"])
def test_a_root_is_not_the_number_under_it(text):
    assert float(final_answer(text, read_number).value) == pytest.approx(18**0.5)
