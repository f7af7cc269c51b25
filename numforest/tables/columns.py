"""Which row of a table is its header, and so how its rows are read.

What is certain is taken, what is likely is taken and said, and the rest is refused with the option to use.
"""

import logging
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from numforest.errors import InputError
from numforest.tables.headings import (
    NUMBER,
    UNSPACED_PROSE,
    Columns,
    Extra,
    are_ids,
    chosen_headings,
    counts_columns,
    ends_sentence,
    find_columns,
    holds_prose,
    match_headings,
    names_sides,
    usual_sides,
)
from numforest.tables.rows import Row

log = logging.getLogger("numforest")

_HEADING_WORD = re.compile(
    r"\b(source|target|src|tgt|sentences?|sent|text|original|simple|simplified|complex|paraphrase|summary"
    r"|translation|reference|input|output|before|after|left|right|english|col|column|id|label|version)\d*\b"
)
MAX_TITLE_ROWS = 20


@dataclass(frozen=True)
class Layout:
    """What the user says about a table of pairs; anything left out is worked out from its first rows.

    format   jsonl, tsv, quoted-tsv, pipes, csv or semicolons
    header   whether the first row names the columns
    columns  role (source, target, id, or an extra one) -> a heading, or a number from 1
    """

    format: str | None = None
    header: bool | None = None
    columns: Mapping[str, str] = field(default_factory=dict)


class Plan(NamedTuple):
    header: Row | None  # The pairs begin below it.
    columns: Columns
    width: int  # cells in a row, without empty ones at its end
    padded_width: int  # and with them
    has_prose: bool  # In a list of words, "old" and "new" are a pair.


def plan_table(rows: Sequence[Row], layout: Layout, extra: Extra) -> Plan:
    """Work out a table's plan from its first rows. Errors carry a line but no path."""
    if not (sound := [row for row in rows if not row.problem]):
        raise InputError(f"no row can be read: {rows[0].problem}", line=rows[0].line)
    header = None if layout.header is False else _find_header(sound, layout)
    body = [row for row in sound if header is None or row.line > header.line]
    if header:
        if _has_row_names(header, body):
            header = header._replace(cells=["", *header.cells])
        width, padded_width = max(2, header.filled), max(2, len(header.cells))
    else:
        width = _commonest([max(2, row.filled) for row in body if len(row.cells) > 1])
        padded_width = _commonest([len(row.cells) for row in body if len(row.cells) >= width])
    numbers = [int(choice) for choice in layout.columns.values() if choice.strip().isdecimal()]
    width = min(max([width, *numbers]), max(width, padded_width))
    headings = [*(header.cells if header else ()), *[""] * width][:width]
    sample = [row.cells for row in body if len(row.cells) in (width, padded_width)]
    columns = find_columns(headings, sample, layout.columns, extra)
    return Plan(header, columns, width, padded_width, holds_prose(sample, columns["source"]))


def plan_after(row: Row, plan: Plan, layout: Layout, extra: Extra) -> Plan | None:
    """Return the plan for the rows below `row` if it is a further header, as in files joined by `cat`."""
    old = [cell.strip().casefold() for cell in plan.header.cells] if plan.header else []
    cells = ["", *row.cells] if old[:1] == [""] and len(row.cells) == len(old) - 1 else row.cells  # from R
    new = [cell.strip().casefold() for cell in cells]
    if old == new:
        return plan
    if all(n < len(old) and new.count(old[n]) == 1 for n in plan.columns.values()):
        columns = {role: new.index(old[n]) for role, n in plan.columns.items()}
    elif layout.header is False or not plan.has_prose or not names_sides(cells):
        return None
    else:
        columns = match_headings(cells, [], {}, extra)
        if not old or layout.columns or not columns.keys() >= {"source", "target", *extra}:
            advice = "give each table by itself" + ("" if old else ", or pass --no-header if this is a pair")
            raise InputError(
                f"{cells!r:.200} looks like the header of another table; {advice}", line=row.line
            )
    log.warning("Line %d is read as the header of the rows below it.", row.line)
    header = Row(row.line, cells)
    return Plan(header, columns, header.filled, len(cells), plan.has_prose)


