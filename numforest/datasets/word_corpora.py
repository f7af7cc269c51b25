"""Word-aligned corpora: MTRef, Wiki, Edinburgh, MSR-RTE, and users' own files."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from numforest.datasets.splits import hold_out
from numforest.errors import InputError
from numforest.files import FilePath, numbered_lines
from numforest.tables.columns import MAX_TITLE_ROWS
from numforest.tables.headings import names_sides
from numforest.tables.pairs import read_pairs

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


def parse_links(text: str, n_source: int, n_target: int) -> tuple[WordLinks, WordLinks]:
    """Return the sure (`i-j`) and possible (`ipj` or `i?j`) links of a line, checked against two lengths."""
    sure: set[tuple[int, int]] = set()
    possible: set[tuple[int, int]] = set()
    for item in text.split():
        if not (match := _LINK.fullmatch(item)):
            raise InputError(f"{item[:40]!r} is not a link; write links as i-j, with spaces between them")
        i, j = int(match[1]), int(match[3])
        if i >= n_source or j >= n_target:
            raise InputError(
                f"link {item} lies outside a pair of {n_source} and {n_target} tokens; tokens count from 0"
            )
        (sure if match[2] == "-" else possible).add((i, j))
    return frozenset(sure), frozenset(possible - sure)


def read_word_pairs(path: FilePath) -> list[WordPair]:
    """Read gold links: MultiMWA's layout, jacana's JSON, or a table of source, target and links."""
    lines = [(number, line) for number, line in numbered_lines(path) if line.strip()]
    if lines and re.match(r'\s*\[\s*(\{\s*("|$)|\]?$)', lines[0][1]):
        pairs = list(_json_pairs(lines, path))
    elif any(names_sides(re.split("[\t,;]", line)) for _, line in lines[:MAX_TITLE_ROWS]):
        pairs = list(_headed_pairs(path))
    else:
        pairs = list(_table_pairs(lines, path))
    if not pairs:
        raise InputError("there are no sentence pairs here", path)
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


def _pair(name: str, source: str, target: str, sure: str, possible: str = "") -> WordPair:
    source_tokens, target_tokens = source.split(), target.split()
    lengths = len(source_tokens), len(target_tokens)
    if not all(lengths):
        raise InputError("a side of this pair is empty; remove the row if it is a title or a note")
    sure_links, marked = parse_links(sure, *lengths)
    return WordPair(
        name,
        source_tokens,
        target_tokens,
        sure_links,
        marked.union(*parse_links(possible, *lengths)) - sure_links,
    )


def _headed_pairs(path: FilePath) -> Iterator[WordPair]:
    for row in read_pairs(path, extra={"links": _LINK_HEADINGS}):
        try:
            if row.problem:
                raise InputError(row.problem)
            yield _pair(row.id, str(row.source), str(row.target), *row.extra)
        except InputError as error:
            raise error.at(path, row.line) from None


def _table_pairs(lines: list[tuple[int, str]], path: FilePath) -> Iterator[WordPair]:
    for position, (number, line) in enumerate(lines):
        cells = line.split("\t")
        try:
            if len(cells) >= 8 and cells[3]:
                yield _pair(cells[0], cells[1], cells[3], *cells[7:9])
            elif len(cells) >= 3 and not any(cells[3:]):
                yield _pair(str(position), *cells[:3])
            else:
                raise InputError(
                    f"found {len(cells)} tab-separated column(s); expected source, target and links,"
                    " a header that names those three, or MultiMWA's nine"
                )
        except InputError as error:
            raise error.at(path, number) from None


def _json_pairs(lines: list[tuple[int, str]], path: FilePath) -> Iterator[WordPair]:
    try:
        items = json.loads("\n".join(line for _, line in lines))
    except json.JSONDecodeError as error:
        raise InputError(f"not valid JSON: {error.msg}", path, lines[error.lineno - 1][0]) from None
    except RecursionError:
        raise InputError("the JSON is nested too deeply", path) from None
    for position, item in enumerate(items):
        fields = {"possibleAlign": "", **item} if isinstance(item, dict) else {}
        texts = [fields.get(key) for key in ("source", "target", "sureAlign", "possibleAlign")]
        try:
            if not all(isinstance(text, str) for text in texts):
                raise InputError("expected an object with the strings source, target and sureAlign")
            yield _pair(str(fields.get("name", position)), *map(str, texts))
        except InputError as error:
            raise InputError(f"pair {position + 1}: {error.problem}", path) from None
