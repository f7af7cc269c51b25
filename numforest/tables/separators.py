"""Telling a table's format from its first lines, and splitting it into rows."""

import re
from collections.abc import Iterator, Sequence
from pathlib import PurePath

from numforest.errors import InputError, TooLargeError
from numforest.files import FilePath, Overlong
from numforest.tables.columns import MAX_TITLE_ROWS
from numforest.tables.headings import counts_columns, names_sides
from numforest.tables.rows import SEPARATORS, TOO_LONG, Line, Row, plain_row, quoted_rows
from numforest.tables.tabs import tab_rows

# Tabs, with quoting that is still to be told. It is not a format that users name.
TABS = "tabs"

_QUOTED_WITH_SPACES = re.compile(r'("(\\"|[^"])*+"|[-+.\w]++)( ("(\\"|[^"])*+"|[-+.\w]++))++')
_JSON_OBJECT = re.compile(r'\s*\{\s*"')
_JSON_DOCUMENT = re.compile(r"\s*(\[\s*($|\{)|\{\s*$)")
_QUOTED = re.compile(r'"[^"]*"')
# Prose puts a space after its commas and semicolons, or digits on both sides.
_BETWEEN_CELLS = {
    "csv": re.compile(r'",|, *"",|, *""$|(?<!\d),(?! )|,(?![ \d])'),
    "semicolons": re.compile(r'";|;(?! )'),
}


def split_rows(lines: Iterator[Line], format: str) -> Iterator[Row]:
    """Yield the rows that hold anything."""
    if format == TABS:
        rows = tab_rows(lines)
    elif format in ("tsv", "pipes"):
        rows = (plain_row(line, SEPARATORS[format]) for line in lines)
    else:
        rows = quoted_rows(lines, SEPARATORS[format])
    return (row for row in rows if row.filled or row.problem)


def detect_format(path: FilePath, sample: Sequence[str]) -> str:
    """Name the format of a file, given its first lines that are not blank."""
    if all(isinstance(line, Overlong) for line in sample):
        raise TooLargeError(TOO_LONG)
    if _JSON_DOCUMENT.match(sample[0]):
        raise InputError("this is one JSON value; JSONL has one object on each line")
    if 2 * sum(_JSON_OBJECT.match(line) is not None for line in sample) >= len(sample):
        return "jsonl"
    quoted = [line for line in sample if line.startswith('"') and '" "' in line]
    if 2 * sum(_QUOTED_WITH_SPACES.fullmatch(line) is not None for line in quoted) > len(sample):
        return "spaces"
    format = _format_of_header(sample) or _format_by_votes(path, sample)
    return TABS if format == "tsv" else format


def _format_by_votes(path: FilePath, sample: Sequence[str]) -> str:
    votes = {name: sum(SEPARATORS[name] in line for line in sample) for name in ("tsv", "pipes")}
    # Sentences often hold commas, and hardly ever a tab or |||.
    named_csv = PurePath(str(path).lower().removesuffix(".gz")).suffix == ".csv"
    if named_csv or 2 * max(votes.values()) <= len(sample):
        bare = [_QUOTED.sub('""', line) for line in sample]
        for name, pattern in _BETWEEN_CELLS.items():
            count = sum(pattern.search(line) is not None for line in bare)
            votes[name] = count if 2 * count >= len(sample) else 0
    best = [name for name, count in votes.items() if count == max(votes.values()) > 0]
    if len(best) > 1:
        raise InputError(f"this could be {' or '.join(best)}; say which with --input-format")
    if not best:
        raise InputError(
            "found no tab, ||| or comma that separates a source from a target; name the format with "
            "--input-format. Files of one sentence a line go to --text-s and --text-t, and whole documents "
            "to `numforest diff`"
        )
    return best[0]


def _format_of_header(sample: Sequence[str]) -> str | None:
    for line in sample[:MAX_TITLE_ROWS]:
        for format in ("tsv", "pipes", "csv", "semicolons"):
            cells = line.split(SEPARATORS[format])
            if names_sides(cells) or (line is sample[0] and counts_columns(cells)):
                return format
            if len(cells) > 1:
                break
    return None
