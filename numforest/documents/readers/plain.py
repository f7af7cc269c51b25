"""Plain text. A blank line ends a block, and so does a line break that no wrapping explains."""

import re
from collections.abc import Iterator
from itertools import groupby
from statistics import median

from numforest.documents.readers.blocks import LABEL, Block, Line
from numforest.text.english import SENTENCE_OPENERS

# No one wraps text narrower or wider than this.
_NARROWEST, _WIDEST = 30, 160
# A wrapper that evens out its lines leaves some this full, though the next word would fit.
_FULL = 0.7
_RULE = re.compile(r"\s*([-=_*~#])\1{2,}\s*")
_GAP = re.compile(r"(?<=\S) ")
_HEADING = re.compile(r"#{1,6} ")
_CLAUSE_END = re.compile(r"""(?:[.:;!?]["'”’)]*|; (?:and|or))\s*$""")


def read_plain(text: str) -> Iterator[Block]:
    lines = (Line(line, number) for number, line in enumerate(text.split("\n"), 1))
    runs = [list(run) for filled, run in groupby(lines, lambda line: bool(line.text.strip())) if filled]
    usual_width = median([_longest(run) for run in runs if len(run) > 2] or [0])
    for run in runs:
        width = max(_longest(run), usual_width, _NARROWEST)
        block = [run[0]]
        for following in run[1:]:
            if _ends_block(block, following.text, width):
                yield _block(block)
                block = []
            block.append(following)
        yield _block(block)


def _longest(lines: list[Line]) -> int:
    return max(len(line.text) for line in lines)


def _ends_block(block: list[Line], following: str, width: float) -> bool:
    """Did the writer break the line between `block` and `following`?"""
    line = block[-1].text
    if any(_RULE.fullmatch(text) or _HEADING.match(text) for text in (line, following)):
        return True
    next_word = following.split(maxsplit=1)[0]
    is_full = width <= _WIDEST and len(line.rstrip()) + 1 + len(next_word) >= _FULL * width
    if label := LABEL.match(following):
        if not is_full or _follows(LABEL.match(block[0].text), label):
            return True
        # Wrapping can bring "see section 5." or the "(2)" of a running list to the start of a line.
        earlier = (inner for recent, _ in block[-4:] for inner in _inner_labels(recent))
        is_running = any(_follows(inner, label) for inner in earlier) or any(
            _follows(label, inner) for inner in _inner_labels(following)
        )
        return bool(_CLAUSE_END.search(line)) and not is_running
    return _opens_sentence(line, following) if is_full else not next_word[0].islower()


def _opens_sentence(line: str, following: str) -> bool:
    """Does a sentence start on the line after one with no full stop, such as an address or a title?"""
    last, (first, second, *_) = line.split()[-1], [*following.split(maxsplit=2), ""]
    is_unpunctuated = last[-1] in "/>" or (last[-1].isalnum() and not last.islower())
    return is_unpunctuated and first.istitle() and first.lower() in SENTENCE_OPENERS and second.islower()


def _inner_labels(line: str) -> Iterator[re.Match[str]]:
    """Yield what may be the numbers of a list that runs on within a line."""
    labels = (LABEL.match(line, gap.end()) for gap in _GAP.finditer(line))
    return (label for label in labels if label and label[1][-1] in ".)")


def _follows(label: re.Match[str] | None, following: re.Match[str]) -> bool:
    """Is `following` the next label of the list: the same bullet, or the next number or letter?"""
    if label is None:
        return False
    this, that = (match[1].strip("().").rpartition(".")[2] for match in (label, following))
    if this.isdigit():
        return that == str(int(this) + 1)
    return that.isalpha() if this.isalpha() else that == this


def _block(lines: list[Line]) -> Block:
    first = lines[0].text
    return Block("heading" if _HEADING.match(first) else "item" if LABEL.match(first) else "paragraph", lines)
