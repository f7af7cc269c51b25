"""Fitting the networks of `check`: one that chooses evidence, and two that weigh it."""

import random
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

from numforest.alignment import Aligner
from numforest.datasets.claims import QAGS_SETS, CitedClaim, qags_corpus, wice_corpus
from numforest.datasets.meaning import edited_corpus
from numforest.documents.evidence import propose
from numforest.documents.fitted import Network
from numforest.documents.index import Index
from numforest.documents.support import Finding, examine
from numforest.training.small_networks import fit_network

_EDITED_PAIRS = 400

# A source, its claims, and whether each is supported.
Labelled = tuple[str | list[str], list[str], list[bool]]


def fit_checking(data: Path, aligner: Aligner) -> list[Network]:
    """WiCE has no whole claims for training and QAGS no training part, so their `dev` parts serve."""
    claims = [claim for claim in wice_corpus(data, "dev") if claim.label != "not_supported"]
    claims += wice_corpus(data, "train", "non_supported_tokens")
    features, labels = zip(*_evidence_examples(claims, aligner), strict=True)
    choose = fit_network(np.concatenate(features), np.concatenate(labels), hidden=(16,), decay=1)
    found = list(_support_examples(_labelled(data), choose, aligner))
    networks = [choose]
    judged = [(finding, label) for finding, label in found if finding.reading is not None]
    for examples in judged, [(finding._replace(reading=None), label) for finding, label in found]:
        table = np.array([finding.features for finding, _ in examples])
        networks.append(fit_network(table, np.array([label for _, label in examples]), hidden=(), decay=3))
    return networks


def _labelled(data: Path) -> list[Labelled]:
    summaries: list[Labelled] = [summary for name in QAGS_SETS for summary in qags_corpus(data, name, "dev")]
    edited = random.Random(0).sample(edited_corpus(data), _EDITED_PAIRS)
    return summaries + [([pair.source], [pair.target], [pair.label == "entailment"]) for pair in edited]


def _support_examples(
    sets: Iterable[Labelled], choose: Network, aligner: Aligner
) -> Iterator[tuple[Finding, bool]]:
    for source, claims, labels in sets:
        index = Index(source, aligner=aligner)
        for claim, label in zip(aligner.prepare(claims), labels, strict=True):
            if index.copy_of(claim.text) is None and (proposal := propose([claim], index, aligner)[0]):
                yield examine([proposal], choose, index, aligner, meaning=True)[0], label


def _evidence_examples(
    claims: Iterable[CitedClaim], aligner: Aligner
) -> Iterator[tuple[np.ndarray, list[bool]]]:
    for claim in claims:
        index = Index(claim.source, aligner=aligner)
        if claim.evidence and (proposal := propose(aligner.prepare([claim.claim]), index, aligner)[0]):
            sentences = [index.passages[number].sentence for number in proposal.passages]
            gold = _nearest_set(claim.evidence, sentences)
            yield proposal.features, [sentence in gold for sentence in sentences]


def _nearest_set(answers: Sequence[frozenset[int]], sentences: list[int]) -> frozenset[int]:
    """Of the right answers, take the one that the early turns come closest to."""
    return max(
        answers,
        key=lambda gold: (
            sum(10 / (10 + turn) for turn, k in enumerate(sentences) if k in gold) / (len(gold) + 2)
        ),
    )
