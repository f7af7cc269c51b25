"""Paraphrase, entailment and answer selection: the tree edit classifiers beside their published figures."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from numforest.datasets.parsed_corpora import FILES, parsed_corpus, parsed_path
from numforest.edits import tasks
from numforest.edits.classifier import Classifier, Decision, Described, describe
from numforest.edits.parsed_pairs import TreePair
from numforest.edits.ranking import rank_quality, usable_questions
from numforest.errors import InputError
from numforest.evaluation.report import Row
from numforest.evaluation.scores import Figures, Score, harmonic_mean, ratio, tally
from numforest.evaluation.task import Run, Task
from numforest.files import numbered_lines

_CLASSES, _RANKS = "Paraphrase and entailment", "Answer selection"
_PAPER = "Heilman and Smith (2010) as published; not measured here"


def _published(table: str, data: str, system: str, items: int, **figures: float) -> Row:
    return Row(table, data, system, items, figures, _PAPER)


_PUBLISHED = {
    "paraphrase": _published(
        _CLASSES, "MSRP test", "published", 1725, accuracy=73.3, precision=76.2, recall=87.0
    ),
    "entailment": _published(
        _CLASSES, "RTE-3 test", "published (unconfirmed)", 800, accuracy=62.8, precision=61.9, recall=71.2
    ),
    "answers": _published(_RANKS, "TREC test, all judged questions", "published", 72, MAP=0.6091, MRR=0.6917),
}
# The development split of the entailment corpus mixes all three challenges.
_DEV_NAMES = {"paraphrase": "MSRP dev", "entailment": "RTE dev", "answers": "TREC dev, all judged questions"}


def score_decisions(task: str, decisions: Sequence[Decision]) -> Score:
    """Score labelled pairs: by MAP and MRR over the usable questions for answers, else by accuracy."""
    if task == "answers":
        qualities = _qualities(decisions)
        if not qualities:
            raise InputError(
                "no question has both a right and a wrong candidate, so there is nothing to rank"
            )
        return _ranking_score([quality for _, quality in qualities])

    def combine(both: np.ndarray, said: np.ndarray, gold: np.ndarray, pairs: np.ndarray) -> Figures:
        precision, recall = 100 * ratio(both, said), 100 * ratio(both, gold)
        accuracy = 100 * ratio(pairs - said - gold + 2 * both, pairs)
        return {
            "accuracy": accuracy,
            "precision": precision,
            "recall": recall,
            "F1": harmonic_mean(precision, recall),
        }

    labels = [(decision.label, bool(decision.described.pair.label)) for decision in decisions]
    return tally([(said and gold, said, gold, 1) for said, gold in labels], 4, combine)


def decision_row(
    task: str, data: str, system: str, signature: str, decisions: Sequence[Decision], score: Score
) -> Row:
    lost = 100 * sum(not decision.described.found for decision in decisions) / len(decisions)
    return Row.of(
        _RANKS if task == "answers" else _CLASSES, data, system, signature, score, {"% no sequence": lost}
    )


def _qualities(decisions: Sequence[Decision]) -> list[tuple[list[TreePair], tuple[float, float]]]:
    """Return each usable question's pairs, with its average precision and reciprocal rank."""
    pairs = [decision.described.pair for decision in decisions]
    return [
        (
            [pairs[k] for k in group],
            rank_quality([decisions[k].score for k in group], [bool(pairs[k].label) for k in group]),
        )
        for group in usable_questions(pairs)
    ]


def _ranking_score(qualities: Sequence[tuple[float, float]]) -> Score:
    def combine(precision: np.ndarray, reciprocal: np.ndarray, questions: np.ndarray) -> Figures:
        return {"MAP": ratio(precision, questions), "MRR": ratio(reciprocal, questions)}

    return tally([(*quality, 1) for quality in qualities], 3, combine)


def _judged_score(decisions: Sequence[Decision], corpus: Path, judgments: Path) -> Score:
    """Score as the papers do: a judged question or right answer that the corpus lacks counts as missed."""
    names = re.findall("<QApairs id='(.*)'>", "\n".join(line for _, line in numbered_lines(corpus)))
    right: Counter[str] = Counter()
    for number, line in numbered_lines(judgments):
        judged = re.fullmatch(r"([1-9]\d{0,8}) 0 \d+ ([01])\s*", line)
        if not judged or int(judged[1]) > len(names):
            raise InputError(
                "expected a question's number, 0, a candidate's number and a label", judgments, number
            )
        right[names[int(judged[1]) - 1]] += int(judged[2])
    qualities = dict.fromkeys(right, (0.0, 0.0))
    for pairs, (precision, reciprocal) in _qualities(decisions):
        name = pairs[0].id.rpartition("-")[0]
        if right[name]:
            qualities[name] = precision * sum(bool(pair.label) for pair in pairs) / right[name], reciprocal
    return _ranking_score(list(qualities.values()))


def _rows(task: str, run: Run) -> Iterator[Row]:
    """Train and score the classifiers on features computed once. For test data the paper's splits train."""
    training = parsed_corpus(run.data, task, "train")
    if run.split == "test" and task != "answers":
        training += parsed_corpus(run.data, task, "dev")

    richest = run.aligner.with_settings(meaning=False)
    systems = {"edits": None, "edits and alignment": richest}
    if task != "answers":  # An answer does not follow from its question.
        richest = systems["edits, alignment and meaning"] = run.aligner.with_settings(meaning=True)

    def described(pairs: list[TreePair], name: str) -> list[Described]:
        return list(describe(run.track(pairs, f"of {name}"), tasks.TASKS[task], richest))

    data = _PUBLISHED[task].data if run.split == "test" else _DEV_NAMES[task]
    examples = described(training, f"training data for {task}")
    held_out = described(parsed_corpus(run.data, task, run.split), data)
    if run.split == "test":
        yield _PUBLISHED[task]
    for system, aligner in systems.items():
        classifier = Classifier.fit(examples, task, aligner)
        decisions = [classifier.decide(example) for example in held_out]
        row = partial(
            decision_row, task, system=system, signature=classifier.description, decisions=decisions
        )
        if task == "answers":
            judgments = run.data / "trecqa" / f"{run.split.title()}-T40.judgment"
            yield row(data, score=_judged_score(decisions, parsed_path(run.data, task, run.split), judgments))
        yield row(data.replace("all judged", "usable"), score=score_decisions(task, decisions))


TASKS = {
    Path(files).parts[0]: Task((Path(files).parent,), partial(_rows, task)) for task, files in FILES.items()
}
