"""Whole documents: pairing their sentences, and checking claims against their sources."""

import random
from collections.abc import Collection, Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from numforest.datasets.claims import QAGS_SETS, CitedClaim, qags_corpus, wice_corpus
from numforest.datasets.documents import (
    Link,
    LinkedDocuments,
    argrewrite_corpus,
    loose_corpus,
    plaba_corpus,
    rearranged,
)
from numforest.documents import check, diff
from numforest.evaluation.report import Row
from numforest.evaluation.scores import Figures, Score, harmonic_mean, ratio, tally
from numforest.evaluation.task import Run, Task

PAIRING_TABLE, SUPPORT_TABLE = "Pairing sentences", "Supported sentences"
EVIDENCE_TABLE, TOKEN_TABLE = "Evidence", "Unsupported tokens"

PAIRING_CORPORA = {
    "plaba": ("PLABA", plaba_corpus),
    "argrewrite": ("ArgRewrite", argrewrite_corpus),
    "loose": ("loose STS-B documents", loose_corpus),
}


def pairing_sets(data: Path, corpus: str, split: str) -> dict[str, list[LinkedDocuments]]:
    name, read = PAIRING_CORPORA[corpus]
    pairs, rng = read(data, split), random.Random(0)
    sets = {f"{name} {split}": pairs}
    if corpus != "loose":
        sets[f"{name} {split}, moved and merged"] = [rearranged(pair, rng) for pair in pairs]
    return sets


def set_score(found: Sequence[Collection[object]], gold: Sequence[Collection[object]]) -> Score:
    """F1, precision and recall, with the members of all the sets pooled."""

    def combine(both: np.ndarray, said: np.ndarray, right: np.ndarray) -> Figures:
        precision, recall = 100 * ratio(both, said), 100 * ratio(both, right)
        return {"F1": harmonic_mean(precision, recall), "precision": precision, "recall": recall}

    counts = [
        (len({*said} & {*right}), len(said), len(right)) for said, right in zip(found, gold, strict=True)
    ]
    return tally(counts, 3, combine)


def link_score(found: Sequence[Collection[Link]], pairs: Sequence[LinkedDocuments]) -> Score:
    return set_score(found, [pair.links for pair in pairs])


def support_score(supports: Sequence[float], verdicts: Sequence[bool], gold: Sequence[bool]) -> Score:
    """The area under the ROC curve of `supports`, and the balanced accuracy of `verdicts`.

    Each sentence has a column of its own, so that a resample says how often it was drawn.
    """
    is_right, said = np.array(gold), np.array(verdicts)
    outranks = (np.sign(np.subtract.outer(supports, supports)) + 1)[is_right][:, ~is_right] / 2

    def combine(*times: np.ndarray) -> Figures:
        drawn = np.stack(times, axis=-1)
        right, wrong = drawn[..., is_right], drawn[..., ~is_right]
        area = ratio(((right @ outranks) * wrong).sum(-1), right.sum(-1) * wrong.sum(-1))
        recalls = ratio(right @ said[is_right], right.sum(-1)), ratio(wrong @ ~said[~is_right], wrong.sum(-1))
        return {"AUC": area, "balanced accuracy": 50 * (recalls[0] + recalls[1])}

    return tally(np.eye(len(gold)), len(gold), combine)


def evidence_claims(data: Path, split: str) -> list[CitedClaim]:
    """WiCE scores evidence on the claims that are at least partly supported."""
    return [claim for claim in wice_corpus(data, split) if claim.label != "not_supported"]


def evidence_score(found: Sequence[Collection[int]], claims: Sequence[CitedClaim]) -> Score:
    """Each claim's F1 against the gold set that suits it best, averaged."""
    best = [
        max((2 * len(gold & {*said}) / (len(gold) + len(said)) for gold in claim.evidence), default=0)
        for said, claim in zip(found, claims, strict=True)
    ]
    return tally([(f1, 1) for f1 in best], 2, lambda total, count: {"F1": 100 * ratio(total, count)})


def token_score(found: Sequence[Sequence[tuple[int, int]]], claims: Sequence[CitedClaim]) -> Score:
    """Score spans of characters by the tokens that they touch, pooled over the sub-claims."""
    said = []
    for spans, claim in zip(found, claims, strict=True):
        touched, place = set(), 0
        for number, token in enumerate(claim.tokens):
            if (start := claim.claim.find(token, place)) >= 0:
                place = start + len(token)
                touched |= {number for first, last in spans if first < place and start < last}
        said.append(touched)
    return set_score(said, [np.flatnonzero(claim.unsupported).tolist() for claim in claims])


def _pairing_rows(corpus: str, run: Run) -> Iterator[Row]:
    for name, pairs in pairing_sets(run.data, corpus, run.split).items():
        results = (
            diff(p.old, p.new, meaning=False, aligner=run.aligner) for p in run.track(pairs, f"of {name}")
        )
        yield run.row(PAIRING_TABLE, name, link_score([result.sentence_links for result in results], pairs))


def _qags_rows(run: Run) -> Iterator[Row]:
    judged = run.aligner.with_settings(meaning=True)
    for key, name in QAGS_SETS.items():
        summaries, data = qags_corpus(run.data, key, run.split), f"QAGS {name} {run.split}"
        reports = (
            check(s.sentences, s.article, aligner=run.aligner) for s in run.track(summaries, f"of {data}")
        )
        claims = [
            (claim.support, claim.verdict == "supported") for report in reports for claim in report.claims
        ]
        supports, verdicts = zip(*claims, strict=True)
        gold = [label for summary in summaries for label in summary.supported]
        yield run.row(
            SUPPORT_TABLE, data, support_score(supports, verdicts, gold), judged, system="numforest"
        )


def _wice_rows(run: Run) -> Iterator[Row]:
    judged, data = run.aligner.with_settings(meaning=True), f"WiCE {run.split}"
    claims = evidence_claims(run.data, run.split)
    reports = (
        check([c.claim], c.source, meaning=False, aligner=run.aligner)
        for c in run.track(claims, f"of {data}")
    )
    yield run.row(
        EVIDENCE_TABLE, data, evidence_score([report.claims[0].evidence for report in reports], claims)
    )
    claims = wice_corpus(run.data, run.split, "non_supported_tokens")
    reports = (check([c.claim], c.source, aligner=run.aligner) for c in run.track(claims, f"of {data}"))
    score = token_score([report.claims[0].unsupported for report in reports], claims)
    yield run.row(TOKEN_TABLE, data, score, judged, system="numforest")


TASKS = {
    "plaba": Task(("plaba",), partial(_pairing_rows, "plaba")),
    "argrewrite": Task(("argrewrite",), partial(_pairing_rows, "argrewrite")),
    "loose-documents": Task(("stsb",), partial(_pairing_rows, "loose")),
    "qags": Task(("qags",), _qags_rows),
    "wice": Task(("wice",), _wice_rows),
}
