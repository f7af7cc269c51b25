"""Logistic regression over the features of a pair's edits and, by default, of its alignment."""

import logging
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from numforest import __version__
from numforest.alignment import Aligner, Settings
from numforest.edits.alignment_features import alignment_features
from numforest.edits.features import EDIT_FEATURES, edit_features
from numforest.edits.inputs import TreeInput, as_tree
from numforest.edits.meaning_features import MEANING_PREFIX, meaning_features
from numforest.edits.parsed_pairs import TreePair
from numforest.edits.tasks import TASKS, Task, batches, in_threads
from numforest.errors import InputError
from numforest.files import FilePath, read_versioned, write_versioned

FORMAT = 1
FOLDS = 5

log = logging.getLogger("numforest")


class Described(NamedTuple):
    """A pair with its features, and what went wrong in computing them, if anything."""

    pair: TreePair
    features: dict[str, float]
    message: str | None = None

    @property
    def found(self) -> bool:
        return not self.features["no sequence found"]

    @property
    def unknown(self) -> Sequence[str]:
        """The counts that a failed search leaves at zero, which would suggest equal trees."""
        return () if self.found else EDIT_FEATURES[:-1]


def describe(pairs: Iterable[TreePair], task: Task, aligner: Aligner | None) -> Iterator[Described]:
    """Compute the pairs' features, lazily and in order. Without an aligner they are the paper's 33."""

    def edited(pair: TreePair) -> Described:
        searches = task.search(pair)
        counts = sum(edit_features(*search) for search in searches)
        failure = next((sequence.failure for _, sequence in searches if not sequence.found), None)
        return Described(pair, dict(zip(EDIT_FEATURES, np.asarray(counts).tolist(), strict=True)), failure)

    for batch in batches(pairs):
        described = in_threads(edited, batch, aligner.threads if aligner else None)
        if aligner is None:
            yield from described
            continue
        sides = [task.sides(pair) for pair in batch]
        plain = aligner.with_settings(meaning=False)
        alignments = plain.align_batch([(first.words, second.words) for first, second in sides])
        if aligner.settings.meaning:  # No feature needs the relations of single changes.
            alignments = aligner.add_meaning(alignments, blame=False)
        for (pair, features, failure), trees, alignment in zip(described, sides, alignments, strict=True):
            features |= alignment_features(alignment, trees, task.roles)
            if aligner.settings.meaning:
                features |= meaning_features(alignment, task.roles)
            yield Described(pair, features, alignment.message if alignment.status == "error" else failure)


class Reason(NamedTuple):
    """A feature's `effect` on the log-odds: its weight times its distance from the training mean."""

    feature: str
    value: float
    weight: float
    effect: float


@dataclass(frozen=True)
class Decision:
    """What a classifier makes of one pair. `score` is the log-odds: the intercept plus every effect."""

    described: Described
    score: float
    classifier: "Classifier"

    @property
    def label(self) -> bool:
        return self.score > 0

    @property
    def probability(self) -> float:
        return (1 + math.tanh(self.score / 2)) / 2

    @property
    def reasons(self) -> list[Reason]:
        """Every feature, the most telling first."""
        return sorted(self.classifier.weigh(self.described), key=lambda reason: -abs(reason.effect))

    def to_dict(self, explain: bool = False) -> dict[str, Any]:
        record: dict[str, Any] = {
            "format": FORMAT,
            "id": self.described.pair.id,
            "label": self.label,
            "probability": round(self.probability, 6),
            "found": self.described.found,
        }
        if self.described.message:
            record["message"] = self.described.message
        if explain:
            record |= {"intercept": self.classifier.intercept, "reasons": [r._asdict() for r in self.reasons]}
        return record

    def __repr__(self) -> str:
        return f"<Decision {self.label}, probability {self.probability:.3f}>"


