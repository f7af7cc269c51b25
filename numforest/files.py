"""Opening users' files: plain, gzipped or standard input, as UTF-8."""

import gzip
import io
import json
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import Any, BinaryIO, TypeVar, cast

from numforest.errors import InputError

FilePath = str | PathLike[str]
Stored = TypeVar("Stored")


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


def numbered_lines(path: FilePath, errors: str = "strict") -> Iterator[tuple[int, str]]:
    """Yield each line's number, from 1, and its text without the line end or a byte-order mark.

    With `errors="surrogateescape"`, bytes that are not UTF-8 spoil only their own line.
    """
    with open_bytes(path) as stream:
        first = stream.readline()
        if first.startswith((b"\xff\xfe", b"\xfe\xff", b"\x1f\x8b", b"PK\x03\x04")) or first.count(0) > 1:
            raise InputError("this is not UTF-8 text; save it as UTF-8, and name a gzip file *.gz", path, 1)
        # A carriage return ends a line only in a file without line feeds; elsewhere it would shift lines.
        lines = chain([first], stream) if first.endswith(b"\n") else io.BytesIO(first.replace(b"\r", b"\n"))
        for number, line in enumerate(lines, 1):
            try:
                yield number, line.decode("utf-8", errors).lstrip("\ufeff").rstrip("\r\n")
            except UnicodeDecodeError:
                raise InputError("this is not UTF-8 text; save the file as UTF-8", path, number) from None


def write_versioned(path: FilePath, stored: Any, version: int) -> None:
    """Write a dataclass as JSON, with its format's version."""
    text = json.dumps({"format": version, **asdict(stored)}, indent=1, ensure_ascii=False)
    Path(path).write_text(text + "\n", encoding="utf-8")


def read_versioned(path: FilePath, build: Callable[..., Stored], version: int, kind: str) -> Stored:
    """Read what `write_versioned` wrote. `kind` names the file in messages."""
    try:
        fields = json.loads("\n".join(line for _, line in numbered_lines(path)))
    except json.JSONDecodeError as error:
        raise InputError(f"expected {kind} in JSON: {error.msg}", path, error.lineno) from None
    if not isinstance(fields, dict) or "format" not in fields:
        raise InputError(f'expected {kind}: a JSON object with the key "format"', path)
    if (found := fields.pop("format")) != version:
        raise InputError(f"format {found!r} is unknown; this numforest reads format {version}", path)
    try:
        return build(**fields)
    except InputError as error:
        raise error.at(path) from None
    except TypeError as error:
        raise InputError(f"expected {kind}: {str(error).partition('() ')[2] or error}", path) from None
