"""`diff`: what changed between two versions of a document."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from numforest.alignment import Aligner, Alignment
from numforest.alignment.blas import one_blas_thread
from numforest.alignment.preparing import Checked
from numforest.documents.candidates import Advance, Candidates, prepared_by_text
from numforest.documents.document import Document
from numforest.documents.joining import joined
from numforest.documents.languages import aligner_for, languages_of
from numforest.documents.order import as_links, heaviest_chain
from numforest.documents.pairing import pair_sentences
from numforest.documents.reading import DocumentInput, read_documents
from numforest.errors import InputError
from numforest.formats.document_results import FORMAT

_AT_ONCE = 64  # groups that are aligned together


@dataclass(frozen=True)
class Group:
    """Sentences of the two documents that correspond, or one sentence that has no partner."""

    kind: str  # "copied", "reworded", "added" or "dropped"
    source: list[int]  # several for a merge
    target: list[int]  # several for a split
    moved: bool = False
    renumbered: bool = False  # Its list item has another number or bullet.
    is_prose: bool = field(default=True, repr=False)  # Code and link targets are never judged.
    relation: str | None = None
    alignment: Alignment | None = field(default=None, repr=False)  # of a reworded group

    @property
    def flags(self) -> list[str]:
        """The kinds of fact that its changes touch, such as "number"."""
        changes = self.alignment.changes if self.alignment else []
        return sorted({flag for change in changes for flag in change.flags})

    @property
    def changes_meaning(self) -> bool:
        """Whether it says something else. Without the judge, it is taken to if a flag says so.

        Where the judge was wanted but cannot read the language, so is any change but a translation.
        """
        if self.alignment is None:
            return self.kind != "copied"
        if self.relation:
            return self.relation != "same"
        is_unread = (
            self.alignment.unjudged and self.alignment.source.language == self.alignment.target.language
        )
        return bool(self.flags or is_unread or not self.is_prose)

    def to_dict(self) -> dict[str, Any]:
        return {
            "kind": self.kind,
            "source": list(self.source),
            "target": list(self.target),
            "moved": self.moved,
            "renumbered": self.renumbered,
            "relation": self.relation,
            "changes_meaning": self.changes_meaning,
            "alignment": self.alignment and self.alignment.to_dict(),
        }


@dataclass(frozen=True, repr=False)
class Diff:
    """Two documents and their groups: in the new one's order, with dropped sentences where they stood."""

    source: Document
    target: Document
    groups: list[Group]
    sentence_links: list[tuple[int, int]]
    judged: bool
    id: str = "0"

    def __repr__(self) -> str:
        from numforest.view.document_text import summary

        return f"<Diff: {summary(self.to_dict())}>"

    def __str__(self) -> str:
        from numforest.view.document_text import render

        return render(self.to_dict())

    def to_dict(self) -> dict[str, Any]:
        """Return the record that `--format jsonl` writes."""
        return {
            "format": FORMAT,
            "type": "diff",
            "id": self.id,
            "status": "ok",
            "source": self.source.to_dict(),
            "target": self.target.to_dict(),
            "judged": self.judged,
            "groups": [group.to_dict() for group in self.groups],
        }


@one_blas_thread()
def diff(
    old: DocumentInput,
    new: DocumentInput,
    *,
    meaning: bool = True,
    aligner: Aligner | None = None,
    by_line: bool = False,
    advance: Advance | None = None,
) -> Diff:
    """Compare two documents, each a text, a list of sentences or the `Path` of a file.

    With `meaning`, the judge reads each reworded group. With `by_line`, each line is one sentence.
    """
    aligner = aligner or Aligner()
    source, target = read_documents(old, new, by_line=by_line, languages=languages_of(aligner))
    aligner = aligner_for(aligner, source.language, target.language)
    pairing = pair_sentences(source, target, aligner, advance)
    linked = [_linked(source, target, *sides, meaning) for sides in pairing.groups]
    linked = list(_aligned(linked, source, target, pairing.candidates, aligner, meaning))
    groups = _in_order(_with_moves(linked, target), len(source.sentences), len(target.sentences))
    return Diff(source, target, groups, pairing.links, meaning)


