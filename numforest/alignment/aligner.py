"""The way from two sides to an alignment: prepare each, score the pair, decide."""

import os
import threading
from collections.abc import Hashable, Iterable, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice, starmap
from numbers import Integral
from typing import Any

import numpy as np

from numforest import __version__
from numforest.alignment.assembly import ScoredPair, assemble
from numforest.alignment.result import Alignment
from numforest.alignment.settings import Settings
from numforest.alignment.sides import SideInput, as_text, within_budget
from numforest.alignment.stream import IN_FLIGHT, chunked, in_order, tasks, with_id
from numforest.alignment.symmetry import compare, diagonal
from numforest.changes.meaning import can_judge, judge_pairs, unjudged
from numforest.errors import InputError
from numforest.files import FilePath
from numforest.forest import Forest
from numforest.mapping import map_forests, post_process
from numforest.models import Scores, Sentence, Text, load_model
from numforest.models.interface import Mapper
from numforest.models.judge import Judge, load_judge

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
        for folder in ("encoder", "judge"):
            if changes.get(folder) is not None:
                changes[folder] = os.fspath(changes[folder])
        if threads is not None and not (isinstance(threads, Integral) and threads >= 1):
            raise InputError(f"threads must be 1 or more, or None for one a core, not {threads!r}")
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
            f"graphs={self.model.graphs}": self.model.graphs,
        }
        if settings.meaning:
            switches[f"judge={self.judge.fingerprint}"] = True
        head = f"numforest {__version__} {self.model.fingerprint}"
        costs = f"null-cost={self.null_cost:g} structure-weight={self.structure_weight:g}"
        return " ".join([head, costs, *(name for name, on in switches.items() if on)])

    @property
    def judge(self) -> Judge:
        """The entailment model, which is fetched on first use."""
        return load_judge(self.settings.judge, self.device)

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
        alignment = self.decide(self.score_pairs([(source, target)])[0])
        return self.add_meaning([alignment])[0] if self.settings.meaning else alignment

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
        alignments = [results[k] for k in range(len(pairs))]
        return self.add_meaning(alignments) if self.settings.meaning else alignments

    def add_meaning(self, alignments: Sequence[Alignment], blame: bool = True) -> list[Alignment]:
        """Return copies with relations, as `meaning=True` gives. Without `blame`, the changes get none."""
        sound = {k: found.computed for k, found in enumerate(alignments) if found.status != "error"}
        meanings = {k: unjudged(pair) for k, pair in sound.items() if not can_judge(pair)}
        if readable := {k: pair for k, pair in sound.items() if k not in meanings}:
            with self._mapper() as mapper:
                found = judge_pairs(list(readable.values()), self.judge, mapper, blame)
            meanings.update(zip(readable, found, strict=True))
        return [pair.with_meaning(meanings[k]) if k in sound else pair for k, pair in enumerate(alignments)]

    def score_pairs(self, pairs: Iterable[Sequence[Any]]) -> list[ScoredPair]:
        """Do the model's half of the work."""
        checked = [(self.check(pair[0]), self.check(pair[1])) for pair in pairs]
        return [self._score(source, target) for source, target in self._joined(checked)]

    def decide(self, pair: ScoredPair, id: str = "0") -> Alignment:
        """Do the kernel's half: choose both trees and the links. It judges no meaning."""
        if compare(pair.source, pair.target) > 0:
            return self.decide(pair.mirrored(), id).mirrored(pair.message)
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
        with self._mapper() as mapper:
            fresh = iter(self.model.prepare(list(texts.values()), mapper))
            for side in sides:
                if isinstance(side, Text) and (key := _key(side)) not in ready:
                    ready[key] = next(fresh)
                yield ready[key] if isinstance(side, Text) else side

    @contextmanager
    def _mapper(self) -> Iterator[Mapper]:
        pool = ThreadPoolExecutor(self.threads)
        try:
            yield pool.map if self.threads > 1 else map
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
            filled = [pair for pair in batch if pair[0].tokens and pair[1].tokens]
            ordered = [
                (second, first) if compare(first, second) > 0 else (first, second) for first, second in filled
            ]
            joined = iter(self.model.join(ordered))
            for pair in batch:
                if pair[0].tokens and pair[1].tokens:
                    first, second = next(joined)
                    pair = (second, first) if compare(*pair) > 0 else (first, second)
                yield pair

    def _score(self, source: Sentence, target: Sentence) -> ScoredPair:
        if (order := compare(source, target)) > 0:
            return self._score(target, source).mirrored()
        source, target, notes = within_budget(source, target)
        if not (source.tokens and target.tokens):
            return ScoredPair(source, target, _no_scores(source, target), notes)
        scores = self.model.score(source, target)
        is_itself = order == 0 and notes[0] == notes[1]
        return ScoredPair(source, target, diagonal(scores) if is_itself else scores, notes)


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

    def build(self) -> Aligner:
        with _loading:  # A process keeps its model, so of a worker's threads only the first loads it.
            aligner = Aligner(settings=self.settings, device=self.device, threads=self.threads)
            signature = aligner.signature
        if signature != self.signature:
            raise InputError(f"a worker has another model or version: {signature}, not {self.signature}")
        return aligner

    def align_batch(self, pairs: Sequence[Any]) -> list[Alignment]:
        return self.build().align_batch(pairs)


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
