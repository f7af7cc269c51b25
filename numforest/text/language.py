"""Which language a text is in.

ELD scores 60 languages from 0 to 1. Names and terms make short English look like anything, so a text counts
as English until another language clearly wins. The thresholds were chosen on English development sets and on
XL-WA dev, whole and cut short.
"""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

from numforest.errors import InputError

ENGLISH = "en"
UNDETERMINED = "und"  # not English, and none of the languages that ELD knows

# ELD reads 1,000 bytes at most, so stretches from all over a longer text vote.
_STRETCH, _MOST_STRETCHES = 330, 40
# Below this score, the best language is only the nearest of those that ELD knows.
_KNOWN = 0.7
_KNOWN_SCRIPT = 0.3  # and below this one, it does not even share the script

_LATIN = r"A-Za-z\u00c0-\u00d6\u00d8-\u00f6\u00f8-\u02af\u1e00-\u1eff"
_LATIN_WORD = re.compile(rf"[{_LATIN}][{_LATIN}\u0300-\u036f]*(?:['’][{_LATIN}]+)*")
_IDEOGRAPH_OR_SYLLABLE = r"[\u3041-\u30fa\u3400-\u9fff\uac00-\ud7a3]"
_OTHER_LETTER = r"[^\W\d_\x00-\u036f\u1d00-\u2bff\ufb00-\ufb06\uff00-\uff5f\U0001d400-\U0001d7ff]"
_VOWEL_SIGN = r"[\u0591-\u05c7\u064b-\u065f\u0900-\u109f\u17b4-\u17d3]"
# One letter of another alphabet, such as α, is mostly a symbol.
_OTHER_WORD = re.compile(
    rf"{_IDEOGRAPH_OR_SYLLABLE}{{1,2}}|{_OTHER_LETTER}(?:{_OTHER_LETTER}|{_VOWEL_SIGN})+"
)
_LATIN_OR_INVALID = re.compile(rf"[{_LATIN}\0\ud800-\udfff]+")
_CODE_OR_ADDRESS = re.compile(r"[_\\@=]|://|[A-Za-z]\d|[a-z][.(][a-z]|/.*/", re.ASCII)
_NAME = re.compile(r"(?<!^)N(?:s{0,2}N)*")  # over words' shapes; the first has a capital in any case
_LANGUAGE_TAG = re.compile(r"([a-z]{2,3})(?:[-_][a-z0-9]{2,8})*")


class _Guess(NamedTuple):
    language: str
    score: float
    english_score: float


def identify(text: str) -> str:
    """Return the ISO 639-1 code of the language of `text`, or "und". When in doubt, it is "en"."""
    if len(text) <= _STRETCH:
        return _identify_stretch(text)
    count = min(len(text) // _STRETCH + 1, _MOST_STRETCHES)
    starts = ((len(text) - _STRETCH) * k // (count - 1) for k in range(count))
    stretches = (text[start : start + _STRETCH] for start in starts)
    votes = Counter(_identify_stretch(stretch) for stretch in stretches if any(map(str.isalpha, stretch)))
    # A tie goes to the other language, whose model also reads English.
    english = votes.pop(ENGLISH, 0)
    return votes.most_common(1)[0][0] if votes and votes.total() >= english else ENGLISH


def identify_among(text: str, languages: Sequence[str]) -> str:
    """Return the likeliest of `languages`, or of all if there are none."""
    if len(set(languages)) == 1:
        return languages[0]
    found = identify(text)
    if not languages or found in languages:
        return found
    return next(language for language in languages if language != ENGLISH)


def parse_languages(setting: str) -> tuple[str, str]:
    """Return the source's and the target's code from `de`, `pt-BR` or `en,de`."""
    tags = [_LANGUAGE_TAG.fullmatch(tag.strip()) for tag in setting.lower().split(",")]
    codes = [ENGLISH if tag[1] == "eng" else tag[1] for tag in tags if tag]
    if len(codes) < len(tags) or len(codes) > 2:
        raise InputError(
            f"the language cannot be {setting!r}; give a code such as de, or the source's and the "
            "target's, such as en,de"
        )
    return codes[0], codes[-1]


def _identify_stretch(text: str) -> str:
    if text.isascii() and _detector().detect(text.replace("\0", " ")) == ENGLISH:  # The common case is quick.
        return ENGLISH
    prose = " ".join(word for word in text.split() if not (word.isascii() and _CODE_OR_ADDRESS.search(word)))
    latin, others = _LATIN_WORD.findall(prose), _OTHER_WORD.findall(prose)
    # Names keep their Latin letters in any language, so they say nothing.
    if len(others) > sum(map(str.islower, latin)) and 3 * len(others) >= len(latin):
        language, score, _ = _guess(_LATIN_OR_INVALID.sub(" ", prose))
        return language if score >= _KNOWN_SCRIPT else UNDETERMINED
    return _identify_latin(latin, is_list=3 * prose.count(",") > len(latin))


def _identify_latin(words: list[str], is_list: bool) -> str:
    """The fewer common words there are, the higher another language must score, and the further ahead."""
    if len(set(map(str.lower, words))) < 2:
        return ENGLISH
    if len(words) > 3 and all(map(str.isupper, words)):  # Here capitals mark no names.
        words = [word.lower() for word in words]
    common = {word for word in words if word.islower() and len(word) > 2}
    if len(common) > 2:
        least_score, least_lead = _KNOWN, 0.1
    elif common:
        least_score, least_lead = (0.8 if all(map(str.isascii, common)) else _KNOWN), 0.2
    else:
        least_score, least_lead = 0.9, 0.2
    language, score, english_score = _guess(" ".join(words))
    wins = score >= least_score and score - english_score >= least_lead
    # A language that ELD lacks scores low everywhere, but so does a handful or a list of technical terms.
    is_prose = len(common) > (3 if score > 0.6 else 6) and not is_list
    if not (wins or (is_prose and english_score < 0.6 * score)):
        return ENGLISH
    if _guess(" ".join(_without_names(words))).language == ENGLISH:
        return ENGLISH
    return language if score >= _KNOWN else UNDETERMINED


def _without_names(words: list[str]) -> list[str]:
    """Leave out capitalised words, and short ones between them, as in "Jean de La Fontaine"."""
    shapes = "".join("N" if not word.islower() else "s" if len(word) < 4 else "w" for word in words)
    names = {place for name in _NAME.finditer(shapes) for place in range(*name.span())}
    return [word for place, word in enumerate(words) if place not in names]


def _guess(text: str) -> _Guess:
    found = _detector().detect_details(text)
    return _Guess(found.language, found.scores.get(found.language, 0.0), found.scores.get(ENGLISH, 0.0))


@cache
def _detector() -> Any:
    import eldc

    eldc.init()
    detector = eldc.instance()  # Its settings are apart from those of a program that also uses ELD.
    detector.set_scores(20)
    return detector
