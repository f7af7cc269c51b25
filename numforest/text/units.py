"""Whether two quantities are one value. Pint knows the units, and is loaded only for two that differ."""

import math
import re
import unicodedata
from contextlib import suppress
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from numforest.text import english
from numforest.text.quantities import CLOCK, DECADE, HALF_CLOCK, MONTH, PERCENT, WEEKDAY, Quantity


def same_value(first: Quantity, second: Quantity) -> bool:
    """A unit that is given on one side only, or is no known unit, leaves the bare numbers to decide."""
    if isinstance(first.value, str) or isinstance(second.value, str):
        return first.value == second.value
    units = {first.unit, second.unit}
    if units == {DECADE} and min(first.value, second.value) < 100:
        return first.value % 100 == second.value % 100
    if len(units) == 1:
        return math.isclose(first.value, second.value, rel_tol=1e-14)
    if units & {MONTH, WEEKDAY}:
        return False
    if units & {CLOCK, HALF_CLOCK}:
        return math.isclose(_hours(first) % 12, _hours(second) % 12)
    equal = math.isclose(first.value, second.value, rel_tol=1e-14)
    if PERCENT in units:
        smaller, larger = sorted((first.value, second.value), key=abs)
        (other,) = units - {PERCENT}
        is_share = math.isclose(100 * smaller, larger) and abs(smaller) < 1
        return is_share or (equal and not currency_of(other))
    currencies = currency_of(first.unit), currency_of(second.unit)
    if all(currencies):
        return equal and currencies[0] == currencies[1]
    if all(units) and (converted := _converted(first.value, first.unit, second.unit)) is not None:
        return math.isclose(converted, second.value, rel_tol=1e-6)
    return equal


def _hours(time: Quantity) -> float:
    """Beside a time of day, the bare number 14.20 is twenty past two."""
    hours, rest = divmod(float(time.value), 1)
    return hours + rest if time.unit in (CLOCK, HALF_CLOCK) else hours + round(100 * rest) / 60


def is_rounding(first: Quantity, second: Quantity) -> bool:
    """Whether one value is the other to fewer digits, and keeps two or more, as 28.7 is of 28.71."""
    if isinstance(first.value, str) or isinstance(second.value, str) or first.value == second.value:
        return False
    pairs = (first.value, second.value), (second.value, first.value)
    return any(
        float(f"{exact:.{digits}g}") == rounded and (exact % 1 or abs(exact) >= 10_000)
        for exact, rounded in pairs
        for digits in range(2, 7)
    )


def currency_of(unit: str) -> str | None:
    """Return a currency's name, or the symbol of one without a name here."""
    is_symbol = len(unit) == 1 and unicodedata.category(unit) == "Sc"
    return english.CURRENCIES.get(unit.lower(), unit if is_symbol else None)


def _converted(value: float, unit: str, into: str) -> float | None:
    """Return `value` in the unit `into`; NaN if that measures something else; None if either is no unit."""
    if ("/" in unit) != ("/" in into):  # "5 mg per day" and "5 mg daily", unless it is "mph"
        whole = _convert_known(value, unit, into)
        heads = unit.partition("/")[0], into.partition("/")[0]
        return _convert_known(value, *heads) if whole is None or math.isnan(whole) else whole
    return _convert_known(value, unit, into)


def _convert_known(value: float, unit: str, into: str) -> float | None:
    if not (unit[:1].isalpha() and into[:1].isalpha()) or unit.rstrip("s") == into.rstrip("s"):
        return None
    if not (_spellings(unit) and _spellings(into)):
        return None
    source = _known_unit(unit)
    if source is None or (target := _known_unit(into)) is None:
        return None
    measure = _registry().Quantity(value, source)
    return float(measure.to(target).magnitude) if measure.is_compatible_with(target) else math.nan


@lru_cache(maxsize=1 << 12)
def _spellings(word: str) -> list[str]:
    """Return the spellings of a word that may name a unit. Most words after a number have none."""
    if word.lower() in english.NOT_UNITS:
        return []
    word = english.UNIT_NICKNAMES.get(word.lower(), word)
    # Capitals tell mW from MW, but mean nothing in a whole word.
    spellings = [word.lower()] if len(word) > 4 and word.istitle() else [word, word.lower()]
    return [spelling for spelling in spellings if all(map(_may_be_defined, spelling.split("/")))]


def _may_be_defined(name: str) -> bool:
    prefixes, words = _defining_words()
    stems = (name.removeprefix(prefix) for prefix in prefixes)
    return any(stem in words or stem.removesuffix("s") in words for stem in (name, *stems))


@cache
def _defining_words() -> tuple[set[str], set[str]]:
    """Return the prefixes and all the words of Pint's definitions, in a hundredth of the time to load it."""
    spec = find_spec("pint")
    assert spec and spec.origin
    files = Path(spec.origin).parent.glob("*_en.txt")
    text = re.sub("#.*", "", "\n".join(file.read_text("utf-8") for file in files))
    return set(re.findall(r"(\w+)-(?!\S)", text)), set(re.findall(r"\w+", text))


@lru_cache(maxsize=1 << 12)
def _known_unit(word: str) -> Any:
    for spelling in _spellings(word):
        with suppress(Exception):  # Pint evaluates a name as an expression, and any word may arrive here.
            unit = _registry().Unit(spelling)
            if not unit.dimensionless or "byte" in str(unit):
                return unit
    return None


@cache
def _registry() -> Any:
    import pint

    return pint.UnitRegistry()
