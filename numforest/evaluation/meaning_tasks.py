"""Tasks on relations: contradictions, paraphrases, exchanged roles, and which change is blamed."""

from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from numforest.alignment import Aligner, Alignment
from numforest.datasets.meaning import LabelledPair, passives_corpus, paws_corpus, refuted_corpus
from numforest.datasets.word_corpora import word_corpus
from numforest.evaluation.chunk_types import typed_rows
from numforest.evaluation.report import Row
from numforest.evaluation.scores import Score, ratio, tally
from numforest.evaluation.task import Run, Task, describe
from numforest.evaluation.word_tasks import sides
from numforest.models.judge import CONTRADICTS, ENTAILS
from numforest.text.spans import Span

_JUDGE_ALONE = "the judge alone"
# The judge alone calls a pair the same if it entails both ways with this chance, its best on PAWS-Wiki dev.
_JUDGE_SURE = 0.98


def _share(name: str, hits: Sequence[bool]) -> Score:
    return tally([(hit, 1) for hit in hits], 2, lambda right, items: {name: 100 * ratio(right, items)})


def _judged(
    run: Run, pairs: Sequence[Sequence[str | list[str]]], name: str, blame: bool, aligner: Aligner
) -> list[Alignment]:
    plain = Run(aligner.with_settings(meaning=False))
    return [
        alignment
        for batch in run.batches([(pair[0], pair[1]) for pair in pairs], name)
        for alignment in aligner.add_meaning(plain.align(batch, name)[0], blame)
    ]


def _judge_says(alignment: Alignment) -> str:
    """Return "same", "contradicts" or "other" from the readings alone, or "same" if it needed none."""
    readings = alignment.meaning.readings if alignment.meaning else None
    if readings is None or readings[:, ENTAILS].min() > _JUDGE_SURE:
        return "same"
    return "contradicts" if readings[:, CONTRADICTS].max() > 0.5 else "other"


def _contradiction_rows(run: Run, name: str, pairs: Sequence[Sequence[str | list[str]]]) -> Iterator[Row]:
    """The share of pairs called contradictions; then what is blamed, with 1-best trees and with forests."""
    forests, trees = (run.aligner.with_settings(meaning=True, best_tree=best) for best in (False, True))
    found = {aligner: _judged(run, pairs, name, True, aligner) for aligner in (trees, forests)}
    alone = _share("% contradicts", [_judge_says(alignment) == "contradicts" for alignment in found[forests]])
    yield run.row("Contradictions", name, alone, forests, system=_JUDGE_ALONE)
    relations = Counter(alignment.relation for alignment in found[forests])
    n_flagged = sum(any(change.flags for change in pair.changes) for pair in found[forests])
    more = {"% same": 100 * relations["same"] / len(pairs), "% flagged": 100 * n_flagged / len(pairs)}
    score = _share("% contradicts", [alignment.relation == "contradicts" for alignment in found[forests]])
    yield run.row("Contradictions", name, score, forests, more=more)
    for aligner, alignments in found.items():
        yield Row("Blame", name, describe(aligner), len(pairs), _blame_figures(alignments), aligner.signature)


def _blame_figures(alignments: Sequence[Alignment]) -> dict[str, float]:
    blamed = [change for alignment in alignments for change in alignment.changes if change.blamed]
    single = [(alignment, edit) for alignment in alignments if (edit := _only_edit(alignment))]
    n_readings = sum(pair.meaning.n_readings for pair in alignments if pair.meaning)
    on_edit = sum(_blames(alignment, *edit) for alignment, edit in single)
    return {
        "blamed changes": len(blamed),
        "only through a phrase link": sum(change.jointly is not None for change in blamed),
        "readings a pair": n_readings / len(alignments),
        "pairs with one edit": len(single),
        "% of them blame it": 100 * on_edit / max(len(single), 1),
    }


def _only_edit(alignment: Alignment) -> tuple[Span, Span] | None:
    """Return the tokens of the one edit that a word diff finds, if it finds just one."""
    before, after = (
        [token.lower() for token in side.tokens] for side in (alignment.source, alignment.target)
    )
    edits = [
        edit
        for edit in SequenceMatcher(None, before, after, autojunk=False).get_opcodes()
        if edit[0] != "equal"
    ]
    return (Span(*edits[0][1:3]), Span(*edits[0][3:])) if len(edits) == 1 else None


def _blames(alignment: Alignment, source: Span, target: Span) -> bool:
    return any(
        (change.source and source.length and change.source.overlaps(source))
        or (change.target and target.length and change.target.overlaps(target))
        for change in alignment.changes
        if change.blamed
    )


def _sameness_rows(run: Run, name: str, pairs: Sequence[LabelledPair], same_label: str) -> Iterator[Row]:
    aligner = run.aligner.with_settings(meaning=True)
    alignments, gold = _judged(run, pairs, name, False, aligner), [pair.label == same_label for pair in pairs]
    for system, relations in (
        (_JUDGE_ALONE, map(_judge_says, alignments)),
        (describe(aligner), (alignment.relation for alignment in alignments)),
    ):
        right = [(relation == "same") == is_same for relation, is_same in zip(relations, gold, strict=True)]
        yield run.row("Same or not", name, _share("accuracy", right), aligner, system=system)


def _refuted_rows(run: Run) -> Iterator[Row]:
    name = "wiki-refuted part 0" if run.split == "test" else "wiki-refuted part 1"
    return _contradiction_rows(run, name, refuted_corpus(run.data, run.split))


def _paraphrase_rows(run: Run) -> Iterator[Row]:
    return _contradiction_rows(run, f"MTRef {run.split}", sides(word_corpus(run.data, "mtref", run.split)))


def _paws_rows(run: Run) -> Iterator[Row]:
    return _sameness_rows(run, f"PAWS-Wiki {run.split}", paws_corpus(run.data, run.split), "1")


def _passive_rows(run: Run) -> Iterator[Row]:
    return _sameness_rows(
        run, f"MultiNLI passives {run.split}", passives_corpus(run.data, run.split), "entailment"
    )


TASKS = {
    "wiki-refuted": Task(("wiki-refuted",), _refuted_rows),
    "mtref-meaning": Task(("multimwa",), _paraphrase_rows),
    "paws": Task(("paws-wiki",), _paws_rows),
    "role-swaps": Task(("multinli",), _passive_rows),
    "ists-types": Task(("ists/train", "ists/test"), typed_rows),
}
