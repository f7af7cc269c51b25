"""Users' pairs of sentences: a table (TSV, CSV, `|||` lines, JSONL) or two parallel files.

A fault of the whole file raises InputError. A fault of one row gives a Pair with a `problem`, in its place.
"""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice, zip_longest
from typing import Any, NamedTuple, TypeVar

from numforest.errors import InputError
from numforest.files import DAMAGED, FilePath, is_damaged, mark_damage, numbered_lines
from numforest.tables.columns import Extra, Layout, Plan, match_headings, plan_table
from numforest.tables.rows import SEPARATORS, Line, Row, split_rows
from numforest.tables.separators import detect_format

__all__ = ["Layout", "Pair", "checked", "in_step", "read_pairs", "read_parallel"]

Item = TypeVar("Item")

_SAMPLE = 200  # rows from which a table's layout is worked out
_EXCEL_SEPARATOR = re.compile(r'"?sep=([,;\t])"?')


class Pair(NamedTuple):
    """A side is text or, from JSONL, a list of tokens. Without an id of its own a pair has its position."""

    id: str
    source: str | list[str]
    target: str | list[str]
    line: int
    extra: tuple[str, ...] = ()
    problem: str | None = None


def read_pairs(path: FilePath, layout: Layout | None = None, extra: Extra | None = None) -> Iterator[Pair]:
    """Yield the pairs of a table, skipping blank lines, its header and any title above that.

    `extra` asks for more columns, as role -> usual headings in lower-case letters, such as
    {"label": ["label", "quality"]}. Their cells are in `Pair.extra`, in the same order.
    """
    try:
        pairs = _read_table(path, layout or Layout(), extra or {})
        first = next(pairs, None)
    except InputError as error:
        raise error.at(path, error.line) from None
    if first is None:
        raise InputError("there are no pairs in it", path)
    yield first
    yield from pairs


def read_parallel(source_path: FilePath, target_path: FilePath) -> Iterator[Pair]:
    """Yield line k of one file with line k of the other. Blank lines keep their place."""
    unit = "lines (blank ones count)"
    lines = in_step(
        numbered_lines(source_path, "surrogateescape"),
        numbered_lines(target_path, "surrogateescape"),
        source_path,
        target_path,
        unit,
    )
    for (number, source), (_, target) in lines:
        yield checked(Pair(str(number - 1), source, target, number))


def in_step(
    sources: Iterable[Item], targets: Iterable[Item], source_path: FilePath, target_path: FilePath, unit: str
) -> Iterator[tuple[Item, Item]]:
    """Zip the contents of two files, which must be equally long and not empty."""
    n_sources = n_targets = 0
    for source, target in zip_longest(sources, targets):
        n_sources += source is not None
        n_targets += target is not None
        if source is not None and target is not None:
            yield source, target
    if n_sources != n_targets:
        raise InputError(
            f"the files differ in their number of {unit}: "
            f"{source_path} has {n_sources} and {target_path} has {n_targets}"
        )
    if not n_sources:
        raise InputError("the file is empty", source_path)


def _read_table(path: FilePath, layout: Layout, extra: Extra) -> Iterator[Pair]:
    lines = numbered_lines(path, "surrogateescape")
    head = list(islice(lines, _SAMPLE))
    while not any(text.strip() for _, text in head):
        if not (head := list(islice(lines, _SAMPLE))):
            return
    format = layout.format
    if declared := _EXCEL_SEPARATOR.fullmatch(head[0][1]):
        format = format or next(name for name, separator in SEPARATORS.items() if separator == declared[1])
        head[0] = (head[0][0], "")
    format = format or detect_format(path, [text for _, text in head if text.strip()])
    lines = chain(head, lines)
    if format == "jsonl":
        yield from _read_objects(lines, layout, extra)
        return
    rows = split_rows(lines, format)
    if not (first_rows := list(islice(rows, _SAMPLE))):
        return
    plan = plan_table(first_rows, layout, extra)
    body: Iterable[Row] = chain(first_rows, rows)
    if header := plan.header:  # Files joined by `cat` repeat it.
        body = (row for row in body if row.line > header.line and row.cells != header.cells)
    for position, row in enumerate(body):
        yield _pair_of_row(position, row, plan, extra, SEPARATORS[format])


def _pair_of_row(position: int, row: Row, plan: Plan, extra: Extra, separator: str) -> Pair:
    cells, columns, problem = row.cells, plan.columns, row.problem
    # Spare empty cells are harmless, unless the last column may be empty: a stray separator looks the same.
    ends_in_side = plan.width - 1 in (columns["source"], columns["target"])
    fits = len(cells) in (plan.width, plan.padded_width) or (len(cells) > plan.width and ends_in_side)
    if not problem and not (fits and row.filled <= plan.width):
        problem = f"expected {plan.width} columns separated by {separator!r}, found {len(cells)}"
    if problem:
        own_id = cells[0].strip() if columns.get("id") == 0 and len(cells) > 1 else ""
        text = mark_damage(separator.join(cells))
        return Pair(mark_damage(own_id) or str(position), text, "", row.line, problem=problem)
    own_id = cells[columns["id"]].strip() if "id" in columns else ""
    more = tuple(cells[columns[role]].strip() for role in extra)
    source, target = cells[columns["source"]], cells[columns["target"]]
    return checked(Pair(own_id or str(position), source, target, row.line, more))


def _read_objects(lines: Iterator[Line], layout: Layout, extra: Extra) -> Iterator[Pair]:
    objects = ((number, text, _parse_object(text)) for number, text in lines if text.strip())
    head = list(islice(objects, _SAMPLE))
    names = list(dict.fromkeys(name for _, _, fields in head for name in fields or ()))
    keys = {role: names[n] for role, n in match_headings(names, layout.columns, extra).items()}
    for role in ("source", "target", *extra, *layout.columns):
        if role not in keys:
            found = (
                f"the keys are {names[:20]}; name one with --{role}-column" if names else "this is not JSONL"
            )
            raise InputError(f"found no key for the {role}: {found}")
    for position, (number, text, fields) in enumerate(chain(head, objects)):
        own_id = (fields or {}).get(keys.get("id", "id"))
        pair_id = str(position) if own_id in (None, "") else str(own_id)
        problem = "not a JSON object" if fields is None else _missing_field(fields, keys, extra)
        if fields is None or problem:
            yield Pair(mark_damage(pair_id), mark_damage(text), "", number, problem=mark_damage(problem))
        else:
            more = tuple(str(fields[keys[role]]) for role in extra)
            yield checked(Pair(pair_id, fields[keys["source"]], fields[keys["target"]], number, more))


def _parse_object(text: str) -> dict[str, Any] | None:
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def _missing_field(fields: dict[str, Any], keys: dict[str, str], extra: Extra) -> str:
    for role in ("source", "target", *extra):
        value = fields.get(keys[role])
        if value is None:
            return f'"{keys[role]}" is missing or null'
        is_tokens = isinstance(value, list) and all(isinstance(token, str) for token in value)
        if role not in extra and not (isinstance(value, str) or is_tokens):
            return f'"{keys[role]}" is neither text nor a list of tokens'
    return ""


def checked(pair: Pair) -> Pair:
    """Return `pair`, with a problem if it holds bytes that were not UTF-8."""
    source, target = (
        side if isinstance(side, str) else " ".join(side) for side in (pair.source, pair.target)
    )
    if not any(map(is_damaged, (pair.id, source, target))):
        return pair
    return Pair(mark_damage(pair.id), mark_damage(source), mark_damage(target), pair.line, problem=DAMAGED)
