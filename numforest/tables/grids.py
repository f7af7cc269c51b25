"""Pairs from rows of cells: separated text, or a spreadsheet."""

import logging
from collections.abc import Iterator
from itertools import chain, count, islice

from numforest.errors import InputError
from numforest.tables.columns import Layout, Plan, plan_after, plan_table
from numforest.tables.headings import SAMPLE, Extra, ends_sentence
from numforest.tables.pair import Pair, checked, faulty
from numforest.tables.rows import Row

_LONGEST_HEADING = 60


def pairs_of_rows(rows: Iterator[Row], layout: Layout, extra: Extra, separator: str) -> Iterator[Pair]:
    """Yield a pair for each row below the header. `separator` is what stood between the cells."""
    if not (first_rows := list(islice(rows, SAMPLE))):
        return
    plan = plan_table(first_rows, layout, extra)
    above = plan.header.line if plan.header else 0
    are_named = {"source", "target"} <= layout.columns.keys() or (plan.header and plan.width > 3)
    may_be_ragged = separator == "\t" and are_named
    positions, is_ragged = count(), False
    for row in chain((row for row in first_rows if row.line > above), rows):
        is_brief = len(row.cells[0]) <= _LONGEST_HEADING and max(map(len, row.cells)) <= _LONGEST_HEADING
        if (is_brief or (plan.header and row.cells == plan.header.cells)) and (
            following := plan_after(row, plan, layout, extra)
        ):
            plan = following
        elif not row.problem and _fits(row, plan):
            yield _pair(next(positions), row, plan, extra)
        elif not row.problem and may_be_ragged and _has_other_columns(row, plan):
            if not is_ragged:
                notice = (
                    "Line %d has %d columns, not %d; the chosen ones are read, there and in others like it."
                )
                logging.getLogger("numforest").warning(notice, row.line, row.filled, plan.width)
            is_ragged = True
            yield _pair(next(positions), row, plan, extra)
        else:
            _check_no_header_joined(row, plan)
            yield _misfit(next(positions), row, plan, separator)


def _fits(row: Row, plan: Plan) -> bool:
    # Spare empty cells are harmless, unless the last column may be empty: a stray separator looks the same.
    ends_in_side = plan.width - 1 in (plan.columns["source"], plan.columns["target"])
    n_cells = len(row.cells)
    has_width = n_cells in (plan.width, plan.padded_width) or (n_cells > plan.width and ends_in_side)
    return has_width and row.filled <= plan.width


def _has_other_columns(row: Row, plan: Plan) -> bool:
    """Whether a row differs by whole columns at its end, as the STS benchmark's credits make some do.

    A difference of one cell, an empty cell or a side that ends further on means a stray or lost tab.
    """
    cells = row.cells[: row.filled]
    if max(plan.columns.values()) >= len(cells) or abs(len(cells) - plan.width) < 2:
        return False
    are_whole = all(ends_sentence([cells[plan.columns[role]]]) for role in ("source", "target"))
    is_cut = len(cells) > plan.width and cells[-1].endswith((".", "?", "!")) and not are_whole
    return not is_cut and all(cell.strip() for cell in cells)


def _check_no_header_joined(row: Row, plan: Plan) -> None:
    """`cat` joins a header to the row above if that has no line end, and the columns may have changed."""
    headings = plan.header.cells if plan.header else []
    tail = row.cells[len(headings) :]
    if tail and len(tail) == len(headings) - 1 and all(cell.strip() and cell in headings for cell in tail):
        raise InputError(
            "a header is joined to the end of this row; put it on a line of its own", line=row.line
        )


def _pair(position: int, row: Row, plan: Plan, extra: Extra) -> Pair:
    cells, columns = row.cells, plan.columns
    own_id = cells[columns["id"]].strip() if "id" in columns else ""
    more = tuple(cells[columns[role]].strip() for role in extra)
    source, target = cells[columns["source"]], cells[columns["target"]]
    return checked(Pair(own_id or str(position), source, target, row.line, more))


def _misfit(position: int, row: Row, plan: Plan, separator: str) -> Pair:
    problem = (
        row.problem or f"expected {plan.width} columns separated by {separator!r}, found {len(row.cells)}"
    )
    own_id = row.cells[0].strip() if plan.columns.get("id") == 0 and len(row.cells) > 1 else ""
    text = row.cells[0] if row.problem else separator.join(row.cells)
    return faulty(own_id or str(position), text, "", row.line, problem)
