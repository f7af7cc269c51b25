"""Tables that are not text: workbooks, read by calamine, and Parquet, read by Arrow."""

import logging
import zipfile
from collections.abc import Iterator
from itertools import islice
from typing import Any, BinaryIO

from numforest.errors import InputError, TooLargeError
from numforest.files import ZIP_ERRORS
from numforest.tables.columns import MAX_TITLE_ROWS
from numforest.tables.extents import check_extents
from numforest.tables.headings import names_sides
from numforest.tables.rows import Row

MAX_WORKBOOK_BYTES = 1 << 30  # unpacked; a workbook is held whole
_ZIP, _OLD_OFFICE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_PARQUET_BATCH = 256  # rows


def is_parquet(start: bytes) -> bool:
    return start.startswith(b"PAR1") and b"\0" in start


def is_workbook(start: bytes) -> bool:
    """Whether a file may be .xlsx, .xls or .ods. Its start does not tell it from any other archive."""
    return start.startswith((_ZIP, _OLD_OFFICE))


def parquet_rows(stream: BinaryIO) -> Iterator[dict[str, Any]]:
    import pyarrow
    from pyarrow import parquet

    try:
        table = parquet.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
        for batch in table.iter_batches(_PARQUET_BATCH, use_threads=False):
            yield from batch.to_pylist()
    except (pyarrow.ArrowException, OSError, ValueError) as error:
        raise InputError(f"not a whole Parquet file ({error})") from None


def workbook_rows(stream: BinaryIO) -> Iterator[Row]:
    """Yield the rows of the sheet that has the pairs. A row's line is its number in the sheet."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    try:
        if stream.read(len(_ZIP)) == _ZIP:
            with zipfile.ZipFile(stream) as archive:
                _check_archive(archive)
        stream.seek(0)
        book = CalamineWorkbook.from_filelike(stream)
        sheets = [
            book.get_sheet_by_name(about.name, load_merged_cells=False)
            for about in book.sheets_metadata
            if about.typ == SheetTypeEnum.WorkSheet and about.visible == SheetVisibleEnum.Visible
        ]
    except InputError:
        raise
    except (CalamineError, *ZIP_ERRORS) as error:
        raise InputError(f"this is no workbook that can be read ({error})") from None
    if sheets := [sheet for sheet in sheets if sheet.start]:
        yield from _rows(sheets[0] if len(sheets) == 1 else _sheet_with_pairs(sheets))


def _check_archive(archive: zipfile.ZipFile) -> None:
    names = archive.namelist()
    if "word/document.xml" in names:
        raise InputError("this is a Word document (.docx), not a table; see `numforest diff`")
    if "xl/workbook.bin" in names:  # Nothing tells the extent of its sheets before they are loaded.
        raise InputError("this is a binary workbook (.xlsb); save it as .xlsx or CSV")
    if not any(name.startswith(("xl/", "content.xml")) for name in names):
        raise InputError("this is a .zip file that is no workbook; unpack it")
    if (size := sum(member.file_size for member in archive.infolist())) > MAX_WORKBOOK_BYTES:
        raise TooLargeError(
            f"the workbook unpacks to {size >> 20:,} MB, and the limit is "
            f"{MAX_WORKBOOK_BYTES >> 20:,} MB; save it as CSV"
        )
    check_extents(archive)


def _sheet_with_pairs(sheets: list[Any]) -> Any:
    headed = [
        sheet for sheet in sheets if any(names_sides(row.cells) for row in _rows(sheet, MAX_TITLE_ROWS))
    ]
    if len(headed) != 1:
        names = " or ".join(repr(sheet.name) for sheet in headed or sheets)
        raise InputError(f"the pairs could be on the sheet {names}; save one as a file of its own")
    logging.getLogger("numforest").warning("Reading the sheet %r, which has the header.", headed[0].name)
    return headed[0]


def _rows(sheet: Any, most: int | None = None) -> Iterator[Row]:
    first_row, first_column = sheet.start
    from_first = islice(sheet.iter_rows(preserve_errors=True), first_row, None)
    for number, values in enumerate(islice(from_first, most), first_row + 1):
        if values.count("") == len(values):  # One stray cell can leave a million empty rows above it.
            continue
        row = Row(number, [""] * first_column + [_as_typed(value) for value in values])
        if row.filled:
            yield row


def _as_typed(value: Any) -> str:
    if isinstance(value, float):  # Every number is one, the id 7 too.
        return f"{value:.15g}"
    return str(getattr(value, "value", value))  # A formula's error has its text, such as #N/A, in `value`.
