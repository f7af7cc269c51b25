"""The shipped weights stay above a floor on the project's own pairs, which are model-labelled."""

import pytest

from numforest import Aligner
from numforest.evaluation.suite import run_suite
from numforest.evaluation.task import Run


@pytest.fixture(scope="module")
def figures():
    rows = run_suite(Run(Aligner()), ["split-and-merge", "phrase-pairs"])
    return {(row.table, row.system): row.figures for row in rows}


@pytest.mark.parametrize(
    ("table", "system", "figure", "floor"),
    [
        ("Word links", "numforest", "F1", 92.5),
        ("Phrase links", "numforest", "right links a pair", 5.5),
        ("Phrase links", "numforest", "precision", 95),
        ("The papers' metrics", "numforest, forests", "ALIF", 80),
        ("The papers' metrics", "numforest, 1-best trees", "PSMR", 97),
    ],
)
def test_quality_holds(figures, table, system, figure, floor):
    assert figures[table, system][figure] >= floor