@dataclass(frozen=True)
class Classifier:
    """A trained model. `settings` and `signature` are its aligner's, or None for the paper's features."""

    task: str
    intercept: float
    weights: dict[str, float]
    means: dict[str, float]
    known_edges: list[str]
    settings: dict[str, Any] | None = None
    signature: str | None = None

    def __post_init__(self) -> None:
        _task(self.task)
        if not all(isinstance(table, dict) for table in (self.weights, self.means)):
            raise InputError("weights and means must be JSON objects")
        numbers = [self.intercept, *self.weights.values(), *self.means.values()]
        if not all(isinstance(number, Real) and abs(number) < 1e100 for number in numbers):
            raise InputError("the intercept, weights and means must be finite numbers")
        if not all(isinstance(edge, str) for edge in self.known_edges):
            raise InputError("edge labels must be text")
        if self.weights.keys() != self.means.keys():
            raise InputError("weights and means must name the same features")
        Settings(**self.settings or {})

    @classmethod
    def train(
        cls,
        pairs: Iterable[Sequence[Any]],
        task: str,
        aligner: Aligner | bool = True,
        track: Callable[[list[TreePair]], Iterable[TreePair]] = iter,
    ) -> "Classifier":
        """Fit (source, target, label) triples. `aligner=False` keeps to the paper's features.

        `track` may wrap the pairs in a progress bar.
        """
        trees = [_tree_pair(k, pair) for k, pair in enumerate(pairs)]
        check_trainable(trees)
        chosen = Aligner() if aligner is True else aligner or None
        return cls.fit(list(describe(track(trees), _task(task), chosen)), task, chosen)

    @classmethod
    def fit(cls, examples: Sequence[Described], task: str, aligner: Aligner | None) -> "Classifier":
        """Fit those of the features that `describe` has computed which `aligner` would give."""
        names = list(examples[0].features if aligner else EDIT_FEATURES)
        if aligner and not aligner.settings.meaning:
            names = [name for name in names if not name.startswith(MEANING_PREFIX)]
        values = np.array([[example.features[name] for name in names] for example in examples], float)
        pairs = [example.pair for example in examples]
        unknown = [[name in example.unknown for name in names] for example in examples]
        means = np.ma.array(values, mask=unknown).mean(axis=0).filled(0)
        values = np.where(unknown, means, values)
        scales = values.std(axis=0)
        scales[scales < 1e-9] = 1
        weights, intercept = _regress((values - means) / scales, pairs)
        return cls(
            task,
            intercept,
            dict(zip(names, (weights / scales).tolist(), strict=True)),
            dict(zip(names, means.tolist(), strict=True)),
            sorted({edge for pair in pairs for edge in pair.source.edges + pair.target.edges}),
            asdict(aligner.settings) if aligner else None,
            aligner.signature if aligner else None,
        )

    @property
    def description(self) -> str:
        return self.signature or f"numforest {__version__} tree edits alone"

    def save(self, path: FilePath) -> None:
        write_versioned(path, self, FORMAT)

    @classmethod
    def load(cls, path: FilePath) -> "Classifier":
        return read_versioned(path, cls, FORMAT, "a model saved by `numforest classify train`")

    def predict(self, source: TreeInput, target: TreeInput) -> Decision:
        """Decide one pair. For the task "answers" the source is the question."""
        return next(self.predict_many([(source, target)]))

    def predict_many(self, pairs: Iterable[Sequence[Any]], device: str = "cpu") -> Iterator[Decision]:
        """Decide (source, target) pairs, lazily and in order."""
        aligner = (
            None
            if self.settings is None
            else Aligner(settings=Settings.stored(**self.settings), device=device)
        )
        if aligner and aligner.signature != self.signature:
            log.warning(
                "The classifier was trained with %s, and now gets %s.", self.signature, aligner.signature
            )
        trees = self._watch_edges(_tree_pair(k, pair) for k, pair in enumerate(pairs))
        return map(self.decide, describe(trees, TASKS[self.task], aligner))

    def rank(self, question: TreeInput, candidates: Iterable[TreeInput]) -> list[Decision]:
        """Return the candidates' decisions, best first. Their ids are their positions."""
        asked = as_tree(question)
        return ranked(self.predict_many((asked, candidate) for candidate in candidates))

    def decide(self, described: Described) -> Decision:
        score = self.intercept + sum(reason.effect for reason in self.weigh(described))
        return Decision(described, score, self)

    def weigh(self, described: Described) -> list[Reason]:
        """Return each feature's effect. Counts that a failed search left unknown have none."""
        features, unknown = described.features, described.unknown
        if strange := self.weights.keys() - features.keys():
            raise InputError(f"the classifier uses the unknown feature {min(strange)!r}; train it again")
        reasons = []
        for name, weight in self.weights.items():
            value = float(features[name])
            reasons.append(
                Reason(name, value, weight, 0.0 if name in unknown else weight * (value - self.means[name]))
            )
        return reasons

    def _watch_edges(self, pairs: Iterator[TreePair]) -> Iterator[TreePair]:
        """Say once if the trees seem to come from another parser than the training trees did."""
        known = set(self.known_edges)
        for pair in pairs:
            yield pair
            edges = pair.source.edges + pair.target.edges
            if 2 * len(unknown := [edge for edge in edges if edge not in known]) > len(edges):
                log.warning("Training saw no edge labels like %r; use one parser for both.", unknown[0])
                break
        yield from pairs


