"""Namings: the word for each action and predicate, and where those words occur in a text."""

from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import chain, combinations, repeat
from typing import Annotated, Any, NamedTuple, Self

import regex
from pydantic import StringConstraints, model_validator

from frr.base import KINDS, SWAPPED, Concept, Name, Record, added
from frr.errors import InputError
from frr.namings.boundaries import END, START, spelling_pattern
from frr.namings.folding import fold
from frr.namings.languages import english, turkish

Word = Annotated[str, StringConstraints(strip_whitespace=True, pattern=r"[^\s_-]")]

# The objects that may split a verb from its particle. "Pick a plan and write it up" must not match.
_OBJECT = (
    r"(?:it|them|this|that|both|[a-z]|[a-z_-]{0,20}\d[\w-]{0,9}"
    r"|(?:block|object) \w{1,20}|(?:the )?\w{1,20} block|the \w{1,20})"
)
_BETWEEN = rf""" [*_`"']{{0,2}}{_OBJECT}[*_`"']{{0,2}}(?: back)? """


@lru_cache(maxsize=4096)  # Rewriting asks for the same few words at every mention.
def plain_spelling(word: str, is_turkish: bool = False) -> str:
    """Normalise a word's typography, letters, case and separators, which a mention ignores."""
    return " ".join(regex.sub(r"[_-]", " ", fold(word, is_turkish).text).split())


class Term(Record):
    """The word for one concept in one naming.

    A file may give just the word, or a list of the word and its forms.
    """

    word: Word
    forms: tuple[Word, ...] = ()
    """Inflections that also count as a mention."""
    phrase: str | None = None
    """A sentence around the word, with {0}, {1} and so on for the arguments."""
    paraphrases: tuple[Word, ...] = ()
    """Other verbs that start this step in an answer. They are not mentions, and may be shared."""
    unrelated: tuple[Word, ...] = added(())
    """Words or phrases that only look like this word, or contain it. They are not mentions."""

    @model_validator(mode="before")
    @classmethod
    def _from_shorthand(cls, value: Any) -> Any:
        if isinstance(value, list) and value:
            return {"word": value[0], "forms": value[1:]}
        return value if isinstance(value, dict | Term) else {"word": value}

    @property
    def spellings(self) -> tuple[str, ...]:
        """The distinct normalised spellings of the word and its forms. The word comes first."""
        return tuple(dict.fromkeys(map(plain_spelling, (self.word, *self.forms))))


class Occurrence(NamedTuple):
    """A concept's word in a text, located by character offsets."""

    concept: str
    start: int
    end: int
    form: str | None
    """The listed form that was found, or None for the word itself."""
    verb: tuple[int, int] | None = None
    """The offsets of "pick" in "pick it up". The mention is then "up", which ends the word."""


class _Spelling(NamedTuple):
    """A plain spelling that a naming lists. An unrelated word has no concept."""

    text: str
    concept: str | None = None
    form: str | None = None


