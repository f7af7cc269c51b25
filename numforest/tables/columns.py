"""Which row of a table is its header, and which columns hold what.

What is certain is taken, what is likely is taken and said, and the rest is refused with the option to use.
"""

import logging
import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from numforest.errors import InputError
from numforest.tables.rows import Row

log = logging.getLogger("numforest")

# Headings are compared by `_key`, which drops "sentence" and "text": "Sentence 1" is "1".
_SIDE_NAMES = [
    ("source", "target"),
    ("src", "tgt"),
    ("src", "trg"),
    ("1", "2"),
    ("s1", "s2"),
    ("a", "b"),
    ("question1", "question2"),
    ("premise", "hypothesis"),
    ("complex", "simple"),
    ("original", "simplified"),
    ("original", "paraphrase"),
    ("question", "answer"),
    ("question", "candidate"),
    ("query", "candidate"),
]
_ID_NAMES = ("id", "pairid", "idx")
_HEADING_WORD = re.compile(
    r"\b(source|target|src|tgt|sentences?|sent|text|original|simple|simplified|complex|paraphrase|summary"
    r"|translation|reference|input|output|before|after|left|right|english|col|column|id|label)\d*\b"
)
_NUMBER = re.compile(r"\s*[-+]?[\d.,]+\s*")
_CODE = re.compile(r"(?=.*\d)[!-~]+")  # an id or a score, such as p17 or 0.8
MAX_TITLE_ROWS = 20

Extra = Mapping[str, Collection[str]]


@dataclass(frozen=True)
class Layout:
    """What the user says about a table of pairs; anything left out is worked out from its first rows.

    format   jsonl, tsv, quoted-tsv, pipes, csv or semicolons
    header   whether the first row names the columns
    columns  role (source, target, id, or an extra one) -> a heading, or a number from 1
    """

    format: str | None = None
    header: bool | None = None
    columns: Mapping[str, str] = field(default_factory=dict)


class Plan(NamedTuple):
    header: Row | None  # The pairs begin below it.
    columns: dict[str, int]  # role -> index
    width: int  # cells in a row, without empty ones at its end
    padded_width: int  # and with them


def plan_table(rows: Sequence[Row], layout: Layout, extra: Extra) -> Plan:
    """Work out a table's plan from its first rows. Errors carry a line but no path."""
    rows = [row for row in rows if not row.problem]
    if not rows:
        raise InputError("no row is valid CSV; check the quotes, or name another --input-format")
    header = None if layout.header is False else _find_header(rows, layout, extra)
    body = [row for row in rows if header is None or row.line > header.line]
    if header:
        width, padded_width = max(2, header.filled), max(2, len(header.cells))
        columns = match_headings(header.cells, layout.columns, extra)
    else:
        width = _commonest([max(2, row.filled) for row in body if len(row.cells) > 1])
        padded_width = _commonest([len(row.cells) for row in body if len(row.cells) >= width])
        columns = {}
    for role, choice in layout.columns.items():
        if role not in columns:
            columns[role] = _numbered_column(role, choice, header, padded_width)
    width = max(width, max(columns.values(), default=0) + 1)
    _guess_columns(columns, [row.cells for row in body if len(row.cells) == padded_width], width, extra)
    if columns["source"] == columns["target"]:
        raise InputError("the source and the target are the same column")
    return Plan(header, columns, width, padded_width)


def match_headings(headings: Sequence[str], chosen: Mapping[str, str], extra: Extra) -> dict[str, int]:
    """Return the column of each role that the user's choice or a usual name finds among `headings`."""
    spelled = [heading.strip().casefold() for heading in headings]
    keys = [_key(heading) for heading in headings]
    sides = _side_names(keys)
    usual: dict[str, Collection[str]] = {"source": sides[:1], "target": sides[1:], "id": _ID_NAMES, **extra}
    columns = {}
    for role, names in usual.items():
        if role in chosen:
            name = chosen[role].strip().casefold()
            found = [] if name.isdecimal() else [n for n, heading in enumerate(spelled) if heading == name]
        else:
            found = next(
                ([n for n, key in enumerate(keys) if key == name] for name in names if name in keys), []
            )
        if len(found) > 1:
            raise InputError(f"two columns could be the {role}; give its number with --{role}-column")
        if found:
            columns[role] = found[0]
    return columns


def names_sides(cells: Sequence[str]) -> bool:
    """Whether a row has the usual headings of a source and a target."""
    return bool(_side_names([_key(cell) for cell in cells])) and not _ends_sentence(cells)


def _side_names(keys: Sequence[str]) -> tuple[str, ...]:
    return next((names for names in _SIDE_NAMES if set(names) <= set(keys)), ())


def _key(heading: str) -> str:
    letters = re.sub(r"[\W_]", "", heading.casefold())
    key = re.sub("sentence|sent|text|string", "", letters)
    # A bare "1" or "a" is data, not a heading.
    return "" if key == letters and len(key) == 1 else key


