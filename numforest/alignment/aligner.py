"""The way from two sides to an alignment: prepare each, score the pair, decide."""

import os
import threading
from collections.abc import Hashable, Iterable, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice, starmap
from typing import Any

import numpy as np

from numforest import __version__
from numforest.alignment.assembly import ScoredPair, assemble
from numforest.alignment.result import Alignment
from numforest.alignment.settings import Settings
from numforest.alignment.sides import SideInput, as_text, within_budget
from numforest.alignment.stream import IN_FLIGHT, chunked, in_order, tasks, with_id
from numforest.errors import InputError
from numforest.files import FilePath
from numforest.forest import Forest
from numforest.mapping import map_forests, post_process
from numforest.models import Scores, Sentence, Text, load_model

# Pairs that a joint encoder reads at once.
_JOINED_AT_ONCE = 32

_loading = threading.Lock()


class Aligner:
    """Aligns sentence pairs with one model.

    `model` is "default", "lexical", a Hugging Face encoder, or a folder from `numforest train`.
    `settings` is a `Settings` or a file of them, and further keywords change single settings, such as
    `best_tree=True`. `threads` defaults to the cores that the process may use.
    """

    def __init__(
        self,
        model: FilePath | None = None,
        *,
        settings: Settings | FilePath | None = None,
        device: str = "cpu",
        threads: int | None = None,
        **changes: Any,
    ):
        if not isinstance(settings, Settings):
            settings = Settings() if settings is None else Settings.load(settings)
        if model is not None:
            changes["model"] = os.fspath(model)
        if changes.get("encoder") is not None:
            changes["encoder"] = os.fspath(changes["encoder"])
        self.settings = settings = replace(settings, **changes)
        self.device, self.threads = device, threads or usable_cores()
        self.model = load_model(settings.model, settings.encoder, settings.layer, settings.joint, device)
        self.null_cost = self.model.null_cost if settings.null_cost is None else settings.null_cost
        own_weight = settings.structure_weight is None
        self.structure_weight = (
            self.model.structure_weight if own_weight else settings.structure_weight or 0.0
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(Aligner, settings=self.settings, device=self.device, threads=self.threads), ()

    def __repr__(self) -> str:
        return f"<Aligner {self.signature}>"

    @property
    def signature(self) -> str:
        """The version, model and settings behind a result."""
        settings = self.settings
        switches = {
            f"min-score={settings.min_score:g}": settings.min_score,
            "best-tree": settings.best_tree,
            "no-post-process": not settings.post_process,
            "tokenized": settings.tokenized,
        }
        head = f"numforest {__version__} {self.model.fingerprint}"
        costs = f"null-cost={self.null_cost:g} structure-weight={self.structure_weight:g}"
        return " ".join([head, costs, *(name for name, on in switches.items() if on)])

    def with_settings(self, **changes: Any) -> "Aligner":
        """Return an aligner that differs by `changes`, and shares the model if that stays the same."""
        return Aligner(settings=self.settings, device=self.device, threads=self.threads, **changes)

    def prepare(self, sides: Iterable[SideInput | Text]) -> list[Sentence]:
        """Encode and parse sentences once, to align each many times."""
        if isinstance(sides, str):
            raise InputError("prepare takes a list of sentences; put a single one in a list")
        return list(self._prepared([self.check(side) for side in sides]))

    def align(self, source: SideInput, target: SideInput) -> Alignment:
        """Align one pair. A side is text, a list of tokens, a Forest or a prepared sentence."""
        return self.decide(self.score_pairs([(source, target)])[0])

    def align_many(
        self, pairs: Iterable[Sequence[Any]], executor: Executor | None = None, in_flight: int | None = None
    ) -> Iterator[Alignment]:
        """Align `(source, target)` or `(source, target, id)` pairs lazily, in batches and in order.

        A pair that cannot be aligned gives a result with the status "error", and the rest go on. At most
        `in_flight` chunks are on `executor` at a time.
        """
        chunks = chunked(starmap(with_id, enumerate(pairs)))
        if executor is None:
            batches: Iterator[list[Alignment]] = map(self.align_batch, chunks)
        else:
            work = tasks(Recipe.of(self).align_batch, chunks)
            batches = in_order(executor.submit, work, lambda: in_flight or IN_FLIGHT)
        for batch in batches:
            yield from batch

    def align_batch(self, pairs: Sequence[Sequence[Any]]) -> list[Alignment]:
        """Align one batch of `align_many`. Pairs are decided while later sentences are being encoded."""
        ids = [str(pair[2] if len(pair) > 2 else k) for k, pair in enumerate(pairs)]
        results, good = {}, {}
        for k, (source, target, *_) in enumerate(pairs):
            try:
                good[k] = self.check(source), self.check(target)
            except InputError as error:
                results[k] = Alignment.failed(ids[k], str(error), _shown(source), _shown(target))
        for k, (source, target) in zip(good, self._joined(list(good.values())), strict=True):
            try:
                results[k] = self.decide(self._score(source, target), ids[k])
            except InputError as error:
                results[k] = Alignment.failed(ids[k], str(error), source.text, target.text)
        return [results[k] for k in range(len(pairs))]

    def score_pairs(self, pairs: Iterable[Sequence[Any]]) -> list[ScoredPair]:
        """Do the model's half of the work."""
        checked = [(self.check(pair[0]), self.check(pair[1])) for pair in pairs]
        return [self._score(source, target) for source, target in self._joined(checked)]

    def decide(self, pair: ScoredPair, id: str = "0") -> Alignment:
        """Do the kernel's half: choose both trees and the links."""
        link_costs, null_cost = self.model.costs(pair.scores, self.null_cost)
        forests = pair.source.forest, pair.target.forest
        mapping = map_forests(*forests, link_costs, null_cost, self.structure_weight)
        node_links = mapping.links
        if self.settings.post_process:
            added = post_process(mapping, link_costs, null_cost, self.model.links_leftovers)
            node_links = np.concatenate([node_links, added])
        return assemble(id, pair, mapping, node_links, self.settings.min_score, self.model)

    def check(self, side: SideInput | Text) -> Text | Sentence:
        """Tokenise a side, or raise InputError if it cannot be aligned. The result is itself a side."""
        if isinstance(side, Text):
            return side
        if isinstance(side, Sentence):
            if side.model != self.model.fingerprint:
                raise InputError(
                    f"this sentence was prepared by another model, {side.model}; prepare it again"
                )
            return side
        text = as_text(side, self.settings.tokenized)
        if not text.tokens:
            return self.model.sentence(text, Forest.flat([]) if text.forest is None else text.forest, None)
        return text

    def _prepared(self, sides: Sequence[Text | Sentence]) -> Iterator[Sentence]:
        """Yield each side as soon as it is ready. A repeated one is prepared once."""
        texts = {_key(side): side for side in sides if isinstance(side, Text)}
        if not texts:
            yield from sides  # type: ignore[misc]
            return
        ready: dict[Hashable, Sentence] = {}
        pool = ThreadPoolExecutor(self.threads)
        try:
            fresh = iter(self.model.prepare(list(texts.values()), pool.map if self.threads > 1 else map))
            for side in sides:
                if isinstance(side, Text) and (key := _key(side)) not in ready:
                    ready[key] = next(fresh)
                yield ready[key] if isinstance(side, Text) else side
        finally:
            pool.shutdown(cancel_futures=True)

    def _joined(
        self, pairs: Sequence[tuple[Text | Sentence, Text | Sentence]]
    ) -> Iterator[tuple[Sentence, Sentence]]:
        sentences = self._prepared([side for pair in pairs for side in pair])
        if self.settings.best_tree:
            sentences = (sentence.best for sentence in sentences)
        prepared = zip(sentences, sentences, strict=True)
        while batch := list(islice(prepared, _JOINED_AT_ONCE)):
            joined = iter(self.model.join([pair for pair in batch if pair[0].tokens and pair[1].tokens]))
            yield from (next(joined) if pair[0].tokens and pair[1].tokens else pair for pair in batch)

    def _score(self, source: Sentence, target: Sentence) -> ScoredPair:
        source, target, notes = within_budget(source, target)
        scores = (
            self.model.score(source, target)
            if source.tokens and target.tokens
            else _no_scores(source, target)
        )
        return ScoredPair(source, target, scores, notes)


@dataclass(frozen=True)
class Recipe:
    """An aligner on its way to a worker. Unpickling an Aligner loads its model, even on Dask's scheduler."""

    settings: Settings
    device: str
    threads: int
    signature: str

    @classmethod
    def of(cls, aligner: Aligner) -> "Recipe":
        return cls(aligner.settings, aligner.device, aligner.threads, aligner.signature)

    def align_batch(self, pairs: Sequence[Any]) -> list[Alignment]:
        with _loading:  # A process keeps its model, so of a worker's threads only the first loads it.
            aligner = Aligner(settings=self.settings, device=self.device, threads=self.threads)
        if aligner.signature != self.signature:
            raise InputError(
                f"a worker has another model or version: {aligner.signature}, not {self.signature}"
            )
        return aligner.align_batch(pairs)


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _key(text: Text) -> Hashable:
    return text.text, tuple(text.offsets), id(text.forest)


def _shown(side: Any) -> str:
    """Return what an error's record shows of a side."""
    if isinstance(side, Forest | Sentence):
        side = side.text or side.tokens
    text = (
        " ".join(map(str, side)) if isinstance(side, list | tuple) else side if isinstance(side, str) else ""
    )
    return text.encode(errors="replace").decode()


def _no_scores(source: Sentence, target: Sentence) -> Scores:
    nodes = np.empty((source.forest.n_nodes, target.forest.n_nodes), np.float32)
    words = np.empty((len(source.tokens), len(target.tokens)), np.float32)
    weights = (np.ones(n, np.float32) for n in words.shape)
    return Scores(nodes, nodes, words, words, words > 0, *weights)
