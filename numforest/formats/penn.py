"""Penn brackets: a tree for each sentence, on one line or many."""

import re
from collections.abc import Iterator

from numforest.errors import InputError
from numforest.forest import Forest
from numforest.formats.records import Lines, Piece, Record, excerpt, unparsed

# Before a tree, BLLIP may print the sentence's name, and Berkeley its scores.
SCORES = r"(?:[-+]?(?:[\d.]+(?:[eE][-+]?\d+)?|Infinity|NaN)\s+)*"
START = re.compile(rf"\s*(?:<[^\s<>]+> +|{SCORES})(?=\()")
_BRACKET = re.compile(r"[()]")
_BLANK = re.compile(r"\s*")


def split(lines: Lines) -> Iterator[Record]:
    for number, line in lines:
        column = 0
        while not _BLANK.fullmatch(line, column):
            start = START.match(line, column)
            if start is None:
                raise _outside_a_tree(line[column:], number)
            tree, number, line, column = cut_tree(number, line, start.end(), lines)
            yield [tree]


def cut_tree(number: int, line: str, column: int, lines: Lines) -> tuple[Piece, int, str, int]:
    """Take the tree that opens at `column`. Return it, and the number, line and column where it ends."""
    first, parts, depth = number, [], 0
    while True:
        for bracket in _BRACKET.finditer(line, column):
            depth += 1 if bracket[0] == "(" else -1
            if depth == 0:
                parts.append(line[column : bracket.end()])
                return (first, "\n".join(parts)), number, line, bracket.end()
        parts.append(line[column:])
        following = next(lines, None)
        if following is None:
            raise InputError(
                'the tree that starts here is never closed: a ")" is missing, or a word "(" '
                "should be written -LRB-",
                line=first,
            )
        (number, line), column = following, 0


def _outside_a_tree(text: str, line: int) -> InputError:
    if text.startswith("# Parse "):
        return InputError("Stanford's k-best lists are not read; print one tree for each sentence", line=line)
    hint = ': there is a ")" too many, or a word ")" should be written -RRB-' if ")" in text else ""
    return InputError(f"found {excerpt(text)} outside any tree{hint}", line=line)


def build(record: Record) -> Forest:
    return read_tree(record[0])


def read_tree(piece: Piece) -> Forest:
    """Read one tree; `(())` is a failed parse."""
    line, text = piece
    try:
        tree = Forest.from_brackets(text)
    except InputError as error:
        raise error.at(None, line) from None
    return tree if tree.tokens else unparsed([])
