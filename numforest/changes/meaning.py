"""Whether a pair still means the same, and which changes are to blame if not.

The judge reads the pair both ways. If it is not the same, each of its largest changed phrases is put into the
source alone and judged against the source, and so on down the phrase links. The smallest phrases that alter
the meaning are blamed. If none of a phrase's parts does so alone, they are blamed together. A moved
passage's parts are its rewordings, each tried where it stood; if none alters the meaning, the move does.
"""

import unicodedata
from collections.abc import Collection, Generator, Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from numforest.changes.aligned import AlignedPair
from numforest.changes.change import Change, in_order, opposite
from numforest.changes.finding import compare, find_changes
from numforest.changes.flags.difference import Proof
from numforest.changes.groups import Group, group_changes
from numforest.changes.relations import SAME, Verdict, combined, equal_but_for_form, relate, relate_one_way
from numforest.changes.versions import Version, differing_parts, whole, with_changes
from numforest.changes.words import fold
from numforest.models.interface import Mapper
from numforest.models.judge import Judge
from numforest.text.english import GLUE_WORDS

Result = TypeVar("Result")
Reading = tuple[Version, Version]  # a premise and a hypothesis
# Yields the readings that it needs next, and is sent their scores. Many pairs can so share a batch.
Asking = Generator[list[tuple[str, str]], np.ndarray, Result]

# Longer texts are judged by their differing parts, with this many tokens on each side. The judge reads up to
# 512 pieces, but it was trained on sentences, and overlooks one changed word among hundreds.
COMFORTABLE_PIECES, CONTEXT_TOKENS = 200, 16
_DIGITS = 3
_USUAL_RELATION = {"dropped": "broader", "added": "narrower", "moved": "same"}


class Meaning(NamedTuple):
    """A pair's relation with its changes, or else the reason why it is `unjudged`."""

    relation: str | None
    confidence: float | None
    changes: list[Change]
    unjudged: str | None = None
    n_readings: int = 0
    readings: np.ndarray | None = None  # [2, 3] of the whole pair, forward then backward, if it was read

    def mirrored(self) -> "Meaning":
        return self._replace(
            relation=opposite(self.relation),
            changes=in_order(map(Change.mirrored, self.changes)),
            readings=None if self.readings is None else self.readings[::-1],
        )


def can_judge(pair: AlignedPair) -> bool:
    return pair.source.language == pair.target.language == "en"


def unjudged(pair: AlignedPair) -> Meaning:
    languages = " and ".join(sorted({pair.source.language, pair.target.language} - {"en"}))
    return Meaning(None, None, find_changes(pair), f"the judge reads English only, not {languages}")


def judge_pairs(
    pairs: Sequence[AlignedPair], judge: Judge, mapper: Mapper = map, blame: bool = True
) -> list[Meaning]:
    """Judge English pairs side by side. Without `blame` their changes get no relations."""
    inquiries = dict(enumerate(_Inquiry(pair, judge).run(blame) for pair in pairs))
    answers: dict[int, np.ndarray | None] = dict.fromkeys(inquiries)
    results: dict[int, Meaning] = {}
    while answers:
        questions = {}
        for index, answer in answers.items():
            try:
                questions[index] = inquiries[index].send(answer)  # type: ignore[arg-type]
            except StopIteration as finished:
                results[index] = finished.value
        scores = judge.read([reading for asked in questions.values() for reading in asked], mapper)
        ends = np.cumsum([len(asked) for asked in questions.values()], dtype=int)
        answers = dict(zip(questions, np.split(scores, ends), strict=False))
    return [results[index] for index in range(len(pairs))]


