"""The numbers that a text states, in digits or words, each with its sign, scale and unit; and its dates.

text2num reads number words, dateutil dates and times, and Babel knows each language's decimal mark.
"""

import re
import unicodedata
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import cache, lru_cache
from itertools import compress, count
from typing import Any, NamedTuple

from text_to_num import alpha2digit

from numforest.text import english
from numforest.text.spans import Span

# Units that are no words of the text.
PERCENT, MONTH, WEEKDAY, CLOCK, HALF_CLOCK = "%", "<month>", "<weekday>", "<24h>", "<12h>"
DECADE = "<decade>"
LIST_NUMBER = "<item>"  # the value of every number that only counts the items of a list

_ATOM = re.compile(
    r"""(?P<date>\d{4}-\d\d?-\d\d?|\d\d?(?P<mark>[/.-])\d\d?(?P=mark)\d{4})(?!\d)
      | (?P<time>\d\d?(?:[:.]\d\d)?\s?[ap]\.?m\b\.?|\d\d?[:h]\d\d(?![\d:]))
      | (?P<digits>\d{1,3}(?:[ \u00a0\u202f]\d{3})+(?:[.,]\d+)?(?!\d)|(?:(?<![\w.])\.)?\d+(?:[.,٫٬'’/]\d+)*)
      | (?P<word>[^\W\d_]+)
      | (?P<other>\S)""",
    re.VERBOSE | re.IGNORECASE,
)
_LIST_NUMBER = re.compile(r"^\W{0,2}(\d{1,3})\s?[.)]\s+\S|(?:[:;,(]|\band|\bor)\s?\(?(\d\d?)[.)]\s+[a-z]")
_ORDINAL_ENDINGS = ("st", "nd", "rd", "th")
_NAMING_VALUES = {*english.VAGUE_NUMBERS, *english.PERIODS, *english.YEARS_IN, *english.CLOCK_WORDS}
_MINUS_SIGNS = "-−–﹣－"


class Quantity(NamedTuple):
    value: float | str  # text for a label such as 1.2.3
    unit: str  # a currency, one of the constants above, or else whatever word follows
    span: Span  # of characters, the unit included
    vague: bool = False  # as `one`, `first` or `both`, which need not state a number
    approximate: bool = False


class _Atom(NamedTuple):
    kind: str
    text: str
    start: int
    end: int


_EDGE = _Atom("other", "", -1, -1)


@lru_cache(maxsize=1 << 14)
def may_state_number(token: str) -> bool:
    """A quick test, which lets most sentences go unread."""
    words = re.findall(r"[^\W_]+", token.lower())
    return any(map(str.isnumeric, token)) or any(
        word in _NAMING_VALUES or _is_number_word(word) or _calendar_name(word) for word in words
    )


@lru_cache(maxsize=1 << 14)
def _may_open_quantity(word: str) -> bool:
    return may_state_number(word) or word in ("a", "an")  # a month


def find_quantities(text: str, language: str = "en", months: Collection[float | str] = ()) -> list[Quantity]:
    """Return the quantities in `text`, in order. A date such as 3/4/2020 is read so as to be in `months`."""
    return list(_Reader(text, language, months).read())


