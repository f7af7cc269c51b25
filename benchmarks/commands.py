"""Every feature on a small, a usual and a ten-times input, as a whole command and from Python."""

import io
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path

from benchmarks.processes import numforest
from benchmarks.timing import DATA, Row, best_times, print_table
from numforest import Aligner, read_forests
from numforest.datasets.word_corpora import word_corpus
from numforest.edits import Classifier, find_edits
from numforest.edits.parsed_pairs import read_dat
from numforest.evaluation import tuning
from numforest.evaluation.metrics import word_f1
from numforest.evaluation.task import Run
from numforest.files import numbered_lines
from numforest.formats.results import read_results
from numforest.view.page import write_page

SIZES = 1, 100, 1000
GRID_STEPS = 4


def write(path: Path, lines: Iterator[str] | list[str]) -> Path:
    path.write_text("".join(line + "\n" for line in lines), encoding="utf-8")
    return path


def parsed_pairs(name: str, count: int, path: Path) -> Path:
    return write(
        path, [line for _, line in islice(numbered_lines(DATA / "msrp" / "parsed-mst" / name), count)]
    )


def features(folder: Path, size: int) -> Iterator[tuple[str, list, Callable[[], object]]]:
    """Yield each feature's name, command and Python call. A command may read what an earlier one wrote."""
    aligner, gold = Aligner(), word_corpus(DATA, "wiki", "test")[:size]
    sources, targets = ([" ".join(getattr(pair, side)) for pair in gold] for side in ("source", "target"))
    links = [" ".join(f"{i}-{j}" for i, j in pair.links) for pair in gold]
    table = write(folder / "gold.tsv", map("\t".join, zip(sources, targets, links, strict=True)))
    texts = write(folder / "s.txt", sources), write(folder / "t.txt", targets)
    forests, results = [folder / "s.egret", folder / "t.egret"], folder / "results.jsonl"
    edits = parsed_pairs("par_test.dat", size, folder / "pairs.dat")
    numforest("parse", "--forest", texts[1], "-o", forests[1])

    def aligned(sources, targets, **changes) -> list:
        pairs = zip(sources, targets, strict=True)
        return [alignment.to_dict() for alignment in aligner.with_settings(**changes).align_many(pairs)]

    def tune() -> None:
        goal, model = tuning.word_goal(gold), aligner.model
        axes = tuning.axis(model.null_costs, GRID_STEPS), tuning.axis(model.structure_weights, GRID_STEPS)
        tuning.search(aligner, tuning.encode(Run(aligner), goal), goal, *axes)

    def evaluate() -> None:
        found = aligner.align_many((pair.source, pair.target) for pair in gold)
        word_f1([set(alignment.word_links) for alignment in found], [pair.links for pair in gold]).interval()

    from_text = ["align", "--text-s", texts[0], "--text-t", texts[1], "-o", results]
    yield "parse", ["parse", "--forest", texts[0], "-o", forests[0]], partial(aligner.prepare, sources)
    yield "align text", from_text, partial(aligned, sources, targets)
    yield (
        "align text, no post-processing",
        [*from_text, "--no-post-process"],
        partial(aligned, sources, targets, post_process=False),
    )
    from_files = ["align", "--forest-s", forests[0], "--forest-t", forests[1], "-o", results]
    yield "align Egret files", from_files, lambda: aligned(*map(read_forests, forests))
    yield (
        "view",
        ["view", results, "-o", folder / "page.html"],
        lambda: write_page(read_results(results), io.StringIO()),
    )
    yield "eval words", ["eval", "words", table], evaluate
    yield f"tune, {GRID_STEPS} × {GRID_STEPS}", ["tune", table, "--steps", GRID_STEPS], tune
    yield "edits", ["edits", edits], lambda: [find_edits(*pair[:2]) for pair in read_dat(edits)]
    classifier = Classifier.load(folder / "classifier.json")
    applying = ["classify", "apply", folder / "classifier.json", edits]
    yield "classify", applying, lambda: list(classifier.predict_many(read_dat(edits)))


def main() -> None:
    rows: dict[str, list[Row]] = {}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        training = parsed_pairs("par_train.dat", 100, folder / "train.dat")
        numforest("classify", "train", "--task", "paraphrase", training, "-o", folder / "classifier.json")
        for size in SIZES:
            for feature, arguments, call in features(folder, size):
                if size == SIZES[0]:
                    numforest(*arguments)  # Numba's cache may be cold.
                usage = numforest(*arguments)
                (seconds,) = best_times(call, rounds=1, warm_up=size == SIZES[0])
                row = Row(f"{feature}, {size:,}", usage.seconds, seconds, "from Python", note=usage.memory)
                rows.setdefault(feature, []).append(row)
    print_table(
        "Commands, by number of pairs: Wiki test and MSRP test", [r for found in rows.values() for r in found]
    )


if __name__ == "__main__":
    main()
