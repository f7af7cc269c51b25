"""Tab-separated files, whose quotes are text in a corpus but are quoting when a spreadsheet saves one.

A program that quotes does it to every cell with a quote in it, and doubles that quote. So `"Go," he said.`
shows a file without quoting, and `"He said ""go""."` one with it. A cell like `"Go."` alone shows nothing.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from numforest.tables.headings import NUMBER, names_sides
from numforest.tables.rows import MAX_ROW_LINES, Line, Row, plain_row, quoted_rows, with_doubled_quotes

_CELL = re.compile(r'(?:"((?:[^"]++|"")*+)"|([^\t\n]*+))([\t\n])')
_NOT_TEXT = ("", "NA", "TRUE", "FALSE")
_WINDOW = 1000  # lines read ahead of a quote, to tell what it is


class _Cell(NamedTuple):
    text: str
    is_quoted: bool


def tab_rows(lines: Iterator[Line]) -> Iterator[Row]:
    """Yield the rows. The quoting is told at the first quotes that show it, however far down they are."""
    widths: Counter[int] = Counter()
    has_bare_commas = False
    for line in lines:
        if '"' not in line[1]:
            row = plain_row(line, "\t")
            widths[len(row.cells)] += 1
            has_bare_commas = has_bare_commas or ", " in line[1]
            yield row
            continue
        window = _window(line, lines)
        is_quoted = _is_quoted(_read_as_quoted(window), widths, has_bare_commas)
        if is_quoted:
            yield from quoted_rows(chain(window, lines), "\t")
        else:
            yield from (plain_row(line, "\t") for line in chain(window, () if is_quoted is None else lines))


def _window(first: Line, lines: Iterator[Line]) -> list[Line]:
    """Read ahead, and then on to the end of a quoted cell that may be open."""
    window = [first, *islice(lines, _WINDOW)]
    n_quotes = sum(text.count('"') for _, text in window)
    while n_quotes % 2 and len(window) < MAX_ROW_LINES and (line := next(lines, None)):
        window.append(line)
        n_quotes += line[1].count('"')
    return window


def _read_as_quoted(window: Sequence[Line]) -> list[list[_Cell]]:
    rows: list[list[_Cell]] = [[]]
    for found in _CELL.finditer("".join(with_doubled_quotes(text, "\t") + "\n" for _, text in window)):
        quoted, bare, end = found.groups()
        rows[-1].append(_Cell(bare, False) if quoted is None else _Cell(quoted, True))
        if end == "\n":
            rows.append([])
    return [row for row in rows if any(cell.text for cell in row)]


def _is_quoted(rows: list[list[_Cell]], above: Counter[int], has_bare_commas: bool) -> bool | None:
    """Weigh the signs of quoting against those of none. `above` counts the earlier rows by width."""
    widths = above + Counter(map(len, rows))
    width = max((width for width in widths if width > 1), key=widths.__getitem__, default=2)
    signs = Counter(_sign(cell, fits=len(row) == width) for row in rows for cell in row)
    if signs[True] or signs[False]:
        return signs[True] > signs[False]
    quoted, bare = ([c.text for row in rows for c in row if c.is_quoted == is_so] for is_so in (True, False))
    # R and some exports quote all text, the header's too.
    if rows and all(cell.is_quoted for cell in rows[0]) and names_sides([cell.text for cell in rows[0]]):
        return True
    if max(above, default=1) == 1 and all(NUMBER.fullmatch(text) or text in _NOT_TEXT for text in bare):
        return True
    # Excel also quotes exactly the cells with a comma.
    if not has_bare_commas and all("," in text for text in quoted) and not any(", " in text for text in bare):
        return True
    return None  # These rows show neither.


def _sign(cell: _Cell, fits: bool) -> bool | None:
    if not cell.is_quoted:
        return False if '"' in cell.text else None
    if "\t" in cell.text or "\n" in cell.text:  # Or else two stray quotes have swallowed what lay between.
        return fits and ('""' in cell.text or not ("\t" in cell.text and "\n" in cell.text))
    return True if '""' in cell.text else None
