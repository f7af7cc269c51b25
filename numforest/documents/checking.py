"""`check`: is each sentence of a text supported by its sources?"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from numforest.alignment import Aligner, Alignment
from numforest.alignment.blas import one_blas_thread
from numforest.alignment.preparing import Checked
from numforest.changes.flags.difference import Proof
from numforest.documents.backing import Backing, find_backing, unbacked_words
from numforest.documents.candidates import Advance
from numforest.documents.document import Document, Unit
from numforest.documents.evidence import propose
from numforest.documents.fitted import load_networks, shipped_path
from numforest.documents.index import Index
from numforest.documents.languages import aligner_for, checked, languages_of
from numforest.documents.reading import DocumentInput, read_documents
from numforest.documents.support import Finding, Weights, examine, with_readings
from numforest.documents.words import terms_of
from numforest.errors import InputError
from numforest.formats.document_results import FORMAT
from numforest.models.judge import CONTRADICTS
from numforest.text.spans import Span

_AT_ONCE = 32  # claims
# The shares of a claim that evidence must cover to be shown, to contradict a flagged fact, and to contradict
# at all. The judge calls many a sentence about something else a contradiction.
_RELEVANT, _ON_TOPIC, _CLOSE = 0.15, 0.5, 0.65


@dataclass(frozen=True)
class Claim:
    """One sentence of the text that was checked. Spans count characters."""

    text: str
    verdict: str  # "supported", "contradicted" or "unsupported"
    support: float  # from 0 to 1; a supported claim has 0.5 or more
    evidence: list[int]  # the sources' sentences, best first, counted through all of them
    unsupported: list[Span]
    backing: list[Backing] = field(repr=False)
    alignment: Alignment | None = field(default=None, repr=False)  # with the evidence, unless it is a copy

    def to_dict(self) -> dict[str, Any]:
        return {
            "verdict": self.verdict,
            "support": self.support,
            "evidence": list(self.evidence),
            "backing": [
                {"claim": list(claim), "sentence": sentence, "source": list(source)}
                for claim, sentence, source in self.backing
            ],
            "unsupported": list(map(list, self.unsupported)),
            "alignment": self.alignment and self.alignment.to_dict(),
        }


@dataclass(frozen=True, repr=False)
class Report:
    text: Document
    sources: list[Document]
    claims: list[Claim]
    id: str = "0"

    def __repr__(self) -> str:
        from numforest.view.document_text import summary

        return f"<Report: {summary(self.to_dict())}>"

    def __str__(self) -> str:
        from numforest.view.document_text import render

        return render(self.to_dict())

    def locate(self, sentence: int) -> tuple[Document, Unit]:
        """Return the source that holds a sentence of `evidence`, and the sentence with its place."""
        for document in self.sources:
            if sentence < len(document.sentences):
                return document, document.sentences[sentence]
            sentence -= len(document.sentences)
        raise IndexError("the sources have no such sentence")

    def to_dict(self) -> dict[str, Any]:
        """Return the record that `--format jsonl` writes."""
        return {
            "format": FORMAT,
            "type": "check",
            "id": self.id,
            "status": "ok",
            "text": self.text.to_dict(),
            "sources": [source.to_dict() for source in self.sources],
            "claims": [claim.to_dict() for claim in self.claims],
        }


@one_blas_thread()
def check(
    text: DocumentInput,
    source: DocumentInput | Index,
    *more_sources: DocumentInput,
    meaning: bool = True,
    aligner: Aligner | None = None,
    by_line: bool = False,
    advance: Advance | None = None,
) -> Report:
    """Check each sentence of `text`. It and each source is a text, a list of sentences or a file's `Path`.

    An `Index` can stand for all the sources. Without `meaning`, the word links decide alone.
    """
    if isinstance(source, Index):
        if more_sources:
            raise InputError("an Index stands for all the sources; give the others to Index as well")
        index, aligner = source, aligner or source.aligner
        (document,) = read_documents(text, by_line=by_line, languages=languages_of(aligner)[1:])
    else:
        aligner = aligner or Aligner()
        theirs, own = languages_of(aligner)
        languages = [own, theirs, *[theirs] * len(more_sources)]
        document, *sources = read_documents(text, source, *more_sources, by_line=by_line, languages=languages)
        index = Index(*sources, aligner=aligner)
    aligner = aligner_for(aligner, index.language, document.language)
    claims: list[Claim] = []
    for start in range(0, len(document.sentences), _AT_ONCE):
        units = document.sentences[start : start + _AT_ONCE]
        claims += _claims(units, document, index, aligner, meaning)
        if advance:
            advance(len(units))
    return Report(document, index.documents, claims)


def _claims(
    units: Sequence[Unit], document: Document, index: Index, aligner: Aligner, meaning: bool
) -> Iterator[Claim]:
    # Code and link targets are no statements: only a copy backs them.
    asked = {u.text: u for u in units if u.is_prose and u.text.strip() and index.copy_of(u.text) is None}
    texts = [checked(unit, document, aligner) for unit in asked.values()]
    examined = _examined(texts, index, aligner, meaning)
    for unit in units:
        whole = Span(0, len(unit.text))
        if not unit.text.strip():
            yield Claim(unit.text, "supported", 1.0, [], [], [])
        elif (copy := index.copy_of(unit.text)) is not None:
            backing = Backing(whole, copy, Span(0, len(index.sentences[copy].text)))
            yield Claim(unit.text, "supported", 1.0, [copy], [], [backing])
        elif unit.text in examined:
            yield examined[unit.text]
        else:
            yield Claim(unit.text, "unsupported", 0.0, [], [whole], [])


def _examined(texts: Sequence[Checked], index: Index, aligner: Aligner, meaning: bool) -> dict[str, Claim]:
    """Return the claims that have any evidence, by their texts."""
    findings: Iterable[Finding] = _quotations_first(texts, index, aligner)
    if meaning:
        findings = with_readings(findings, aligner)
    return {finding.claim: _claim(finding, _weights(finding.model)) for finding in findings}


def _quotations_first(texts: Sequence[Checked], index: Index, aligner: Aligner) -> Iterator[Finding]:
    """A claim whose every word stands in its evidence is linked by spelling: an encoder could add little."""
    lexical, others = Aligner("lexical", threads=1, language=aligner.settings.language), []
    for text in texts:
        is_known = all(term in index.lexicon.numbers for term in terms_of(text.text))
        finding = next(_findings([text], index, lexical), None) if is_known else None
        if finding and finding.only_copies:
            yield finding
        else:
            others.append(text)
    if others:
        yield from _findings(others, index, aligner)


def _findings(texts: Sequence[Checked], index: Index, aligner: Aligner) -> Iterator[Finding]:
    proposals = propose(aligner.prepare(texts), index, aligner)
    return examine(list(filter(None, proposals)), _weights(aligner.model.fingerprint).choose, aligner)


def _weights(model: str) -> Weights:
    return Weights(*load_networks(shipped_path("checking", model)))


def _claim(finding: Finding, weights: Weights) -> Claim:
    alignment, reading = finding.alignment, finding.reading
    text, coverage = finding.claim, finding.traits.covered
    network = weights.without_judge if reading is None else weights.with_judge
    support = float(network(finding.features[None])[0])
    if finding.is_overruled:
        support *= 0.49  # which keeps the order among such claims
    support = round(support, 4)
    if support < 0.5 and coverage < _RELEVANT:
        return Claim(text, "unsupported", support, [], [Span(0, len(text))], [])
    is_denied = finding.proof == Proof.CONTRADICTION or (reading is not None and reading[CONTRADICTS] > 0.7)
    is_denied &= coverage >= (_ON_TOPIC if finding.flagged else _CLOSE)
    verdict = "supported" if support >= 0.5 else "contradicted" if is_denied else "unsupported"
    unbacked = []
    if verdict != "supported":
        # Every word can have a link and the claim be wrong, as with "fallen" for "risen".
        unbacked = unbacked_words(alignment, finding.flagged) or unbacked_words(alignment, finding.doubtful)
    return Claim(
        text,
        verdict,
        support,
        list(dict.fromkeys(passage.sentence for passage in finding.evidence)),
        list(map(alignment.target.characters, unbacked)),
        find_backing(alignment, sorted(finding.evidence), unbacked),
        alignment,
    )
