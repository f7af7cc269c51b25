"""Reading users' files: plain, gzipped or standard input, in any usual encoding and with any line ends."""

import codecs
import gzip
import io
import json
import logging
import mimetypes
import os
import re
import stat
import sys
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from itertools import chain, islice
from os import PathLike
from typing import Any, BinaryIO, TypeVar, cast

from numforest.decoding import identify, is_plain_ascii
from numforest.errors import InputError
from numforest.saving import replacing

FilePath = str | PathLike[str]
Stored = TypeVar("Stored")

DAMAGED = "this is not UTF-8 text, nor in the encoding of the rest; save the file as UTF-8"
# What zipfile raises, depending on which bytes are wrong.
ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, OSError, RuntimeError, ValueError)

_BLOCK = 1 << 13  # bytes
_SAMPLE_BLOCKS = 24  # from which the encoding is told
_SURROGATE = re.compile("[\ud800-\udfff]")
_BINARY_NAMES = {
    "application/pdf": "a PDF; take its text out first, for example with pdftotext",
    "application/gzip": "a gzip stream; pipe it through gunzip",
    "application/vnd.apache.parquet": "a Parquet table, which only --pairs reads",
    "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet": "an Excel workbook, "
    "which only --pairs reads",
    "application/vnd.openxmlformats-officedocument.wordprocessingml.document": "a Word document (.docx), "
    "which `numforest diff` and `numforest check` read",
    "application/octet-stream": "a binary file",
}


class Overlong(str):
    """The start of a line that was too long to keep."""


class Watch:
    """Notices a change to any of some files. Moving or deleting an open file does no harm."""

    def __init__(self, paths: Iterable[FilePath]):
        self._stamps = {path: _stamp(path) for path in paths}

    def check(self) -> None:
        for path, stamp in self._stamps.items():
            if stamp and _stamp(path) not in (stamp, None):
                raise InputError("the file changed while it was being read", path)


def _stamp(path: FilePath) -> tuple[int, ...] | None:
    try:
        status = os.fstat(sys.stdin.fileno()) if str(path) == "-" else os.stat(path)
    except OSError:
        return None
    return (status.st_ino, status.st_size, status.st_mtime_ns) if stat.S_ISREG(status.st_mode) else None


@contextmanager
def open_bytes(path: FilePath) -> Iterator[BinaryIO]:
    """Open `path` for reading. `-` is standard input, and a gzip file is unpacked."""
    if str(path) == "-":
        yield sys.stdin.buffer
        return
    try:
        with open(path, "rb") as stream:
            is_packed = stream.peek(2).startswith(b"\x1f\x8b") or str(path).lower().endswith(".gz")
            yield cast(BinaryIO, gzip.GzipFile(fileobj=stream)) if is_packed else stream
    except (gzip.BadGzipFile, zlib.error, EOFError) as error:
        raise InputError(f"not a whole gzip file ({error})", path) from None


def byte_blocks(path: FilePath) -> Iterator[bytes]:
    """Yield a file's content, none of it from after a change to the file."""
    watch = Watch([path])
    with open_bytes(path) as stream:
        while True:
            block = stream.read(_BLOCK)
            watch.check()
            if not block:
                return
            yield block


def numbered_lines(path: FilePath, errors: str = "strict") -> Iterator[tuple[int, str]]:
    """Yield each line's number, from 1, and its text without the line end or a byte-order mark.

    With `errors="surrogateescape"`, bytes that cannot be decoded spoil only their own line.
    """
    return decoded_lines(byte_blocks(path), path, errors)


def decoded_lines(
    blocks: Iterable[bytes], path: FilePath, errors: str = "strict", longest: int = sys.maxsize
) -> Iterator[tuple[int, str]]:
    """`numbered_lines` for bytes that are already being read. A line past `longest` comes as `Overlong`."""
    number = 0
    try:
        for number, line in enumerate(_lines(_line_feeds(_decoded(iter(blocks), path)), longest), 1):
            if errors == "strict" and is_damaged(line):
                raise InputError(DAMAGED, path, number)
            yield number, line
    except UnicodeError:
        raise InputError(f"the text is damaged or cut short after line {number}", path) from None


