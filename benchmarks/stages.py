"""Where one thread's time goes between text and a written record, and how it grows with sentence length."""

import json
import time
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path

from benchmarks.timing import DATA, Row, best_times, print_table
from numforest import Aligner, map_forests
from numforest.datasets.word_corpora import word_corpus
from numforest.mapping import post_process

PLOT = Path(__file__).resolve().parents[1] / "docs" / "time-by-length.svg"
LENGTHS = 5, 10, 20, 50, 100, 200, 500, 1000


def stage_seconds(aligner: Aligner, pairs: list) -> Counter[str]:
    """Return the seconds that a pair spends in each stage."""
    seconds: Counter[str] = Counter()

    def timed(stage: str, work: Callable, *columns: Iterable) -> list:
        began = time.perf_counter()
        results = list(map(work, *columns))
        seconds[stage] += (time.perf_counter() - began) / len(pairs)
        return results

    model = aligner.model
    texts = timed("tokenise", aligner.check, [side for pair in pairs for side in pair])
    parts = timed("tokenise", model.parts, texts)
    (rows,) = map(iter, timed("encoder", model.runtime.read, [[p.input for found in parts for p in found]]))
    encoded = [[next(rows) for _ in found] for found in parts]
    sentences = timed("parse", model.finish, texts, parts, encoded)
    (scored,) = timed(
        "word links and costs", aligner.score_pairs, [zip(sentences[::2], sentences[1::2], strict=True)]
    )
    costs = [model.costs(pair.scores, aligner.null_cost) for pair in scored]
    weight = aligner.structure_weight
    mappings = timed(
        "mapping", lambda p, c: map_forests(p.source.forest, p.target.forest, *c, weight), scored, costs
    )
    timed("post-processing", lambda mapping, c: post_process(mapping, *c, True), mappings, costs)
    alignments = timed("building the Alignment", aligner.decide, scored)
    seconds["building the Alignment"] -= seconds["mapping"] + seconds["post-processing"]
    timed(
        "JSONL record, with trees and changes", lambda alignment: json.dumps(alignment.to_dict()), alignments
    )
    return seconds


def stage_rows(aligner: Aligner, pairs: list) -> list[Row]:
    runs = [stage_seconds(aligner, pairs) for _ in range(4)]
    best = {stage: sorted(run[stage] for run in runs)[1] for stage in runs[0]}
    rows = {
        name: Row(name, spent, note=f"{100 * spent / sum(best.values()):.1f}%")
        for name, spent in best.items()
    }
    building, kernel = "building the Alignment", best["mapping"] + best["post-processing"]
    rows[building] = rows[building]._replace(peer=kernel, peer_name="mapping and post-processing", within=1)
    return list(rows.values())


def plot_by_length(aligner: Aligner, sides: list[list[str]]) -> None:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    lexical, times = Aligner("lexical"), []
    for length in LENGTHS:
        pair = [side[:length] for side in sides]
        routes = (aligner, pair), (aligner, aligner.prepare(pair)), (lexical, pair)
        times.append(best_times(*(lambda a=a, p=p: a.align(*p).links for a, p in routes), rounds=2))
    figure = Figure((6, 3.6), layout="constrained")
    axes = figure.subplots()
    names = "default model, from tokens", "default model, prepared", "lexical, from tokens"
    for name, column, marker in zip(names, zip(*times, strict=True), "os^", strict=True):
        axes.loglog(LENGTHS, [1000 * seconds for seconds in column], marker=marker, label=name)
    axes.set(xlabel="tokens a side", ylabel="milliseconds a pair, one thread")
    axes.set_xticks(LENGTHS, map(str, LENGTHS))
    axes.grid(alpha=0.3)
    axes.legend()
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "numforest"}):
        figure.savefig(PLOT, metadata={"Date": None, "Creator": None})


def main() -> None:
    aligner, corpus = Aligner(threads=1), word_corpus(DATA, "mtref", "test")[::4]
    pairs = [(" ".join(pair.source), " ".join(pair.target)) for pair in corpus]
    print_table("Stages: a pair of MTRef test, one thread", stage_rows(aligner, pairs))
    plot_by_length(aligner, [" ".join(side).split() for side in zip(*pairs, strict=True)])


if __name__ == "__main__":
    main()
