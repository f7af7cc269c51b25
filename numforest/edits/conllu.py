"""CoNLL-U, and the CoNLL-X files that share its first eight columns."""

import re
from collections.abc import Iterator
from itertools import groupby

from numforest.edits.dependencies import DependencyTree, HeadError, choose_tags
from numforest.errors import InputError
from numforest.files import FilePath, numbered_lines

_NUMBER = re.compile("[0-9]{1,9}")
_NOT_A_WORD = re.compile("[0-9]+[-.][0-9]+")  # A multiword token or an empty node.


def read_conllu(path: FilePath, documents: bool = False) -> Iterator[DependencyTree]:
    """Yield each sentence's basic tree, tagged with XPOS where that is Penn's, and else with UPOS.

    With `documents`, the sentences from one `# newdoc` comment to the next are joined.
    """
    document: list[DependencyTree] = []
    for blank, group in groupby(numbered_lines(path), key=lambda numbered: not numbered[1].strip()):
        if blank:
            continue
        lines = list(group)
        if document and any(re.match(r"#\s*newdoc\b", line) for _, line in lines):
            yield DependencyTree.join(document)
            document = []
        rows = [(number, line) for number, line in lines if not line.lstrip().startswith("#")]
        # A sentence without words keeps its place, but a comment that stands alone is no sentence.
        if rows or any(re.match(r"#\s*(text|sent_id)\s*=", line) for _, line in lines):
            if documents:
                document.append(_sentence(rows, path))
            else:
                yield _sentence(rows, path)
    if document:
        yield DependencyTree.join(document)


def _sentence(rows: list[tuple[int, str]], path: FilePath) -> DependencyTree:
    numbers: list[int] = []
    words, lemmas, own_tags, universal_tags, edges, heads = [], [], [], [], [], []
    for number, line in rows:
        fields = [field.strip() for field in line.split("\t")]
        if _NOT_A_WORD.fullmatch(fields[0]):
            continue
        if len(fields) < 8 or any(fields[10:]):
            problem = f"a CoNLL-U line has 10 fields separated by tabs; found {len(fields)}"
            raise InputError(problem, path, number)
        index, word, lemma, upos, xpos, _, head, edge = fields[:8]
        if index != str(len(numbers) + 1):
            hint = "; a blank line must end each sentence" if index == "1" else ""
            raise InputError(f"expected word {len(numbers) + 1}, not {index[:40]!r}{hint}", path, number)
        if not _NUMBER.fullmatch(head):
            raise InputError(f"the head of {word!r} is {head!r}, not a word's number or 0", path, number)
        words.append(word)
        lemmas.append(None if lemma == "_" else lemma)
        own_tags.append(xpos)
        universal_tags.append(upos)
        edges.append(edge)
        heads.append(int(head))
        numbers.append(number)
    tags = choose_tags(own_tags, universal_tags)
    try:
        return DependencyTree.from_columns(words, tags, edges, heads, lemmas)
    except HeadError as error:
        raise InputError(error.problem, path, numbers[error.word]) from None
