"""The way from two sides to an alignment: prepare each, score the pair, decide."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import Any, TypeVar

import numpy as np

from numforest import __version__
from numforest.alignment.assembly import Choice, ScoredPair
from numforest.alignment.blas import one_blas_thread
from numforest.alignment.first_run import compile_meanwhile
from numforest.alignment.objects import is_nltk_tree, is_spacy_text
from numforest.alignment.preparing import Checked, on_threads, prepared, prepared_pairs
from numforest.alignment.result import Alignment
from numforest.alignment.routing import Router
from numforest.alignment.rows import Column, as_pairs
from numforest.alignment.settings import Settings
from numforest.alignment.sides import SideInput, as_text, within_budget
from numforest.alignment.stream import IN_FLIGHT, chunked, in_order, share_of_chunk, tasks
from numforest.alignment.symmetry import compare, diagonal
from numforest.changes.meaning import can_judge, judge_pairs, unjudged
from numforest.errors import InputError
from numforest.files import FilePath
from numforest.forest import Forest
from numforest.mapping import map_forests, post_process
from numforest.models import Model, Scores, Sentence, Text
from numforest.models.judge import Judge, load_judge
from numforest.text.language import parse_languages
from numforest.threads import thread_count

Item = TypeVar("Item")
Result = TypeVar("Result")

_loading = threading.Lock()


class Aligner:
    """Aligns sentence pairs.

    `model` is "default", "multilingual", "lexical", a Hugging Face encoder, or a folder from
    `numforest train`. The default hands a pair with a side that is not English to "multilingual".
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
        self.settings = settings = replace(settings, **changes)
        self.device, self.threads = device, thread_count(threads)
        if self.threads > 1:
            compile_meanwhile()
        self._languages = parse_languages(settings.language) if settings.language else ()
        self._router = Router(settings, device)
        self.model = self._router.model_for(*self._languages)  # for English, unless the languages are set
        self.null_cost, self.structure_weight = self._costs_for(self.model)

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
            f"language={','.join(self._languages)}": self._languages,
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

    def for_languages(self, source: str, target: str) -> "Aligner":
        """Return an aligner whose sources and targets are in these languages, as with two documents."""
        return self.with_settings(language=f"{source},{target}")

    def prepare(self, sides: Iterable[SideInput | Text]) -> list[Sentence]:
        """Encode and parse sentences once, to align each many times."""
        if isinstance(sides, str) or is_spacy_text(sides) or is_nltk_tree(sides):
            raise InputError("prepare takes a list of sentences; put a single one in a list")
        checked = [self.check(side) for side in sides]
        return list(self._by_model(prepared, checked, list(map(self._model_for, checked))))

    def align(self, source: SideInput, target: SideInput) -> Alignment:
        """Align one pair. A side is text, a list of tokens, a Forest or a prepared sentence."""
        alignment = self.decide(self.score_pairs([(source, target)])[0])
        return self.add_meaning([alignment])[0] if self.settings.meaning else alignment

    def align_many(
        self,
        pairs: Any,
        executor: Executor | None = None,
        in_flight: int | None = None,
        *,
        source_column: Column = None,
        target_column: Column = None,
        id_column: Column = None,
    ) -> Iterator[Alignment]:
        """Align pairs lazily, in batches and in order.

        `pairs` holds `(source, target)` or `(source, target, id)`, or is a data frame or rows with columns.
        A pair that cannot be aligned gives a result with the status "error", and the rest go on. At most
        `in_flight` chunks are on `executor` at a time.
        """
        columns = {"source": source_column, "target": target_column, "id": id_column}
        chunks = chunked(as_pairs(pairs, columns), share_of_chunk)
        if executor is None:
            batches: Iterator[list[Alignment]] = map(self.align_batch, chunks)
        else:
            work = tasks(Recipe.of(self).align_batch, chunks)
            batches = in_order(executor.submit, work, lambda: in_flight or IN_FLIGHT)
        for batch in batches:
            yield from batch

    @one_blas_thread()
    def align_batch(self, pairs: Sequence[Sequence[Any]]) -> list[Alignment]:
        """Align one batch of `align_many`. Pairs are decided while later sentences are being encoded."""
        ids = [str(pair[2] if len(pair) > 2 else k) for k, pair in enumerate(pairs)]
        results, good, models = {}, {}, []
        for k, (source, target, *_) in enumerate(pairs):
            try:
                checked = self._check_pair(source, target)
                models.append(self._model_for(*checked))
                good[k] = checked
            except InputError as error:
                results[k] = Alignment.failed(ids[k], str(error), _shown(source), _shown(target))
        ready = self._by_model(prepared_pairs, list(good.values()), models)
        for k, model, (source, target) in zip(good, models, ready, strict=True):
            try:
                results[k] = self.decide(self._score(source, target, model), ids[k])
            except InputError as error:
                results[k] = Alignment.failed(ids[k], str(error), source.text, target.text)
        alignments = [results[k] for k in range(len(pairs))]
        return self.add_meaning(alignments) if self.settings.meaning else alignments

    def add_meaning(self, alignments: Sequence[Alignment], blame: bool = True) -> list[Alignment]:
        """Return copies with relations, as `meaning=True` gives. Without `blame`, the changes get none."""
        sound = {k: found.computed for k, found in enumerate(alignments) if found.status != "error"}
        meanings = {k: unjudged(pair) for k, pair in sound.items() if not can_judge(pair)}
        if readable := {k: pair for k, pair in sound.items() if k not in meanings}:
            with on_threads(self.threads) as mapper:
                found = judge_pairs(list(readable.values()), self.judge, mapper, blame)
            meanings.update(zip(readable, found, strict=True))
        return [pair.with_meaning(meanings[k]) if k in sound else pair for k, pair in enumerate(alignments)]

    def score_pairs(self, pairs: Iterable[Sequence[Any]]) -> list[ScoredPair]:
        """Do the model's half of the work."""
        checked = [self._check_pair(pair[0], pair[1]) for pair in pairs]
        models = [self._model_for(*pair) for pair in checked]
        ready = self._by_model(prepared_pairs, checked, models)
        return [self._score(*pair, model) for pair, model in zip(ready, models, strict=True)]

    def decide(self, pair: ScoredPair, id: str = "0") -> Alignment:
        """Do the kernel's half: choose both trees and the links. It judges no meaning."""
        return self.choose(pair).alignment(id, self.settings.min_score)

    def choose(self, pair: ScoredPair) -> Choice:
        """The part of `decide` that depends on the null cost and the structure weight."""
        if is_mirrored := compare(pair.source, pair.target) > 0:
            pair = pair.mirrored()
        null_cost, structure_weight = self._costs_for(pair.model)
        link_costs, null_cost = pair.model.costs(pair.scores, null_cost)
        forests = pair.source.forest, pair.target.forest
        mapping = map_forests(*forests, link_costs, null_cost, structure_weight)
        node_links = mapping.links
        if self.settings.post_process:
            added = post_process(mapping, link_costs, null_cost, pair.model.links_leftovers)
            node_links = np.concatenate([node_links, added])
        return Choice(pair, mapping, node_links, is_mirrored)

    def check(self, side: SideInput | Text, language: str | None = None) -> Text | Sentence:
        """Tokenise a side, or raise InputError if it cannot be aligned. The result is itself a side.

        Without a `language`, it is identified, among those of the settings if they name any.
        """
        if isinstance(side, Text):
            return side._replace(language=language) if language else side
        if isinstance(side, Sentence):
            if side.model != self.model.fingerprint and not self._router.could_prepare(side):
                raise InputError(
                    f"this sentence was prepared by another model, {side.model}; prepare it again"
                )
            return replace(side, language=language) if language and language != side.language else side
        text = as_text(side, self.settings.tokenized, (language,) if language else self._languages)
        if not text.tokens:
            return self.model.sentence(text, Forest.flat([]) if text.forest is None else text.forest, None)
        return text

    def _check_pair(self, source: SideInput, target: SideInput) -> tuple[Checked, Checked]:
        source_language, target_language = self._languages or (None, None)
        return self.check(source, source_language), self.check(target, target_language)

    def _model_for(self, *sides: Checked) -> Model:
        return self.model if self._languages else self._router.model_for(*(side.language for side in sides))

    def _costs_for(self, model: Model) -> tuple[float, float]:
        """Return the null cost and the structure weight: those of the settings, or else the model's own."""
        null_cost, weight = self.settings.null_cost, self.settings.structure_weight
        return (
            model.null_cost if null_cost is None else null_cost,
            model.structure_weight if weight is None else weight,
        )

    def _by_model(
        self,
        work: Callable[[list[Item], Model, int], Iterator[Result]],
        items: Sequence[Item],
        models: Sequence[Model],
    ) -> Iterator[Result]:
        """Let each model `work` on all of its items at once, and yield the results in the items' order."""
        results = {
            model: work(
                [item for item, own in zip(items, models, strict=True) if own is model], model, self.threads
            )
            for model in set(models)
        }
        return (next(results[model]) for model in models)

    def _score(self, source: Sentence, target: Sentence, model: Model) -> ScoredPair:
        if self.settings.best_tree:
            source, target = source.best, target.best
        if (order := compare(source, target)) > 0:
            return self._score(target, source, model).mirrored()
        if not (source.tokens and target.tokens):
            return ScoredPair(source, target, _no_scores(source, target), ("", ""), model)
        source, target = model.with_charts(source, target)
        if order == 0:
            target = replace(target, forest=source.forest)
        if self.settings.best_tree:
            source, target = source.best, target.best
        source, target, notes = within_budget(source, target)
        scores = model.score(source, target)
        is_itself = order == 0 and notes[0] == notes[1]
        return ScoredPair(source, target, diagonal(scores) if is_itself else scores, notes, model)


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
            aligner = _built(self)
            signature = aligner.signature
        if signature != self.signature:
            raise InputError(f"a worker has another model or version: {signature}, not {self.signature}")
        return aligner

    def align_batch(self, pairs: Sequence[Any]) -> list[Alignment]:
        return self.build().align_batch(pairs)


@lru_cache(maxsize=1)
def _built(recipe: Recipe) -> Aligner:
    """One aligner serves all of a run's chunks, and so remembers a model that cannot be had."""
    return Aligner(settings=recipe.settings, device=recipe.device, threads=recipe.threads)


def _shown(side: Any) -> str:
    """Return what an error's record shows of a side."""
    if isinstance(side, Forest | Sentence | Text):
        side = side.text or side.tokens
    elif is_spacy_text(side):
        side = side.text
    text = (
        " ".join(map(str, side)) if isinstance(side, list | tuple) else side if isinstance(side, str) else ""
    )
    return text.encode(errors="replace").decode()


def _no_scores(source: Sentence, target: Sentence) -> Scores:
    nodes = np.empty((source.forest.n_nodes, target.forest.n_nodes), np.float32)
    words = np.empty((len(source.tokens), len(target.tokens)), np.float32)
    weights = (np.ones(n, np.float32) for n in words.shape)
    return Scores(nodes, nodes, words, words, words > 0, *weights)
