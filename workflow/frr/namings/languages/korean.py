"""Korean particles, which are written straight after a noun and agree with its last sound."""

import unicodedata

import regex

# Each particle as it is written after a consonant, and after a vowel.
_PAIRS = """
    은/는 이/가 을/를 과/와 으로/로 이나/나 이랑/랑 이야/야 이든/든 이란/란 이에요/예요 이다/다
    이고/고 이며/며 이면/면 이지만/지만 이라고/라고 이라는/라는 이라면/라면
"""
_AFTER_VOWEL = dict(pair.split("/") for pair in _PAIRS.split())
_AFTER_CONSONANT = {opened: closed for closed, opened in _AFTER_VOWEL.items()}
_AFTER_ANY_SOUND = """
    의 에 에서 에게 에게서 한테 한테서 께 께서 도 만 뿐 부터 까지 보다 처럼 만큼 마다 밖에 조차
    마저 대로 끼리 하고 같이 로 로서 로써 으로서 으로써 들 님 이다 이고 이며 이면 이지만 이죠
    이지 이자 이니 이니까 이므로 이기 이어야 이어서 이거나 인 인가 인가요 인지 인데 일 일까
    일까요 일지 임
"""
_AFTER_OPEN_SYLLABLE = [*_AFTER_CONSONANT, "여야", "여서", "니까", "므로", "거나", "죠", "라서"]
_PARTICLE = "|".join(
    [
        *_AFTER_ANY_SOUND.split(),
        rf"(?<=\p{{Hangul_Syllable_Type=LVT}})(?:{'|'.join(_AFTER_VOWEL)})",
        rf"(?<=\p{{Hangul_Syllable_Type=LV}})(?:{'|'.join(_AFTER_OPEN_SYLLABLE)})",
        r"(?:입니|이었|이라|이겠|였)\p{Hangul}{0,4}",  # The copula has too many endings to list.
    ]
)
PARTICLES = rf"(?:{_PARTICLE}){{1,4}}(?!\p{{Hangul}})"
"""A pattern for the particles, plural and copula that may fill the rest of a word."""

# Only these particles are told from a longer ending when more syllables follow them.
_AGREEING = regex.compile(
    rf"(?:{'|'.join([*_AFTER_VOWEL, *_AFTER_CONSONANT])})(?!\p{{Hangul}})|으로|로|과|와"
)
_FINAL_CONSONANT = regex.compile(r"(?:\p{Hangul_Syllable_Type=T}|[bklmnp]|ng)\Z")
_FINAL_L = ("\N{HANGUL JONGSEONG RIEUL}", "l")


def with_agreeing_particle(word: str, after: str) -> str:
    """Return the text after a word, with any particle at its start made to agree with the word."""
    found = _AGREEING.match(after)
    if not found:
        return after
    sounds = unicodedata.normalize("NFD", word.lower())
    particle = found[0]
    takes_short_form = particle.endswith("로") and sounds.endswith(_FINAL_L)
    is_closed = _FINAL_CONSONANT.search(sounds) and not takes_short_form
    agreeing = (_AFTER_CONSONANT if is_closed else _AFTER_VOWEL).get(particle, particle)
    return str(agreeing + after[found.end() :])
