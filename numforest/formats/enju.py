"""Enju's XML: single parses and n-best lists, raw or as other programs wrap and indent them."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple, cast

import numpy as np
from lxml import etree
from lxml.etree import _Element as Element

from numforest.errors import InputError
from numforest.files import FilePath, numbered_lines
from numforest.forest import Forest
from numforest.formats.records import Lines, Record, pack_parses, read_score, unparsed
from numforest.formats.sentence_xml import cut_sentences, parse_element

_BLANKS = " \t\r\n"  # A no-break space belongs to its word.
_NESTING = "breaks the rule that a <cons> holds either one <tok> or other <cons>"
_PARSED = ("success", "fragmental parse")
_ID = re.compile(r"""<sentence[^<>]*?\sid\s*=\s*["']([^"']*)""")
_PHRASE_ID = re.compile(r"""<cons[^<>]*?\sid\s*=\s*["']([^"']*)""")
_TAG_OR_SPACE = re.compile(r"<[^<>]*>|\s+")
# Enju leaves a failed sentence untokenised. As in its parses, a bare . ? or ! is no token.
_WORD = re.compile(r"""[^\s,;:.?!"()]+(?:[,:.][^\s,;:.?!"()]+)*|[,;:"()]""")


class EnjuParse(NamedTuple):
    """A tree with the attributes of its elements. A failed parse has no elements."""

    tree: Forest
    phrases: list[dict[str, str]]  # Each <cons>, by node number. The root added over fragments has none.
    words: list[dict[str, str]]  # Each <tok>, by token number.


def read_parses(path: FilePath) -> Iterator[EnjuParse]:
    """Yield the first parse of each sentence, with all that Enju or annotators said about it."""
    try:
        for record in split(numbered_lines(path)):
            line = record[0][0]
            sentence = parse_element(record[0])
            tree = _read_sentence(sentence, line).with_details(origin=(str(path), line))
            elements = [] if tree.fallback else list(_children_first(sentence))
            yield EnjuParse(tree, _attributes(elements, "cons"), _attributes(elements, "tok"))
    except InputError as error:
        raise error.at(path, error.line) from None


def _attributes(elements: list[Element], tag: str) -> list[dict[Any, Any]]:
    return [dict(element.items()) for element in elements if element.tag == tag]


def split(lines: Lines) -> Iterator[Record]:
    """Group the <sentence> elements that are parses of one sentence."""
    record: Record = []
    for piece in cut_sentences(lines):
        if record and (piece is None or not _same_list(record[0][1], piece[1])):
            yield record
            record = []
        if piece is not None:
            record.append(piece)
    if record:
        yield record


def _same_list(first: str, later: str) -> bool:
    """Sentence ids alone cannot tell, because every run starts again at s0 and files get concatenated."""
    first_id, later_id = _ID.match(first), _ID.match(later)
    if first_id is None or later_id is None or first_id[1] != later_id[1]:
        return False
    first_top, later_top = _PHRASE_ID.search(first), _PHRASE_ID.search(later)
    if first_top and later_top and first_top[1] != later_top[1]:
        return True  # Within a run, the ids of phrases count on from parse to parse.
    return first != later and _TAG_OR_SPACE.sub("", first) == _TAG_OR_SPACE.sub("", later)


def build(record: Record) -> Forest:
    parses, scores = [], []
    for piece in record:
        line, sentence = piece[0], parse_element(piece)
        tree = _read_sentence(sentence, line)
        if tree.fallback is None:
            parses.append((line, tree))
            score = sentence.get("fom")
            scores.append(0.0 if score is None else read_score(score, line))
    if len(parses) <= 1:
        return parses[0][1] if parses else tree
    first = parses[0][1]
    return pack_parses(parses, scores).with_details(text=first.text, offsets=first.offsets)


def _read_sentence(sentence: Element, line: int) -> Forest:
    text = etree.tostring(sentence, method="text", encoding="unicode")
    # Enju's input is one line, so any breaks are a pretty-printer's.
    text = " ".join(filter(None, [part.strip(_BLANKS) for part in text.split("\n")]))
    status = sentence.get("parse_status")
    if status is None and sentence.find("cons") is None:
        raise InputError("this <sentence> has neither a parse_status nor a <cons>: not Enju's XML", line=line)
    if status is None or status in _PARSED:
        tree = _read_tree(sentence, line)
    else:
        tree = unparsed(_WORD.findall(text), status or "no parse_status")
    offsets, end = [], 0
    for token in tree.tokens:
        start = text.index(token, end)
        end = start + len(token)
        offsets.append((start, end))
    return tree.with_details(text=text, offsets=offsets)


def _children_first(sentence: Element) -> Iterator[Element]:
    return (element for top in sentence for _, element in etree.iterwalk(top))


def _read_tree(sentence: Element, line: int) -> Forest:
    """Make a node of every <cons>, numbered in post-order."""
    tokens: list[str] = []
    labels: list[str] = []
    bounds: list[int] = []  # Each node's start, then its end.
    children: list[int] = []
    child_ptr = [0]
    orphans: list[int] = []  # Finished nodes whose parent has not closed yet.
    word = None  # The <tok> that the next <cons> must wrap.
    for element in _children_first(sentence):
        tag, width = element.tag, len(element)
        if tag == "tok" and word is None and width == 0:
            word = (element.text or "").strip(_BLANKS)
            if not word or "\n" in word:
                raise _misplaced(element, line, "must hold a word")
            continue
        if tag != "cons" or width == 0 or (word is not None and width > 1):
            raise _misplaced(element, line, _NESTING)
        if word is not None:
            bounds += (len(tokens), len(tokens) + 1)
            tokens.append(word)
            word = None
        else:
            bounds += (bounds[2 * orphans[-width]], len(tokens))
            children += orphans[-width:]
            del orphans[-width:]
        orphans.append(len(labels))
        labels.append(element.get("cat") or "X")
        child_ptr.append(len(children))
    if word is not None:
        raise _misplaced(element, line, _NESTING)
    if not tokens:
        return unparsed(_WORD.findall(sentence.text or ""))
    if len(orphans) > 1:  # The pieces of a fragmental parse.
        bounds += (0, len(tokens))
        children += orphans
        labels.append("ROOT")
        child_ptr.append(len(children))
    count = len(labels)
    spans = np.array(bounds, np.int32).reshape(count, 2)
    return Forest.from_arrays(
        tokens, labels, spans, np.arange(count + 1, dtype=np.int32), child_ptr, children, np.zeros(count)
    )


def _misplaced(element: Element, line: int, problem: str) -> InputError:
    name = f"<{element.tag}> {element.get('id', '')}".strip()
    return InputError(f"{name} {problem}", line=line + cast(int, element.sourceline) - 1)
