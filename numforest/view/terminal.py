"""Wrapping and colouring text for a terminal."""

import re
from collections.abc import Iterator

from rich.cells import cell_len, chop_cells

from numforest.view.records import printable

BOLD, DIM, ALARM = "1", "2", "1;31"
STYLES = {"reworded": "33", "moved": "36", "dropped": "31", "added": "32"}
_WORD = re.compile(r"[^ ]+")


def paragraph(sign: str, text: str, marks: list[tuple[int, int, str]], width: int, colour: bool) -> list[str]:
    """Wrap `text` under a hanging `sign`, and paint its `marks`: ranges in order, each with a style."""
    text = printable(text)
    lines: list[str] = []
    for start, end in wrap(text, width - len(sign)):
        line = ""
        for low, high, style in marks if colour else ():
            low, high = max(low, start), min(high, end)
            if low < high:
                line += text[start:low] + paint(text[low:high], style, colour)
                start = high
        lines.append(((" " * len(sign) if lines else sign) + line + text[start:end]).rstrip())
    return lines


def wrap(text: str, width: int) -> Iterator[tuple[int, int]]:
    """Yield the range of each line. Unlike `textwrap`, this counts a wide character as two columns."""
    if cell_len(text) <= width:
        yield 0, len(text)
        return
    start = end = 0
    for word in _WORD.finditer(text):
        position = word.start()
        for piece in chop_cells(word[0], max(width, 2)):
            if cell_len(text[start : position + len(piece)]) > width:
                if end > start:
                    yield start, end
                start = position
            position = end = position + len(piece)
    yield start, end


def paint(text: str, style: str, colour: bool) -> str:
    return f"\x1b[{style}m{text}\x1b[0m" if colour and style else text
