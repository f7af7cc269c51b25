"""Every task that `make eval` runs."""

import logging
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from numforest.errors import InputError
from numforest.evaluation import (
    ablation,
    document_tasks,
    language_tasks,
    meaning_tasks,
    pair_tasks,
    similarity_tasks,
    tree_tasks,
    word_tasks,
)
from numforest.evaluation.report import Row
from numforest.evaluation.task import Run, Task

# The project's own two sets, in a checkout. An absolute path stays itself under any folder of corpora.
OWN_DATA = Path(__file__).resolve().parents[2] / "data"
_PHRASE_PAIRS, _SPLIT_AND_MERGE = OWN_DATA / "phrase-pairs", OWN_DATA / "split-and-merge.tsv"

TASKS = {
    "mtref": Task(("multimwa",), partial(word_tasks.corpus_rows, "mtref")),
    "wiki": Task(("multimwa",), partial(word_tasks.corpus_rows, "wiki")),
    "edinburgh": Task(("edinburgh", "multimwa"), partial(word_tasks.corpus_rows, "edinburgh")),
    "msr-rte": Task(("msr-rte",), partial(word_tasks.corpus_rows, "msr-rte")),
    "phrases": Task(("multimwa",), word_tasks.phrase_rows),
    "split-and-merge": Task((_SPLIT_AND_MERGE,), partial(word_tasks.split_and_merge_rows, _SPLIT_AND_MERGE)),
    "phrase-pairs": Task(
        (_PHRASE_PAIRS,), partial(tree_tasks.spade_rows, _PHRASE_PAIRS, "phrase pairs (model-labelled)")
    ),
    "mctb": Task(("treebanks/mctb",), tree_tasks.mctb_rows),
    "paraphrased-trees": Task(("paraphrased-trees",), tree_tasks.paraphrased_tree_rows),
    "structure": Task(("multimwa",), ablation.structure_rows),
    "repeats": Task((), ablation.repeats_rows),
    "structure-weights": Task(("paraphrased-trees",), ablation.weight_rows),
    "ists": Task(("ists",), similarity_tasks.ists_rows),
    "stsb": Task(("stsb",), similarity_tasks.stsb_rows),
    "unrelated": Task(("multimwa", "stsb"), similarity_tasks.unrelated_rows),
    **meaning_tasks.TASKS,
    **document_tasks.TASKS,
    **language_tasks.TASKS,
    **pair_tasks.TASKS,
}


def run_suite(run: Run, only: Sequence[str] = ()) -> Iterator[Row]:
    """Yield the rows of the tasks named, or of all whose corpora are there, with a notice of the others."""
    if unknown := [name for name in only if name not in TASKS]:
        raise InputError(f"unknown task {unknown[0]!r}; choose from {', '.join(TASKS)}")
    if run.split == "dev" and "mctb" in only:
        raise InputError("MCTB is for testing only; it has no dev split")
    names = [name for name in dict.fromkeys(only or TASKS) if (name, run.split) != ("mctb", "dev")]
    absent = {
        name: run.data / need
        for name in names
        for need in TASKS[name].needs
        if not (run.data / need).exists()
    }
    remedy = f"`numforest eval download {run.data}` (or `make data`) fetches the public corpora"
    if absent and only:
        raise InputError(f"this corpus is missing; {remedy}", next(iter(absent.values())))
    if absent:
        logging.getLogger("numforest").warning(
            "Not measured, as their corpora are not in %s: %s.\n%s.", run.data, ", ".join(absent), remedy
        )
    for name in names:
        if name not in absent:
            yield from TASKS[name].measure(run)