def _linked(source: Document, target: Document, old: list[int], new: list[int], meaning: bool) -> Group:
    before, after = [source.sentences[i] for i in old], [target.sentences[j] for j in new]
    is_code = before[0].block == after[0].block == "code"
    old_words, new_words = ([word for unit in units for word in unit.words] for units in (before, after))
    is_same = old_words == new_words
    texts = source.joined(old), target.joined(new)
    is_copy = texts[0] == texts[1] if is_code else is_same or texts[0].split() == texts[1].split()
    labels = before[0].label, after[0].label
    renumbered = not is_same and labels[0] != labels[1] and any(map(str.isalnum, "".join(labels)))
    relation = "same" if is_copy and meaning else None
    return Group(
        "copied" if is_copy else "reworded",
        old,
        new,
        renumbered=renumbered,
        is_prose=after[0].is_prose,
        relation=relation,
    )


def _aligned(
    groups: Sequence[Group],
    source: Document,
    target: Document,
    candidates: Candidates,
    aligner: Aligner,
    meaning: bool,
) -> Iterator[Group]:
    """Yield the groups, in any order, the reworded ones with their alignments and relations."""
    yield from (group for group in groups if group.kind == "copied")
    reworded = [group for group in groups if group.kind == "reworded"]
    for start in range(0, len(reworded), _AT_ONCE):
        batch = reworded[start : start + _AT_ONCE]
        alignments = _alignments(batch, source, target, candidates, aligner)
        for group, alignment in zip(batch, alignments, strict=True):
            if alignment.status == "error":
                place = target.sentences[group.target[0]].place
                raise InputError(str(alignment.message), target.name or None, place)
            alignment.id = f"{group.source[0]}:{group.target[0]}"
        prose = [k for k, group in enumerate(batch) if meaning and group.is_prose]
        for k, judged in zip(prose, aligner.add_meaning([alignments[k] for k in prose]), strict=True):
            alignments[k] = judged
        for group, alignment in zip(batch, alignments, strict=True):
            yield replace(group, alignment=alignment, relation=alignment.relation)


def _alignments(
    groups: Sequence[Group], source: Document, target: Document, candidates: Candidates, aligner: Aligner
) -> list[Alignment]:
    """Align the groups, with as much as can be reused of the work that paired their sentences."""
    done = [candidates.alignments.get((*group.source, *group.target)) for group in groups]
    left = [group for group, alignment in zip(groups, done, strict=True) if alignment is None]
    wanted = [(source, i) for group in left for i in group.source]
    wanted += [(target, j) for group in left for j in group.target]
    prepared = prepared_by_text(wanted, candidates.prepared, aligner)

    def side(document: Document, numbers: list[int]) -> Checked:
        return joined([prepared[document.sentences[number].text] for number in numbers], aligner.model)

    fresh = iter(aligner.align_batch([(side(source, g.source), side(target, g.target)) for g in left]))
    return [alignment or next(fresh) for alignment in done]


def _with_moves(groups: list[Group], target: Document) -> list[Group]:
    """Mark the groups that must move if as many as possible stay put. Of equal choices, the longer stays."""
    lengths = np.array([len(target.joined(group.target)) for group in groups])
    firsts = as_links([(group.source[0], group.target[0]) for group in groups])
    staying = set(heaviest_chain(firsts, 1 + lengths / (lengths + 1000)).tolist())
    return [group if number in staying else replace(group, moved=True) for number, group in enumerate(groups)]


def _in_order(linked: list[Group], n_old: int, n_new: int) -> list[Group]:
    """Add the sentences that have no partner. A dropped one follows the last old sentence that stayed put."""
    of_old = {i: group for group in linked for i in group.source}
    has_partner = {j for group in linked for j in group.target}
    placed = [((group.target[0], 0), group) for group in linked]
    placed += [((j, 0), Group("added", [], [j])) for j in range(n_new) if j not in has_partner]
    after = -1
    for i in range(n_old):
        if i not in of_old:
            placed.append(((after, 1 + i), Group("dropped", [i], [])))
        elif not of_old[i].moved:
            after = max(after, of_old[i].target[0])
    return [group for _, group in sorted(placed, key=lambda item: item[0])]
