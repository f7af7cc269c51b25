"""Every reader of parser files, on a sample and on ten copies of it. Enju's peer is a bare lxml pass."""

import io
import tempfile
from collections import deque
from collections.abc import Iterator
from pathlib import Path

from lxml import etree

from benchmarks.timing import SAMPLES, Row, best_times, duration, print_table
from numforest.formats import read_forests, split_forests

# A sample, and how many copies of it make the small input.
INPUTS = {
    "Enju XML": ("enju-samples/tanaka.enju", 1),
    "Enju n-best": ("enju-samples/constructed-nbest.xml", 20),
    "Egret forests": ("forest-samples/pairs-s.egret", 1),
    "Egret 5-best": ("forest-samples/egret-5best.txt", 10),
    "Penn brackets": ("forest-samples/craft-11597317.tree", 1),
    "BLLIP 50-best": ("forest-samples/bllip-parser.nbest", 10),
    "Berkeley 5-best": ("forest-samples/berkeley-5best-scored.txt", 10),
}


def bare_iterparse(document: bytes) -> None:
    """Visit every element, freeing each sentence as any streaming reader must."""
    for _, element in etree.iterparse(io.BytesIO(document)):
        if element.tag == "sentence":
            element.clear()


def measure(name: str, path: Path) -> Row:
    content = path.read_bytes()
    routes = [lambda: deque(read_forests(path), 0), lambda: deque(split_forests(path), 0)]
    if name == "Enju XML":
        document = b"<root>" + content + b"</root>"
        routes.append(lambda: bare_iterparse(document))
    count = sum(1 for _ in read_forests(path))
    ours, splitting, *peer = best_times(*routes, rounds=3, warm_up=False)
    route = f"{name}, {count:,} sentences"
    note = f"{duration(ours / count)} a sentence, {splitting / ours:.0%} of it splitting"
    return Row(route, ours, peer[0] if peer else None, "lxml iterparse", within=3, note=note)


def rows(folder: Path) -> Iterator[Row]:
    for name, (sample, copies) in INPUTS.items():
        for scale in (1, 10):
            path = folder / "input"
            path.write_bytes((SAMPLES / sample).read_bytes() * copies * scale)
            yield measure(name, path)


def main() -> None:
    if not SAMPLES.is_dir():
        print(f"Skipping the readers: there are no samples in {SAMPLES}.")
        return
    with tempfile.TemporaryDirectory() as folder:
        print_table("Reading parser files into forests", rows(Path(folder)))


if __name__ == "__main__":
    main()
