"""From a file, a text or a list of sentences to a `Document`."""

import os
import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from numforest.documents.document import NOT_PROSE, Document, Unit
from numforest.documents.readers.blocks import LABEL, Block, Line, check_size
from numforest.documents.readers.markup import read_html, read_markdown
from numforest.documents.readers.plain import read_plain
from numforest.documents.unwrapping import Unwrapper
from numforest.errors import InputError
from numforest.files import FilePath, byte_blocks, decoded_lines, is_damaged
from numforest.text.language import identify
from numforest.text.sentences import sentence_starts
from numforest.text.tokens import tokenize

# A path is a file. A string is always the text itself.
DocumentInput = str | os.PathLike[str] | Sequence[str] | Document

# A longer sentence is compared in parts, so that the judge can read two at once.
LONGEST_SENTENCE = 200  # tokens
_LONGEST_PART = 5000  # characters

_READERS = {
    **dict.fromkeys((".md", ".markdown", ".mdown", ".mkd"), read_markdown),
    **dict.fromkeys((".html", ".htm", ".xhtml"), read_html),
}
_HTML = re.compile(r"\s*(?:<\?xml[^>]*>\s*)?<(?:!doctype\s+html|html)\b", re.IGNORECASE)
_REFUSED = {
    b"%PDF-": "this is a PDF; take its text out first, for example with `pdftotext FILE.pdf`",
    b"{\\rtf": "this is an RTF file; save it as .docx or as text",
    b"\xd0\xcf\x11\xe0": "this is an old or password-protected Office file; save it as a plain .docx",
}


class _Draft(NamedTuple):
    name: str
    blocks: list[Block]
    counted_in: str
    is_split: bool  # Each block is one sentence, to keep as it is.


def read_documents(
    *sides: DocumentInput, by_line: bool = False, languages: Sequence[str | None] | None = None
) -> list[Document]:
    """Read documents that will be compared. Each helps to mend the words that another's wrapping broke.

    With `by_line`, each line that is not blank is one sentence. A language that is None is identified.
    """
    drafts = [side if isinstance(side, Document) else _draft(side, by_line) for side in sides]
    blocks = [block for draft in drafts if isinstance(draft, _Draft) for block in draft.blocks]
    unwrapper = Unwrapper(blocks)
    return [
        draft if isinstance(draft, Document) else _document(draft, unwrapper, language)
        for draft, language in zip(drafts, languages or [None] * len(sides), strict=True)
    ]


def _draft(side: DocumentInput, by_line: bool) -> _Draft:
    if isinstance(side, os.PathLike):
        try:
            return _draft_of_file(side, by_line)
        except InputError as error:
            raise error.at(side, error.line) from None
    if isinstance(side, str):
        _check_text(side)
        return _draft_of_text("", re.sub("\r\n?", "\n", side), by_line)
    sentences = side.tolist() if hasattr(side, "tolist") else side
    if not isinstance(sentences, list | tuple) or not all(isinstance(text, str) for text in sentences):
        raise InputError(f"expected a text, a list of sentences or a Path, not {side!r:.60}")
    _check_text("".join(sentences))
    blocks = [Block("paragraph", [Line(text, number)]) for number, text in enumerate(sentences, 1)]
    return _Draft("", blocks, "sentence", is_split=True)


def _check_text(text: str) -> None:
    check_size(len(text))
    if is_damaged(text):
        raise InputError("the text is not valid Unicode")


def _draft_of_file(path: FilePath, by_line: bool) -> _Draft:
    content = bytearray()
    for block in byte_blocks(path):
        content += block
        check_size(len(content))
    data = bytes(content)
    for start, problem in _REFUSED.items():
        if data.startswith(start):
            raise InputError(problem)
    if data.startswith(b"PK\x03\x04"):
        from numforest.documents.readers.word import read_word

        return _Draft(str(path), read_word(data), "paragraph", by_line)
    blocks = (data[start : start + (1 << 13)] for start in range(0, len(data), 1 << 13))
    return _draft_of_text(str(path), "\n".join(line for _, line in decoded_lines(blocks, path)), by_line)


def _draft_of_text(name: str, text: str, by_line: bool) -> _Draft:
    if by_line:
        lines = (Line(line, number) for number, line in enumerate(text.split("\n"), 1))
        return _Draft(name, [Block("paragraph", [line]) for line in lines if line.text.strip()], "line", True)
    suffix = Path(name.lower().removesuffix(".gz")).suffix
    read = _READERS.get(suffix, read_html if _HTML.match(text) else read_plain)
    return _Draft(name, list(read(text)), "line", is_split=False)


def _document(draft: _Draft, unwrapper: Unwrapper, language: str | None) -> Document:
    prose = (block for block in draft.blocks if block.kind not in NOT_PROSE)
    language = language or identify(" ".join(line.text for block in prose for line in block.lines))
    units: list[Unit] = []
    for paragraph, block in enumerate(draft.blocks):
        if draft.is_split or block.kind in NOT_PROSE:
            for text, place in block.lines:
                parts = [(0, text)] if draft.is_split else parts_of(text.rstrip(), language)
                units += (Unit(part, place, paragraph, block.kind) for _, part in parts)
        else:
            units += _sentences(block, paragraph, unwrapper, language)
    return Document(draft.name, units, draft.counted_in, language)


def _sentences(block: Block, paragraph: int, unwrapper: Unwrapper, language: str) -> Iterator[Unit]:
    text, line_starts = unwrapper.join(block.lines)
    opening = None if block.kind == "cell" or block.label else LABEL.match(text)
    label, first = (opening[1], opening.end()) if opening else (block.label, 0)
    starts = [first + start for start in sentence_starts(text[first:], language)]
    for start, end in pairwise([first, *starts, len(text)]):
        for offset, part in parts_of(text[start:end], language):
            line = block.lines[bisect_right(line_starts, start + offset) - 1]
            yield Unit(part.strip(), line.place, paragraph, block.kind, label)
            label = ""


def parts_of(text: str, language: str) -> Iterator[tuple[int, str]]:
    """Yield a sentence whole, or a long one cut after its punctuation, each part with its place in `text`."""
    start = 0
    while start < len(text):
        part = text[start : start + _LONGEST_PART]
        tokens = tokenize(part, language) if len(part) > LONGEST_SENTENCE * 2 else []
        if len(tokens) > LONGEST_SENTENCE:
            later = range(LONGEST_SENTENCE, LONGEST_SENTENCE // 4, -1)
            cut = max(later, key=lambda token: _strength(part[: tokens[token].start][-2:]))
            part = part[: tokens[cut].start]
        if part.strip():
            yield start, part
        start += len(part)


def _strength(ending: str) -> int:
    """How good a place to cut it is after these two characters."""
    if ending[-1] in "；，。":
        return 2
    return ending[-1].isspace() * (3 if ending[0] in ";:.!?" else 2 if ending[0] == "," else 1)
