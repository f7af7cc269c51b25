"""What every reader gives: a document's blocks, line by line, and the limit on their size."""

import re
from typing import NamedTuple

from numforest.errors import TooLargeError

# A million words of prose are 6 MB as text, and ten times that as Word's XML.
MOST_BYTES = 100_000_000

# A list item's bullet or number: •, 3., 2.1, (a), iv).
LABEL = re.compile(
    r"""\s*( [-*+](?!\s+\d) | [•◦▪‣·–]
           | \d{1,3}(?:\.\d{1,3})*\. | \d{1,2}(?:\.\d{1,2})+(?=\s+[A-Z][a-z])
           | \(?(?:\d{1,3}|[A-Za-z]|[ivx]{2,5})\) | [a-z]\. | [ivx]{2,5}\. | [IVX]{2,5}\. )\s+(?=\S)""",
    re.VERBOSE,
)


class Line(NamedTuple):
    text: str
    place: int  # its line in the file, or its paragraph in a Word file, from 1


class Block(NamedTuple):
    """A stretch that no sentence crosses. Its lines run on, except in code."""

    kind: str  # "paragraph", "heading", "item", "cell", "code", "note" or "link"
    lines: list[Line]
    label: str = ""  # an item's number, where the markup gives it and the text does not


def check_size(size: int) -> None:
    if size > MOST_BYTES:
        raise TooLargeError(
            f"a document may hold {MOST_BYTES // 10**6} MB once unpacked, and this holds more"
        )