class _Reader:
    def __init__(self, text: str, language: str, months: Collection[float | str]):
        self.language, self.is_english, self.months = language, language == "en", months
        self.atoms = list(_ATOM.finditer(text))
        self.words = [found[0].lower() for found in self.atoms]
        self.list_numbers = {found.start(found.lastindex or 0) for found in _LIST_NUMBER.finditer(text)}

    def at(self, place: int) -> _Atom:
        if not 0 <= place < len(self.atoms):
            return _EDGE
        found = self.atoms[place]
        return _Atom(found.lastgroup or "", found[0], *found.span())

    def word(self, place: int) -> str:
        return self.words[place] if 0 <= place < len(self.words) else ""

    def touch(self, place: int) -> bool:
        """Whether no space parts an atom from the next."""
        return 0 <= place < len(self.atoms) - 1 and self.atoms[place].end() == self.atoms[place + 1].start()

    def read(self) -> Iterator[Quantity]:
        after = 0
        for place in compress(count(), map(_may_open_quantity, self.words)):
            if place < after:
                continue
            atom, after = self.at(place), place + 1
            if atom.kind in ("date", "time"):
                yield from _moment(atom, self.months, day_first=not self.is_english)
            elif atom.start in self.list_numbers:
                yield Quantity(LIST_NUMBER, "", Span(atom.start, atom.end), vague=True)
            elif atom.kind == "digits" and self._is_footnote(place):
                pass
            elif number := self._number(place):
                quantity, after = self._measured(place, *number)
                yield quantity
            elif atom.kind == "word" and self.is_english:
                yield from self._named(place)

    def _is_footnote(self, place: int) -> bool:
        """Whether a digit follows a sentence's end with no space, as in `this afternoon.1`."""
        follows_word = self.at(place - 2).kind == "word" and len(self.word(place - 2)) > 4
        is_attached = self.word(place - 1) == "." and self.touch(place - 1) and self.touch(place - 2)
        return self.word(place).isdigit() and len(self.word(place)) == 1 and follows_word and is_attached

    def _number(self, place: int) -> tuple[float | str, int, bool] | None:
        """Return the value that starts at `place`, the place after it, and whether it is vague."""
        atom, word = self.at(place), self.word(place)
        if atom.kind == "digits":
            is_label = self.word(place - 1) in english.LABELLING_WORDS and "." in word
            ordinal = self.touch(place) and self.word(place + 1) in _ORDINAL_ENDINGS
            return word if is_label else _digits_value(word, self.language), place + 1 + ordinal, False
        if len(word) == 1 and unicodedata.category(word) == "No" and word.isnumeric():  # ½
            return unicodedata.numeric(word), place + 1, False
        if not self.is_english or atom.kind != "word":
            return None
        if word in english.VAGUE_NUMBERS:
            return english.VAGUE_NUMBERS[word], place + 1, True
        if word in ("a", "an") and self.word(place + 1) in english.PERIODS:
            return 1, place + 1, True
        return self._spelled_number(place) if _is_number_word(word) else None

    def _spelled_number(self, place: int) -> tuple[float, int, bool]:
        """Take the longest run of words that spells one number."""
        words, value, after = [], english.SCALES.get(self.word(place), 0.0), place + 1
        is_ordinal = False
        for end in range(place, min(place + 20, len(self.atoms))):
            word = self.word(end)
            if word != "-":
                words.append(word)
            if not _is_number_word(word):
                starts_another = word == "and" and self.word(end + 2) == self.word(end - 1)
                if word in ("-", "and", "point") and not starts_another:
                    continue
                break
            spelled = re.fullmatch(r"([\d.]+)([a-z]*)", alpha2digit(" ".join(words), "en", 0))
            if not spelled or is_ordinal:
                break
            value, after, is_ordinal = float(spelled[1]), end + 1, bool(spelled[2])
        if [self.word(after + step) for step in range(3)] == ["and", "a", "half"]:
            return value + 0.5, after + 3, False
        if (
            13 <= value <= 20
            and self.word(place - 1) in english.PREPOSITIONS
            and _is_number_word(self.word(after))
        ):
            rest, end, _ = self._spelled_number(after)
            if 10 <= rest < 100:  # in nineteen ninety
                return 100 * value + rest, end, False
        if denominator := self._denominator(after):
            return value / denominator, after + 1 + (self.word(after) == "-"), False
        if is_ordinal and value > 2 and self.word(place - 1) == "a" and self.word(after) == "of":
            return 1 / value, after, False
        is_recalled = self.word(place - 1) in ("the", "these", "those") and value <= 3  # the two countries
        return value, after, is_ordinal or is_recalled or value == 1 or self.word(place).endswith("s")

    def _denominator(self, place: int) -> float | None:
        word = self.word(place + (self.word(place) == "-"))
        if word in english.FRACTIONS:
            return english.FRACTIONS[word]
        ordinal = re.fullmatch(r"(\d+)(?:rd|th)s?", alpha2digit(word, "en", 0)) if word.isalpha() else None
        return float(ordinal[1]) if ordinal else None

    def _measured(self, first: int, value: float | str, after: int, vague: bool) -> tuple[Quantity, int]:
        """Add what stands around a number: a currency and a sign before it, a scale and a unit after it."""
        currency = self.word(first - 1) if _is_currency(self.word(first - 1), leading=True) else ""
        first -= bool(currency)
        if self._is_minus(first - 1) and not isinstance(value, str):
            first, value = first - 1, -value
        while not isinstance(value, str) and (scale := self._scale(after, bool(currency))):
            value, after = value * scale, after + 1
        unit, end = (currency, after) if currency else self._unit(after)
        span = Span(self.at(first).start, self.at(end - 1).end)
        return Quantity(value, unit, span, vague, self.word(first - 1) in english.APPROXIMATORS), after

    def _is_minus(self, place: int) -> bool:
        """A dash is a sign if it touches the number and follows no word or number, as it does in a range."""
        if self.word(place) in english.MINUS_WORDS:
            return self.is_english and self.at(place - 1).kind != "digits"
        if not self.word(place) or self.word(place) not in _MINUS_SIGNS:
            return False
        joins = self.touch(place - 1) and (self.at(place - 1).kind != "other" or self.word(place - 1) in "%-")
        # Scripts without spaces put a sign straight after a word.
        unspaced = unicodedata.east_asian_width(self.word(place - 1)[-1:] or " ") == "W"
        return (self.touch(place) or self.word(place) == "−") and (not joins or unspaced)

    def _scale(self, place: int, is_money: bool) -> float | None:
        word = self.word(place)
        if self.is_english and word in english.SCALES:
            return english.SCALES[word]
        if word in english.SHORT_SCALES and (
            is_money or word == "bn" or (word == "k" and self.touch(place - 1))
        ):
            return english.SHORT_SCALES[word]
        numeral = unicodedata.numeric(word[0], 0) if word[:1].isalpha() else 0  # 万
        return numeral if numeral >= 100 else None

    def _unit(self, place: int) -> tuple[str, int]:
        """Return what may be the unit at `place`, and the place after it."""
        start = place + (self.word(place) == "-" and self.at(place + 1).kind == "word")
        word, following = self.word(start), self.word(start + 1)
        if self.word(place - 1)[-1:] == "0" and (
            (word == "s" and self.touch(place - 1)) or word + following in ("'s", "’s")
        ):
            return DECADE, place + 1 + (word != "s")
        if word in english.PERCENT_WORDS:
            return PERCENT, start + 1
        if (word, following) == ("per", "cent"):
            return PERCENT, start + 2
        if _is_currency(word, leading=False):
            return word, start + 1
        if word in ("°", "degree", "degrees") and following in english.TEMPERATURES:
            return english.TEMPERATURES[following], start + 2
        if self.at(start).kind != "word" or word in english.FUNCTION_WORDS or _calendar_name(word):
            return "", place
        if following in ("/", "per") and self.at(start + 2).kind == "word":
            return f"{self.at(start).text}/{self.at(start + 2).text}", start + 3
        return self.at(start).text, start + 1

    def _named(self, place: int) -> Iterator[Quantity]:
        """Yield the month, weekday, hour or span of years that a word names."""
        atom, word = self.at(place), self.word(place)
        span = Span(atom.start, atom.end)
        if word in english.CLOCK_WORDS:
            yield Quantity(english.CLOCK_WORDS[word], CLOCK, span, vague=True)
        elif word in english.YEARS_IN:
            yield Quantity(english.YEARS_IN[word], "years", span, vague=True)
        elif named := _calendar_name(word):
            dated = any(self.at(place + step).kind == "digits" for step in (-1, 1, 2))
            placed = atom.text.istitle() and (dated or self.word(place - 1) in english.PREPOSITIONS)
            is_day_next = self.at(place + 1).kind == "digits" and named[1] == MONTH
            yield Quantity(*named, span, vague=word in english.NOT_DATES and not (placed or is_day_next))


