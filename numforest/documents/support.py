"""How far its evidence supports a claim: by the judge, by the word links, and by the rules for facts."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from numforest.alignment import Aligner, Alignment
from numforest.alignment.preparing import on_threads
from numforest.changes.flags import find_differences
from numforest.changes.flags.difference import Difference, Proof
from numforest.changes.meaning import can_judge
from numforest.documents.backing import characters
from numforest.documents.evidence import Proposal
from numforest.documents.fitted import Network
from numforest.documents.index import Index, Passage
from numforest.models import Sentence
from numforest.models.judge import ENTAILS
from numforest.text.spans import Span

_LIKELY = 0.33  # A proposed passage is evidence from this probability on.
# It must also add this share of the claim to the better ones, or else cover that much by itself.
_LEAST_GAIN, _LEAST_COVER = 0.04, 0.4
_MOST_TOKENS = 400  # of a claim's evidence together
# The judge reads this many of the best passages, evidence or not, since they say who "he" is.
_CONTEXT = 5
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_SPACED_NUMBER = re.compile(r"\d+(?:[.,]? \d+)+")


class Finding(NamedTuple):
    """A claim's evidence, and all that was read from it."""

    evidence: list[Passage]  # best first
    alignment: Alignment  # from the evidence, in its order, to the claim
    flagged: list[Span]  # the claim's tokens that state a fact otherwise than the evidence
    doubtful: list[Span]  # those that the best passage lacks or words otherwise
    proof: Proof  # the most that a rule has established against the claim
    traits: list[float]  # what the words show; first the share of the claim that the evidence covers
    reading: np.ndarray | None  # the judge's

    @property
    def features(self) -> np.ndarray:
        if self.reading is None:
            return np.array(self.traits)
        follows = float(self.reading[ENTAILS])
        return np.array([*self.traits, np.log((follows + 1e-3) / (1.001 - follows))])


class _Choice(NamedTuple):
    claim: Sentence
    evidence: list[Passage]
    others: list[Passage]  # that were read, best first
    credits: np.ndarray  # a row for each passage of the evidence, as in a `Proposal`
    with_best: Alignment  # from the best passage to the claim


def examine(
    proposals: Sequence[Proposal], choose: Network, index: Index, aligner: Aligner, meaning: bool
) -> list[Finding]:
    """Choose each claim's evidence, then align it with that alone, so no word elsewhere can hide an error."""
    choices = [_choose(proposal, choose, index, aligner) for proposal in proposals]
    several = [(_joined(choice.evidence), choice.claim) for choice in choices if len(choice.evidence) > 1]
    joined = map(aligner.decide, aligner.score_pairs(several))
    findings = [_finding(c, next(joined) if len(c.evidence) > 1 else c.with_best) for c in choices]
    readings = {}
    for number, choice in enumerate(choices):
        if meaning and can_judge(choice.with_best):
            most = max(len(choice.evidence), _CONTEXT)
            premises = (_joined([*choice.evidence, *choice.others][:kept]) for kept in range(most, 0, -1))
            if premise := next(
                (text for text in premises if aligner.judge.fits(text, choice.claim.text)), None
            ):
                readings[number] = premise, choice.claim.text
    with on_threads(aligner.threads) as mapper:
        scores = aligner.judge.read(list(readings.values()), mapper) if readings else np.empty((0, 3))
    for number, reading in zip(readings, scores, strict=True):
        findings[number] = findings[number]._replace(reading=reading)
    return findings


def _choose(proposal: Proposal, network: Network, index: Index, aligner: Aligner) -> _Choice:
    probabilities = network(proposal.features)
    best = proposal.pairs[probabilities.argmax()]
    with_best = aligner.decide(best)
    turns, n_chosen = _ranked(proposal, probabilities, with_best)
    passages = [index.passages[proposal.passages[turn]] for turn in turns]
    credits = proposal.credits[turns[:n_chosen]]
    return _Choice(best.target, passages[:n_chosen], passages[n_chosen:], credits, with_best)


def _ranked(proposal: Proposal, probabilities: np.ndarray, with_best: Alignment) -> tuple[list[int], int]:
    """Return the passages' turns, the evidence first, and how many are evidence. The best always is."""
    best, *others = np.argsort(-probabilities, kind="stable").tolist()
    covered = proposal.credits[best].copy()
    # Where the best has another name or number, a passage gains nothing by merely holding the claim's.
    for change in with_best.changes:
        if change.source and change.target and change.flags:
            covered[change.target.start : change.target.end] = 1
    chosen, n_tokens = [best], len(proposal.pairs[best].source.tokens)
    for turn in others:
        credits, size = proposal.credits[turn], len(proposal.pairs[turn].source.tokens)
        adds = (credits - covered).clip(0).sum() >= _LEAST_GAIN or credits[covered < 1].sum() >= _LEAST_COVER
        if adds and probabilities[turn] >= _LIKELY and n_tokens + size <= _MOST_TOKENS:
            chosen.append(turn)
            covered, n_tokens = np.maximum(covered, credits), n_tokens + size
    return chosen + [turn for turn in others if turn not in chosen], len(chosen)


def _joined(passages: Sequence[Passage]) -> str:
    return " ".join(passage.text for passage in sorted(passages))


def _finding(choice: _Choice, alignment: Alignment) -> Finding:
    _, evidence, _, credits, with_best = choice
    differences = [found for found in find_differences(alignment) if _concerns_claim(found, alignment)]
    # Across several sentences, the rules for the order of words and for modals see what is not there.
    proofs = [
        found.proof
        for found in differences
        if found.flag == "number" or (len(evidence) == 1 and found.proof > Proof.NOT_SAME)
    ]
    copied, in_runs = (_copied_share(alignment, length) for length in (1, 3))
    traits = [
        float(credits.max(axis=0).sum()),
        max(0, float(credits.sum(axis=1).max()) - 0.7),  # One sentence says nearly all of it.
        (copied - in_runs) * (in_runs > 0.4),  # It was pieced together from copied stretches.
        float(any(found.flag == "name" for found in differences)),
    ]
    flagged = [span for found in differences for span in found.target]
    doubtful = [
        change.target
        for change in with_best.changes
        if change.target
        and change.kind in ("reworded", "added")
        and any(map(str.isalnum, change.target_text))
    ]
    return Finding(evidence, alignment, flagged, doubtful, max(proofs, default=Proof.NOTHING), traits, None)


def _concerns_claim(difference: Difference, alignment: Alignment) -> bool:
    """What only the evidence states is no fault of the claim. Nor is 12,000 for a badly spaced "12, 000"."""
    if difference.flag != "number" or not difference.target:
        return bool(difference.target)
    claim = alignment.target
    numbers = (_NUMBER.findall(claim.text, *characters(claim, span)) for span in difference.target)
    spaced = {number.replace(" ", "") for number in _SPACED_NUMBER.findall(alignment.source.text)}
    return all(spaced.isdisjoint(found) for found in numbers)


def _copied_share(alignment: Alignment, length: int) -> float:
    """Return the share of the claim's runs of `length` words that the evidence has too."""
    theirs, own = (
        [token.casefold() for token in side.tokens if any(map(str.isalnum, token))]
        for side in (alignment.source, alignment.target)
    )
    known = {tuple(theirs[start : start + length]) for start in range(len(theirs))}
    runs = [tuple(own[start : start + length]) for start in range(len(own) - length + 1)]
    return sum(run in known for run in runs) / (len(runs) or 1)
