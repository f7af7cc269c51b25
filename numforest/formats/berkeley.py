"""The Berkeley parser's k-best lists: a tree a line, perhaps after scores, and a blank line to end."""

import re
from collections.abc import Iterator
from itertools import groupby

from numforest.errors import InputError
from numforest.forest import Forest
from numforest.formats import penn
from numforest.formats.records import Lines, Record, excerpt, pack_parses, read_score, unparsed

LINE = re.compile(rf"\s*({penn.SCORES})(\(.*\))\s*")
_UNLABELLED_ROOT = re.compile(r"\s*\(\s*\(")
_WORD = re.compile(r"\s([^\s()]+)\)")


def holds_lists(head: list[str]) -> bool:
    """Tell k-best lists from a tree for each sentence, given the lines from a file's first tree on."""
    blocks = [list(block) for filled, block in groupby(map(str.strip, head), bool) if filled]
    if not all(LINE.fullmatch(line) for block in blocks for line in block):
        return False
    if not blocks[0][0].startswith("("):
        return len(blocks) > 1 or _is_list(blocks[0])
    return (
        _UNLABELLED_ROOT.match(head[0]) is not None
        and any(len(block) > 1 for block in blocks)
        and not all(map(str.strip, head))
        and all(map(_is_list, blocks))
    )


def _is_list(block: list[str]) -> bool:
    """Are these different parses of the same words?"""
    words = _WORD.findall(block[0])
    return block[0] not in block[1:] and all(_WORD.findall(line) == words for line in block)


def split(lines: Lines) -> Iterator[Record]:
    """With scores, a failed sentence leaves only its blank line, and so a record of that line."""
    record: Record = []
    lone_blanks: Record = []
    scored = None
    for number, line in lines:
        if line.strip():
            if scored is None:
                scored = not line.lstrip().startswith("(")
            record.append((number, line))
        elif record:
            yield record
            record = []
        else:
            lone_blanks.append((number, ""))
        if scored is not None:
            if scored:
                yield from ([blank] for blank in lone_blanks)
            lone_blanks = []
    if record:
        yield record


def build(record: Record) -> Forest:
    if not record[0][1]:
        return unparsed([])
    parses, rows = [], []
    for number, line in record:
        match = LINE.fullmatch(line)
        if match is None:
            raise InputError(f"expected a tree on one line, found {excerpt(line)}", line=number)
        tree = penn.read_tree((number, match[2]))
        if tree.tokens:
            parses.append((number, tree))
            rows.append([read_score(field, number) for field in match[1].split()])
            if len(rows[-1]) != len(rows[0]):
                raise InputError(f"expected {len(rows[0])} scores, found {len(rows[-1])}", line=number)
    if not parses:
        return unparsed([])
    # The file does not name its columns, and the sentence's likelihood is the same all down a list.
    scores = next((column for column in zip(*rows, strict=True) if len(set(column)) > 1), None)
    return pack_parses(parses, scores)
