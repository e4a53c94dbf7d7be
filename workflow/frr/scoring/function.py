"""Judging an answer with a user's own Python function."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from frr.errors import InputError
from frr.inputs.python import load_user_module
from frr.prompts.problems import ExpectedAnswer
from frr.scoring.scores import Judgement


class JudgingFunction:
    """The function that a family names as `function: file.py:name`. Loading it runs the file."""

    def __init__(self, location: str) -> None:
        file, _, name = location.rpartition(":")
        loaded = load_user_module(file)
        function = getattr(loaded.module, name, None)
        if not callable(function):
            raise InputError(f"{file} has no function called {name}")
        self._location = location
        self._function: Callable[..., Any] = function
        self.sources: tuple[Path, ...] = loaded.sources

    def judge(self, expected: ExpectedAnswer, response: str) -> Judgement:
        """Call the function with the response, the first right answer and the record."""
        right_answer = next(iter(expected.accepted), None) or None
        try:
            is_right = self._function(response, right_answer, expected.row)
        except Exception as error:
            raise InputError(f"{self._location} raised {type(error).__name__}: {error}") from error
        if is_right not in (True, False):
            raise InputError(f"{self._location} must return True or False, but gave {is_right!r}")
        return Judgement(outcome="correct" if is_right else "wrong")
