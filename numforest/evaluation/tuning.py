"""A grid search over null cost and structure weight that encodes once and reruns only the mapping."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from numforest.alignment import Aligner, Alignment
from numforest.datasets.spade import read_spade
from numforest.datasets.word_corpora import WordPair, read_word_pairs
from numforest.errors import InputError
from numforest.evaluation.metrics import word_f1
from numforest.evaluation.phrase_scores import score_phrases
from numforest.evaluation.task import Run, Track, untracked
from numforest.evaluation.tree_tasks import Parses, chosen_links, spade_psmr, spade_sides
from numforest.evaluation.word_tasks import sides
from numforest.files import FilePath
from numforest.saving import replacing

OBJECTIVES = {
    "alif": "ALIF",
    "alif-psmr": "mean of ALIF and PSMR",
    "word-f1": "word F1",
    "sure-f1": "word F1 on sure links",
}


@dataclass(frozen=True)
class Goal:
    """Development pairs, and the figure to make as high as possible on their alignments."""

    name: str
    pairs: Sequence[Any]
    measure: Callable[[Sequence[Alignment]], float]


@dataclass(frozen=True)
class Surface:
    """`values[i, j]` is the goal's figure at `null_costs[i]` and `structure_weights[j]`."""

    null_costs: list[float]
    structure_weights: list[float]
    values: np.ndarray

    def best(self) -> tuple[float, float, float]:
        """Return the best null cost, weight and value. Of equal points, the most central wins."""
        ties = np.argwhere(self.values == self.values.max())
        i, j = ties[np.abs(ties - ties.mean(axis=0)).sum(axis=1).argmin()]
        return self.null_costs[i], self.structure_weights[j], float(self.values[i, j])


def read_goal(
    gold: FilePath, objective: str | None, parses: Parses | None = None, gold_trees: bool = False
) -> Goal:
    """Read a folder in SPADE's layout or a file of word links. By default the objective suits the gold."""
    if not Path(gold).is_dir():
        objective = objective or "word-f1"
        if objective.startswith("alif") or parses or gold_trees:
            raise InputError("ALIF, gold trees and parse files need a folder in SPADE's layout", gold)
        return word_goal(read_word_pairs(gold), objective)
    objective = objective or ("alif" if gold_trees else "alif-psmr")
    if not objective.startswith("alif"):
        raise InputError("word F1 needs a file of word links, not a folder", gold)
    pairs = read_spade(gold)

    def measure(found: Sequence[Alignment]) -> float:
        value = score_phrases(map(chosen_links, found), pairs).value
        return value if objective == "alif" else (value + spade_psmr(found, pairs).value) / 2

    trees = [(pair.source, pair.target) for pair in pairs]
    return Goal(OBJECTIVES[objective], trees if gold_trees else spade_sides(pairs, parses), measure)


def word_goal(pairs: Sequence[WordPair], objective: str = "word-f1") -> Goal:
    links = [pair.sure if objective == "sure-f1" else pair.links for pair in pairs]

    def measure(found: Sequence[Alignment]) -> float:
        return word_f1([alignment.word_links for alignment in found], links).value

    return Goal(OBJECTIVES[objective], sides(pairs), measure)


def encode(run: Run, goal: Goal) -> list[Any]:
    """Do the model's half of the work, which no point of the grid changes."""
    return [
        scored for batch in run.batches(goal.pairs, "the pairs") for scored in run.aligner.score_pairs(batch)
    ]


def search(
    aligner: Aligner,
    scored: Sequence[Any],
    goal: Goal,
    null_costs: Sequence[float],
    structure_weights: Sequence[float],
    track: Track = untracked,
) -> Surface:
    """Measure the goal at every point of the grid. Most pairs come out as they did at the point before."""
    values = []
    outcomes: dict[int, object] = {}
    alignments: dict[int, Alignment] = {}
    for null_cost, weight in track(list(product(null_costs, structure_weights)), "settings"):
        trial = aligner.with_settings(null_cost=null_cost, structure_weight=weight)
        for number, choice in enumerate(map(trial.choose, scored)):
            if (outcome := choice.outcome) != outcomes.get(number):
                outcomes[number] = outcome
                alignments[number] = choice.alignment(str(number), trial.settings.min_score)
        values.append(goal.measure(list(alignments.values())))
    return Surface(list(null_costs), list(structure_weights), np.reshape(values, (len(null_costs), -1)))


def axis(bounds: tuple[float, float], steps: int) -> list[float]:
    """Return evenly spaced values, rounded as a person would type them."""
    return sorted({float(f"{value:.4g}") for value in np.linspace(*bounds, steps)})


def plot(surface: Surface, name: str, path: FilePath) -> None:
    """Draw the surface as a heat map, with its best point marked."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(6.4, 4.8), layout="constrained")
    axes = figure.subplots()
    mesh = axes.imshow(surface.values.T, origin="lower", aspect="auto")
    for side, values in ((axes.xaxis, surface.null_costs), (axes.yaxis, surface.structure_weights)):
        ticks = range(0, len(values), len(values) // 8 + 1)
        side.set_ticks(ticks, [f"{values[tick]:.3g}" for tick in ticks])
    null_cost, weight, value = surface.best()
    axes.plot(
        surface.null_costs.index(null_cost), surface.structure_weights.index(weight), "r*", markersize=12
    )
    axes.set(
        xlabel="null cost",
        ylabel="structure weight",
        title=f"Best: {value:.2f} at {null_cost:g} and {weight:g}",
    )
    figure.colorbar(mesh, label=name)
    with replacing(path) as draft:
        figure.savefig(draft, format=Path(path).suffix[1:])
