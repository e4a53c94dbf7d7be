"""English inflections, regular and irregular. Every word here is a plain spelling."""

import re
from functools import cache
from typing import Literal

Inflection = Literal["", "s", "ing", "ed"]
"""A form's regular ending. A plural is "s", a past is "ed", and a bare form has none."""

PARTICLES = ("up", "down", "off", "out", "on", "in", "away", "aside", "back", "over")

# The end of a singular, and the end of its plural.
_PLURALS = """
    child:children man:men person:people foot:feet tooth:teeth goose:geese mouse:mice louse:lice
    ox:oxen die:dice penny:pence brother:brethren corpus:corpora genus:genera quiz:quizzes
    lf:lves eaf:eaves oaf:oaves arf:arves ife:ives thief:thieves hoof:hooves eau:eaux
    cherub:cherubim seraph:seraphim axis:axes sis:ses
"""
# These endings are Latin or Greek only in a longer word: "son" and "bus" are regular.
_CLASSICAL_PLURALS = "us:i um:a on:a a:ae ma:mata ex:ices ix:ices"
_PASTS = """
    arise:arose,arisen awake:awoke,awoken bear:bore,borne beat:beaten begin:began,begun bend:bent
    bind:bound bite:bit,bitten bleed:bled blow:blew,blown break:broke,broken breed:bred
    bring:brought build:built burn:burnt buy:bought catch:caught choose:chose,chosen cling:clung
    come:came creep:crept deal:dealt dig:dug dive:dove do:did,done draw:drew,drawn dream:dreamt
    drink:drank,drunk drive:drove,driven dwell:dwelt eat:ate,eaten fall:fell,fallen feed:fed
    feel:felt fight:fought find:found flee:fled fling:flung fly:flew,flown forbid:forbade,forbidden
    forsake:forsook,forsaken freeze:froze,frozen get:got,gotten give:gave,given go:went,gone
    grind:ground grow:grew,grown hang:hung have:had hear:heard hide:hid,hidden hold:held keep:kept
    kneel:knelt know:knew,known lay:laid lead:led leap:leapt learn:learnt leave:left lend:lent
    lie:lay,lain light:lit lose:lost make:made mean:meant meet:met mow:mown pay:paid prove:proven
    ride:rode,ridden ring:rang,rung rise:rose,risen run:ran saw:sawn say:said see:saw,seen
    seek:sought sell:sold send:sent sew:sewn shake:shook,shaken shine:shone shoot:shot show:shown
    shrink:shrank,shrunk sing:sang,sung sink:sank,sunk sit:sat slay:slew,slain sleep:slept
    slide:slid sling:slung smell:smelt sow:sown speak:spoke,spoken speed:sped spell:spelt
    spend:spent spill:spilt spin:spun spit:spat spoil:spoilt spring:sprang,sprung stand:stood
    steal:stole,stolen stick:stuck sting:stung stink:stank,stunk stride:strode strike:struck
    strive:strove,striven swear:swore,sworn sweep:swept swell:swollen swim:swam,swum swing:swung
    take:took,taken teach:taught tear:tore,torn tell:told think:thought throw:threw,thrown
    tread:trod,trodden wake:woke,woken wear:wore,worn weave:wove,woven weep:wept win:won
    wind:wound wring:wrung write:wrote,written
"""
_VERB_PREFIXES = "be for fore inter mis out over re un under up with"
_PASTS_OF = {
    prefix + verb: [prefix + past for past in pasts.split(",")]
    for verb, pasts in (entry.split(":") for entry in _PASTS.split())
    for prefix in ("", *_VERB_PREFIXES.split())
}
_ALL_PASTS = {past for pasts in _PASTS_OF.values() for past in pasts}
_SHORT_SYLLABLE = r"(?:[^aeiou]|qu)[aeiou][^aeiouwxy]"
_COMMON_WORD = re.compile(
    r"\b(?:a|the|and|or|of|to|for|from|with|than|is|are|was|be|has|have|does|not|it|you|this|that"
    r"|if|what|who|which|how)\b"
)


