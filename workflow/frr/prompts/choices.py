"""Questions that a model answers by the likelihoods of their options, with nothing generated."""

from collections.abc import Mapping

from frr.base import Record
from frr.namings.naming import Naming

WORD = "{word}"
"""In a probe sentence or a question, the place of a concept's word."""
MEANING_QUESTION = "\n\nHere, {word} is another word for"


class MultipleChoice(Record):
    """A question, and the texts that may follow it."""

    lead: str
    """The text between the cut and an option."""
    options: tuple[str, ...]
    right: tuple[int, ...]
    """The indices of the right options."""
    about: str | None = None
    """The concept whose word the question asks about, if it is about one."""
    after: str | None = None
    """If set, the question is put only where this concept was the last to be mentioned, and
    directly after that mention.
    """


def word_questions(
    naming: Naming, answers: Mapping[str, str], question: str = MEANING_QUESTION
) -> tuple[MultipleChoice, ...]:
    """Return the question about each concept's word. Its options are all the concepts' answers."""
    options = list(dict.fromkeys(answers.values()))
    return tuple(
        MultipleChoice(
            lead=question.replace(WORD, naming.terms[concept].word),
            options=tuple(f" {option}" for option in options),
            right=(options.index(answer),),
            about=concept,
        )
        for concept, answer in answers.items()
    )