def is_damaged(text: str) -> bool:
    return not text.isascii() and _SURROGATE.search(text) is not None


def mark_damage(text: str) -> str:
    """Return `text` with a replacement mark wherever it is damaged."""
    return _SURROGATE.sub("\ufffd", text)


def _decoded(blocks: Iterator[bytes], path: FilePath) -> Iterator[str]:
    """The encoding is told where it first matters, which may be far into the file."""
    for position, block in enumerate(blocks):
        if block.isascii() if position else is_plain_ascii(block):
            yield block.decode()
            continue
        sample = b"".join([block, *islice(blocks, _SAMPLE_BLOCKS - 1)])
        encoding, media_type = identify(sample)
        if encoding is None and not position:
            kind = (
                _BINARY_NAMES.get(media_type)
                or f"a {mimetypes.guess_extension(media_type) or media_type} file"
            )
            raise InputError(f"expected text, but this is {kind}", path)
        if encoding and not encoding.startswith(("utf", "ascii")):
            logging.getLogger("numforest").warning("%s is not UTF-8, and is read as %s.", path, encoding)
        yield from codecs.iterdecode(chain([sample], blocks), encoding or "utf-8", "surrogateescape")


def _line_feeds(texts: Iterator[str]) -> Iterator[str]:
    """A carriage return ends a line only where that is the file's habit; elsewhere it would shift lines."""
    for text in texts:
        if text.count("\r", 0, -1) - text.count("\r\n") > text.count("\n"):
            translator = io.IncrementalNewlineDecoder(None, translate=True)
            yield from map(translator.decode, chain([text], texts))
            yield translator.decode("", final=True)
        else:
            yield text
            if "\n" in text:
                yield from texts


def _lines(texts: Iterable[str], longest: int) -> Iterator[str]:
    begun: list[str] = []  # the pieces of a line whose end is still to come
    length = 0
    for text in texts:
        *ended, rest = text.split("\n")
        if ended:
            too_long = length + len(ended[0]) > longest
            yield Overlong(begun[0]) if too_long else _bare("".join([*begun, ended[0]]))
            yield from map(_bare, ended[1:])
            begun, length = [], 0
        if rest and length <= longest:
            begun.append(rest)
            length += len(rest)
    if begun:
        yield Overlong(begun[0]) if length > longest else _bare("".join(begun))


def _bare(line: str) -> str:
    return line.lstrip("\ufeff").rstrip("\r")


def write_text(path: FilePath, text: str) -> None:
    """Write a whole file as UTF-8. One that is there is kept if this fails."""
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8")


def write_versioned(path: FilePath, stored: Any, version: int) -> None:
    """Write a dataclass as JSON, with its format's version."""
    write_text(path, json.dumps({"format": version, **asdict(stored)}, indent=1, ensure_ascii=False) + "\n")


def read_versioned(path: FilePath, build: Callable[..., Stored], version: int, kind: str) -> Stored:
    """Read what `write_versioned` wrote, at `version` or before. `kind` names the file in messages."""
    text = "\n".join(line for _, line in numbered_lines(path))
    try:
        fields = json.loads(text)
    except json.JSONDecodeError as error:
        raise InputError(f"expected {kind} in JSON: {error.msg}", path, error.lineno) from None
    except (ValueError, RecursionError) as error:  # a number or a nesting past Python's limits
        raise InputError(f"expected {kind} in JSON: {error}", path) from None
    if not isinstance(fields, dict) or "format" not in fields:
        raise InputError(f'expected {kind}: a JSON object with the key "format"', path)
    if (found := fields.pop("format")) not in range(1, version + 1):
        raise InputError(f"format {found!r} is unknown; this numforest reads up to format {version}", path)
    try:
        return build(**fields)
    except InputError as error:
        raise error.at(path) from None
    except TypeError as error:
        raise InputError(f"expected {kind}: {str(error).partition('() ')[2] or error}", path) from None
