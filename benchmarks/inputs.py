"""Files of each kind that numforest reads, made from the corpora that `make data` fetches."""

import csv
import json
import zipfile
from collections.abc import Callable, Iterable, Sequence
from html import escape
from itertools import islice
from pathlib import Path

from benchmarks.timing import DATA
from numforest import Forest, read_forests
from numforest.formats.egret import write_forest
from numforest.tables.pairs import read_pairs

Pairs = Sequence[tuple[str, str]]

N_BEST = 5
PARAGRAPH = 5  # sentences
_HEADER = ("source", "target")
_WORD_SPACE = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"


def write_lines(path: Path, lines: Iterable[str]) -> Path:
    path.write_text("".join(line + "\n" for line in lines), encoding="utf-8")
    return path


def treebank(count: int, name: str = "craft/dev") -> list[Forest]:
    trees = (tree for tree in read_forests(DATA / "treebanks" / f"{name}.mrg.gz") if tree.n_nodes)
    return list(islice(trees, count))


def news_pairs(count: int) -> list[tuple[str, str]]:
    """Up to 4,076 pairs of the paraphrase corpus, whose licence keeps it out of every shipped model."""
    return [pair[1:3] for pair in islice(read_pairs(DATA / "msrp" / "msr_paraphrase_train.txt"), count)]


def paragraphs(sentences: Sequence[str]) -> list[str]:
    return [" ".join(sentences[first : first + PARAGRAPH]) for first in range(0, len(sentences), PARAGRAPH)]


def _n_best(tree: Forest) -> list[str]:
    """The tree, and variants that differ in the label of its first word."""
    brackets = tree.to_brackets()
    label_end = brackets.rindex(" ", 0, brackets.index(")"))
    return [brackets[:label_end] + "X" * rank + brackets[label_end:] for rank in range(N_BEST)]


def _as_enju(tree: Forest, number: int) -> str:
    def element(node: int) -> str:
        label, ((children, _),) = escape(tree.labels[node]), tree.alternatives(node)
        word = f'<tok id="t{node}" pos="{label}">{escape(tree.tokens[tree.spans[node, 0]])}</tok>'
        return f'<cons id="c{node}" cat="{label}">{" ".join(map(element, children)) or word}</cons>'

    return f'<sentence id="s{number}" parse_status="success" fom="1">{element(tree.root)}</sentence>'


def _as_egret(tree: Forest, number: int) -> str:
    return write_forest(Forest.pack(map(Forest.from_brackets, _n_best(tree))), number).removesuffix("\n")


def _as_bllip(tree: Forest, number: int) -> str:
    parses = "".join(f"-{10 + rank}\n{parse}\n" for rank, parse in enumerate(_n_best(tree)))
    return f"{N_BEST}\t{number}\n{parses}"


def _as_berkeley(tree: Forest, number: int) -> str:
    return "".join(f"-{10 + rank}.0\t{parse}\n" for rank, parse in enumerate(_n_best(tree)))


PARSER_FORMATS: dict[str, Callable[[Forest, int], str]] = {
    "Enju": _as_enju,
    "Egret": _as_egret,
    "Penn": lambda tree, number: tree.to_brackets(),
    "BLLIP": _as_bllip,
    "Berkeley": _as_berkeley,
}


def write_parses(path: Path, trees: Iterable[Forest], format: str) -> Path:
    return write_lines(path, (PARSER_FORMATS[format](tree, number) for number, tree in enumerate(trees, 1)))


def write_table(path: Path, pairs: Pairs) -> Path:
    """Write the kind of table that the name ends in: .tsv, .csv, .jsonl, .xlsx or .parquet."""
    records = [dict(zip(_HEADER, pair, strict=True)) for pair in pairs]
    if path.suffix == ".tsv":
        write_lines(path, map("\t".join, [_HEADER, *pairs]))
    elif path.suffix == ".csv":
        with path.open("w", encoding="utf-8", newline="") as stream:
            csv.writer(stream).writerows([_HEADER, *pairs])
    elif path.suffix == ".jsonl":
        write_lines(path, map(json.dumps, records))
    elif path.suffix == ".xlsx":
        import openpyxl

        book = openpyxl.Workbook()
        for row in [_HEADER, *pairs]:
            book.active.append(row)
        book.save(path)
    else:
        from pyarrow import Table, parquet

        parquet.write_table(Table.from_pylist(records), path)
    return path


def write_document(path: Path, sentences: Sequence[str]) -> Path:
    """Write the kind of document that the name ends in: .txt, .md, .html or .docx."""
    texts = paragraphs(sentences)
    if path.suffix == ".html":
        write_lines(path, ["<!doctype html><body>", *(f"<p>{escape(text)}</p>" for text in texts), "</body>"])
    elif path.suffix == ".docx":
        body = "".join(f"<w:p><w:r><w:t>{escape(text)}</w:t></w:r></w:p>" for text in texts)
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as package:
            content = f'<w:document xmlns:w="{_WORD_SPACE}"><w:body>{body}</w:body></w:document>'
            package.writestr("word/document.xml", content)
    else:
        write_lines(path, (text + "\n" for text in texts))
    return path
