"""A 20 × 20 tuning grid on 100 pairs, beside aligning them afresh at each point."""

import sys

from benchmarks.timing import DATA, Row, best_times, print_table
from numforest import Aligner
from numforest.datasets.word_corpora import word_corpus
from numforest.evaluation import tuning
from numforest.evaluation.task import Run

STEPS, PAIRS = 20, 100


def main(model: str = "default") -> None:
    aligner = Aligner(model)
    goal = tuning.word_goal(word_corpus(DATA, "mtref", "dev")[:PAIRS])
    scored = tuning.encode(Run(aligner), goal)
    axes = tuning.axis(aligner.model.null_costs, STEPS), tuning.axis(aligner.model.structure_weights, STEPS)
    [afresh] = best_times(lambda: goal.measure(aligner.align_batch(goal.pairs)), rounds=1)
    [grid] = best_times(lambda: tuning.search(aligner, scored, goal, *axes), rounds=1, warm_up=False)
    route = f"{STEPS} × {STEPS} grid on {PAIRS} MTRef pairs, after encoding"
    row = Row(
        route, grid, afresh * STEPS**2, f"aligning afresh (one point × {STEPS**2})", note="target: 20 s"
    )
    print_table("Tuning", [row])


if __name__ == "__main__":
    main(*sys.argv[1:])
