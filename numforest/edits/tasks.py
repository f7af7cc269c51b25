"""The three tasks, and the searches that each makes for a pair."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import islice
from typing import NamedTuple, TypeVar

from numforest.edits.dependencies import DependencyTree
from numforest.edits.parsed_pairs import TreePair
from numforest.edits.search import MAX_STEPS, EditSequence, find_edits
from numforest.threads import usable_cores

Item = TypeVar("Item")
Result = TypeVar("Result")

BATCH = 256


class Task(NamedTuple):
    """`forward` edits the pair's source into its target, and `backward` its target into its source."""

    roles: tuple[str, str]
    forward: bool
    backward: bool
    max_steps: int = MAX_STEPS
    dummy_root: bool = False

    def search(self, pair: TreePair) -> list[tuple[DependencyTree, EditSequence]]:
        """Return each tree that the task edits, with its edits."""
        find = partial(find_edits, max_steps=self.max_steps, dummy_root=self.dummy_root)
        ways = [(pair.source, pair.target)] * self.forward + [(pair.target, pair.source)] * self.backward
        return [(start, find(start, goal)) for start, goal in ways]

    def sides(self, pair: TreePair) -> tuple[DependencyTree, DependencyTree]:
        """Return the trees in the order of `roles`. A symmetric task ignores the order that they came in."""
        source, target = pair.source, pair.target
        swap = self.forward and self.backward and (len(source), source.words) < (len(target), target.words)
        return (target, source) if swap else (source, target)


TASKS = {
    "paraphrase": Task(("longer side", "shorter side"), forward=True, backward=True),
    "entailment": Task(
        ("premise", "hypothesis"), forward=True, backward=False, max_steps=400, dummy_root=True
    ),
    "answers": Task(("question", "answer"), forward=False, backward=True),
}


def batches(items: Iterable[Item]) -> Iterator[list[Item]]:
    remaining = iter(items)
    while batch := list(islice(remaining, BATCH)):
        yield batch


def in_threads(function: Callable[[Item], Result], items: list[Item], threads: int | None) -> list[Result]:
    """Map over `items` on `threads` threads, by default one a core. The search does not hold the GIL."""
    pool = ThreadPoolExecutor(threads or usable_cores())
    try:
        return list(pool.map(function, items))
    finally:
        pool.shutdown(cancel_futures=True)
