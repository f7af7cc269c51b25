"""Files of labelled pairs of dependency trees, in the two formats of Heilman and Smith (2010).

A `.dat` line is two sentences and a label. The answer selection files look like XML but escape nothing.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from numforest.edits.dependencies import DependencyTree, HeadError
from numforest.errors import InputError
from numforest.files import FilePath, numbered_lines
from numforest.forest.brackets import unescape


class TreePair(NamedTuple):
    """Two sentences; a premise and a hypothesis; or a question and a candidate answer."""

    source: DependencyTree
    target: DependencyTree
    label: bool | None = None
    id: str = ""


def read_dat(path: FilePath) -> Iterator[TreePair]:
    """Read a `.dat` file. The entity tags and word links that it may hold are passed over."""
    lines = ((number, line) for number, line in numbered_lines(path) if line.strip())
    for index, (number, line) in enumerate(lines):
        try:
            source, rest = _dat_sentence(line.strip().split("\t"))
            target, rest = _dat_sentence(rest)
            if rest not in (["0"], ["1"]):
                raise InputError("the two sentences must be followed by a label, 0 or 1, and nothing else")
        except InputError as error:
            raise InputError(error.problem, path, number) from None
        yield TreePair(source, target, rest == ["1"], str(index))


def _dat_sentence(fields: list[str]) -> tuple[DependencyTree, list[str]]:
    """Read a length n, five columns of n fields, a flag, n links if it is true, and perhaps a score."""
    if not fields or not re.fullmatch("[0-9]{1,9}", fields[0]):
        raise InputError("a sentence must start with its length, and its fields be separated by tabs")
    n = int(fields[0])
    flag = fields[5 * n + 1].lower() if 5 * n + 1 < len(fields) else None
    if flag not in ("true", "false"):
        raise InputError(f"a sentence of {n} words needs {5 * n} fields and then true or false")
    rest = fields[5 * n + 2 + (n if flag == "true" else 0) :]
    scored = bool(rest) and "." in rest[0]
    return _tree([fields[1 + k * n : 1 + (k + 1) * n] for k in range(4)]), rest[scored:]


def read_questions(path: FilePath) -> Iterator[TreePair]:
    """Read an answer selection file as (question, candidate) pairs."""
    name, question, candidates = "", None, 0
    lines = ((number, line.strip()) for number, line in numbered_lines(path) if line.strip())
    for number, line in lines:
        if opening := re.fullmatch(r"""<QApairs id=['"](.*)['"]>""", line):
            name, question, candidates = opening[1], None, 0
        elif line == "<question>":
            question = _block(lines, "question", path, number)
        elif line in ("<positive>", "<negative>") and question is not None:
            candidate = _block(lines, line[1:-1], path, number)
            yield TreePair(question, candidate, line == "<positive>", f"{name}-{candidates}")
            candidates += 1
        elif line != "</QApairs>":
            expected = "<question>" if question is None else "<positive> or <negative>"
            raise InputError(f"expected <QApairs id='…'> or {expected}, not {line[:40]!r}", path, number)


def _block(lines: Iterator[tuple[int, str]], name: str, path: FilePath, start: int) -> DependencyTree:
    """Read lines of words, tags, edge labels and heads. The rest, such as the answer itself, is no input."""
    rows: list[tuple[int, str]] = []
    for number, line in lines:
        if line == f"</{name}>" and len(rows) >= 4:
            try:
                return _tree([row.split("\t") for _, row in rows[:4]])
            except InputError as error:
                raise InputError(
                    error.problem, path, rows[3][0] if isinstance(error, HeadError) else start
                ) from None
        if re.fullmatch("</?(question|positive|negative|QApairs.*)>", line):
            break
        rows.append((number, line))
    raise InputError(
        f"<{name}> needs lines of words, tags, edge labels and heads, then </{name}>", path, start
    )


def _tree(columns: Sequence[list[str]]) -> DependencyTree:
    words, tags, edges, heads = columns
    try:
        numbers = [int(head) for head in heads]
    except ValueError as error:
        raise HeadError(f"a head is not a whole number ({error})") from None
    return DependencyTree.from_columns([unescape(word) for word in words], tags, edges, numbers)
