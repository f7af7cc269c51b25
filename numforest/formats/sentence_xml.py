"""Cutting <sentence> elements out of a file that need not be one XML document, and parsing them.

Cutting comes first so that workers can do the parsing, and so that one broken sentence spoils no other.
"""

import re
from collections.abc import Iterator

from lxml import etree
from lxml.etree import _Element as Element

from numforest.errors import InputError
from numforest.formats.records import Lines, Piece

_INSIDE = re.compile(r"<(?:(?P<comment>!--)|(?P<close>/sentence\s*>)|(?P<open>sentence(?![^\s/>])))")
_OUTSIDE = re.compile(r"<(?:(?P<comment>!--)|(?P<open>sentence(?![^\s/>]))|(?P<tag>/?[^\W\d][\w:.-]*))|/>")
_EMPTY_ELEMENT = re.compile(r"[^<>]*/>")
# Without huge_tree, lxml refuses trees deeper than 256. It locks a parser, so threads can share one.
_PARSER = etree.XMLParser(huge_tree=True, remove_comments=True, remove_pis=True, collect_ids=False)


def cut_sentences(lines: Lines) -> Iterator[Piece | None]:
    """Yield the text of each <sentence>, and None for a blank line between two.

    A sentence that is never closed ends where the next one opens, and fails when it is parsed.
    """
    wrappers: list[tuple[int, str]] = []
    parts: list[str] = []
    first = 0  # The line of the open sentence, if there is one.
    comment = 0  # Likewise for a comment.
    for number, line in lines:
        if not (first or comment or line.strip()):
            yield None
        start = column = 0
        while True:
            if comment:
                column = line.find("-->", column)
                if column < 0:
                    break
                comment = 0
            mark = (_INSIDE if first else _OUTSIDE).search(line, column)
            if mark is None:
                break
            column = mark.end()
            if mark.lastgroup == "comment":
                comment = number
            elif mark.lastgroup == "open":
                if first:
                    yield first, "\n".join([*parts, line[start : mark.start()]]).rstrip()
                first, start, parts = number, mark.start(), []
                if empty := _EMPTY_ELEMENT.match(line, column):
                    yield first, line[start : empty.end()]
                    first, column = 0, empty.end()
            elif mark.lastgroup == "close":
                yield first, "\n".join([*parts, line[start:column]])
                first = 0
            else:
                _follow_wrappers(wrappers, mark["tag"], number)
        if first:
            parts.append(line[start:])
    if first:
        yield first, "\n".join(parts).rstrip()
    elif comment or wrappers:
        line_number, name = (comment, "the comment") if comment else (wrappers[-1][0], f"<{wrappers[-1][1]}>")
        raise InputError(f"broken XML: {name} is never closed; is the file cut short?", line=line_number)


def _follow_wrappers(wrappers: list[tuple[int, str]], tag: str | None, line: int) -> None:
    """Track the elements around the sentences, so that a damaged sentence cannot pass for one of them."""
    if tag in ("cons", "tok"):
        raise InputError(f"broken XML: <{tag}> stands outside any <sentence>", line=line)
    if tag is None:  # The "/>" of an empty element.
        del wrappers[-1:]
    elif not tag.startswith("/"):
        wrappers.append((line, tag))
    elif not wrappers or wrappers.pop()[1] != tag[1:]:
        raise InputError(f"broken XML: <{tag}> closes nothing that is open", line=line)


def parse_element(piece: Piece) -> Element:
    """Parse one element. It has no DTD, so it can declare no entity and refer to no other file."""
    line, text = piece
    try:
        return etree.fromstring(text, _PARSER)
    except etree.XMLSyntaxError as error:
        problem = re.sub(r",? line \d+(, column \d+)?", "", str(error.msg)).strip()
        raise InputError(f"broken XML: {problem}", line=line + max(error.lineno or 1, 1) - 1) from None
