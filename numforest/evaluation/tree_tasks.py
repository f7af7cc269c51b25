"""Tasks scored against gold trees: SPADE's three rows, the parser alone, and parses chosen by aligning."""

from collections.abc import Iterator, Sequence

from numforest.alignment import Alignment, SideInput
from numforest.datasets.paraphrased_trees import paraphrased_trees
from numforest.datasets.spade import PhrasePair, SpanLink, node_spans, read_spade, span_links, with_nulls
from numforest.errors import InputError
from numforest.evaluation.metrics import bracket_f1, psmr
from numforest.evaluation.phrase_scores import score_phrases
from numforest.evaluation.report import Row
from numforest.evaluation.scores import Score
from numforest.evaluation.task import Run, describe
from numforest.files import FilePath
from numforest.forest import Forest
from numforest.formats import read_forests
from numforest.text.spans import Span

SPADE_TABLE = "The papers' metrics"
MCTB_DOMAINS = ("dialogue", "forum", "law")
MCTB_LENGTHS = range(3, 46)

Parses = tuple[FilePath, FilePath]


def spade_rows(
    folder: FilePath, name: str, run: Run, parses: Parses | None = None, by: str = "text"
) -> Iterator[Row]:
    """ALIF and PSMR with gold trees, 1-best trees and forests."""
    pairs = read_spade(folder)
    trees, forests = (run.aligner.with_settings(best_tree=best) for best in (True, False))
    found = run.align(spade_sides(pairs, parses), name, trees, forests)
    found[:0] = run.align([(pair.source, pair.target) for pair in pairs], name)
    scores = [score_phrases(map(chosen_links, alignments), pairs, by) for alignments in found]
    for k, (given, aligner) in enumerate(
        {"gold trees": forests, "1-best trees": trees, "forests": forests}.items()
    ):
        yield run.row(
            SPADE_TABLE,
            f"{name}, by {by}",
            scores[k],
            aligner,
            system=f"{describe(forests)}, {given}",
            more=spade_psmr(found[k], pairs).figures,
            against=scores[1] if given == "forests" else None,
        )


def spade_sides(pairs: Sequence[PhrasePair], parses: Parses | None) -> list[tuple[SideInput, SideInput]]:
    """Return each pair's parses from two files, or else its bare tokens for the model to parse."""
    if parses is None:
        return [(pair.source.tokens, pair.target.tokens) for pair in pairs]
    sources = _parses_of([pair.source for pair in pairs], parses[0])
    return list(zip(sources, _parses_of([pair.target for pair in pairs], parses[1]), strict=True))


def chosen_links(alignment: Alignment) -> set[SpanLink]:
    """Return the links of the chosen trees' nodes, null links included."""
    source, target = alignment.source.node_spans, alignment.target.node_spans
    return span_links(with_nulls(alignment.node_links, len(source), len(target)), source, target)


def spade_psmr(alignments: Sequence[Alignment], pairs: Sequence[PhrasePair]) -> Score:
    """PSMR over both sides. One-word spans count, since in SPADE they are nodes like any other."""
    return psmr(
        [set(side.node_spans) for found in alignments for side in (found.source, found.target)],
        [set(node_spans(tree)) for pair in pairs for tree in (pair.source, pair.target)],
    )


def mctb_rows(run: Run) -> Iterator[Row]:
    """Unlabelled bracket F1 of the model's 1-best trees in each domain, and the mean of the three."""
    rows = []
    parser = run.aligner.with_settings(language="en")  # A few of the sentences are in other languages.
    for domain in MCTB_DOMAINS:
        trees = read_forests(run.data / "treebanks" / "mctb" / f"{domain}.mrg.gz", "penn")
        gold = [tree for tree in trees if len(tree.tokens) in MCTB_LENGTHS]
        predicted = [
            brackets(sentence.forest.best_tree())
            for batch in run.batches([tree.tokens for tree in gold], f"MCTB {domain}")
            for sentence in parser.prepare(batch)
        ]
        rows.append(run.row("Parsing", f"MCTB {domain}", bracket_f1(predicted, map(brackets, gold))))
    yield from rows
    mean = {"F1": sum(row.figures["F1"] for row in rows) / len(rows)}
    yield Row(
        "Parsing", "MCTB, mean", rows[0].system, sum(row.items for row in rows), mean, rows[0].signature
    )


def paraphrased_tree_rows(run: Run) -> Iterator[Row]:
    """How close a sentence's tree is to gold, alone and when chosen against a paraphrase."""
    gold, paraphrases = paraphrased_trees(run.data, run.split)
    name = f"paraphrased trees {run.split}"
    aligners = [run.aligner.with_settings(best_tree=best) for best in (True, False)]
    pairs = [(tree.tokens, paraphrase) for tree, paraphrase in zip(gold, paraphrases, strict=True)]
    before = None
    for aligner, alignments in zip(aligners, run.align(pairs, name, *aligners), strict=True):
        chosen = [alignment.source.tree for alignment in alignments]
        score = psmr(map(_longer_spans, chosen), map(_longer_spans, gold))
        more = {"bracket F1": bracket_f1(map(brackets, chosen), map(brackets, gold)).value}
        yield run.row("Parses chosen by aligning", name, score, aligner, more=more, against=before)
        before = score


def brackets(tree: Forest) -> set[Span]:
    """Return the spans of two or more tokens, without the whole sentence and NML, which MCTB lacks."""
    kept = {span for span, label in zip(node_spans(tree), tree.labels, strict=True) if label != "NML"}
    return (kept & _longer_spans(tree)) - {(0, len(tree.tokens))}


def _longer_spans(tree: Forest) -> set[Span]:
    return {span for span in node_spans(tree) if span.length > 1}


def _parses_of(gold: Sequence[Forest], path: FilePath) -> list[Forest]:
    forests = list(read_forests(path))
    if len(forests) != len(gold):
        raise InputError(f"has {len(forests)} sentences for {len(gold)} gold pairs", path)
    for k, (forest, tree) in enumerate(zip(forests, gold, strict=True)):
        if forest.fallback:
            forests[k] = Forest.flat(tree.tokens).with_details(fallback=forest.fallback)
        elif forest.tokens != tree.tokens:
            problem = f"sentence {k + 1} must have the gold tree's tokens: {' '.join(tree.tokens)!r}"
            raise InputError(problem, *(forest.origin or (path,)))
    return forests