@lru_cache(maxsize=1 << 14)
def _is_number_word(word: str) -> bool:
    return word in english.SCALES or (word.isalpha() and alpha2digit(word, "en", 0)[:1].isdigit())


def _is_currency(word: str, leading: bool) -> bool:
    is_symbol = len(word) == 1 and unicodedata.category(word) == "Sc"
    is_code = len(word) == 3 and word != "yen" and word in english.CURRENCIES
    return is_symbol or is_code or (not leading and word in english.CURRENCIES)


def _digits_value(digits: str, language: str) -> float | str:
    """Read digits of any script. The last mark is decimal unless three digits follow one that groups."""
    digits = re.sub(r"[\s٬'’]", "", digits)
    groups, marks = re.split(r"\D", digits), re.findall(r"\D", digits)
    if marks == ["/"] and float(groups[1]) and len(groups[0]) < 3:
        return float(groups[0]) / float(groups[1])
    fraction = "0"
    if marks and marks.count(marks[-1]) == 1 and marks[-1] != "/":
        could_group = len(marks) == 1 and len(groups[-1]) == 3 and 0 < len(groups[0].lstrip("0")) <= 3
        if not could_group or marks[-1] in ("٫", _decimal_mark(language)):
            fraction = groups.pop()
    whole = "".join(groups) or "0"
    if "/" in marks or any(len(group) not in (2, 3) for group in groups[1:]) or len(whole) > 15:
        # a label, or too long for a float
        return "".join(str(unicodedata.digit(mark, mark)) for mark in digits)
    if len(groups) > 1 and len(groups[-1]) != 3:
        return digits
    return float(f"{whole}.{fraction}")


