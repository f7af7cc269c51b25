"""Lines and rows of users' text files. A fault in one row stays in that row."""

import csv
import re
from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

from numforest.files import Overlong

SEPARATORS = {"tsv": "\t", "quoted-tsv": "\t", "pipes": "|||", "csv": ",", "semicolons": ";", "spaces": " "}

MAX_ROW_LINES = 200_000  # A cell may hold a whole document.
MAX_ROW_CHARACTERS = 30_000_000
TOO_LONG = f"the line is longer than the limit of {MAX_ROW_CHARACTERS:,} characters"

Line = tuple[int, str]


class Row(NamedTuple):
    line: int
    cells: list[str]
    problem: str | None = None

    @property
    def filled(self) -> int:
        """The number of cells up to the last that holds anything."""
        return next((n for n in range(len(self.cells), 0, -1) if self.cells[n - 1].strip()), 0)


def plain_row(line: Line, separator: str) -> Row:
    """Split a line in which quotes are text."""
    number, text = line
    if isinstance(text, Overlong):
        return Row(number, [text], TOO_LONG)
    cells = text.split(separator)
    return Row(number, cells if separator == "\t" else [cell.strip() for cell in cells])


def quoted_rows(lines: Iterator[Line], separator: str) -> Iterator[Row]:
    """Read CSV. A stray quote spoils its own line only: the lines that it swallowed are read again."""
    taken: list[Line] = []
    again: deque[Line] = deque()

    def feed() -> Iterator[str]:
        while len(taken) < MAX_ROW_LINES and (line := again.popleft() if again else next(lines, None)):
            taken.append(line)
            if isinstance(line[1], Overlong):
                raise csv.Error(TOO_LONG)
            yield with_doubled_quotes(line[1], separator) + "\n"

    csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW_CHARACTERS))
    while True:
        try:
            padded = separator != "\t"  # People type a space after a comma.
            for cells in csv.reader(feed(), delimiter=separator, skipinitialspace=padded, strict=True):
                if len(cells) == 1 < len(taken):
                    raise csv.Error("a quote is closed only on a later line")
                yield Row(taken[0][0], cells)
                taken.clear()
            return
        except csv.Error as error:
            number, text = taken[0]
            problem = TOO_LONG if isinstance(text, Overlong) else f"not valid CSV ({error}); check its quotes"
            yield Row(number, [text], problem)
            again.extendleft(reversed(taken[1:]))
            taken.clear()


def with_doubled_quotes(line: str, separator: str) -> str:
    """Turn a row in the quoting of R's `write.table`, which puts a backslash before a quote, into CSV's."""
    if '\\"' not in line:
        return line
    cell = rf'(?:"(?:\\"|[^"])*+"|[^"{separator}]*+)'
    return line.replace('\\"', '""') if re.fullmatch(f"{cell}(?:{separator}{cell})*+", line) else line
