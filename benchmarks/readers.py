"""Every reader, on a small, a usual and a ten-times file: from Python, and within a whole command.

The commands use the lexical model, the cheapest. Enju's peer is a bare lxml pass.
"""

import io
import tempfile
from collections import deque
from collections.abc import Callable, Iterator
from pathlib import Path

from lxml import etree

from benchmarks import inputs
from benchmarks.processes import numforest
from benchmarks.timing import SAMPLES, Row, best_times, duration, print_by_size, print_table
from numforest.documents.reading import read_documents
from numforest.formats import read_forests
from numforest.tables.pairs import read_pairs

SIZES = 1, 100, 1000
TABLES = ".tsv", ".csv", ".jsonl", ".xlsx", ".parquet"
DOCUMENTS = ".txt", ".md", ".html", ".docx"
# What the parsers themselves wrote, and how many copies of each to read.
REAL_OUTPUT = {
    "Enju XML": ("enju-samples/tanaka.enju", 4),
    "Enju n-best": ("enju-samples/constructed-nbest.xml", 200),
    "Egret forests": ("forest-samples/pairs-s.egret", 10),
    "Egret 5-best": ("forest-samples/egret-5best.txt", 100),
    "Penn brackets": ("forest-samples/craft-11597317.tree", 10),
    "BLLIP 50-best": ("forest-samples/bllip-parser.nbest", 100),
    "Berkeley 5-best": ("forest-samples/berkeley-5best-scored.txt", 100),
}


def routes(folder: Path, size: int) -> Iterator[tuple[str, list, Callable[[], object]]]:
    """Yield each reader's name, a command that uses it, and the reading alone."""
    trees, pairs = inputs.treebank(size), inputs.news_pairs(size)
    align = ["align", "--model", "lexical", "--format", "pharaoh"]
    for format in inputs.PARSER_FORMATS:
        path = inputs.write_parses(folder / format, trees, format)
        command = [*align, "--forest-s", path, "--forest-t", path]
        yield f"{format} parses, `align`", command, lambda path=path: deque(read_forests(path), 0)
    for suffix in TABLES:
        path = inputs.write_table(folder / f"pairs{suffix}", pairs)
        yield f"{suffix} table, `align`", [*align, "--pairs", path], lambda path=path: list(read_pairs(path))
    for suffix in DOCUMENTS:
        path = inputs.write_document(folder / f"text{suffix}", [source for source, _ in pairs])
        command = ["diff", "--model", "lexical", "--no-meaning", path, path]
        yield f"{suffix} document, `diff`", command, lambda path=path: read_documents(path)


def bare_iterparse(document: bytes) -> None:
    """Visit every element, freeing each sentence as any streaming reader must."""
    for _, element in etree.iterparse(io.BytesIO(document)):
        if element.tag == "sentence":
            element.clear()


def against_lxml(name: str, path: Path) -> Row:
    calls = [lambda: deque(read_forests(path), 0)]
    if name.startswith("Enju XML"):
        document = b"<root>" + path.read_bytes() + b"</root>"
        calls.append(lambda: bare_iterparse(document))
    count = sum(1 for _ in read_forests(path))
    ours, *peer = best_times(*calls, rounds=3, warm_up=False)
    route, note = f"{name}, {count:,} sentences", f"{duration(ours / count)} a sentence"
    return Row(route, ours, peer[0] if peer else None, "lxml iterparse", within=3, note=note)


def real_output_rows(folder: Path) -> Iterator[Row]:
    for name, (sample, copies) in REAL_OUTPUT.items():
        (path := folder / "sample").write_bytes((SAMPLES / sample).read_bytes() * copies)
        yield against_lxml(name, path)


def main() -> None:
    cells: dict[str, list[str]] = {}
    with tempfile.TemporaryDirectory() as name:
        for size in SIZES:
            for reader, command, read in routes(Path(name), size):
                if size == SIZES[0]:
                    numforest(*command)  # Numba's cache may be cold.
                usage, (seconds,) = numforest(*command), best_times(read, rounds=2, warm_up=False)
                cells.setdefault(reader, []).append(f"{usage} / {duration(seconds)}")
        print_by_size("Readers: a whole command / the reading alone, by sentences or rows", SIZES, cells)
        if SAMPLES.is_dir():
            print_table("Reading parsers' own output into forests", real_output_rows(Path(name)))


if __name__ == "__main__":
    main()
