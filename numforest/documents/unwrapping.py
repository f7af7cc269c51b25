"""Joining a block's lines, where the wrapping may have broken a word."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

from numforest.documents.readers.blocks import Block, Line

# Chinese, Japanese and Thai put no space between words, and so none at a line break.
_UNSPACED = re.compile("[\u0e00-\u0e7f\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]{2}")
_HYPHENATED = re.compile(r"\w-{1,2}$")
_WORD = re.compile(r"\w+(?:-\w+)*")
# Nothing shows of a soft hyphen, a zero-width space or a byte-order mark.
_INVISIBLE = re.compile("[\u00ad\u200b\ufeff]")


class Unwrapper:
    """Decides each line break by what the documents write where no line breaks."""

    def __init__(self, blocks: Sequence[Block]):
        self._lines = [line.text for block in blocks for line in block.lines]

    def join(self, lines: Sequence[Line]) -> tuple[str, list[int]]:
        """Return the lines as one text with single spaces, and where in it each starts."""
        texts = [" ".join(_INVISIBLE.sub("", line.text).split()) for line in lines]
        widest = max(len(line.text) for line in lines)
        starts = [0]
        for number, (line, following) in enumerate(pairwise(lines)):
            text = texts[number]
            if text and texts[number + 1] and not line.text.endswith("\u00ad"):
                is_cut = len(line.text) == widest and not (line.text[-1] + following.text[0]).count(" ")
                texts[number] = self._ending(text, texts[number + 1], is_cut)
            starts.append(starts[-1] + len(texts[number]))
        return "".join(texts), starts

    def _ending(self, text: str, following: str, is_cut: bool) -> str:
        """Return `text` as it runs on into `following`. `is_cut` says that it fills the whole width."""
        *before, head = text.rsplit(" ", 2)[-2:]
        tail, *after = following.split(" ", 2)[:2]
        if _UNSPACED.fullmatch(head[-1] + tail[0]):
            return text
        if _HYPHENATED.search(head):
            if tail in ("and", "or", "to") and head + tail not in self._chunks:  # pre- and post-war
                return text + " "
            halves = _WORD.findall(head)[-1], "".join(_WORD.findall(tail)[:1])
            is_one_word = "".join(halves).casefold() in self._words
            is_compound = "-".join(halves).casefold() in self._words
            return text[:-1] if is_one_word and not is_compound and tail[0].isalpha() else text
        whole = head + tail
        if (
            (is_cut or tail.startswith("--"))
            and whole in self._chunks
            and (head, tail) not in self._neighbours
        ):
            around = [*((word, whole) for word in before), *((whole, word) for word in after)]
            are_words = head in self._inner_chunks and tail in self._inner_chunks
            if not are_words or any(pair in self._neighbours for pair in around):
                return text
        return text + " "

    @cached_property
    def _inner_chunks(self) -> set[str]:
        return {chunk for line in self._lines for chunk in line.split()[1:-1]}

    @cached_property
    def _chunks(self) -> set[str]:
        return {chunk for line in self._lines for chunk in line.split()}

    @cached_property
    def _words(self) -> set[str]:
        return set(_WORD.findall(" ".join(self._chunks).casefold()))

    @cached_property
    def _neighbours(self) -> set[tuple[str, str]]:
        return {pair for line in self._lines for pair in pairwise(line.split())}
