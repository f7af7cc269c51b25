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
from numforest.documents.support import Finding, Weights, examine, with_readings
from numforest.training.small_networks import fit_network

_EDITED_PAIRS = 400

# A source, its claims, and whether each is supported.
Labelled = tuple[str | list[str], list[str], list[bool]]


def fit_checking(data: Path, aligner: Aligner) -> Weights:
    """WiCE has no whole claims for training and QAGS no training part, so their `dev` parts serve."""
    claims = [claim for claim in wice_corpus(data, "dev") if claim.label != "not_supported"]
    claims += wice_corpus(data, "train", "non_supported_tokens")
    features, labels = zip(*_evidence_examples(claims, aligner), strict=True)
    choose = fit_network(np.concatenate(features), np.concatenate(labels), hidden=(16,), decay=1)
    findings, supported = zip(*_support_examples(_labelled(data), choose, aligner), strict=True)
    judged = zip(with_readings(findings, aligner), supported, strict=True)
    return Weights(
        choose,
        with_judge=_fit_support(
            [(finding, label) for finding, label in judged if finding.reading is not None]
        ),
        without_judge=_fit_support(list(zip(findings, supported, strict=True))),
    )


def _fit_support(examples: Sequence[tuple[Finding, bool]]) -> Network:
    features = np.array([finding.features for finding, _ in examples])
    return fit_network(features, np.array([label for _, label in examples]), hidden=(), decay=3)


def _labelled(data: Path) -> list[Labelled]:
    summaries: list[Labelled] = [summary for name in QAGS_SETS for summary in qags_corpus(data, name, "dev")]
    edited = random.Random(0).sample(edited_corpus(data), _EDITED_PAIRS)
    return summaries + [([pair.source], [pair.target], [pair.label == "entailment"]) for pair in edited]


def _support_examples(
    sets: Iterable[Labelled], choose: Network, aligner: Aligner
) -> Iterator[tuple[Finding, bool]]:
    for source, claims, labels in sets:
        index = Index(source, aligner=aligner)
        asked = {
            claim: label for claim, label in zip(claims, labels, strict=True) if index.copy_of(claim) is None
        }
        proposals = list(filter(None, propose(aligner.prepare(asked), index, aligner)))
        yield from ((finding, asked[finding.claim]) for finding in examine(proposals, choose, aligner))


def _evidence_examples(
    claims: Iterable[CitedClaim], aligner: Aligner
) -> Iterator[tuple[np.ndarray, list[bool]]]:
    for claim in claims:
        index = Index(claim.source, aligner=aligner)
        if claim.evidence and (proposal := propose(aligner.prepare([claim.claim]), index, aligner)[0]):
            sentences = [passage.sentence for passage in proposal.passages]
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
