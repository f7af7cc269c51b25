"""Word-aligned corpora: MTRef, Wiki, Edinburgh, MSR-RTE, and users' own files."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from numforest.datasets.splits import hold_out
from numforest.errors import InputError
from numforest.files import FilePath, numbered_lines
from numforest.tables.columns import MAX_TITLE_ROWS
from numforest.tables.headings import names_sides
from numforest.tables.pairs import pairs_of_lines
from numforest.tables.separators import TABS, split_rows

WORD_CORPORA = ("mtref", "wiki", "edinburgh", "msr-rte")

WordLinks = frozenset[tuple[int, int]]

_LINK = re.compile(r"([0-9]{1,9})([-p?])([0-9]{1,9})")
_LINK_HEADINGS = ("links", "wordlinks", "alignment", "alignments", "gold")


@dataclass(frozen=True)
class WordPair:
    """Two token lists and their gold links. `possible` never repeats a sure link."""

    name: str
    source: list[str]
    target: list[str]
    sure: WordLinks
    possible: WordLinks = frozenset()

    @property
    def links(self) -> WordLinks:
        """Sure and possible links together."""
        return self.sure | self.possible


class _Row(NamedTuple):
    """A pair as its file has it. In JSON it has no line."""

    line: int | None
    name: str
    source: str
    target: str
    sure: str
    possible: str = ""


def parse_links(text: str, n_source: int, n_target: int, first: int = 0) -> tuple[WordLinks, WordLinks]:
    """Return the sure (`i-j`) and possible (`ipj` or `i?j`) links of a line, checked against two lengths.

    `first` is the number that the line gives a sentence's first token. The result counts from 0.
    """
    sure: set[tuple[int, int]] = set()
    possible: set[tuple[int, int]] = set()
    for item in text.split():
        if not (match := _LINK.fullmatch(item)):
            raise InputError(f"{item[:40]!r} is not a link; write links as i-j, with spaces between them")
        i, j = int(match[1]) - first, int(match[3]) - first
        if i >= n_source or j >= n_target:
            raise InputError(
                f"link {item} lies outside a pair of {n_source} and {n_target} tokens; "
                f"tokens count from {first}"
            )
        (sure if match[2] == "-" else possible).add((i, j))
    return frozenset(sure), frozenset(possible - sure)


def first_token_number(lines: Iterable[tuple[str, int, int]]) -> int:
    """Tell whether a file counts tokens from 0 or from 1, given each line's links and its two lengths.

    It counts from 1 if no link has a 0, and some link is one too far for counting from 0.
    """
    links = [(int(i), int(j), n, m) for text, n, m in lines for i, _, j in _LINK.findall(text)]
    has_zero = any(not i or not j for i, j, _, _ in links)
    return int(not has_zero and any(i == n or j == m for i, j, n, m in links))


def read_word_pairs(path: FilePath) -> list[WordPair]:
    """Read gold links: MultiMWA's layout, jacana's JSON, or a table of source, target and links."""
    all_lines = list(numbered_lines(path))
    lines = [(number, line) for number, line in all_lines if line.strip()]
    if lines and re.match(r'\s*\[\s*(\{\s*("|$)|\]?$)', lines[0][1]):
        rows = list(_json_rows(lines, path))
    elif any(names_sides(re.split("[\t,;]", line)) for _, line in lines[:MAX_TITLE_ROWS]):
        rows = list(_headed_rows(all_lines, path))
    else:
        rows = list(_table_rows(lines, path))
    if not rows:
        raise InputError("there are no sentence pairs here", path)
    first = first_token_number(
        (f"{row.sure} {row.possible}", len(row.source.split()), len(row.target.split())) for row in rows
    )
    pairs = []
    for position, row in enumerate(rows, 1):
        try:
            pairs.append(_pair(row, first))
        except InputError as error:
            place = "" if row.line else f"pair {position}: "
            raise InputError(place + error.problem, path, row.line) from None
    return pairs


def word_corpus(data: FilePath, corpus: str, split: str) -> list[WordPair]:
    """Read `train`, `dev` or `test` of one of `WORD_CORPORA` from the folder of corpora.

    Edinburgh's names begin with the genre (`mtc`, `news`, `novels`). MSR-RTE has its majority gold alone.
    """
    data = Path(data)
    if corpus in ("mtref", "wiki"):
        return read_word_pairs(data / "multimwa" / f"{corpus}-{split}.tsv")
    if corpus == "msr-rte":
        part = "test" if split == "test" else "dev"
        return hold_out(read_word_pairs(data / "msr-rte" / f"RTE2_{part}_M.align.json"), split)
    if corpus != "edinburgh":
        raise InputError(f"unknown corpus {corpus!r}; choose from {', '.join(WORD_CORPORA)}")
    part = "test" if split == "test" else "train"
    pairs = read_word_pairs(data / "edinburgh" / f"gold.{part}.sure.json")
    wider_path = data / "edinburgh" / f"gold.{part}.sure+poss.json"
    wider = read_word_pairs(wider_path)
    if [pair.name for pair in pairs] != [pair.name for pair in wider]:
        raise InputError(f"its pairs are not those of gold.{part}.sure.json", wider_path)
    return hold_out([replace(a, possible=b.sure - a.sure) for a, b in zip(pairs, wider, strict=True)], split)


def _pair(row: _Row, first: int) -> WordPair:
    source, target = row.source.split(), row.target.split()
    if not (source and target):
        raise InputError("a side of this pair is empty; remove the row if it is a title or a note")
    sure, marked = parse_links(row.sure, len(source), len(target), first)
    possible = marked.union(*parse_links(row.possible, len(source), len(target), first))
    return WordPair(row.name, source, target, sure, possible - sure)


def _headed_rows(lines: list[tuple[int, str]], path: FilePath) -> Iterator[_Row]:
    for pair in pairs_of_lines(lines, path, {"links": _LINK_HEADINGS}):
        if pair.problem:
            raise InputError(pair.problem, path, pair.line)
        yield _Row(pair.line, pair.id, str(pair.source), str(pair.target), *pair.extra)


def _table_rows(lines: list[tuple[int, str]], path: FilePath) -> Iterator[_Row]:
    for position, row in enumerate(split_rows(iter(lines), TABS)):
        cells = row.cells
        if len(cells) >= 8 and cells[3]:
            yield _Row(row.line, cells[0], cells[1], cells[3], *cells[7:9])
        elif len(cells) >= 3 and not any(cells[3:]):
            yield _Row(row.line, str(position), *cells[:3])
        else:
            problem = (
                f"found {len(cells)} tab-separated column(s); expected source, target and links,"
                " a header that names those three, or MultiMWA's nine"
            )
            raise InputError(row.problem or problem, path, row.line)


def _json_rows(lines: list[tuple[int, str]], path: FilePath) -> Iterator[_Row]:
    try:
        items = json.loads("\n".join(line for _, line in lines))
    except json.JSONDecodeError as error:
        raise InputError(f"not valid JSON: {error.msg}", path, lines[error.lineno - 1][0]) from None
    except RecursionError:
        raise InputError("the JSON is nested too deeply", path) from None
    for position, item in enumerate(items):
        fields = {"possibleAlign": "", **item} if isinstance(item, dict) else {}
        texts = [fields.get(key) for key in ("source", "target", "sureAlign", "possibleAlign")]
        if not all(isinstance(text, str) for text in texts):
            problem = "expected an object with the strings source, target and sureAlign"
            raise InputError(f"pair {position + 1}: {problem}", path)
        yield _Row(None, str(fields.get("name", position)), *map(str, texts))
