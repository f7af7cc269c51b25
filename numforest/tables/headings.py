"""The usual headings of a table's columns, and which column has which role."""

import logging
import re
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from numforest.errors import InputError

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
# These count only where none of the above holds sentences.
_LESSER_SIDE_NAMES = [
    ("old", "new"),
    ("before", "after"),
    ("original", "revised"),
    ("original", "edited"),
    *((source, text) for source in ("source", "document", "article") for text in ("summary", "claim")),
]
_NOT_LETTERS, _FILLER = re.compile(r"[\W_]+"), re.compile("sentence|sent|text|string")
# What pandas, R, Excel and Spark call columns that have no name.
_DEFAULT_HEADING = re.compile(r'"?(?:v|x|_c|col|column|field|unnamed:)?[ _]?(\d{1,4})"?', re.IGNORECASE)
_ID_NAMES = ("id", "pairid", "idx")
_CODE = re.compile(r"(?=.*\d)[!-~]+")  # an id or a score, such as p17 or 0.8
UNSPACED_PROSE = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u9fff]{6}")  # Thai to Chinese
NUMBER = re.compile(r"\s*[-+]?[\d.,]+\s*")
SAMPLE = 200  # rows from which a table's layout is worked out
_HOW_TO_CHOOSE = "pass --source-column and --target-column, each a heading or a number from 1"

Extra = Mapping[str, Collection[str]]
Columns = dict[str, int]  # role -> index
Sample = Sequence[Sequence[Any]]  # the first rows, each with a cell for every heading


def find_columns(
    headings: Sequence[str],
    sample: Sample,
    chosen: Mapping[str, str] | None = None,
    extra: Extra | None = None,
) -> Columns:
    """Return the column of the source, the target, each `extra` role and, if there is one, the id.

    `chosen` gives roles a heading or a number from 1. The other roles go by their usual headings, or else
    by what `sample` holds; a cell may be any value. A table without a header has empty headings.
    """
    chosen, extra = chosen or {}, extra or {}
    columns = match_headings(headings, sample, chosen, extra)
    for role, choice in chosen.items():
        if role not in columns:
            columns[role] = _numbered_column(role, choice, headings)
    _guess_columns(columns, sample, len(headings), extra)
    if columns["source"] == columns["target"]:
        raise InputError("the source and the target are the same column")
    return columns


def match_headings(
    headings: Sequence[str], sample: Sample, chosen: Mapping[str, str], extra: Extra
) -> Columns:
    """Return the column of each role that a chosen heading or a usual one finds among `headings`."""
    columns = chosen_headings(headings, chosen)
    keys = [_key(heading) for heading in headings]
    sides = () if {"source", "target"} <= chosen.keys() else _side_names(headings, sample, columns)
    usual: dict[str, Collection[str]] = {"source": sides[:1], "target": sides[1:], "id": _ID_NAMES, **extra}
    for role, names in usual.items():
        if role not in chosen and (name := next((name for name in names if name in keys), None)):
            columns[role] = _only_column(keys, name, role)
    return columns


def chosen_headings(headings: Sequence[str], chosen: Mapping[str, str]) -> Columns:
    """Return the columns that the user has named by one of `headings`."""
    spelled = [heading.strip().casefold() for heading in headings]
    names = {role: choice.strip().casefold() for role, choice in chosen.items()}
    return {
        role: _only_column(spelled, name, role)
        for role, name in names.items()
        if name in spelled and not name.isdecimal()
    }


def names_sides(cells: Sequence[str]) -> bool:
    """Whether a row has the usual headings of a source and a target."""
    return not ends_sentence(cells) and bool(usual_sides([cell for cell in cells if len(cell) < 100]))


def counts_columns(cells: Sequence[str]) -> bool:
    """Whether a row only numbers its columns, as `0,1` and `V1 V2` do. An index column has no heading."""
    found = [
        _DEFAULT_HEADING.fullmatch(cell.strip()) for cell in (cells if cells[0].strip('"') else cells[1:])
    ]
    numbers = [int(match[1]) if match else -1 for match in found]
    return len(numbers) > 1 and numbers in ([*range(len(numbers))], [*range(1, len(numbers) + 1)])


def usual_sides(headings: Sequence[str]) -> list[int]:
    """Return every column whose heading is one of a usual pair."""
    keys = [_key(heading) for heading in headings]
    return [keys.index(name) for names in _present(keys) for name in names]


def ends_sentence(cells: Sequence[str]) -> bool:
    return any(cell.rstrip(" \"'”’»)").endswith((".", "?", "!", "。", "？", "！")) for cell in cells)


def holds_prose(sample: Sample, column: int) -> bool:
    return any(" " in text or UNSPACED_PROSE.search(text) for text in _texts(sample, column))


def _present(keys: Collection[str]) -> list[tuple[str, str]]:
    return [names for names in _SIDE_NAMES + _LESSER_SIDE_NAMES if names[0] in keys and names[1] in keys]


