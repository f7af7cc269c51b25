"""How far its evidence supports a claim: by the word links, by the rules for facts, and by the judge."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from numforest.alignment import Aligner, Alignment
from numforest.alignment.preparing import on_threads
from numforest.changes.flags import find_differences
from numforest.changes.flags.difference import Difference, Proof
from numforest.changes.meaning import can_judge
from numforest.documents.evidence import Proposal
from numforest.documents.fitted import Network
from numforest.documents.index import Passage
from numforest.documents.joining import joined
from numforest.models import Sentence
from numforest.models.judge import CONTRADICTS, ENTAILS, Judge
from numforest.text.spans import Span

_LIKELY = 0.33  # A proposed passage is evidence from this probability on.
# It must also add this share of the claim to the better ones, or else cover that much by itself.
_LEAST_GAIN, _LEAST_COVER = 0.04, 0.4
_MOST_TOKENS = 400  # of a claim's evidence together
# For a claim in other words, the judge reads this many passages, evidence or not. They say who "he" is.
_CONTEXT = 5
_QUOTED = 0.8  # A claim with this share of its runs of words in the evidence is nearly one quotation.
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_SPACED_NUMBER = re.compile(r"\d+(?:[.,]? \d+)+")


class Weights(NamedTuple):
    """The networks of `check`, in the order of their file."""

    choose: Network  # from a `Proposal`'s features to the chance that a passage is evidence
    with_judge: Network  # from a `Finding`'s features to the support
    without_judge: Network


class Traits(NamedTuple):
    """What the words show of a claim. All but the last are shares of it."""

    covered: float  # by the evidence's word links
    covered_by_one: float  # by those of the passage that covers most
    copied: float  # of its words, by those that the evidence has too
    copied_in_runs: float  # of its runs of three words
    has_other_name: bool


class Finding(NamedTuple):
    """A claim's evidence, and all that was read from it."""

    evidence: list[Passage]  # best first
    others: list[Passage]  # that the model has read, best first
    alignment: Alignment  # from the evidence, in its order, to the claim
    with_best: Alignment  # from the best passage alone
    flagged: list[Span]  # the claim's tokens that state a fact otherwise than the evidence
    proof: Proof  # the most that a rule has established against the claim
    traits: Traits
    model: str  # the fingerprint of the one that linked the words
    reading: np.ndarray | None = None  # the judge's

    @property
    def claim(self) -> str:
        return self.alignment.target.text

    @property
    def only_copies(self) -> bool:
        """Whether the claim's every word stands in its evidence."""
        return self.traits.copied == 1

    @property
    def doubtful(self) -> list[Span]:
        """The claim's tokens that the best passage lacks or words otherwise."""
        otherwise = (change for change in self.with_best.changes if change.kind in ("reworded", "added"))
        return [change.target for change in otherwise if change.target and _words([change.target_text])]

    @property
    def is_overruled(self) -> bool:
        """Whether a rule speaks against it, or it quotes words that their context denies."""
        is_denied = self.reading is not None and self.reading[CONTRADICTS] > self.reading[ENTAILS]
        return bool(self.proof or (is_denied and self.traits.copied_in_runs > _QUOTED))

    @property
    def features(self) -> np.ndarray:
        traits = self.traits
        by_words = [
            traits.covered,
            max(0, traits.covered_by_one - 0.7),  # One sentence says nearly all of it.
            max(0, traits.copied_in_runs - _QUOTED),
            (traits.copied - traits.copied_in_runs) * (traits.copied_in_runs > 0.4),  # It is pieced together.
        ]
        if self.reading is None:
            return np.array([*by_words, traits.has_other_name])
        return np.array([*by_words, *(_log_odds(self.reading[label]) for label in (ENTAILS, CONTRADICTS))])


def _log_odds(probability: float) -> float:
    return math.log((probability + 1e-3) / (1.001 - probability))


class _Choice(NamedTuple):
    proposal: Proposal
    evidence: list[int]  # the proposal's turns, best first
    others: list[int]
    with_best: Alignment  # from the best passage to the claim

    @property
    def sentences(self) -> list[Sentence]:
        """The evidence, in the order of the sources."""
        turns = sorted(self.evidence, key=self.proposal.passages.__getitem__)
        return [self.proposal.pairs[turn].source for turn in turns]


def examine(proposals: Sequence[Proposal], choose: Network, aligner: Aligner) -> Iterator[Finding]:
    """Choose each claim's evidence, then align it with that alone, so no word elsewhere can hide an error."""
    choices = [_choose(proposal, choose(proposal.features), aligner) for proposal in proposals]
    several = [
        (joined(choice.sentences, aligner.model), choice.proposal.claim)
        for choice in choices
        if len(choice.evidence) > 1
    ]
    alignments = map(aligner.decide, aligner.score_pairs(several))
    for choice in choices:
        alignment = next(alignments) if len(choice.evidence) > 1 else choice.with_best
        yield _finding(choice, alignment, aligner.model.fingerprint)


