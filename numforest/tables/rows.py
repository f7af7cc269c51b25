"""Lines and rows of users' text files. A fault in one row stays in that row."""

import csv
import logging
import re
from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

SEPARATORS = {"tsv": "\t", "quoted-tsv": "\t", "pipes": "|||", "csv": ",", "semicolons": ";"}

# A quoted cell with doubled quotes inside, or a row of nothing but quoted cells.
_SPREADSHEET_QUOTING = re.compile(r'(^|\t)"[^"\t]*(""[^"\t]*)+"(\t|$)|^"[^"]*"(\t"[^"]*")+$')
_MAX_ROW_LINES = 200_000  # A cell may hold a whole document.
MAX_ROW_CHARACTERS = 30_000_000

Line = tuple[int, str]


class Row(NamedTuple):
    line: int
    cells: list[str]
    problem: str | None = None

    @property
    def filled(self) -> int:
        """The number of cells up to the last that holds anything."""
        return next((n for n in range(len(self.cells), 0, -1) if self.cells[n - 1].strip()), 0)


def split_rows(lines: Iterator[Line], format: str) -> Iterator[Row]:
    """Yield the rows that hold anything."""
    separator = SEPARATORS[format]
    if format == "tsv":
        rows = _tab_rows(lines)
    elif format == "pipes":
        rows = (Row(number, [cell.strip() for cell in line.split(separator)]) for number, line in lines)
    else:
        rows = _quoted_rows(lines, separator)
    return (row for row in rows if row.filled)


def _tab_rows(lines: Iterator[Line]) -> Iterator[Row]:
    warned = False
    for number, line in lines:
        if '"' in line and not warned and _SPREADSHEET_QUOTING.search(line):
            warned = True
            logging.getLogger("numforest").warning(
                "Line %d is quoted as by a spreadsheet, but TSV has no quoting, so the quotes stay; "
                "to remove them, pass --input-format quoted-tsv.",
                number,
            )
        yield Row(number, line.split("\t"))


def _quoted_rows(lines: Iterator[Line], separator: str) -> Iterator[Row]:
    """Read CSV. A stray quote spoils its own line only: the lines that it swallowed are read again."""
    taken: list[Line] = []
    again: deque[Line] = deque()

    def feed() -> Iterator[str]:
        while len(taken) < _MAX_ROW_LINES and (line := again.popleft() if again else next(lines, None)):
            taken.append(line)
            yield line[1] + "\n"

    csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW_CHARACTERS))
    while True:
        try:
            for cells in csv.reader(feed(), delimiter=separator, skipinitialspace=True, strict=True):
                if len(cells) == 1 < len(taken):
                    raise csv.Error("a quote is closed only on a later line")
                yield Row(taken[0][0], cells)
                taken.clear()
            return
        except csv.Error as error:
            yield Row(taken[0][0], [taken[0][1]], f"not valid CSV ({error}); check its quotes")
            again.extendleft(reversed(taken[1:]))
            taken.clear()
