"""Finding the forms of a concept's word that are not listed, and that renaming would leave."""

from collections.abc import Iterator
from functools import cache

import regex

from frr.errors import InputError
from frr.namings.boundaries import END, START, spelling_pattern
from frr.namings.folding import fold
from frr.namings.forms import stems
from frr.namings.languages import english, hindi, turkish
from frr.namings.markup import markup_test
from frr.namings.naming import Naming

_FINAL_VOWEL = regex.compile(r"(?<=...)[\p{M}аеиоуыьэюяйαεηιουσ]\Z|(?<=\p{Devanagari})[ाीू]\Z")


def check_no_leftovers(clean: Naming, text: str, where: str) -> None:
    """Raise an InputError that lists the unlisted forms of the clean words in the text, if any.

    `where` names the text in the error message.
    """
    leftovers = unlisted_forms(clean, text)
    if not leftovers:
        return
    lists = [
        f"    [{', '.join([clean.terms[concept].word, *clean.terms[concept].forms, *forms])}]"
        for concept, forms in leftovers.items()
    ]
    concept, forms = next(iter(leftovers.items()))
    quoted = ", ".join(repr(form) for forms in leftovers.values() for form in forms)
    raise InputError(
        f"an obfuscated prompt would keep {quoted} from {where}, since only a listed whole word is "
        "renamed. Add the forms under `concepts` or `predicates`:\n" + "\n".join(lists) + "\n"
        "If one of them is another word, say so, and it is left alone:\n"
        f"    {concept}: {{word: {clean.terms[concept].word}, unrelated: [{forms[0]}]}}"
    )


def unlisted_forms(naming: Naming, text: str) -> dict[str, list[str]]:
    """Return each concept's likely forms that the text has, outside its code and LaTeX.

    A word that the naming lists, as a form or as unrelated, is not among them.
    """
    folded, is_markup = fold(text, naming.is_turkish), markup_test(text)
    listed = {at for start, end in naming.listed_spans(folded.text) for at in range(start, end)}
    lines = list(_lines(folded.text))
    found: dict[str, list[str]] = {}
    for concept, term in naming.terms.items():
        word = naming.plain_spelling(term.word)
        for start, end, is_foreign in lines:
            for match in _forms_pattern(word, is_foreign).finditer(folded.text, start, end):
                is_listed = listed.issuperset(range(*match.span("stem")))
                if not is_listed and not is_markup(*folded.original(*match.span())):
                    found.setdefault(concept, []).append(match[0])
    return {concept: sorted(set(forms)) for concept, forms in found.items()}


def _lines(text: str) -> Iterator[tuple[int, int, bool]]:
    """Yield the start and end of each line, and whether it seems not to be English."""
    for line in regex.finditer(r".+", text):
        can_tell = len(line[0].split()) > 2 or not line[0].isascii()
        yield line.start(), line.end(), can_tell and not english.is_english(line[0])


@cache
def _forms_pattern(word: str, is_foreign: bool) -> regex.Pattern[str]:
    """Return a pattern for a word's likely forms. Its group `stem` is what gives the word away."""
    choices = [
        rf"(?P<stem>{_any_of(sorted(english.likely_forms(word)))})",
        rf"(?P<stem>{spelling_pattern(english.inflect(word, 'er'))})(?= than\b)",
    ]
    if stem_and_ending := _stem_and_ending(word, is_foreign):
        choices.append("(?P<stem>{}){}".format(*stem_and_ending))
    return regex.compile(rf"{START}(?:{'|'.join(choices)}){END}")


def _stem_and_ending(word: str, is_foreign: bool) -> tuple[str, str] | None:
    """Return the patterns of a word's stem and endings in languages other than English."""
    own_stems = stems(word)
    is_verb = len(own_stems) > 1
    without_vowel = _any_of([word, _FINAL_VOWEL.sub("", word)])
    if regex.match(r"\p{Latin}", word[-1]):
        # In an English line, these endings would take "plane" for a form of "plan".
        endings = rf"(?:{turkish.SUFFIXES}|e[nrs]|ern|nen)"
        return (_any_of(own_stems), endings) if is_foreign else None
    if regex.match(r"\p{Devanagari}", word[-1]):
        return without_vowel, hindi.PLURAL_ENDING
    if regex.match(r"\p{Hangul}", word[-1]):
        # A noun becomes a verb with a form of 하다 or 되다.
        return _any_of(own_stems), ("" if is_verb else "[하한할합해했되된됩돼됐]") + r"\p{Hangul}*"
    if regex.match(r"\p{Hiragana}", word[-1]) and is_verb:
        return _any_of(own_stems), r"\p{Hiragana}{1,4}"
    if regex.match(r"[\p{Cyrillic}\p{Greek}\p{Arabic}\p{Hebrew}]", word[-1]):
        return without_vowel, r"\p{L}{0,3}"
    return None


def _any_of(spellings: list[str]) -> str:
    return "|".join(map(spelling_pattern, sorted(spellings, key=len, reverse=True)))
