"""BLLIP's k-best lists: `count id`, then a line of scores and a tree for each parse."""

import math
import re
from collections.abc import Iterator

from numforest.errors import InputError
from numforest.forest import Forest
from numforest.formats import penn
from numforest.formats.records import Lines, Record, excerpt, pack_parses, read_score, unparsed

HEADER = re.compile(r"\s*(\d{1,9})[ \t]+[^\s()]+\s*")

# BLLIP reports a failure as a list of one flat tree that scores below this.
_FAILURE_SCORE = -660


def split(lines: Lines) -> Iterator[Record]:
    """Yield the header, scores, tree, scores, tree... of each list. Reranked lists end by count alone."""
    filled = ((number, line) for number, line in lines if line.strip())
    for first, line in filled:
        header = HEADER.fullmatch(line)
        if header is None:
            raise InputError(f"expected a list's header, `count id`, found {excerpt(line)}", line=first)
        record = [(first, line)]
        for done in range(int(header[1])):
            scores, (number, line) = next(filled, None), next(filled, (0, ""))
            if scores is None or not line.lstrip().startswith("("):
                raise InputError(f"the header promises {header[1]} parses, but {done} follow", line=first)
            tree, number, line, end = penn.cut_tree(number, line, 0, lines)
            if line[end:].strip():
                raise InputError(f"found {excerpt(line[end:])} after the tree", line=number)
            record += [scores, tree]
        yield record


def build(record: Record) -> Forest:
    parses = [(piece[0], penn.read_tree(piece)) for piece in record[2::2]]
    if not parses:
        return unparsed([])
    scores = [[read_score(field, line) for field in text.split()] for line, text in record[1::2]]
    first = parses[0][1]
    if len(parses) == 1 and scores[0][-1] < _FAILURE_SCORE and first.n_nodes <= len(first.tokens) + 2:
        return unparsed(first.tokens)
    # The parser's score is a base-2 logarithm. The reranker's, which goes before it, is a natural one.
    return pack_parses(parses, [row[0] if len(row) > 1 else row[0] * math.log(2) for row in scores])
