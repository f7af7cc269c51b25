import json
import os
import subprocess
import sys
from collections import Counter

import numpy as np
import pytest

from numforest.edits import search
from numforest.edits.dependencies import DependencyTree
from numforest.edits.parsed_pairs import read_dat
from numforest.edits.search import OPERATIONS, commonest_edges, find_edits, tree_kernel
from numforest.edits.tasks import TASKS, in_threads
from numforest.errors import TooLargeError
from tests.edits import naive
from tests.edits.corpus import conllu
from tests.edits.naive import random_tree, tree_of

A = tree_of("dog/NN/SUB/2 chase/VBD/ROOT/0 cat/NN/OBJ/2")
B = tree_of("cat/NN/SUB/2 chase/VBD/ROOT/0 dog/NN/OBJ/2")
C = tree_of("dog/NN/SUB/2 see/VBD/ROOT/0 cat/NN/OBJ/2")
D = tree_of("the/DT/NMOD/2 dog/NN/SUB/4 often/RB/VMOD/4 chase/VBD/ROOT/0 the/DT/NMOD/6 cat/NN/OBJ/4")
EMPTY = DependencyTree.join([])


def uniform(heads, lemmas=None):
    words = lemmas or ["a"] * len(heads)
    return DependencyTree.from_columns(words, ["N"] * len(heads), ["x"] * len(heads), heads, words)


@pytest.mark.parametrize(
    ("tree", "own", "with_a", "distance"),
    [
        (A, 57 / 64, 57 / 64, 0),
        (B, 57 / 64, 9 / 16, 0.368421),
        (C, 57 / 64, 41 / 64, 0.280702),
        (D, 10425 / 4096, 7 / 8, 0.418831),
    ],
)
def test_kernel_values_enumerated_from_the_definition(tree, own, with_a, distance):
    assert tree_kernel(tree, tree) == own
    assert tree_kernel(A, tree) == tree_kernel(tree, A) == with_a
    assert naive.distance(naive.nest(A), naive.nest(tree)) == pytest.approx(distance, abs=1e-6)


def test_kernel_with_run_decay():
    assert tree_kernel(A, A, run_decay=0.5) == 3201 / 16384


def test_kernel_equals_enumeration():
    rng = np.random.default_rng(0)
    for _ in range(300):
        first, second = (random_tree(rng, rng.integers(1, 13), lemmas="abc") for _ in range(2))
        decay = rng.choice([0, 0.5, 1])
        expected = naive.kernel(naive.nest(first), naive.nest(second), decay)
        assert tree_kernel(first, second, decay) == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize("seed", range(40))
def test_search_equals_one_that_scores_every_tree_afresh(seed):
    rng = np.random.default_rng(seed)
    dummy_root = seed % 3 == 0
    source, target = (random_tree(rng, rng.integers(2, 7), 1 + dummy_root) for _ in range(2))
    inserted_edges = {"N": "x"} if seed % 2 else {}
    expected = naive.search(source, target, 12, dummy_root, inserted_edges)
    sequence = find_edits(source, target, max_steps=12, dummy_root=dummy_root, inserted_edges=inserted_edges)
    assert sequence.found == (expected is not None)
    for edit, twin in zip(sequence.edits, expected or [], strict=True):
        assert edit._replace(distance=0) == twin._replace(distance=0)
        assert edit.distance == pytest.approx(twin.distance, abs=1e-9)


def test_sequences_turn_random_sources_into_their_targets():
    rng = np.random.default_rng(1)
    used, found = Counter(), 0
    for _ in range(500):
        source, target = (
            random_tree(rng, rng.integers(0, 16), rng.choice([1, 1, 1, 2]), "abcdefghijklmn")
            for _ in range(2)
        )
        sequence = find_edits(source, target)
        assert naive.transforms(source, target, sequence.edits) == sequence.found
        used.update(edit.op for edit in sequence.edits)
        found += sequence.found
    assert set(used) == set(OPERATIONS)
    assert found > 350  # Repeated lemmas give the kernel many local optima.


def test_sequences_turn_sources_of_msrp_into_their_targets(shared):
    def check(pair):
        ways = zip(TASKS["paraphrase"].search(pair), (pair.target, pair.source), strict=True)
        return [naive.transforms(start, goal, found.edits) for (start, found), goal in ways if found.found]

    pairs = list(read_dat(shared / "data/msrp/parsed-mst/par_dev.dat"))
    results = [right for both in in_threads(check, pairs, None) for right in both]
    assert all(results)
    assert len(results) > 0.98 * 2 * 1075


