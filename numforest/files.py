"""Opening users' files: plain, gzipped or standard input, as UTF-8."""

import gzip
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from typing import BinaryIO, cast

from numforest.errors import InputError

FilePath = str | PathLike[str]


@contextmanager
def open_bytes(path: FilePath) -> Iterator[BinaryIO]:
    """Open `path` for reading. `-` is standard input, and a name ending in `.gz` is unpacked."""
    if str(path) == "-":
        yield sys.stdin.buffer
        return
    try:
        with gzip.open(path) if str(path).lower().endswith(".gz") else open(path, "rb") as stream:
            yield cast(BinaryIO, stream)
    except (gzip.BadGzipFile, zlib.error, EOFError) as error:
        raise InputError(f"not a whole gzip file ({error})", path) from None


def numbered_lines(path: FilePath) -> Iterator[tuple[int, str]]:
    """Yield each line's number, from 1, and its text without the line end or a byte-order mark."""
    with open_bytes(path) as stream:
        for number, line in enumerate(stream, 1):
            try:
                yield number, line.decode("utf-8-sig").rstrip("\r\n")
            except UnicodeDecodeError:
                raise InputError("this is not UTF-8 text; save the file as UTF-8", path, number) from None
