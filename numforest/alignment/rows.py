"""Pairs from what Python users hold: tuples, data frames, dict rows and numpy rows."""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice, starmap
from typing import Any

import numpy as np

from numforest.alignment.objects import is_nltk_tree
from numforest.alignment.stream import with_id
from numforest.errors import InputError
from numforest.tables.headings import SAMPLE, find_columns, names_sides

Column = str | int | None


def as_pairs(table: Any, chosen: Mapping[str, Column]) -> Iterator[tuple[Any, ...]]:
    """Yield (source, target, id). `chosen` may give a role a column's name, or its number from 1.

    Plain tuples and lists are in that order. In other rows, columns are found as in a file.
    """
    columns = {role: str(column) for role, column in chosen.items() if column is not None}
    rows = _rows(table)
    for first in rows:
        rows = chain([first], rows)
        if columns or _has_columns(first):
            yield from _by_columns(rows, columns)
        else:
            yield from starmap(with_id, enumerate(rows))
        return


def _rows(table: Any) -> Iterator[Any]:
    if hasattr(table, "itertuples"):  # pandas
        headings = list(table.columns)
        if len(set(headings)) < len(headings):
            raise InputError(f"two columns have the same name: {headings!r:.200}")
        return (dict(zip(headings, row, strict=True)) for row in table.itertuples(index=False, name=None))
    if hasattr(table, "iter_rows"):  # Polars
        return table.iter_rows(named=True)
    if hasattr(table, "to_batches"):  # Arrow
        return chain.from_iterable(batch.to_pylist() for batch in table.to_batches(SAMPLE))
    if isinstance(table, Mapping):  # whole columns, as in a batch of `datasets`
        return _rows_of_columns(table)
    if isinstance(table, str | bytes) or not (isinstance(table, Iterable) or hasattr(table, "__getitem__")):
        raise InputError(f"expected pairs, rows or a data frame, not {type(table).__name__}")
    return iter(table)


def _rows_of_columns(table: Mapping[Any, Any]) -> Iterator[dict[Any, Any]]:
    for name, column in table.items():
        if isinstance(column, str) or hasattr(column, "column_names") or not hasattr(column, "__len__"):
            raise InputError(
                f"expected a column under {name!r:.60}, not {type(column).__name__}; give a list of rows, "
                "or one split of a data set"
            )
    if len({len(column) for column in table.values()}) > 1:
        raise InputError("the columns differ in length")
    return (dict(zip(table, row, strict=True)) for row in zip(*table.values(), strict=True))


def _has_columns(row: Any) -> bool:
    named_tuple = isinstance(row, tuple) and names_sides(getattr(row, "_fields", ()))
    return named_tuple or hasattr(row, "keys") or isinstance(row, np.ndarray | np.void)


def _by_columns(rows: Iterator[Any], chosen: Mapping[str, str]) -> Iterator[tuple[Any, ...]]:
    cells = starmap(_cells, enumerate(rows))
    head = list(islice(cells, SAMPLE))
    names = list(dict.fromkeys(name for row in head for name in row))
    headings = [name if isinstance(name, str) else "" for name in names]
    try:
        columns = find_columns(headings, [list(map(row.get, names)) for row in head], chosen)
    except InputError as error:
        raise InputError(re.sub(r"--(\w+)-column", r"\1_column=", error.problem)) from None
    if columns == {"source": 0, "target": 1} and headings == ["", "", ""] and _are_distinct(head, names[2]):
        columns["id"] = 2  # as in a tuple
    keys = {role: names[column] for role, column in columns.items()}
    for position, row in enumerate(chain(head, cells)):
        own_id = row.get(keys["id"]) if "id" in keys else None
        has_id = own_id is not None and str(own_id) not in ("", "nan", "<NA>")
        yield row.get(keys["source"]), row.get(keys["target"]), own_id if has_id else position


def _are_distinct(rows: list[dict[Any, Any]], name: Any) -> bool:
    return len({str(row.get(name)) for row in rows}) == len(rows)


def _cells(position: int, row: Any) -> dict[Any, Any]:
    """Return a row's cells by name, or by number where they have none."""
    if isinstance(row, np.void) and row.dtype.names:
        return dict(zip(row.dtype.names, row.tolist(), strict=True))
    if hasattr(row, "_asdict"):
        return row._asdict()
    if hasattr(row, "keys"):
        cells = dict(row)
        if isinstance(cells.get("translation"), Mapping):  # how `datasets` holds a parallel corpus
            cells |= cells.pop("translation")
        return cells
    if isinstance(row, np.ndarray | tuple | list) and not is_nltk_tree(row):
        return dict(enumerate(row.tolist() if isinstance(row, np.ndarray) else row))
    raise InputError(f"row {position} is a {type(row).__name__}, which has no columns")