def _choose(proposal: Proposal, probabilities: np.ndarray, aligner: Aligner) -> _Choice:
    """The best passage is always evidence."""
    best, *others = np.argsort(-probabilities, kind="stable").tolist()
    with_best = aligner.decide(proposal.pairs[best])
    likely = [turn for turn in others if probabilities[turn] >= _LIKELY]
    covered = proposal.credits[best].copy()
    # Where the best has another name or number, a passage gains nothing by merely holding the claim's.
    for change in with_best.changes if likely else ():
        if change.source and change.target and change.flags:
            covered[change.target.start : change.target.end] = 1
    chosen, n_tokens = [best], len(with_best.source.tokens)
    for turn in likely:
        credits, size = proposal.credits[turn], len(proposal.pairs[turn].source.tokens)
        adds = (credits - covered).clip(0).sum() >= _LEAST_GAIN or credits[covered < 1].sum() >= _LEAST_COVER
        if adds and n_tokens + size <= _MOST_TOKENS:
            chosen.append(turn)
            covered, n_tokens = np.maximum(covered, credits), n_tokens + size
    return _Choice(proposal, chosen, [turn for turn in others if turn not in chosen], with_best)


def _finding(choice: _Choice, alignment: Alignment, model: str) -> Finding:
    differences = [found for found in find_differences(alignment) if _concerns_claim(found, alignment)]
    # Across several sentences, the rules for the order of words and for modals see what is not there.
    proofs = [
        found.proof
        for found in differences
        if found.flag == "number" or (len(choice.evidence) == 1 and found.proof > Proof.NOT_SAME)
    ]
    credits, passages = choice.proposal.credits[choice.evidence], choice.proposal.passages
    source_words, claim_words = _words(alignment.source.tokens), _words(alignment.target.tokens)
    traits = Traits(
        covered=float(credits.max(axis=0).sum()),
        covered_by_one=float(credits.sum(axis=1).max()),
        copied=_copied_share(source_words, claim_words, 1),
        copied_in_runs=_copied_share(source_words, claim_words, 3),
        has_other_name=any(found.flag == "name" for found in differences),
    )
    return Finding(
        evidence=[passages[turn] for turn in choice.evidence],
        others=[passages[turn] for turn in choice.others],
        alignment=alignment,
        with_best=choice.with_best,
        flagged=[span for found in differences for span in found.target],
        proof=max(proofs, default=Proof.NOTHING),
        traits=traits,
        model=model,
    )


def _concerns_claim(difference: Difference, alignment: Alignment) -> bool:
    """What only the evidence states is no fault of the claim. Nor is 12,000 for a badly spaced "12, 000"."""
    if difference.flag != "number" or not difference.target:
        return bool(difference.target)
    claim = alignment.target
    numbers = (_NUMBER.findall(claim.text, *claim.characters(span)) for span in difference.target)
    spaced = {number.replace(" ", "") for number in _SPACED_NUMBER.findall(alignment.source.text)}
    return all(spaced.isdisjoint(found) for found in numbers)


def _words(tokens: list[str]) -> list[str]:
    return [token.casefold() for token in tokens if any(map(str.isalnum, token))]


def _copied_share(source: list[str], claim: list[str], length: int) -> float:
    """Return the share of the claim's runs of `length` words that the source has too."""
    known = {tuple(source[start : start + length]) for start in range(len(source))}
    runs = [tuple(claim[start : start + length]) for start in range(len(claim) - length + 1)]
    return sum(run in known for run in runs) / (len(runs) or 1)


def with_readings(findings: Iterable[Finding], aligner: Aligner) -> list[Finding]:
    """Have the judge read each claim that it can, once."""

    def read(batch: list[tuple[Finding, str | None]]) -> list[Finding]:
        readings = [(premise, finding.claim) for finding, premise in batch if premise]
        scores = iter(aligner.judge.read(readings) if readings else ())
        return [finding._replace(reading=next(scores)) if premise else finding for finding, premise in batch]

    asked = (
        (finding, _premise(finding, aligner.judge) if can_judge(finding.alignment) else None)
        for finding in findings
    )
    if aligner.threads == 1 or aligner.device != "cpu":
        return read(list(asked))
    # Other threads read each finding while this one makes the next.
    with on_threads(aligner.threads) as mapper:
        return [judged for (judged,) in mapper(read, ([one] for one in asked))]


def _premise(finding: Finding, judge: Judge) -> str | None:
    """Return as many of the best passages as are wanted and fit, in the order of the sources."""
    n_others = 0 if finding.only_copies else max(_CONTEXT - len(finding.evidence), 0)
    passages = finding.evidence + finding.others[:n_others]
    for kept in range(len(passages), 0, -1):
        premise = " ".join(passage.text for passage in sorted(passages[:kept]))
        if judge.fits(premise, finding.claim):
            return premise
    return None