def _side_names(headings: Sequence[str], sample: Sample, chosen: Columns) -> tuple[str, ...]:
    """Choose among the usual pairs of headings: `source` may be a site's name, and `target` a label."""
    keys = [_key(heading) for heading in headings]
    places = {names: [keys.index(name) for name in names] for names in _present(keys)}
    taken = [(side, chosen[role]) for side, role in enumerate(("source", "target")) if role in chosen]
    agreeing = [names for names in places if all(places[names][side] == n for side, n in taken)]
    candidates = agreeing or list(places)
    prose = [n for n in range(len(headings)) if holds_prose(sample, n)]
    candidates = [names for names in candidates if set(places[names]) <= set(prose)] or candidates
    candidates = [names for names in candidates if names in _SIDE_NAMES] or candidates
    choices = [" and ".join(repr(headings[n]) for n in places[names]) for names in candidates]
    if len(candidates) == 1 and not taken:
        sides = places[candidates[0]]
        if (others := [n for n in prose if n not in sides]) and _are_labels(sample, sides, len(others)):
            instead = [n for n in prose if n in sides or n in others[:2]]
            choices.append(" and ".join(repr(headings[n]) for n in instead))
    if len(choices) > 1:
        raise InputError(f"the sentences could be in {' or in '.join(choices)}; {_HOW_TO_CHOOSE}")
    return candidates[0] if candidates else ()


def _are_labels(sample: Sample, sides: Sequence[int], n_other_prose: int) -> bool:
    """Whether the sides' columns hold numbers, or single words while two other columns hold sentences."""
    cells = [_texts(sample, n) for n in sides]
    has_numbers = any(texts and all(map(NUMBER.fullmatch, texts)) for texts in cells)
    return has_numbers or (n_other_prose > 1 and not any(holds_prose(sample, n) for n in sides))


def _key(heading: str) -> str:
    letters = _NOT_LETTERS.sub("", heading.casefold())
    key = _FILLER.sub("", letters)
    # A bare "1" or "a" is data, not a heading.
    return "" if key == letters and len(key) == 1 else key


def _only_column(names: Sequence[str], name: str, role: str) -> int:
    if names.count(name) > 1:
        raise InputError(f"two columns could be the {role}; give its number with --{role}-column")
    return names.index(name)


def _numbered_column(role: str, choice: str, headings: Sequence[str]) -> int:
    if not choice.strip().isdecimal():
        found = f"the header has {list(headings)!r:.500}" if any(headings) else "no header was found"
        raise InputError(f"there is no column {choice!r} for the {role}: {found}")
    if not 1 <= int(choice) <= len(headings):
        raise InputError(
            f"there is no column {choice} for the {role}: columns count from 1 to {len(headings)}"
        )
    return int(choice) - 1


def _texts(sample: Sample, column: int) -> list[str]:
    """The cells of a column that hold anything. A list of tokens prints with spaces, as a sentence does."""
    return [text for row in sample if row[column] is not None and (text := str(row[column]).strip())]


def _guess_columns(columns: Columns, sample: Sample, width: int, extra: Extra) -> None:
    """Give the roles that `columns` lacks to the free columns, where only one way makes sense."""
    sides = [role for role in ("source", "target") if role not in columns]
    others = [role for role in extra if role not in columns]
    if not sides and not others:
        return
    free = [n for n in range(width) if n not in columns.values()]
    cells = {n: _texts(sample, n) for n in free}
    prose = [n for n in free if holds_prose(sample, n)]
    codes = [n for n in free if cells[n] and all(map(_CODE.fullmatch, cells[n]))]
    if len(free) < len(sides):
        raise InputError("a pair needs two columns, a source and a target")
    if len(free) == len(sides) and not (prose and codes and len(sample) > 1):
        columns.update(zip(sides, free, strict=True))
        free = []
    elif sides:
        # In a lone row, a word in a cell of its own is as likely a sentence cut by a stray separator.
        coded = len(sample) > 1 or all(n in prose or n in codes for n in free)
        if len(prose) != len(sides) or not coded:
            raise InputError(
                f"cannot tell which of the {width} columns are the source and the target; {_HOW_TO_CHOOSE}"
            )
        columns.update(zip(sides, prose, strict=True))
        free = [n for n in free if n not in prose]
        if "id" not in columns and len(free) > len(others) and 0 in free and are_ids(cells[0], len(sample)):
            columns["id"] = free.pop(0)
    if others:
        if len(others) > 1 or len(free) != 1:
            raise InputError(f"cannot tell which column is the {others[0]}; pass --{others[0]}-column")
        columns[others[0]] = free[0]
    if width > 2:
        roles = ", ".join(f"{n + 1} is the {role}" for role, n in columns.items())
        logging.getLogger("numforest").warning("Columns: %s.", roles)


def are_ids(cells: Sequence[str], n_rows: int) -> bool:
    return len(set(cells)) == n_rows and not any(re.fullmatch(r"\d*\.\d+", cell) for cell in cells)
