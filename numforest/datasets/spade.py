"""Phrase links in the layout of SPADE and ESPADA: `s-N.xml` and `t-N.xml`, marked `pa1`, `pa2`, …."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count, islice, takewhile
from pathlib import Path

from numforest.errors import InputError
from numforest.files import FilePath
from numforest.forest import Forest
from numforest.formats.enju import EnjuParse, read_parses
from numforest.text.spans import Span, as_spans

NodeLink = tuple[int | None, int | None]
SpanLink = tuple[Span | None, Span | None]


@dataclass(frozen=True)
class PhrasePair:
    """Two gold trees and each annotator's links between their nodes. A null link has None for one side."""

    name: str
    source: Forest
    target: Forest
    layers: list[frozenset[NodeLink]]

    @cached_property
    def span_layers(self) -> list[set[SpanLink]]:
        return [span_links(layer, node_spans(self.source), node_spans(self.target)) for layer in self.layers]

    @cached_property
    def text_layers(self) -> list[set[tuple[str, str]]]:
        return [self.texts(layer) for layer in self.span_layers]

    def texts(self, links: Iterable[SpanLink]) -> set[tuple[str, str]]:
        """Name each span by its words. A null side has none."""
        source, target = self.source.tokens, self.target.tokens
        return {
            (" ".join(source[a[0] : a[1]]) if a else "", " ".join(target[b[0] : b[1]]) if b else "")
            for a, b in links
        }


def read_spade(folder: FilePath) -> list[PhrasePair]:
    """Read a folder's pairs in the order of their names."""
    names = {
        path.name[2:-4]
        for path in Path(folder).iterdir()
        if path.name.startswith(("s-", "t-")) and path.name.endswith(".xml")
    }
    if not names:
        problem = (
            "has no files named s-N.xml and t-N.xml; name the folder that holds them, such as SPADE/test"
        )
        raise InputError(problem, folder)
    pairs = [_read_pair(Path(folder), name) for name in sorted(names, key=lambda name: (len(name), name))]
    for pair in pairs:
        if len(pair.layers) != len(pairs[0].layers):
            problem = (
                f"has {len(pair.layers)} annotator(s), but pair {pairs[0].name} has {len(pairs[0].layers)}"
            )
            raise InputError(problem, Path(folder, f"s-{pair.name}.xml"))
    return pairs


def node_spans(tree: Forest) -> list[Span]:
    return as_spans(tree.spans.tolist())


def span_links(links: Iterable[NodeLink], source: Sequence[Span], target: Sequence[Span]) -> set[SpanLink]:
    """Name each node by its span."""
    return {(None if i is None else source[i], None if j is None else target[j]) for i, j in links}


def with_nulls(links: Sequence[tuple[int, int]], n_source: int, n_target: int) -> list[NodeLink]:
    """Add a null link for every node that has no other."""
    sources, targets = {i for i, _ in links}, {j for _, j in links}
    return [
        *links,
        *((i, None) for i in range(n_source) if i not in sources),
        *((None, j) for j in range(n_target) if j not in targets),
    ]


def _read_pair(folder: Path, name: str) -> PhrasePair:
    paths = folder / f"s-{name}.xml", folder / f"t-{name}.xml"
    source, target = map(_read_side, paths)
    marked = {key for phrase in (*source.phrases, *target.phrases) for key in phrase}
    layers = [
        frozenset(_links(source, target, key, paths[0]))
        | {(i, j) for j, i in _links(target, source, key, paths[1])}
        for key in takewhile(marked.__contains__, (f"pa{number}" for number in count(1)))
    ]
    if not layers:
        raise InputError("has no gold links: its <cons> elements lack the attribute pa1", paths[0])
    return PhrasePair(name, source.tree, target.tree, layers)


def _read_side(path: Path) -> EnjuParse:
    parses = list(islice(read_parses(path), 2))
    if len(parses) != 1 or parses[0].tree.fallback:
        raise InputError("expected exactly one parsed <sentence>", path)
    return parses[0]


def _links(side: EnjuParse, other: EnjuParse, key: str, path: Path) -> Iterator[NodeLink]:
    partners: dict[str | None, int | None] = {phrase.get("id"): k for k, phrase in enumerate(other.phrases)}
    partners["-1"] = None
    for node, phrase in enumerate(side.phrases):
        for name in phrase.get(key, "").split() or ["-1"]:
            if name not in partners:
                problem = (
                    f"{key} of {phrase.get('id')} names {name!r}, which the other file of the pair lacks"
                )
                raise InputError(problem, *(side.tree.origin or (path,)))
            yield node, partners[name]
