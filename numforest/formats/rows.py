"""Lines and rows of users' text files. A fault in one row stays in that row."""

import csv
import io
import re
from collections import deque
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import PurePath
from typing import NamedTuple

from numforest.errors import InputError
from numforest.files import FilePath, open_bytes

SEPARATORS = {"tsv": "\t", "pipes": "|||", "csv": ",", "semicolons": ";"}

# Prose puts a space after its commas and semicolons, or digits on both sides.
_SEPARATING = {
    "tsv": re.compile("\t"),
    "pipes": re.compile(r"\|\|\|"),
    "csv": re.compile(r'",|(?<!\d),(?! )|,(?![ \d])'),
    "semicolons": re.compile(r'";|;(?! )'),
}
_QUOTED = re.compile(r'"[^"]*"')
_SURROGATE = re.compile("[\ud800-\udfff]")

Line = tuple[int, str]


class Row(NamedTuple):
    line: int
    cells: list[str]
    problem: str | None = None

    @property
    def filled(self) -> int:
        """The number of cells up to the last that holds anything."""
        return next((n for n in range(len(self.cells), 0, -1) if self.cells[n - 1].strip()), 0)


def text_lines(path: FilePath) -> Iterator[Line]:
    """Yield numbered lines. Bytes that are not UTF-8 become surrogates, for `is_damaged` to find."""
    with open_bytes(path) as stream:
        first = stream.readline()
        if first.startswith((b"\xff\xfe", b"\xfe\xff", b"\x1f\x8b", b"PK\x03\x04")) or b"\0" in first:
            raise InputError("this is not UTF-8 text; save it as UTF-8, and name a gzip file *.gz", path, 1)
        # A carriage return ends a line only in a file without line feeds; elsewhere it would shift lines.
        lines = chain([first], stream) if first.endswith(b"\n") else io.BytesIO(first.replace(b"\r", b"\n"))
        for number, line in enumerate(lines, 1):
            yield number, line.decode("utf-8", "surrogateescape").lstrip("\ufeff").rstrip("\r\n")


def is_damaged(text: str) -> bool:
    return not text.isascii() and _SURROGATE.search(text) is not None


def printable(text: str) -> str:
    """Return `text` with a replacement mark wherever it is damaged."""
    return _SURROGATE.sub("\ufffd", text)


def detect_format(path: FilePath, sample: Sequence[str]) -> str:
    """Name the format of a file from its first lines that are not blank; its name settles ties."""
    suffix = PurePath(str(path).lower().removesuffix(".gz")).suffix
    objects = sum(line.lstrip().startswith('{"') or line.lstrip().startswith('{ "') for line in sample)
    if re.match(r"\s*(\[\s*($|\{)|\{\s*$)", sample[0]):
        raise InputError("this is one JSON value; JSONL has one object on each line", path)
    if 2 * objects >= len(sample):
        return "jsonl"
    votes = {name: _votes(name, sample) for name in SEPARATORS}
    # Sentences often hold commas, and hardly ever a tab or |||.
    if 2 * max(votes["tsv"], votes["pipes"]) > len(sample) and suffix != ".csv":
        del votes["csv"], votes["semicolons"]
    best = [name for name, count in votes.items() if count == max(votes.values()) > 0]
    named = suffix.removeprefix(".")
    if named in best:
        return named
    if len(best) == 1 and (best[0] in ("tsv", "pipes") or 2 * votes[best[0]] > len(sample)):
        return best[0]
    if named in ("csv", "jsonl") and len(best) < 2:
        return named
    if len(best) > 1:
        raise InputError(f"this could be {' or '.join(best)}; say which with --input-format", path)
    raise InputError(
        "found no tab, ||| or comma between a source and a target; name the format with --input-format, "
        "or give files of one sentence a line as --text-s and --text-t",
        path,
    )


def _votes(format: str, sample: Sequence[str]) -> int:
    if format in ("csv", "semicolons"):
        sample = [_QUOTED.sub('""', line) for line in sample]
    return sum(_SEPARATING[format].search(line) is not None for line in sample)


def split_rows(lines: Iterator[Line], format: str, quoted: bool) -> Iterator[Row]:
    """Yield the rows that hold anything."""
    separator = SEPARATORS[format]
    if quoted:
        rows = _quoted_rows(lines, separator)
    elif format == "pipes":
        rows = (Row(number, [cell.strip() for cell in line.split(separator)]) for number, line in lines)
    else:
        rows = (Row(number, line.split(separator)) for number, line in lines)
    return (row for row in rows if row.filled)


def _quoted_rows(lines: Iterator[Line], separator: str) -> Iterator[Row]:
    """Read CSV. A stray quote spoils its own line only: the lines that it swallowed are read again."""
    taken: list[Line] = []
    again: deque[Line] = deque()

    def feed() -> Iterator[str]:
        while line := (again.popleft() if again else next(lines, None)):
            taken.append(line)
            yield line[1] + "\n"

    while True:
        try:
            for cells in csv.reader(feed(), delimiter=separator, skipinitialspace=True, strict=True):
                yield Row(taken[0][0], cells)
                taken.clear()
            return
        except csv.Error as error:
            yield Row(taken[0][0], [taken[0][1]], f"not valid CSV ({error}); check its quotes")
            again.extendleft(reversed(taken[1:]))
            taken.clear()
