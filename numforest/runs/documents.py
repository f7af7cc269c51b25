"""The jobs of `diff --pairs` and `check --pairs`: a table's row is two whole texts."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from numforest.alignment import Aligner
from numforest.documents import check, diff
from numforest.documents.candidates import Advance
from numforest.documents.reading import DocumentInput
from numforest.errors import InputError
from numforest.formats.document_results import failed_record
from numforest.runs.inputs import RawPair
from numforest.runs.job import Finished, Job, characters, describe_error
from numforest.runs.writers import json_line
from numforest.tables.pairs import Pair
from numforest.view.document_text import render
from numforest.view.records import Record

_CHUNK_CHARACTERS = 20_000


@dataclass(frozen=True)
class DocumentJob(Job):
    """`statuses` go from the best to the worst, and end with "error"."""

    format: str
    width: int
    colour: bool
    only: bool
    by_line: bool
    meaning: bool

    type: ClassVar[str]

    @property
    def signature(self) -> str:
        switches = f"only={self.only} sentences={self.by_line} meaning={self.meaning}"
        return f"{super().signature} {self.type} {switches}"

    @abstractmethod
    def compare(
        self,
        sources: Sequence[DocumentInput],
        target: DocumentInput,
        aligner: Aligner,
        advance: Advance | None,
    ) -> Record: ...

    @abstractmethod
    def status(self, record: Record) -> str: ...

    def share_of_chunk(self, pair: RawPair) -> float:
        return characters(pair) / _CHUNK_CHARACTERS

    def write(self, record: Record, titled: bool) -> str:
        if self.format != "text":
            return json_line(record)
        return render(record, self.width, self.colour, self.only, titled) + "\n" * titled

    def __call__(self, chunk: Sequence[RawPair]) -> Finished:
        aligner = self.recipe.build()
        texts, errors = [], []
        statuses: Counter[str] = Counter()
        for pair in chunk:
            assert isinstance(pair, Pair)
            try:
                if pair.problem:
                    raise InputError(pair.problem)
                record = self.compare([pair.source], pair.target, aligner, None) | {"id": pair.id}
                statuses[self.status(record)] += 1
            except InputError as error:
                record = failed_record(self.type, pair.id, str(error))
                statuses["error"] += 1
                errors.append(describe_error(pair, str(error)))
            texts.append(self.write(record, titled=True))
        return Finished("".join(texts).encode(errors="replace"), statuses, errors)


@dataclass(frozen=True)
class DiffJob(DocumentJob):
    type = "diff"
    statuses = ("unchanged", "changed in wording", "changed in meaning", "contradicting", "unjudged", "error")

    def compare(
        self,
        sources: Sequence[DocumentInput],
        target: DocumentInput,
        aligner: Aligner,
        advance: Advance | None,
    ) -> Record:
        (old,) = sources
        return diff(
            old, target, meaning=self.meaning, aligner=aligner, by_line=self.by_line, advance=advance
        ).to_dict()

    def status(self, record: Record) -> str:
        groups = record["groups"]
        if any(group["relation"] == "contradicts" for group in groups):
            return "contradicting"
        altered = [group for group in groups if group["changes_meaning"]]
        if any("unjudged" in (group["alignment"] or ()) for group in altered):
            return "unjudged"  # It may hold a contradiction, so it fails every --fail-on.
        if altered:
            return "changed in meaning"
        changed = any(group["kind"] != "copied" or group["moved"] or group["renumbered"] for group in groups)
        return "changed in wording" if changed else "unchanged"


@dataclass(frozen=True)
class CheckJob(DocumentJob):
    type = "check"
    statuses = ("supported", "unsupported", "contradicted", "error")

    def compare(
        self,
        sources: Sequence[DocumentInput],
        target: DocumentInput,
        aligner: Aligner,
        advance: Advance | None,
    ) -> Record:
        return check(
            target, *sources, meaning=self.meaning, aligner=aligner, by_line=self.by_line, advance=advance
        ).to_dict()

    def status(self, record: Record) -> str:
        return max(
            (claim["verdict"] for claim in record["claims"]), key=self.statuses.index, default="supported"
        )