def is_english(line: str) -> bool:
    """Whether a line has one of the short words that nearly every English sentence has."""
    return bool(_COMMON_WORD.search(line))


@cache
def inflection(form: str, word: str) -> Inflection | None:
    """Return which English inflection of the word a form is, or None if it is none."""
    parts = word.split()
    changed = next((part for part in form.split() if part not in parts), None)
    if changed is None or "".join(parts).startswith(changed):  # As in "pickup", or [likes, like].
        return ""
    if any(changed in _irregular_plurals(part) for part in parts):
        return "s"
    if changed in _ALL_PASTS or changed.endswith("ed"):
        return "ed"
    if changed.endswith("ing"):
        return "ing"
    return "s" if changed.endswith("s") and not changed.endswith("ss") else None


def looks_inflected(word: str) -> bool:
    """Whether a word looks like a plural, or like a verb that follows its subject."""
    return word in _ALL_PASTS or bool(re.search(r"(?:[^isu]s|[^e]ed)\Z", word))


def inflect(word: str, ending: str) -> str:
    """Add a regular ending to a word, or to the verb of a phrase such as "pick up"."""
    *others, last = word.split()
    if others and last in PARTICLES:
        return " ".join([inflect(others[0], ending), *others[1:], last])
    return " ".join([*others, _with_ending(last, ending)])


def likely_forms(word: str) -> set[str]:
    """Return the inflections that a word may have. In a phrase, any one part may be inflected."""
    parts = word.split()
    return {
        " ".join([*parts[:index], form, *parts[index + 1 :]])
        for index, part in enumerate(parts)
        for base in _bases(part)
        for form in _forms(base)
    }


def _with_ending(word: str, ending: str) -> str:
    if re.search(r"[^aeiou]y\Z", word) and ending != "ing":
        return word[:-1] + ("ies" if ending == "s" else "i" + ending)
    if ending == "s":
        return word + ("es" if word.endswith(("s", "x", "z", "ch", "sh")) else "s")
    if ending == "ing" and word.endswith(("ee", "ie")):
        return word + ending if word.endswith("ee") else word[:-2] + "ying"
    if re.fullmatch(rf"[^aeiou]*{_SHORT_SYLLABLE}", word):
        return word + word[-1] + ending
    return word.removesuffix("e") + ending


def _forms(word: str) -> list[str]:
    forms = [word, *(_with_ending(word, ending) for ending in ("s", "ing", "ed", "est"))]
    if re.search(rf"{_SHORT_SYLLABLE}\Z", word):  # Stress decides, as in "preferred".
        forms += [word + word[-1] + ending for ending in ("ing", "ed")]
    if word.endswith("o"):
        forms.append(word + "es")
    return [*forms, *_irregular_plurals(word), *_PASTS_OF.get(word, ())]


def _bases(word: str) -> set[str]:
    """Return the word, and any word whose plural or regular past it is."""
    guesses = {word[:-cut] + end for cut in (1, 2, 3, 4) for end in ("", "y")}
    guesses |= {word.removesuffix(plural) + singular for singular, plural in _endings(_PLURALS)}
    return {word} | {
        guess
        for guess in guesses
        if len(guess) > 2
        and not word.endswith("eed")  # "Seed" is not the past of "see".
        and word
        in (_with_ending(guess, "s"), _with_ending(guess, "ed"), *_irregular_plurals(guess))
    }


def _irregular_plurals(word: str) -> list[str]:
    endings = _endings(_PLURALS) + (_endings(_CLASSICAL_PLURALS) if len(word) > 4 else [])
    return [word.removesuffix(end) + plural for end, plural in endings if word.endswith(end)]


@cache
def _endings(table: str) -> list[list[str]]:
    return [entry.split(":") for entry in table.split()]
