"""Reading a parser's file, whichever parser wrote it."""

import re
from collections.abc import Iterator
from itertools import chain, islice, tee

from numforest.errors import InputError
from numforest.files import FilePath, numbered_lines
from numforest.forest import Forest
from numforest.formats import berkeley, bllip, egret, enju, penn
from numforest.formats.records import Lines, RawForest, excerpt

# Each module has `split`, from lines to records, and `build`, from a record to a forest.
FORMATS = {"enju": enju, "egret": egret, "penn": penn, "bllip": bllip, "berkeley": berkeley}

_LINES_TO_TELL_LISTS = 1000


def read_forests(path: FilePath, format: str | None = None) -> Iterator[Forest]:
    """Yield a forest for each sentence of a parser's file, which may be gzipped, or `-` for stdin.

    `format` is one of `FORMATS`; by default the content tells. A sentence without a parse keeps its
    place, as a flat tree with `fallback` set.
    """
    return map(RawForest.build, split_forests(path, format))


def split_forests(path: FilePath, format: str | None = None) -> Iterator[RawForest]:
    """Cut a parser's file into sentences, leaving the costly work to `RawForest.build`."""
    if format is not None and format not in FORMATS:
        raise InputError(f"unknown format {format!r}; choose from {', '.join(FORMATS)}")
    lines, preview = tee(numbered_lines(path))
    try:
        reader = FORMATS[format or _recognise(preview)]
        del preview  # `tee` would keep every later line for it.
        found = False
        for record in reader.split(lines):
            found = True
            yield RawForest(reader.build, record, str(path))
        if not found:
            raise InputError("the file holds no parsed sentence")
    except InputError as error:
        raise error.at(path, error.line) from None


def _recognise(lines: Lines) -> str:
    filled = ((number, line) for number, line in lines if line.strip())
    number, first = next(filled, (None, ""))
    if not first:
        raise InputError("the file is empty")
    if egret.HEADER.fullmatch(first):
        return "egret"
    if bllip.HEADER.fullmatch(first):
        return "bllip"
    if berkeley.LINE.fullmatch(first):
        head = chain([first], (line for _, line in islice(lines, _LINES_TO_TELL_LISTS)))
        return "berkeley" if berkeley.holds_lists(list(head)) else "penn"
    if penn.START.match(first):
        return "penn"
    if first.lstrip().startswith("<"):
        return "enju"
    if re.match(r"\d+\t\d+\tsentence ", first):
        raise InputError("this is Enju's stand-off output, which lacks the words; run enju -xml", line=number)
    raise InputError(
        f"expected Enju XML, an Egret forest, Penn brackets or a BLLIP or Berkeley list, found "
        f"{excerpt(first)}; plain sentences go to --text-s and --text-t, or to --pairs",
        line=number,
    )
