"""How wide a word will be. The viewer's font cannot be measured here, so these estimates are generous."""

import unicodedata
from functools import cache, lru_cache

# Ems a letter, for the scripts that are wider than Latin. In Noto Sans, 99 words of 100 stay within these.
_SCRIPTS = {
    "ARMENIAN": 0.75,
    "ETHIOPIC": 0.72,
    "KANNADA": 0.76,
    "KHMER": 0.72,
    "MALAYALAM": 1.05,
    "MYANMAR": 0.82,
    "ORIYA": 0.68,
    "SINHALA": 0.87,
    "TAMIL": 1.05,
    "TELUGU": 0.88,
    "THAANA": 0.7,
}


@lru_cache(maxsize=1 << 16)
def text_width(text: str, size: int) -> int:
    """Return the pixels that `text` takes in Helvetica, or in the font that stands in for it."""
    return round(size * sum(map(_em_width, text)))


@cache
def _em_width(character: str) -> float:
    if unicodedata.category(character) in ("Mn", "Me") or character in "\u200c\u200d\u200e\u200f":
        return 0
    if character in "mwMW%@":
        return 0.9
    if character in "★—…" or unicodedata.east_asian_width(character) in "WF":
        return 1.1
    if character in " fijltrI.,:;!'’‘|()[]/-":
        return 0.3
    if character.isupper():
        return 0.72
    script = unicodedata.name(character, "").partition(" ")[0]
    return 0.57 if character.isascii() else _SCRIPTS.get(script, 0.65)
