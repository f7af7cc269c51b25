"""Users' pairs of sentences: a table (separated text, JSONL, a workbook, Parquet) or two parallel files.

A fault of the whole file raises InputError. A fault of one row gives a Pair with a `problem`, in its place.
"""

import io
import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from itertools import chain, islice, zip_longest
from typing import TypeVar

from numforest.errors import InputError
from numforest.files import FilePath, Overlong, byte_blocks, decoded_lines, open_bytes
from numforest.tables.binary import is_parquet, is_workbook, parquet_rows, workbook_rows
from numforest.tables.columns import Layout
from numforest.tables.grids import pairs_of_rows
from numforest.tables.headings import SAMPLE, Extra
from numforest.tables.objects import pairs_of_fields, pairs_of_jsonl
from numforest.tables.pair import Pair, checked, faulty
from numforest.tables.rows import MAX_ROW_CHARACTERS, SEPARATORS, TOO_LONG, Line
from numforest.tables.separators import detect_format, split_rows
from numforest.tables.wrapping import is_hard_wrapped

__all__ = ["Layout", "Pair", "checked", "in_step", "pairs_of_lines", "read_pairs", "read_parallel"]

Item = TypeVar("Item")

_EXCEL_SEPARATOR = re.compile(r'"?sep=([,;\t])"?')


def read_pairs(path: FilePath, layout: Layout | None = None, extra: Extra | None = None) -> Iterator[Pair]:
    """Yield the pairs of a table, skipping blank lines, its header and any title above that.

    `extra` asks for more columns, as role -> usual headings in lower-case letters, such as
    {"label": ["label", "quality"]}. Their cells are in `Pair.extra`, in the same order.
    """
    return _located(_read_table(path, layout or Layout(), extra or {}), path)


def pairs_of_lines(lines: Iterable[Line], path: FilePath, extra: Extra) -> Iterator[Pair]:
    """`read_pairs` for a text file that has been read already, since a pipe can be read only once."""
    return _located(_read_text(iter(lines), path, Layout(), extra), path)


def _located(pairs: Iterator[Pair], path: FilePath) -> Iterator[Pair]:
    pair = None
    try:
        for pair in pairs:
            yield pair
    except InputError as error:
        raise error.at(path, error.line) from None
    if pair is None:
        raise InputError("there are no pairs in it", path)


def read_parallel(source_path: FilePath, target_path: FilePath) -> Iterator[Pair]:
    """Yield line k of one file with line k of the other. Blank lines keep their place, if both have it."""
    sources, targets = map(_sentence_lines, (source_path, target_path))
    unit = "lines (blank ones count; for two versions of a document, use `numforest diff`)"
    lines = in_step(
        sources, targets, source_path, target_path, unit, is_padding=lambda line: not line[1].strip()
    )
    for (number, source), (_, target) in lines:
        if isinstance(source, Overlong) or isinstance(target, Overlong):
            yield faulty(str(number - 1), source, target, number, TOO_LONG)
        else:
            yield checked(Pair(str(number - 1), source, target, number))


def in_step(
    sources: Iterable[Item],
    targets: Iterable[Item],
    source_path: FilePath,
    target_path: FilePath,
    unit: str,
    is_padding: Callable[[Item], bool] = lambda item: False,
) -> Iterator[tuple[Item, Item]]:
    """Zip the contents of two files, which must be as long as each other but for padding, and not empty."""
    n_sources = n_targets = 0
    is_unequal = False
    for source, target in zip_longest(sources, targets):
        n_sources += source is not None
        n_targets += target is not None
        if source is not None and target is not None:
            yield source, target
        else:
            is_unequal |= any(item is not None and not is_padding(item) for item in (source, target))
    if is_unequal:
        raise InputError(
            f"the files differ in their number of {unit}: "
            f"{source_path} has {n_sources} and {target_path} has {n_targets}"
        )
    if not (n_sources and n_targets):
        raise InputError("the file is empty", target_path if n_sources else source_path)


def _lines(blocks: Iterable[bytes], path: FilePath) -> Iterator[Line]:
    return decoded_lines(blocks, path, "surrogateescape", MAX_ROW_CHARACTERS)


def _sentence_lines(path: FilePath) -> Iterator[Line]:
    lines = _lines(byte_blocks(path), path)
    head = list(islice(lines, SAMPLE))
    if is_hard_wrapped([text for _, text in head]):
        raise InputError(
            "its lines break in mid-sentence, so they cannot be paired one by one; "
            "to compare two documents, use `numforest diff OLD NEW`",
            path,
        )
    return chain(head, lines)


def _read_table(path: FilePath, layout: Layout, extra: Extra) -> Iterator[Pair]:
    rest = byte_blocks(path)
    start = next(rest, b"")
    blocks = chain([start], rest)
    if not (is_parquet(start) or is_workbook(start)):
        yield from _read_text(_lines(blocks, path), path, layout, extra)
        return
    # Both are read from their end, which a pipe does not allow.
    is_file = str(path) != "-" and os.path.isfile(path)
    with open_bytes(path) if is_file else nullcontext(io.BytesIO(b"".join(blocks))) as stream:
        if is_parquet(start):
            yield from pairs_of_fields(parquet_rows(stream), layout.columns, extra)
        else:
            yield from pairs_of_rows(workbook_rows(stream), layout, extra, " | ")


def _read_text(lines: Iterator[Line], path: FilePath, layout: Layout, extra: Extra) -> Iterator[Pair]:
    head = list(islice(lines, SAMPLE))
    while not any(text.strip() for _, text in head):
        if not (head := list(islice(lines, SAMPLE))):
            return
    format = layout.format
    if declared := _EXCEL_SEPARATOR.fullmatch(head[0][1]):
        format = format or {",": "csv", ";": "semicolons", "\t": "quoted-tsv"}[declared[1]]
        head[0] = (head[0][0], "")
    format = format or detect_format(path, [text for _, text in head if text.strip()])
    lines = chain(head, lines)
    if format == "jsonl":
        yield from pairs_of_jsonl(lines, layout.columns, extra)
    else:
        yield from pairs_of_rows(split_rows(lines, format), layout, extra, SEPARATORS.get(format, "\t"))
