"""How far a workbook's cells reach, told before it is loaded.

calamine holds a sheet as a full rectangle, at 32 to 64 bytes a cell, so one stray cell could take gigabytes.
"""

from collections.abc import Iterator
from contextlib import suppress
from typing import IO
from xml.parsers import expat
from zipfile import ZipFile

from numforest.errors import TooLargeError

MAX_SPARE_CELLS = 5_000_000
_SPAN_OF_A_FILLED_CELL = 20  # cells; a real table may have many empty ones

_Tags = Iterator[tuple[str, dict[str, str]]]
_Cell = tuple[int, int, int]  # its sheet, then its row and column from 1


def check_extents(archive: ZipFile) -> None:
    """Refuse an .xlsx or .ods file whose sheets span far more cells than they fill."""
    corners: dict[int, tuple[int, int]] = {}
    n_filled = 0
    for sheet, row, column in _filled_cells(archive):
        last_row, last_column = corners.get(sheet, (0, 0))
        corners[sheet] = max(row, last_row), max(column, last_column)
        n_filled += 1
    sizes = sorted((rows * columns, rows, columns) for rows, columns in corners.values())
    if sum(area for area, _, _ in sizes) > MAX_SPARE_CELLS + _SPAN_OF_A_FILLED_CELL * n_filled:
        _, rows, columns = sizes[-1]
        raise TooLargeError(
            f"a sheet reaches row {rows:,} and column {columns:,}, but is nearly empty; "
            "clear the stray cells, or save the pairs as CSV"
        )


def _filled_cells(archive: ZipFile) -> Iterator[_Cell]:
    for number, name in enumerate(archive.namelist()):
        is_excel_sheet = name.startswith("xl/worksheets/") and name.endswith(".xml")
        if is_excel_sheet or name == "content.xml":
            with archive.open(name) as stream:
                tags = _opening_tags(stream)
                yield from _excel_cells(tags, number) if is_excel_sheet else _open_document_cells(tags)


def _excel_cells(tags: _Tags, sheet: int) -> Iterator[_Cell]:
    """A cell names its place, such as B7, or else follows the one before."""
    row = column = 0
    for tag, attributes in tags:
        if tag == "row":
            row, column = int(attributes.get("r", row + 1)), 0
        elif tag == "c" and "r" in attributes:
            letters = attributes["r"].rstrip("0123456789")
            row, column = int(attributes["r"][len(letters) :]), _column_number(letters)
        elif tag == "c":
            column += 1
        elif tag in ("v", "is"):  # a value, or an inline string
            yield sheet, row, column


def _column_number(letters: str) -> int:
    number = 0
    for letter in letters[:7].upper():  # Real ones have up to three.
        number = 26 * number + ord(letter) - ord("A") + 1
    return number


def _open_document_cells(tags: _Tags) -> Iterator[_Cell]:
    """Rows and cells follow each other, and each may stand for several equal ones."""
    sheet = row = column = 0
    for tag, attributes in tags:
        if tag == "table":
            sheet, row = sheet + 1, 0
        elif tag == "table-row":
            row, column = row + int(attributes.get("table:number-rows-repeated", 1)), 0
        elif tag in ("table-cell", "covered-table-cell"):
            column += int(attributes.get("table:number-columns-repeated", 1))
            if "office:value-type" in attributes:
                yield sheet, row, column


def _opening_tags(stream: IO[bytes]) -> _Tags:
    """Yield each tag's name, without its prefix, and its attributes. Broken XML is left to calamine."""
    tags: list[tuple[str, dict[str, str]]] = []
    parser = expat.ParserCreate("utf-8")
    parser.StartElementHandler = lambda name, attributes: tags.append((name.rpartition(":")[2], attributes))
    with suppress(expat.ExpatError):
        while block := stream.read(1 << 14):
            parser.Parse(block)
            yield from tags
            tags.clear()
        parser.Parse(b"", True)
    yield from tags
