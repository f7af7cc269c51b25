"""The flag `number`: a value, sign, unit or currency that one side states and the other does not."""

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterator
from operator import attrgetter
from typing import NamedTuple

from numforest.changes.flags.difference import Difference, Proof, Wording
from numforest.text.quantities import MONTH, WEEKDAY, Quantity, find_quantities, may_state_number
from numforest.text.spans import Span
from numforest.text.units import is_rounding, same_value

_CALENDAR = (MONTH, WEEKDAY)


class _Mention(NamedTuple):
    quantity: Quantity
    tokens: Span
    excused: bool = False  # It counts only against a rival in its place.


class Numbers(NamedTuple):
    lost: list[_Mention]
    new: list[_Mention]
    equal: list[tuple[_Mention, _Mention]]


def number_differences(source: Wording, target: Wording, numbers: Numbers) -> Iterator[Difference]:
    """Of the values that did not cancel, two in the same place conflict, and one alone is lost or new."""
    before, after = numbers.lost, numbers.new[:]
    # In other languages a value may be spelled in words that we cannot read.
    all_read = source.side.language == target.side.language == "en"
    for old in before:
        rivals = (new for new in after if _are_rivals(source, old, target, new))
        if new := next(rivals, None):
            after.remove(new)
            yield Difference(
                _flag(source, old), (old.tokens,), (new.tokens,), _proof(old.quantity, new.quantity)
            )
        elif all_read and not old.excused:
            yield Difference(_flag(source, old), (old.tokens,), (), Proof.NOT_SAME)
    for new in after:
        if all_read and not new.excused:
            yield Difference(_flag(target, new), (), (new.tokens,), Proof.NOT_SAME)


def equal_values(numbers: Numbers) -> list[tuple[Span, Span]]:
    """Return the tokens of each value that both sides state, in whatever spelling. A date is one value."""
    values: list[tuple[Span, Span]] = []
    for before, after in sorted((old.tokens, new.tokens) for old, new in numbers.equal):
        if values and (values[-1][0].overlaps(before) or values[-1][1].overlaps(after)):
            earlier_before, earlier_after = values.pop()
            before, after = before.joined(earlier_before), after.joined(earlier_after)
        values.append((before, after))
    return values


def _mentions(wording: Wording, months: Collection[float | str]) -> list[_Mention]:
    if not any(map(may_state_number, wording.vocabulary)):
        return []
    side, mentions = wording.side, []
    for quantity in find_quantities(side.text, side.language, months):
        first = bisect_right(side.offsets, quantity.span.start, key=attrgetter("end"))
        after = bisect_left(side.offsets, quantity.span.end, key=attrgetter("start"))
        if first < after:
            mentions.append(_Mention(quantity, Span(first, after), quantity.vague))
    return mentions


def _named_months(wording: Wording, mentions: list[_Mention]) -> set[float | str]:
    """The months that a side spells out, which tell how to read 3/4/2020 on the other."""
    named = (mention.quantity for mention in mentions if _flag(wording, mention) == "name")
    return {quantity.value for quantity in named if quantity.unit == MONTH and not quantity.vague}


def cancel_numbers(source: Wording, target: Wording) -> Numbers:
    """Cancel equal values one against one. A value that is merely repeated on one side is excused."""
    before = _mentions(source, ())
    after = _mentions(target, _named_months(source, before))
    if not (before or after):
        return Numbers([], [], [])
    if before and (months := _named_months(target, after)):
        before = _mentions(source, months)
    translated = source.side.language != target.side.language

    def equal(old: _Mention, new: _Mention) -> bool:
        first, second = old.quantity, new.quantity
        if translated:
            return _same_in_translation(first, second)
        # Converting units is slow to start, so it is tried only between values in the same place.
        is_near = first.value == second.value or not (first.unit.isalpha() and second.unit.isalpha())
        return (is_near or source.in_same_place(old.tokens, target, new.tokens)) and same_value(first, second)

    left, right, cancelled = before[:], after[:], []
    for must_be_linked in (True, False):
        for old in left[:]:
            candidates = (
                new for new in right if not must_be_linked or source.is_linked(old.tokens, new.tokens)
            )
            if new := next((new for new in candidates if equal(old, new)), None):
                left.remove(old)
                right.remove(new)
                cancelled.append((old, new))
    return Numbers(
        [old._replace(excused=old.excused or any(equal(old, new) for new in after)) for old in left],
        [new._replace(excused=new.excused or any(equal(old, new) for old in before)) for new in right],
        cancelled,
    )


def _same_in_translation(first: Quantity, second: Quantity) -> bool:
    """Words for units and scales are read in English alone, so 5 million may stand beside a bare 5."""
    if isinstance(first.value, str) or isinstance(second.value, str):
        return first.value == second.value
    smaller, larger = sorted((first, second), key=lambda quantity: abs(float(quantity.value)))
    scales = (1, 10**3, 10**6, 10**9, 10**12) if smaller.unit else (1,)
    scaled = (smaller._replace(value=float(smaller.value) * scale, unit="") for scale in scales)
    units_agree = (
        any(unit.isalpha() or not unit for unit in (first.unit, second.unit)) or first.unit == second.unit
    )
    return same_value(first, second) or (
        units_agree and any(same_value(value, larger._replace(unit="")) for value in scaled)
    )


def _are_rivals(source: Wording, old: _Mention, target: Wording, new: _Mention) -> bool:
    first, second = old.quantity, new.quantity
    if first.unit != second.unit and (first.unit in _CALENDAR or second.unit in _CALENDAR):
        return False
    if first.unit in _CALENDAR and (first.vague or second.vague):
        return False
    if first.vague and second.vague and first.unit != second.unit:
        return False
    if old.excused or new.excused:
        return source.is_linked(old.tokens, new.tokens) and first.value != second.value
    return bool(first.unit and first.unit == second.unit) or source.in_same_place(
        old.tokens, target, new.tokens
    )


def _proof(first: Quantity, second: Quantity) -> Proof:
    if first.approximate or second.approximate or is_rounding(first, second):
        return Proof.NOT_SAME
    return Proof.NEITHER_FOLLOWS if first.vague or second.vague else Proof.CONTRADICTION


def _flag(wording: Wording, mention: _Mention) -> str:
    """A month or a weekday in words is a name."""
    is_name = mention.quantity.unit in _CALENDAR and wording.word(mention.tokens.start).isalpha()
    return "name" if is_name else "number"