def test_the_uncompiled_search_agrees_and_stays_in_bounds(write):
    rng = np.random.default_rng(2)
    files = [
        write(conllu(random_tree(rng, size, 1 + size % 2) for size in range(1, 7)), name) for name in "ab"
    ]
    command = [
        sys.executable,
        "-W",
        "error::RuntimeWarning",
        "-m",
        "numforest",
        "edits",
        "--max-steps=10",
        *files,
    ]
    compiled, uncompiled = (
        subprocess.run(
            command, env=os.environ | {"NUMBA_DISABLE_JIT": off}, capture_output=True, check=True
        ).stdout
        for off in "01"
    )
    assert compiled == uncompiled
    assert b"RELABEL" in compiled


def test_short_sequences():
    assert [str(edit) for edit in find_edits(A, C).edits] == ["RELABEL-NODE   chase/VBD -> see/VBD"]
    assert [edit.op for edit in find_edits(D, A).edits] == ["DELETE-LEAF"] * 3
    assert find_edits(A, A).to_dict() == {"found": True, "edits": []}


def test_trees_equal_but_for_their_words_need_no_edits():
    inflected = tree_of("Dogs/NN/SUB/2 chased/VBD/ROOT/0 cats/NN/OBJ/2")
    assert find_edits(A, inflected).to_dict() == {"found": True, "edits": []}


def test_record_of_an_edit():
    (edit,) = json.loads(json.dumps(find_edits(tree_of("dog/NN/SUB/2 chase/VBD/ROOT/0"), A).to_dict()))[
        "edits"
    ]
    assert edit == {
        "op": "INSERT-CHILD",
        "node": {"id": 1, "lemma": "chase", "tag": "VBD", "edge": "ROOT"},
        "new": {"id": 4, "lemma": "cat", "tag": "NN", "edge": "OBJ"},
        "side": "right",
        "distance": 0,
    }


def test_an_inserted_node_takes_the_commonest_edge_of_its_tag():
    edges = commonest_edges([A, tree_of("dog/NN/SUB/2 run/VBD/ROOT/0")])
    assert edges == {"NN": "SUB", "VBD": "ROOT"}
    edits = find_edits(tree_of("dog/NN/SUB/2 chase/VBD/ROOT/0"), A, inserted_edges=edges).edits
    assert [(edit.op, edit.new.edge) for edit in edits] == [("INSERT-CHILD", "SUB"), ("RELABEL-EDGE", "OBJ")]


def test_surplus_sentences_are_deleted_under_the_dummy_root():
    premise = DependencyTree.join([tree_of("rain/NN/SUB/2 fall/VBD/ROOT/0"), A])
    assert {edit.node.lemma for edit in find_edits(premise, A).edits} == {"rain", "fall"}


def test_empty_sides():
    assert [edit.op[:6] for edit in find_edits(A, EMPTY).edits] == ["DELETE"] * 3
    assert naive.transforms(EMPTY, A, find_edits(EMPTY, A).edits)


def test_the_step_limit_is_a_flag():
    assert find_edits(D, A, max_steps=3).found
    message = "the search reached its limit of 2 steps"
    assert find_edits(D, A, max_steps=2).to_dict() == {"found": False, "edits": [], "message": message}


@pytest.mark.parametrize("heads", [range(1000), [0] + [1] * 999], ids=["chain", "fan"])
def test_the_work_limit_ends_a_search_among_a_thousand_equal_words(heads, monkeypatch):
    monkeypatch.setattr(search, "MAX_WORK", 10**7)
    sequence = find_edits(uniform(list(heads)), uniform([word // 2 for word in range(1000)]))
    assert sequence.failure == "the search reached its limit of work"


def test_a_deep_tree_is_edited_without_recursion():
    words = [f"w{i}" for i in range(300)]
    assert len(find_edits(uniform(range(300), words), uniform(range(300), ["top", *words[1:]])).edits) == 1


def test_trees_past_the_size_limit():
    chain = uniform(range(3000))
    assert find_edits(chain, uniform(range(3000))).found
    assert "3,000 words" in find_edits(chain, A).failure
    with pytest.raises(TooLargeError):
        tree_kernel(chain, A)
