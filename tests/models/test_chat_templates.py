"""What a chat template is given, and what it may not change."""

import time
from datetime import date

import pytest

from frr.errors import InputError
from frr.models.codec import Codec
from frr.models.reader import prompt_tokens
from frr.models.registry import PromptFormat
from support.tiny import saved_model

TEMPLATE = (
    "{% if messages | length > 1 %}{{ messages[0].content | replace('/think', '') }} {% endif %}"
    "{{ strftime_now('%d %B %Y') }}. {{ messages[-1].content }}"
    "{% if enable_thinking is defined and not enable_thinking %} No thinking.{% endif %}"
)


@pytest.fixture(scope="module")
def prompt(tmp_path_factory):
    saved_model(folder := tmp_path_factory.mktemp("model"))
    (folder / "chat_template.jinja").write_text(TEMPLATE)
    codec = Codec(folder)
    return lambda **form: "".join(codec.pieces(prompt_tokens(codec, PromptFormat(**form), "Go.")))


def test_a_template_gets_its_arguments_and_a_date_that_is_not_todays(prompt):
    assert prompt() == "01 January 2026. Go." != time.strftime("%d %B %Y. Go.")
    assert prompt(template_date=date(2025, 7, 8)) == "08 July 2025. Go."
    assert prompt(template_arguments={"enable_thinking": False}).endswith("Go. No thinking.")


def test_an_argument_that_the_template_would_pass_over_is_refused(prompt):
    with pytest.raises(InputError, match="does not use enable_thinkng"):
        prompt(template_arguments={"enable_thinkng": False})


def test_a_system_prompt_that_the_template_alters_is_refused(prompt):
    assert prompt(system_prompt="Be brief.").startswith("Be brief. 01 January")
    with pytest.raises(InputError, match=r"does not pass on 'Stop at </think>\.'.*Stop at <>"):
        prompt(system_prompt="Stop at </think>.")
