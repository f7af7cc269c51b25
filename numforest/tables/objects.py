"""Pairs from rows with named fields: JSONL and Parquet."""

import json
from collections.abc import Iterator, Mapping
from itertools import chain, islice
from typing import Any, NamedTuple

from numforest.errors import InputError
from numforest.files import Overlong
from numforest.tables.headings import SAMPLE, Extra, find_columns, match_headings
from numforest.tables.pair import Pair, checked, faulty
from numforest.tables.rows import TOO_LONG, Line

Fields = dict[str, Any]


class _Object(NamedTuple):
    line: int
    text: str  # what an error shows of it
    fields: Fields | None


def pairs_of_jsonl(lines: Iterator[Line], chosen: Mapping[str, str], extra: Extra) -> Iterator[Pair]:
    """Keys have no order, so a role must be found by its name."""
    objects = (_Object(number, text, _parse_object(text)) for number, text in lines if text.strip())
    head = list(islice(objects, SAMPLE))
    names, sample = _as_table([item.fields for item in head if item.fields])
    keys = {role: names[n] for role, n in match_headings(names, sample, chosen, extra).items()}
    keys |= {role: choice for role, choice in chosen.items() if choice in names}  # A key may be a number.
    for role in ("source", "target", *extra, *chosen):
        if role not in keys:
            found = f"the keys are {names!r:.500}; name one with --{role}-column"
            raise InputError(f"found no key for the {role}: {found if names else 'this is not JSONL'}")
    for position, item in enumerate(chain(head, objects)):
        yield _pair(position, item, keys, extra)


def pairs_of_fields(rows: Iterator[Fields], chosen: Mapping[str, str], extra: Extra) -> Iterator[Pair]:
    """Read rows that all have the same fields in the same order. A pair's line is its row, from 1."""
    if not (head := list(islice(rows, SAMPLE))):
        return
    names, sample = _as_table(head)
    keys = {role: names[n] for role, n in find_columns(names, sample, chosen, extra).items()}
    for position, fields in enumerate(chain(head, rows)):
        yield _pair(position, _Object(position + 1, "", fields), keys, extra)


def _as_table(rows: list[Fields]) -> tuple[list[str], list[list[Any]]]:
    names = list(dict.fromkeys(name for fields in rows for name in fields))
    return names, [[fields.get(name) for name in names] for fields in rows]


def _pair(position: int, item: _Object, keys: Mapping[str, str], extra: Extra) -> Pair:
    number, text, fields = item
    if fields is None:
        return faulty(
            str(position), text, "", number, TOO_LONG if isinstance(text, Overlong) else "not a JSON object"
        )
    own_id = fields.get(keys.get("id", "id"))
    pair_id = str(position) if own_id in (None, "") else str(own_id)
    if problem := _missing_field(fields, keys, extra):
        return faulty(pair_id, text, "", number, problem)
    more = tuple(str(fields[keys[role]]) for role in extra)
    return checked(Pair(pair_id, fields[keys["source"]], fields[keys["target"]], number, more))


def _parse_object(text: str) -> Fields | None:
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def _missing_field(fields: Fields, keys: Mapping[str, str], extra: Extra) -> str:
    for role in ("source", "target", *extra):
        value = fields.get(keys[role])
        if value is None:
            return f'"{keys[role]}" is missing or null'
        is_tokens = isinstance(value, list) and all(isinstance(token, str) for token in value)
        if role not in extra and not (isinstance(value, str) or is_tokens):
            return f'"{keys[role]}" is neither text nor a list of tokens'
    return ""
