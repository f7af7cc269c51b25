"""Every feature on a small, a usual and a ten-times input, as a whole command and from Python."""

import io
import os
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from huggingface_hub.constants import HF_HOME

from benchmarks.inputs import news_pairs, write_document, write_lines, write_table
from benchmarks.processes import Usage, numforest, python
from benchmarks.timing import DATA, Row, best_times, duration, print_by_size, print_table
from numforest import Aligner, check, diff, read_forests, search
from numforest.datasets.translations import xl_wa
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
# `search` has no command, so a fresh process stands in for one.
SEARCH_SCRIPT = "import numforest, pathlib, sys; numforest.search(sys.argv[1], pathlib.Path(sys.argv[2]))"


class Route(NamedTuple):
    name: str
    command: Callable[[], Usage]  # It may read what an earlier one wrote.
    call: Callable[[], object]


def command(*arguments: object) -> Callable[[], Usage]:
    return partial(numforest, *arguments)


def records(aligner: Aligner, pairs) -> list[dict]:
    return [alignment.to_dict() for alignment in aligner.align_many(pairs)]


def pair_routes(folder: Path, size: int) -> Iterator[Route]:
    aligner, pairs, results = Aligner(), news_pairs(size), folder / "results.jsonl"
    align = partial(command, "align", "-o", results)
    table = write_table(folder / "pairs.tsv", pairs)
    yield Route("`align`", align("--pairs", table), partial(records, aligner, pairs))
    yield Route(
        "`view`",
        command("view", results, "-o", folder / "page.html"),
        lambda: write_page(read_results(results), io.StringIO()),
    )
    judging = Aligner(meaning=True)
    yield Route("`align --meaning`", align("--pairs", table, "--meaning"), partial(records, judging, pairs))

    in_turn = chain.from_iterable(zip(*xl_wa(DATA, "test").values(), strict=False))
    translations = [(" ".join(pair.source), " ".join(pair.target)) for pair in islice(in_turn, size)]
    table = write_table(folder / "translations.tsv", translations)
    yield Route("`align`, ten languages", align("--pairs", table), partial(records, aligner, translations))

    sources, forests = [source for source, _ in pairs], folder / "forests.egret"
    parse = command("parse", "--forest", write_lines(folder / "sources.txt", sources), "-o", forests)
    yield Route("`parse`", parse, partial(aligner.prepare, sources))
    targets = write_lines(folder / "targets.txt", [target for _, target in pairs])
    numforest("parse", "--forest", targets, "-o", others := folder / "others.egret")
    yield Route(
        "`align`, Egret files",
        align("--forest-s", forests, "--forest-t", others),
        lambda: records(aligner, zip(read_forests(forests), read_forests(others), strict=True)),
    )


def document_routes(folder: Path, size: int) -> Iterator[Route]:
    """A text of `size` sentences: a version with a third reworded, a summary of a tenth, and a query."""
    aligner, pairs = Aligner(), news_pairs(size)
    old = write_document(folder / "old.txt", [source for source, _ in pairs])
    new = write_document(folder / "new.txt", [pair[k % 3 == 0] for k, pair in enumerate(pairs)])
    summary = write_document(folder / "summary.txt", [target for _, target in pairs[::10]])
    yield Route("`diff`", command("diff", old, new), lambda: diff(old, new, aligner=aligner).to_dict())
    yield Route(
        "`diff --no-meaning`",
        command("diff", "--no-meaning", old, new),
        lambda: diff(old, new, meaning=False, aligner=aligner).to_dict(),
    )
    yield Route(
        "`check`",
        command("check", summary, "--source", old),
        lambda: check(summary, old, aligner=aligner).to_dict(),
    )
    query = pairs[-1][1]
    searching = partial(python, "-c", SEARCH_SCRIPT, query, old)
    yield Route("`search`", searching, partial(search, query, old, aligner=aligner))


def evaluation_routes(folder: Path, size: int) -> Iterator[Route]:
    aligner, gold = Aligner(), word_corpus(DATA, "wiki", "test")[:size]
    rows = ((pair.source, pair.target, [f"{i}-{j}" for i, j in pair.links]) for pair in gold)
    table = write_lines(folder / "gold.tsv", ("\t".join(map(" ".join, row)) for row in rows))

    def evaluate() -> None:
        found = aligner.align_many((pair.source, pair.target) for pair in gold)
        word_f1([set(alignment.word_links) for alignment in found], [pair.links for pair in gold]).interval()

    def tune() -> None:
        goal, model = tuning.word_goal(gold), aligner.model
        axes = tuning.axis(model.null_costs, GRID_STEPS), tuning.axis(model.structure_weights, GRID_STEPS)
        tuning.search(aligner, tuning.encode(Run(aligner), goal), goal, *axes)

    yield Route("`eval words`", command("eval", "words", table), evaluate)
    yield Route(f"`tune`, {GRID_STEPS} × {GRID_STEPS}", command("tune", table, "--steps", GRID_STEPS), tune)


def edit_routes(folder: Path, size: int) -> Iterator[Route]:
    pairs, saved = parsed_pairs("par_test.dat", size, folder), folder / "classifier.json"
    if not saved.exists():
        training = parsed_pairs("par_train.dat", 100, folder)
        numforest("classify", "train", "--task", "paraphrase", training, "-o", saved)
    classifier = Classifier.load(saved)
    yield Route("`edits`", command("edits", pairs), lambda: [find_edits(*p[:2]) for p in read_dat(pairs)])
    applying = command("classify", "apply", saved, pairs)
    yield Route("`classify`", applying, lambda: list(classifier.predict_many(read_dat(pairs))))


def parsed_pairs(name: str, count: int, folder: Path) -> Path:
    lines = islice(numbered_lines(DATA / "msrp" / "parsed-mst" / name), count)
    return write_lines(folder / name, (line for _, line in lines))


def first_run(folder: Path) -> Row:
    """With nothing compiled or converted, though the encoder is downloaded. Only Linux moves its caches."""
    caches = {"XDG_CACHE_HOME": folder / "cold", "NUMBA_CACHE_DIR": folder / "cold", "HF_HOME": HF_HOME}
    usage = numforest("align", *news_pairs(1)[0], environment=os.environ | caches)
    return Row("one pair, whole command", usage.seconds, note=f"{usage.memory}; target: 15 s")


def main() -> None:
    cells: dict[str, list[str]] = {}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for size in SIZES:
            for routes in (pair_routes, document_routes, evaluation_routes, edit_routes):
                for route in routes(folder, size):
                    # The first call from Python also fills the caches that the command will use.
                    (seconds,) = best_times(route.call, rounds=1, warm_up=size == SIZES[0])
                    cells.setdefault(route.name, []).append(f"{route.command()} / {duration(seconds)}")
        print_by_size("Commands: the whole command / from Python, by pairs or sentences", SIZES, cells)
        print_table("The first run after installing", [first_run(folder)])


if __name__ == "__main__":
    main()
