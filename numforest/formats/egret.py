"""Egret's packed forests, in and out, and its k-best lists.

Nothing is escaped there, and a word can look like anything, so lines and fields are read by position.
"""

import math
import re
from collections import Counter
from collections.abc import Iterator

from numforest.errors import InputError, TooLargeError
from numforest.forest import Forest, ForestError
from numforest.forest.brackets import Alternative, Node, escape, unescape
from numforest.formats import penn
from numforest.formats.records import Lines, Record, excerpt, pack_parses, read_score, unparsed

HEADER = re.compile(r"\s*sentence(?: +(\d{1,18}))? *:\s*")
MAX_SKIPPED = 100_000

_K_BEST = re.compile(r"\s*\d+ best:\s*")
# Egret splits at ASCII blanks alone, so a no-break space stays inside its word.
_FIELD = re.compile(r"\S+", re.ASCII)
# Phrase labels end in ^g. Our writer adds a number where a label and a span would name two nodes.
_NODE = re.compile(r"(.+?)(?:\^g\d*)?\[(\d{1,9}),(\d{1,9})\]")
_BOM = "\ufeff"
_LN_2 = math.log(2)


def split(lines: Lines) -> Iterator[Record]:
    """Yield each header with the lines under it.

    Egret prints nothing for an empty input line and skips its number. Each skipped number becomes a
    record with no words, so that two files stay in step.
    """
    record: Record = []
    previous = 0
    for number, line in lines:
        if len(record) == 1:
            record.append((number, line))
        elif header := HEADER.fullmatch(line):
            if record:
                yield record
            sentence = int(header[1] or previous + 1)
            for _ in range(_count_skipped(previous, sentence, number)):
                yield [(number, line), (number, "")]
            record, previous = [(number, line)], sentence
        elif line.strip():
            if not record:
                raise InputError(f"expected `sentence N :`, found {excerpt(line)}", line=number)
            record.append((number, line))
    if record:
        yield record


def _count_skipped(previous: int, sentence: int, line: int) -> int:
    if sentence == 1:  # The first run, or another appended to it.
        return 0
    if sentence <= previous:
        raise InputError(
            f"sentence {sentence} cannot follow sentence {previous}: numbers rise, or start again at 1",
            line=line,
        )
    if sentence - previous - 1 > MAX_SKIPPED:
        raise TooLargeError(
            f"sentence {sentence} follows {sentence - previous - 1:,} skipped numbers, each of which stands "
            f"for an empty line; the limit is {MAX_SKIPPED:,}, so number the sentences from 1",
            line=line,
        )
    return sentence - previous - 1


def build(record: Record) -> Forest:
    if len(record) == 1:
        raise InputError("the file ends after this header, without the sentence")
    words, body = _FIELD.findall(record[1][1]), record[2:]
    tokens = [unescape(word) for word in words]
    if not body:
        return unparsed(tokens) if tokens else unparsed([], "empty line")
    if _K_BEST.fullmatch(body[0][1]):
        trees = [(piece[0], penn.read_tree(piece)) for piece in body[1:]]
        parses = [(line, tree) for line, tree in trees if tree.tokens]
        return pack_parses(parses, None) if parses else unparsed(tokens)
    try:
        return Forest.from_alternatives(tokens, *_read_edges(words, body))
    except ForestError as error:
        raise error.at(None, None if error.alternative is None else body[error.alternative][0]) from None


def _read_edges(words: list[str], body: Record) -> tuple[list[Node], list[Alternative]]:
    edges = [_FIELD.findall(text) for _, text in body]
    nodes: dict[str, Node] = {}
    for (line, text), fields in zip(body, edges, strict=True):
        if len(fields) < 5 or fields[1] != "=>" or fields[-2] != "|||":
            raise InputError(
                f"expected an edge, `HEAD => TAIL … ||| weight`, found {excerpt(text)}", line=line
            )
        if fields[0] not in nodes:
            nodes[fields[0]] = _read_node(fields[0], len(words), line)
    root = f"ROOT[0,{len(words) - 1}]"
    if root not in nodes:
        raise InputError(f"this forest has no {root} over its {len(words)} words; is it cut short?")
    nodes[root] = nodes.pop(root)
    numbers = {name: number for number, name in enumerate(nodes)}

    alternatives: list[Alternative] = []
    for (line, _), (head, _, *tails, _, weight) in zip(body, edges, strict=True):
        _, start, end = nodes[head]
        # Egret keeps its input's byte-order mark in the first word, but the sentence's line has lost it.
        lexical = end - start == 1 and tails in ([words[start]], [_BOM + words[start]])
        try:
            children = [] if lexical else [numbers[t] for t in tails]
        except KeyError as error:
            word = f", nor the word {excerpt(words[start])}" if end - start == 1 else ""
            raise InputError(f"{excerpt(error.args[0])} is no node of this forest{word}", line=line) from None
        alternatives.append((numbers[head], children, read_score(weight, line) * _LN_2))
    return list(nodes.values()), alternatives


def _read_node(name: str, n_words: int, line: int) -> Node:
    match = _NODE.fullmatch(name)
    if match is None:
        raise InputError(f"expected a node, LABEL[first,last], found {excerpt(name)}", line=line)
    start, end = int(match[2]), int(match[3]) + 1
    if not start < end <= n_words:
        raise InputError(f"{excerpt(name)} is no span of the sentence's {n_words} words", line=line)
    return match[1], start, end


def write_forest(forest: Forest, number: int) -> str:
    """Return `forest` as sentence `number`, counted from 1. A root with another label gets a ROOT above."""
    words = [escape(token) for token in forest.tokens]
    text = " ".join(words)
    lines = [f"sentence {number} :", " " + text if text.startswith(_BOM) else text]
    if forest.fallback or not words:
        return "\n".join([*lines, "", "", ""])
    root = f"ROOT[0,{len(words) - 1}]"
    names: dict[int, str] = {}
    uses = Counter([root])
    spans = forest.spans.tolist()
    for node in forest.order.tolist():
        (start, end), alternatives = spans[node], forest.alternatives(node)
        label, span = "_".join(forest.labels[node].split()) or "X", f"[{start},{end - 1}]"
        if node == forest.root and label == "ROOT":
            name = root
        else:
            name = label + "^g" * any(children for children, _ in alternatives) + span
            uses[name] += 1
            if uses[name] > 1:
                name = f"{label}^g{len(names) + 1}{span}"
        names[node] = name
        for children, weight in alternatives:
            tails = "".join(f"{names[child]} " for child in children) or words[start]
            lines.append(f"{name} => {tails} ||| {weight / _LN_2!r}")
    if names[forest.root] != root:
        lines.append(f"{root} => {names[forest.root]}  ||| 0.0")
    return "\n".join([*lines, "", ""])