def _find_header(rows: Sequence[Row], layout: Layout) -> Row | None:
    for position, row in enumerate(rows[:MAX_TITLE_ROWS]):
        if names_sides(row.cells) or chosen_headings(row.cells, layout.columns):
            _skip_titles(rows[:position], row)
            return row
    position = next((n for n, row in enumerate(rows) if row.filled > 1), 0)
    first, rest = rows[position], rows[position + 1 :]
    has_text = any(cell and not NUMBER.fullmatch(cell) for row in rest for cell in row.cells)
    if layout.header or (has_text and counts_columns(first.cells[: first.filled])):
        _skip_titles(rows[:position], first)
        return first
    if rest and _may_be_header(first, rest):
        cells = first.cells[: first.filled]
        raise InputError(f"is {cells!r:.200} a header? Pass --header or --no-header", line=first.line)
    if position and len(rows[0].cells) > 1 and not ends_sentence(rows[0].cells):
        raise InputError(
            "this could be a title or a pair with an empty side; "
            "remove it, or pass --no-header if it is a pair",
            line=rows[0].line,
        )
    return None


def _skip_titles(titles: Sequence[Row], header: Row) -> None:
    for title in titles:
        if title.filled >= max(2, header.filled):
            raise InputError(
                f"this could be a pair or a title, as the header is on line {header.line}; "
                "remove it, or pass --no-header if every row is a pair",
                line=title.line,
            )
    if titles:
        log.warning("Skipping the title above the header on line %d.", header.line)


def _has_row_names(header: Row, body: Sequence[Row]) -> bool:
    """Whether every row starts with a name for which the header has no cell, as R's `write.table` has it."""
    body = [row for row in body if row.cells != header.cells]
    if not body or any(len(row.cells) != len(header.cells) + 1 for row in body):
        return False
    sample = [row.cells for row in body]
    names = [cells[0] for cells in sample]
    if not any(cells[-1].strip() for cells in sample) or holds_prose(sample, 0):
        return False
    if header.cells[0].strip().casefold() == "id" and holds_prose(sample, 1):
        return False  # It is the last column that has no heading.
    sides = usual_sides(header.cells)
    misses_prose = not (sides and all(holds_prose(sample, n) for n in sides))
    return misses_prose and (all(map(str.isdecimal, names)) or (len(body) > 1 and are_ids(names, len(body))))


def _may_be_header(first: Row, rest: Sequence[Row]) -> bool:
    """Whether a first row is unlike the others in the way that a header is."""
    if not _is_terse(first) or any(map(NUMBER.fullmatch, first.cells)):
        return False
    words = [set(cell.casefold().replace("_", " ").split()) for cell in first.cells if cell.strip()]
    n_names = sum(bool(_HEADING_WORD.search(" ".join(cell))) for cell in words)
    below = zip(*(row.cells for row in rest if len(row.cells) >= first.filled), strict=False)
    if n_names > 1 or any(all(map(NUMBER.fullmatch, column)) for column in below):
        return True
    # "Bees hum" and "Bees buzz" are a pair, but "Draft 1" and "Draft 2" may not be.
    shared, every = set.intersection(*words), set.union(*words)
    is_pair = shared and not n_names and all(len(word) > 1 for word in every - shared)
    return len(words) > 1 and not is_pair and 2 * sum(map(_is_terse, rest)) <= len(rest)


def _is_terse(row: Row) -> bool:
    return not ends_sentence(row.cells) and all(
        len(cell) < 40 and len(cell.split()) <= 3 and not UNSPACED_PROSE.search(cell) for cell in row.cells
    )


def _commonest(widths: Sequence[int]) -> int:
    """The commonest width, and of equals the least: a stray separator only ever adds cells."""
    counts = Counter(widths)
    return min(counts, key=lambda width: (-counts[width], width), default=2)