def _find_header(rows: Sequence[Row], layout: Layout, extra: Extra) -> Row | None:
    named = {role for role, choice in layout.columns.items() if not choice.strip().isdecimal()}
    for position, row in enumerate(rows[:MAX_TITLE_ROWS]):
        found = match_headings(row.cells, layout.columns, extra).keys()
        if names_sides(row.cells) or named & found:
            _skip_titles(rows[:position], row)
            return row
    position = next((n for n, row in enumerate(rows) if row.filled > 1), 0)
    if layout.header:
        _skip_titles(rows[:position], rows[position])
        return rows[position]
    _check_not_header(rows[position], rows[position + 1 :])
    if position and len(rows[0].cells) > 1:
        log.warning("Line %d is read as a pair with an empty side; remove it if it is a title.", rows[0].line)
    return None


def _skip_titles(titles: Sequence[Row], header: Row) -> None:
    for title in titles:
        if title.filled >= max(2, header.filled):
            raise InputError(
                f"this could be a pair or a title, as the header is on line {header.line}; "
                "remove it, or pass --no-header if every row is a pair",
                line=title.line,
            )
    if titles:
        log.warning("Skipping the title above the header on line %d.", header.line)


def _ends_sentence(cells: Sequence[str]) -> bool:
    return any(cell.rstrip().endswith((".", "?", "!")) for cell in cells)


def _check_not_header(first: Row, rest: Sequence[Row]) -> None:
    """Object to a first row that is unlike the others in the way that a header is."""
    cells = first.cells[: first.filled]
    if _ends_sentence(cells) or any(len(cell.split()) > 3 or _NUMBER.fullmatch(cell) for cell in cells):
        return
    below = list(zip(*(row.cells for row in rest if len(row.cells) >= len(cells)), strict=False))
    names = sum(bool(_HEADING_WORD.search(cell.casefold().replace("_", " "))) for cell in cells)
    over_sentences = any(all(len(cell.split()) > 2 for cell in column) for column in below)
    over_numbers = any(all(map(_NUMBER.fullmatch, column)) for column in below)
    if rest and (names > 1 or over_numbers or (names and over_sentences)):
        raise InputError(f"is {cells} a header? Pass --header or --no-header", line=first.line)
    if over_sentences and all(len(cell.split()) < 3 for cell in cells):
        log.warning("Line %d, %s, is read as a pair; pass --header if it is a header.", first.line, cells)


def _commonest(widths: Sequence[int]) -> int:
    """The commonest width, and of equals the least: a stray separator only ever adds cells."""
    counts = Counter(widths)
    return min(counts, key=lambda width: (-counts[width], width), default=2)


def _numbered_column(role: str, choice: str, header: Row | None, width: int) -> int:
    if not choice.strip().isdecimal():
        found = f"the header has {header.cells}" if header else "no header was found"
        raise InputError(f"there is no column {choice!r} for the {role}: {found}")
    if not 1 <= int(choice) <= width:
        raise InputError(f"there is no column {choice} for the {role}: columns count from 1 to {width}")
    return int(choice) - 1


def _guess_columns(columns: dict[str, int], body: Sequence[list[str]], width: int, extra: Extra) -> None:
    """Give the roles that `columns` lacks to the free columns, where only one way makes sense."""
    sides = [role for role in ("source", "target") if role not in columns]
    others = [role for role in extra if role not in columns]
    free = [n for n in range(width) if n not in columns.values()]
    cells = {n: [row[n].strip() for row in body if row[n].strip()] for n in free}
    prose = [n for n in free if any(" " in cell for cell in cells[n])]
    codes = [n for n in free if cells[n] and all(map(_CODE.fullmatch, cells[n]))]
    if len(free) == len(sides) and not (prose and codes and len(body) > 1):
        columns.update(zip(sides, free, strict=True))
        free = []
    elif sides:
        # In a lone row, a word in a cell of its own is as likely a sentence cut by a stray separator.
        coded = len(body) > 1 or all(n in prose or n in codes for n in free)
        if len(prose) != len(sides) or not coded:
            raise InputError(
                f"cannot tell which of the {width} columns are the source and the target; "
                "pass --source-column and --target-column, each a heading or a number from 1"
            )
        columns.update(zip(sides, prose, strict=True))
        free = [n for n in free if n not in prose]
        if "id" not in columns and len(free) > len(others) and 0 in free and _are_ids(cells[0], len(body)):
            columns["id"] = free.pop(0)
    if others:
        if len(others) > 1 or len(free) != 1:
            raise InputError(f"cannot tell which column is the {others[0]}; pass --{others[0]}-column")
        columns[others[0]] = free[0]
    if (sides or others) and width > 2:
        log.warning("Columns: %s.", ", ".join(f"{n + 1} is the {role}" for role, n in columns.items()))


def _are_ids(cells: Sequence[str], n_rows: int) -> bool:
    return len(set(cells)) == n_rows and not any(re.fullmatch(r"\d*\.\d+", cell) for cell in cells)
