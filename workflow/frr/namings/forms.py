"""Which form of a new word stands for each form of an old one."""

import regex
from pydantic import ValidationError

from frr.base import describe_invalid
from frr.errors import InputError
from frr.namings.boundaries import can_end
from frr.namings.files import SEEDED
from frr.namings.languages import english, hindi, turkish
from frr.namings.naming import Naming, Occurrence, Term, plain_spelling

# The last syllable of a Japanese or Korean verb, which its other forms replace.
_VERB_ENDING = regex.compile(
    r"(?<=\p{Han}\p{Hiragana}{0,3})[うくぐすつぬぶむるい]\Z|(?<=\p{Hangul})다\Z"
)
_TAKES_ENGLISH_ENDINGS = regex.compile(r"\p{Latin}\Z")


def stems(word: str) -> list[str]:
    """Return the spellings that a word may have before an ending. The word itself comes first."""
    return list(dict.fromkeys([word, *turkish.changed_stems(word), _VERB_ENDING.sub("", word)]))


def same_form(
    found: Occurrence, source: Naming, target: Naming, after: str, word_of: str | None = None
) -> str:
    """Return the form of the target's word that stands for a mention in the source's.

    That is the form at the same place in its list if the two lists pair up, or else the form with
    the same inflection, or else the word with the mention's ending, or else the bare word.

    Args:
        after: The text that follows the mention.
        word_of: The concept whose word is wanted, if not the mentioned one.
    """
    old, new = source.terms[found.concept], target.terms[word_of or found.concept]
    if found.form is None:
        return new.word
    if _pair_up(old, new, target):
        return new.forms[old.forms.index(found.form)]
    inflection = _inflection(found.form, old, after)
    if inflection is not None:
        return next((form for form in new.forms if _inflection(form, new) == inflection), new.word)
    ending = _added_ending(found.form, old)
    # The apostrophe keeps the word a mention. Turkish writes one after any foreign word.
    return new.word + (ending if can_end(new.word, ending) else "'" + ending)


def with_forms_for(source: Naming, target: Naming) -> Naming:
    """Return the target naming, with a regular form for each inflection that only the source lists.

    A plural could otherwise only be renamed to a singular.
    """
    terms = dict(target.terms)
    for concept, old in source.terms.items():
        new = terms[concept]
        if _pair_up(old, new, target) or not _TAKES_ENGLISH_ENDINGS.search(new.word):
            continue
        listed = {_inflection(form, new) for form in new.forms}
        needed = dict.fromkeys(_inflection(form, old) for form in old.forms)
        made = [english.inflect(new.word, one) for one in needed if one and one not in listed]
        terms[concept] = new.model_copy(update={"forms": (*new.forms, *made)})
    try:
        return Naming(name=target.name, terms=terms)
    except ValidationError as error:
        raise InputError(
            f"naming {target.name}, once its words have their regular forms: "
            f"{describe_invalid(error)}. Change one of the words, or list its forms."
        ) from error


def _pair_up(old: Term, new: Term, target: Naming) -> bool:
    """Whether two lists of forms pair by place, since English endings do not say how they pair."""
    if len(old.forms) != len(new.forms) or SEEDED.match(target.name):
        return False
    if _TAKES_ENGLISH_ENDINGS.search(new.word) and not _TAKES_ENGLISH_ENDINGS.search(old.word):
        return False  # The new word's forms may be the regular ones that frr added.
    pairs = list(zip(_english_inflections(old), _english_inflections(new), strict=True))
    all_english = all(None not in pair for pair in pairs)
    return not all_english and all(None in pair or pair[0] == pair[1] for pair in pairs)


def _english_inflections(term: Term) -> list[english.Inflection | None]:
    return [english.inflection(plain_spelling(form), term.spellings[0]) for form in term.forms]


def _inflection(form: str, term: Term, after: str = "") -> english.Inflection | None:
    """Return the English inflection that a form amounts to, or None if there is none."""
    spelling = plain_spelling(form)
    if regex.search(r"\p{Devanagari}", spelling):
        return "s" if hindi.is_plural(spelling, after) else ""
    inflection = english.inflection(spelling, term.spellings[0])
    if inflection is not None or _added_ending(form, term):
        return inflection
    # Outside English, a noun is listed with its plural first, as in [Vater, Väter].
    has_plurals = regex.search(r"[\p{Latin}\p{Cyrillic}\p{Greek}\p{Arabic}\p{Hebrew}]", spelling)
    return "s" if has_plurals and not spelling.isascii() and form == term.forms[0] else None


def _added_ending(form: str, term: Term) -> str:
    """Return what a form adds to its word's stem, or "" if it does not start with the stem."""
    spelling = plain_spelling(form)
    fitting = (stem for stem in stems(term.spellings[0]) if spelling.startswith(stem))
    return spelling.removeprefix(next(fitting, spelling))
