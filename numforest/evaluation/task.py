"""What the evaluation suite asks of each of its tasks, and what it gives them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, fields
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

from numforest.errors import InputError
from numforest.evaluation.report import Row
from numforest.evaluation.scores import Score

if TYPE_CHECKING:
    from numforest.alignment import Aligner, Alignment

BATCH = 64

# Wraps a sequence in a progress bar with a description.
Track = Callable[[Sequence[Any], str], Iterable[Any]]


def untracked(items: Sequence[Any], description: str) -> Iterable[Any]:
    return items


@dataclass(frozen=True)
class Run:
    """The aligner under test, and for the suite the folder of corpora and `dev` or `test`."""

    aligner: "Aligner"
    data: Path = Path()
    split: str = "test"
    track: Track = untracked

    def batches(self, items: Sequence[Any], name: str) -> Iterator[Sequence[Any]]:
        for position in self.track(range(len(items)), f"of {name}"):
            if position % BATCH == 0:
                yield items[position : position + BATCH]

    def align(
        self, pairs: Sequence[tuple[Any, Any]], name: str, *aligners: "Aligner"
    ) -> list[list["Alignment"]]:
        """Align `pairs` with each of `aligners`, or else our own, encoding them once. None may fail."""
        aligners = aligners or (self.aligner,)
        results: list[list[Alignment]] = [[] for _ in aligners]
        for batch in self.batches(pairs, name):
            if len(aligners) > 1:
                sides = self.aligner.prepare(list(chain.from_iterable(batch)))
                batch = list(zip(sides[::2], sides[1::2], strict=True))
            for aligner, alignments in zip(aligners, results, strict=True):
                alignments += aligner.align_batch(batch)
        for number, alignment in chain.from_iterable(enumerate(found, 1) for found in results):
            if alignment.status == "error":
                raise InputError(f"pair {number} of {name} could not be aligned: {alignment.message}")
        return results

    def row(self, table: str, data: str, score: Score, by: "Aligner | None" = None, **more: Any) -> Row:
        """Make the row of a score that our aligner, or a variant of it, earned. `more` goes to `Row.of`."""
        aligner = by or self.aligner
        return Row.of(table, data, more.pop("system", describe(aligner)), aligner.signature, score, **more)


@dataclass(frozen=True)
class Task:
    """`measure` yields the task's rows. Each path that it `needs` lies in the folder of corpora."""

    needs: tuple[str | Path, ...]
    measure: Callable[[Run], Iterator[Row]]


def describe(aligner: "Aligner") -> str:
    """Name an aligner by the options that set it apart from the default."""
    words = ["numforest"]
    for field in fields(aligner.settings):
        value, option = getattr(aligner.settings, field.name), field.name.replace("_", "-")
        if value == field.default or option in ("encoder", "judge", "tokenized"):
            continue
        if isinstance(value, bool):
            words.append(f"--{option}" if value else "--alone" if option == "joint" else f"--no-{option}")
        else:
            words.append(f"--{option} {Path(value).name if isinstance(value, str) else format(value, 'g')}")
    return " ".join(words)