def ranked(decisions: Iterable[Decision]) -> list[Decision]:
    """Sort by score. Ties go by the candidates' words, so that the order of a file never matters."""
    return sorted(decisions, key=lambda decision: (-decision.score, decision.described.pair.target.words))


def check_trainable(pairs: Sequence[TreePair]) -> None:
    labels = [pair.label for pair in pairs]
    if wrong := [label for label in labels if label not in (True, False)]:
        raise InputError(f"a training pair's label must be True or False, not {wrong[0]!r}")
    if min(labels.count(True), labels.count(False)) < FOLDS:
        counts = f"{labels.count(True)} positive and {labels.count(False)} negative"
        raise InputError(f"training needs {FOLDS} pairs of each label, and these are {counts}")


def _regress(values: np.ndarray, pairs: Sequence[TreePair]) -> tuple[np.ndarray, float]:
    """Fit with the L2 penalty of the best cross-validated likelihood."""
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import GridSearchCV, StratifiedGroupKFold, StratifiedKFold

    labels = np.array([pair.label for pair in pairs], bool)
    # Pairs with one source, such as a question's candidates, stay in one fold where the data allows it.
    sources = np.unique([" ".join(pair.source.words) for pair in pairs], return_inverse=True)[1]
    grouped = min(len(set(sources[labels])), len(set(sources[~labels]))) >= 4 * FOLDS
    folds = StratifiedGroupKFold(FOLDS).split(values, labels, sources) if grouped else StratifiedKFold(FOLDS)
    penalties = {"C": np.logspace(-3, 1, 9)}
    search = GridSearchCV(
        LogisticRegression(solver="newton-cholesky"), penalties, scoring="neg_log_loss", cv=folds
    )
    model = search.fit(values, labels).best_estimator_
    return model.coef_[0], float(model.intercept_[0])


def _task(name: str) -> Task:
    if name not in TASKS:
        raise InputError(f"unknown task {name!r}; choose from {', '.join(TASKS)}")
    return TASKS[name]


def _tree_pair(position: int, pair: Sequence[Any]) -> TreePair:
    if isinstance(pair, TreePair):
        return pair
    if not isinstance(pair, tuple | list) or len(pair) not in (2, 3):
        raise InputError(f"expected (source, target) or (source, target, label), not {pair!r:.60}")
    return TreePair(as_tree(pair[0]), as_tree(pair[1]), pair[2] if len(pair) == 3 else None, str(position))