@cache
def _decimal_mark(language: str) -> str:
    if language == "en":
        return "."
    from babel import UnknownLocaleError, numbers

    try:
        return numbers.get_decimal_symbol(language)
    except (UnknownLocaleError, ValueError):
        return "."


@cache
def _calendar() -> Any:
    from dateutil import parser

    return parser.parserinfo()


@lru_cache(maxsize=1 << 14)
def _calendar_name(word: str) -> tuple[int, str] | None:
    if month := _calendar().month(word):
        return month, MONTH
    weekday = _calendar().weekday(word)
    return None if weekday is None else (weekday, WEEKDAY)


def _moment(atom: _Atom, months: Collection[float | str], day_first: bool) -> list[Quantity]:
    """Read a time of day, or a date in digits as its day, month and year."""
    from dateutil import parser

    span = Span(atom.start, atom.end)
    with suppress(ValueError, OverflowError):
        if atom.kind == "time":
            time = parser.parse(re.sub(r"(?<=\d)[.hH](?=\d)", ":", atom.text).replace(".", ""))
            is_definite = not atom.text[-1].isdigit() or time.hour > 12 or atom.text.startswith("0")
            return [Quantity(time.hour + time.minute / 60, CLOCK if is_definite else HALF_CLOCK, span)]
        orders = (False,) if atom.text[:4].isdigit() else (day_first, not day_first)
        readings = [parser.parse(atom.text, dayfirst=order) for order in orders]
        date = next((reading for reading in readings if reading.month in months), readings[0])
        return [
            Quantity(date.day, "", span),
            Quantity(date.month, MONTH, span),
            Quantity(date.year, "", span),
        ]
    return [Quantity(atom.text, "", span)]
