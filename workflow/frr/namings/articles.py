"""Making "a" or "an" agree with a new word, without changing a label such as "person A"."""

import regex

from frr.namings.languages.english import looks_inflected
from frr.namings.naming import plain_spelling

_ARTICLE = regex.compile(r"(?r)\b[Aa]n?(?=\s+\Z)")  # (?r) searches from the end.
# An article has no capital inside a sentence, never ends a clause, and has no "b" beside it.
_SIGNS_OF_A_LABEL = {
    "A": regex.compile(r"(?<=[\p{L}\p{N},;] +)A\b"),
    "a": regex.compile(r"(?<!\S)(?:a(?=[,.;?]| and | is )|b)(?![\w)]|\.\w)"),
}
_LETTER_AS_OBJECT = regex.compile(r" (?![aI]\b)[A-Za-z](?![\w'\u2019-])")


def labels_like_articles(text: str) -> set[str]:
    """Return which of "A" and "a" the text uses as a label."""
    return {letter for letter, sign in _SIGNS_OF_A_LABEL.items() if sign.search(text)}


def with_agreeing_article(before: str, old: str, new: str, after: str, labels: set[str]) -> str:
    """Return the text before a word, with any article at its end made to agree with the new word.

    Args:
        old: The word that `new` replaces.
        after: The text that follows the word.
        labels: Which of "A" and "a" the whole text uses as a label.
    """
    found = _ARTICLE.search(before)
    if not found or found[0] in labels or not _is_article(found[0], old, after):
        return before
    article = found[0][0] + ("n" if new[0].lower() in "aeiou" else "")
    return str(before[: found.start()] + article + before[found.end() :])


def _is_article(article: str, word: str, after: str) -> bool:
    first = plain_spelling(word).split()[0]
    if article.endswith("n"):  # Before a consonant it is a name, or a word of another language.
        return first[0] in "aeiouh" or word.isupper()
    is_subject = looks_inflected(first)
    if article == "A":
        return not (is_subject or _LETTER_AS_OBJECT.match(after))
    # A past form may follow an article, as in "a used car".
    return not (is_subject and (first.endswith("s") or _LETTER_AS_OBJECT.match(after)))