class _Inquiry:
    """The questions about one pair."""

    def __init__(self, pair: AlignedPair, judge: Judge):
        self.pair, self.judge = pair, judge
        comparison = compare(pair)
        self.changes, self.tied = comparison.changes, list(map(set, comparison.showing))
        self.proofs = list(map(_proof_by_symbols, self.changes))
        for difference, indices in zip(comparison.facts.differences, self.tied, strict=True):
            for index in indices:
                self.proofs[index] = max(self.proofs[index], difference.proof)
        # The judge may not know that 3 pm is 15:00, so it sees each value in one spelling.
        self.settled = comparison.respellings()
        self.source = with_changes(pair, self.changes, self.settled)
        self.n_readings = 0
        self.readings: np.ndarray | None = None

    def run(self, blame: bool) -> Asking[Meaning]:
        everything = group_changes(self.changes, self.pair.links, self.settled, self.tied)
        verdict = yield from self._judge_whole(everything)
        if verdict is None:
            verdict = yield from self._judge_by_parts(everything)
        elif blame:
            yield from self._blame(everything, verdict)
        if blame:
            self._record([k for k, change in enumerate(self.changes) if not change.relation], SAME)
        confidence = round(verdict.confidence, _DIGITS)
        return Meaning(verdict.relation, confidence, self.changes, None, self.n_readings, self.readings)

    def _judge_whole(self, everything: Group) -> Asking[Verdict | None]:
        source, target, proof = self.source, whole(self.pair.target), self._proof(everything)
        if not proof and equal_but_for_form(source.tokens, target.tokens):
            return SAME
        if not source.tokens or not target.tokens:
            return Verdict("broader" if source.tokens else "narrower", 1.0)
        if not (texts := self._readable(target)):
            return None
        self.readings = yield from self._read([texts, texts[::-1]])
        return relate(texts[0].tokens, texts[1].tokens, self.readings, proof)

    def _judge_by_parts(self, group: Group) -> Asking[Verdict]:
        """Judge a group that is too long to read, and record what its changes do."""
        verdicts = []
        for part in group.parts:
            (verdict,) = yield from self._judge_groups([part], None)
            if verdict is None:
                verdict = yield from self._judge_by_parts(part)
            else:
                yield from self._blame(part, verdict)
            verdicts.append(verdict)
        if group.rest.changes:
            verdicts.append(self._presumed(group.rest))
            self._record(group.rest.changes, verdicts[-1])
        return combined(verdicts)

    def _presumed(self, group: Group) -> Verdict:
        """Return the usual relation of changes that cannot be read, unless a rule knows better."""
        kinds, proof = {self.changes[index].kind for index in group.changes}, self._proof(group)
        relation = _USUAL_RELATION.get(kinds.pop(), "differs") if len(kinds) == 1 else "differs"
        if proof > Proof.NOT_SAME or (proof and relation == "same"):
            relation = "contradicts" if proof == Proof.CONTRADICTION else "differs"
        return Verdict(relation, 0.5)

    def _blame(self, group: Group, verdict: Verdict) -> Asking[None]:
        """Share out a group's relation among its changes."""
        if verdict.relation == "same" or not group.parts:
            self._record(group.changes, verdict)
            return
        # Adding words is not what makes a phrase say less, nor dropping them what makes it say more.
        innocent = {"broader": "added", "narrower": "dropped"}.get(verdict.relation)
        suspects = [part for part in group.parts if not self._is_slight(part, innocent)] or group.parts
        if len(suspects) == 1 and not group.is_move:
            yield from self._blame(suspects[0], verdict)
            return
        found = yield from self._judge_groups(suspects, verdict.relation)
        verdicts = [_within(verdict, own) for own in found]
        if combined(verdicts).relation == "same":
            self._record(self._joint_culprits(group, suspects), verdict, group)
            return
        if self._proof(group.rest):
            self._record([index for index in group.rest.changes if self.proofs[index]], verdict)
        elif verdict.relation == "contradicts" and combined(verdicts).relation != "contradicts":
            verdicts = [own if own.relation == "same" else verdict for own in verdicts]
        for part, own in zip(suspects, verdicts, strict=True):
            yield from self._blame(part, own)

    def _joint_culprits(self, group: Group, suspects: list[Group]) -> Collection[int]:
        """Return the changes to blame where no suspect alters the meaning alone."""
        if not group.is_move:
            return [index for part in suspects for index in part.changes]
        return group.changes if self._is_slight(group.rest, None) else group.rest.changes

    def _judge_groups(self, groups: list[Group], parent: str | None) -> Asking[list[Verdict | None]]:
        """Judge the source against itself with each group's changes. None stands for too long a text."""
        verdicts: list[Verdict | None] = [None] * len(groups)
        asked: dict[int, list[Reading]] = {}
        suspicions = [self._suspicion(group, parent) for group in groups]
        for index, group in enumerate(groups):
            version = with_changes(self.pair, self.changes, group.changes | self.settled)
            if self._proof(group) == Proof.CONTRADICTION:
                verdicts[index] = Verdict("contradicts", 1.0)
            elif not self._proof(group) and equal_but_for_form(self.source.tokens, version.tokens):
                verdicts[index] = SAME
            elif forward := self._readable(version):
                backward = forward[::-1]
                ways = {"broader": [backward], "narrower": [forward], None: [forward, backward]}
                asked[index] = ways[suspicions[index]]
        scores = yield from self._read([reading for readings in asked.values() for reading in readings])
        for index, readings in asked.items():
            own, scores = np.split(scores, [len(readings)])
            proof = self._proof(groups[index])
            if suspicion := suspicions[index]:
                verdicts[index] = relate_one_way(own[0], suspicion, proof)
            else:
                verdicts[index] = relate(readings[0][0].tokens, readings[0][1].tokens, own, proof)
        return verdicts

    def _suspicion(self, group: Group, parent: str | None) -> str | None:
        """Return "broader" or "narrower" if a group can hardly be the other, so that one reading will do."""
        if parent in ("broader", "narrower"):
            return parent
        kinds = {self.changes[index].kind for index in group.changes if self._has_substance(index)}
        return (
            _USUAL_RELATION[kinds.pop()]
            if kinds in ({"dropped"}, {"added"}) and not self._proof(group)
            else None
        )

    def _readable(self, version: Version) -> Reading | None:
        """Return the source and `version`, or their differing parts, if the judge can read them."""
        if self.judge.fits(self.source.text, version.text, COMFORTABLE_PIECES):
            return self.source, version
        first, second = differing_parts(self.source, version, CONTEXT_TOKENS)
        return (first, second) if self.judge.fits(first.text, second.text) else None

    def _read(self, readings: list[Reading]) -> Asking[np.ndarray]:
        self.n_readings += len(readings)
        return (yield [(premise.text, hypothesis.text) for premise, hypothesis in readings])

    def _proof(self, group: Group) -> Proof:
        return max((self.proofs[index] for index in group.changes), default=Proof.NOTHING)

    def _is_slight(self, group: Group, innocent_kind: str | None) -> bool:
        """Whether a group's changes are of the innocent kind, or of punctuation and words like `of`."""
        suspect = (index for index in group.changes if self.changes[index].kind != innocent_kind)
        return not self._proof(group) and not any(map(self._has_substance, suspect))

    def _has_substance(self, index: int) -> bool:
        change, tokens = self.changes[index], []
        for side, span in ((self.pair.source, change.source), (self.pair.target, change.target)):
            tokens += side.tokens[span.start : span.end] if span else []
        return not equal_but_for_form([token for token in tokens if fold(token) not in GLUE_WORDS], [])

    def _record(self, indices: Collection[int], verdict: Verdict, jointly: Group | None = None) -> None:
        """Give changes their relation. Slight ones take no blame if another can."""
        weighty = {k for k in indices if self.proofs[k] or self._has_substance(k)} or set(indices)
        for index in indices:
            own = verdict if index in weighty else SAME
            self.changes[index] = self.changes[index]._replace(
                relation=own.relation,
                confidence=round(own.confidence, _DIGITS),
                jointly=jointly.link if jointly and index in weighty else None,
            )


def _proof_by_symbols(change: Change) -> Proof:
    """To the judge, all emoji and other rare symbols are one unknown piece."""
    before, after = (
        {mark for mark in text if mark > "\u2100" and unicodedata.category(mark) == "So"}
        for text in (change.source_text, change.target_text)
    )
    return Proof.NOTHING if before == after or change.moved else Proof.NOT_SAME


def _within(whole: Verdict, part: Verdict | None) -> Verdict:
    """Bound a part's relation by its whole's. Half of a rewording can read as a contradiction by itself."""
    if part is None:
        return whole
    if part.relation == "contradicts" and whole.relation != "contradicts":
        return whole._replace(confidence=part.confidence * whole.confidence)
    return part