class Naming(Record):
    """A word for each concept."""

    name: Name
    terms: dict[str, Term]

    @model_validator(mode="after")
    def _one_concept_a_word(self) -> Self:
        for (first, a), (second, b) in combinations(self.terms.items(), 2):
            if shared := set(a.spellings) & set(b.spellings):
                raise ValueError(f"{min(shared)!r} is the word for both {first} and {second}")
        return self

    @cached_property
    def is_turkish(self) -> bool:
        """Whether the words are Turkish, in which "I" is not the capital of "i"."""
        terms = self.terms.values()
        return turkish.is_turkish(word for term in terms for word in (term.word, *term.forms))

    def plain_spelling(self, word: str) -> str:
        """Return the spelling in which this naming compares a word with a text."""
        return plain_spelling(word, self.is_turkish)

    @cached_property
    def _spellings(self) -> list[_Spelling]:
        """Every spelling that the naming lists. The longest comes first."""
        plain = self.plain_spelling
        spellings = []
        for concept, term in self.terms.items():
            spellings.append(_Spelling(plain(term.word), concept))
            spellings += [_Spelling(plain(form), concept, form) for form in term.forms]
        for term in self.terms.values():
            spellings += [_Spelling(plain(word)) for word in term.unrelated]
        return sorted(spellings, key=lambda spelling: -len(spelling.text))

    @cached_property
    def _whole_pattern(self) -> regex.Pattern[str]:
        groups = "|".join(f"({spelling_pattern(one.text)})" for one in self._spellings) or "(?!)"
        return regex.compile(rf"{START}(?:{groups}){END}")

    @cached_property
    def _phrasal_verbs(self) -> dict[tuple[str, ...], _Spelling]:
        """Each spelling that is a verb and a particle, such as "pick up", by those two words."""
        parted = ((tuple(one.text.split()), one) for one in reversed(self._spellings))
        return {
            words: one for words, one in parted if len(words) == 2 and words[1] in english.PARTICLES
        }

    @cached_property
    def _split_pattern(self) -> regex.Pattern[str]:
        choices = (regex.escape(verb) + _BETWEEN + end for verb, end in self._phrasal_verbs)
        return regex.compile(rf"{START}(?:{'|'.join(choices)}){END}(?![_-])")

    def listed_spans(self, folded_text: str) -> list[tuple[int, int]]:
        """Return where a folded text has a word, a form or an unrelated word of this naming."""
        return [match.span() for match in self._whole_pattern.finditer(folded_text)]

    def find(self, text: str) -> Iterator[tuple[str, int, int]]:
        """Return the concept, start and end of each mention in the text, in order."""
        return (found[:3] for found in self.occurrences(text))

    def occurrences(self, text: str) -> list[Occurrence]:
        """Return the mentions in the text, in order. Only whole words match.

        The longest spelling wins, and an unsplit spelling wins over a split phrasal verb.
        """
        folded = fold(text, self.is_turkish)
        found, taken = [], set()
        for match in self._whole_pattern.finditer(folded.text):
            taken.update(match.span())
            _, concept, form = self._spellings[(match.lastindex or 0) - 1]
            if concept is not None:
                found.append(Occurrence(concept, *folded.original(*match.span()), form))
        for match in self._split_pattern.finditer(folded.text) if self._phrasal_verbs else ():
            verb, *_, particle = match[0].split()
            _, concept, form = self._phrasal_verbs[verb, particle]
            start, end = match.end() - len(particle), match.end()
            if concept is not None and taken.isdisjoint((match.start(), start, end)):
                verb_span = folded.original(match.start(), match.start() + len(verb))
                found.append(Occurrence(concept, *folded.original(start, end), form, verb_span))
        return sorted(found, key=lambda one: one.start)

    def say(self, concept: Concept, arguments: Sequence[str], linked: bool = True) -> str:
        """Write a step or fact in this naming's words.

        Args:
            linked: Whether "from" and "with" join the objects of a step that has no phrase.
        """
        term = self.terms[concept.name]
        if term.phrase is not None:
            return str(regex.sub(r"\{(\d+)\}", lambda slot: arguments[int(slot[1])], term.phrase))
        if concept.kind == "predicate" and len(arguments) > 1:
            return f"{arguments[0]} {term.word} {' and '.join(arguments[1:])}"
        if not linked:
            return " ".join([term.word, *arguments])
        links = chain(["", "from ", "with "], repeat("and "))
        return " ".join([term.word, *(next(links) + argument for argument in arguments)])

    def check_covers(self, concepts: Sequence[Concept]) -> None:
        """Raise an InputError unless the naming has a valid term for exactly these concepts."""
        names = [concept.name for concept in concepts]
        if missing := [name for name in names if name not in self.terms]:
            raise InputError(f"naming {self.name} has no word for {', '.join(missing)}")
        if unknown := [name for name in self.terms if name not in names]:
            raise InputError(
                f"naming {self.name} has a word for {', '.join(unknown)}, but the concepts are "
                f"{', '.join(names)}"
            )
        for concept in concepts:
            phrase = self.terms[concept.name].phrase
            if phrase is None:
                continue
            slots = sorted(map(int, regex.findall(r"\{(\d+)\}", phrase)))
            said = [name for name, _, _ in self.find(phrase)]
            if slots != list(range(concept.arity)) or said != [concept.name]:
                raise InputError(
                    f"naming {self.name}: the phrase for {concept.name} must hold its word, no "
                    f"other concept's, and each of its {concept.arity} arguments once: {phrase!r}"
                )


def shared_words(namings: Sequence[Naming]) -> Iterator[tuple[str, str, str, str, str]]:
    """Yield (word, naming, concept, other naming, its concept) for words that namings share."""
    for first, second in combinations(namings, 2):
        for concept, term in first.terms.items():
            for other_concept, other in second.terms.items():
                if shared := [s for s in term.spellings if s in other.spellings]:
                    yield shared[0], first.name, concept, second.name, other_concept


def with_roles_swapped(naming: Naming, concepts: Sequence[Concept]) -> Naming:
    """Return a naming in which each concept takes the word of the next concept of its kind.

    Only the given concepts change, and each keeps its own phrase.
    """
    terms = dict(naming.terms)
    for kind in KINDS:
        names = [concept.name for concept in concepts if concept.kind == kind]
        for name, giver in zip(names, names[1:] + names[:1], strict=True):
            taken, phrase = naming.terms[giver], naming.terms[name].phrase
            if phrase is not None:
                [(_, start, end)] = naming.find(phrase)
                phrase = phrase[:start] + taken.word + phrase[end:]
            terms[name] = Term(
                word=taken.word, forms=taken.forms, unrelated=taken.unrelated, phrase=phrase
            )
    return Naming(name=naming.name + SWAPPED, terms=terms)
