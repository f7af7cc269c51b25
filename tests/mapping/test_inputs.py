"""Hard trees, ties, and arrays of every kind that a user can pass."""

import pickle
import subprocess
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from benchmarks.kernel import chart
from numforest import Forest, InputError, map_forests
from numforest.mapping import post_process, solve, table_bytes
from tests.forest.naive import chain, random_forest

TREE = Forest.from_brackets("(S (NP old maps) burn)")
ZEROS = np.zeros((5, 5))


def test_a_chain_of_3000_nodes():
    mapping = map_forests(chain(3000), chain(2990))
    assert (mapping.cost, len(mapping.links), mapping.source_tree.n_nodes) == (10, 2990, 3000)


def test_a_root_with_2000_leaves_against_that_root_alone():
    wide, alone = Forest.from_brackets("(S" + " w" * 2000 + ")"), Forest.from_brackets("(S w)")
    mapping = map_forests(wide, alone)
    assert (mapping.cost, mapping.links.tolist()) == (2000, [[2000, 0]])
    assert mapping.source_nulls.tolist() == map_forests(alone, wide).target_nulls.tolist() == [*range(2000)]


def test_same_leaves_in_another_structure_cost_4_both_ways():
    one = Forest.from_brackets("(NP (NP old maps) and globes)")
    other = Forest.from_brackets("(NP old (NP maps and globes))")
    assert map_forests(one, other).cost == map_forests(other, one).cost == 4


def test_siblings_are_unordered():
    mapping = map_forests(Forest.from_brackets("(S today rain)"), Forest.from_brackets("(S rain today)"))
    assert (mapping.cost, mapping.links.tolist()) == (0, [[2, 2], [0, 1], [1, 0]])


def test_a_chain_against_a_flat_tree_costs_more_than_either_size():
    assert map_forests(chain(5), Forest.from_brackets("(S a b c d)")).cost == 8


@pytest.mark.parametrize("dtype", ["float64", "float32"])
@pytest.mark.parametrize("seed", range(40))
def test_ties_keep_the_order_of_the_sentence(seed, dtype):
    rng = np.random.default_rng(seed)
    tree = random_forest(rng, int(rng.integers(2, 50)), max_arity=40, max_alternatives=1)
    mapping = map_forests(tree, tree, np.full((tree.n_nodes, tree.n_nodes), 0.01, dtype), 0.1)
    assert mapping.links[:, 0].tolist() == mapping.links[:, 1].tolist() == tree.preorder().tolist()


def test_where_costs_do_not_care_the_parser_decides():
    forest = chart(7, np.random.default_rng(0))
    mapping = map_forests(forest, forest, np.full((forest.n_nodes,) * 2, np.inf), 0)
    assert mapping.source_nodes.tolist() == mapping.target_nodes.tolist() == forest.preorder().tolist()


def test_an_empty_side_leaves_the_other_unlinked():
    empty = Forest.flat([])
    mapping = map_forests(empty, TREE, np.zeros((0, 5)), 0.5)
    assert (mapping.cost, mapping.links.shape, len(mapping.target_nulls)) == (2.5, (0, 2), 5)
    assert mapping.source_tree.n_nodes == map_forests(empty, empty, np.zeros((0, 0)), 1).cost == 0


def test_unreachable_nodes_are_ignored():
    nodes = [("A", 0, 1), ("B", 0, 1), ("C", 0, 1), ("S", 0, 1)]
    forest = Forest.from_alternatives(["w"], nodes, [(0, [], 0), (1, [0], -9), (2, [], 0), (3, [2], 0)])
    mapping = map_forests(forest, forest, -np.eye(4), 5, 1)
    assert (mapping.cost, mapping.links.tolist()) == (-2, [[3, 3], [2, 2]])


def test_chosen_trees_keep_tokens_and_details_and_pickle():
    forest = chart(6, np.random.default_rng(0)).with_details(text="six words")
    link = np.random.default_rng(1).random((forest.n_nodes,) * 2)
    mapping = pickle.loads(pickle.dumps(map_forests(forest, forest, link, 0.3)))
    for tree, nodes in (
        (mapping.source_tree, mapping.source_nodes),
        (mapping.target_tree, mapping.target_nodes),
    ):
        assert (tree.is_tree, tree.tokens, tree.text) == (True, forest.tokens, "six words")
        assert tree.spans[tree.preorder()].tolist() == forest.spans[nodes].tolist()


def misaligned(array):
    return np.frombuffer(bytearray(b"\0" + array.tobytes()), array.dtype, offset=1).reshape(array.shape)


@pytest.mark.parametrize(
    "recast",
    [
        np.asfortranarray,
        misaligned,
        np.ndarray.tolist,
        lambda array: np.repeat(array, 2, -1)[..., ::2],
        lambda array: np.broadcast_to(array, array.shape),
        *(
            lambda array, dtype=dtype: array.astype(dtype)
            for dtype in ("f2", "f4", ">f4", ">f8", "g", "i8", "u1")
        ),
    ],
)
def test_any_layout_or_type_gives_the_same_result_and_compiles_nothing_more(recast):
    link, null = np.random.default_rng(0).integers(6, size=(5, 5)).astype(float), np.arange(5.0)
    expected = map_forests(TREE, TREE, link, (null, null))
    found = map_forests(TREE, TREE, recast(link), (recast(null), recast(null)), np.float32(0))
    assert (found.cost, found.links.tolist()) == (expected.cost, expected.links.tolist())
    assert len(solve._solve.signatures) <= 2


def with_cell(value, dtype=float):
    link = ZEROS.astype(dtype)
    link[3, 1] = value
    return link


@pytest.mark.parametrize(
    ("link", "null", "message"),
    [
        (with_cell(np.nan), 1, r"link_cost\[3, 1\] is nan"),
        (with_cell(np.nan, "f4"), 1, r"link_cost\[3, 1\] is nan"),
        (with_cell(-np.inf), 1, r"link_cost\[3, 1\] is -inf"),
        (with_cell(-1e308), 1, r"link_cost\[3, 1\] is -1e\+308"),
        (ZEROS[:4], 1, r"shape \(5, 5\).* not \(4, 5\)"),
        (ZEROS.ravel(), 1, "shape"),
        (ZEROS.astype(complex), 1, "real numbers"),
        ("costs", 1, "real numbers"),
        ([[1], [1, 2]], 1, "regular array"),
        (ZEROS, np.nan, "null_cost must be a finite"),
        (ZEROS, np.float32(np.inf), "null_cost must be a finite"),
        (ZEROS, 10**400, "null_cost"),
        (ZEROS, "1", "real numbers"),
        (ZEROS, np.ones(5), "two arrays"),
        (ZEROS, (np.ones(5), np.ones(4)), "target's null_cost must have the shape"),
        (ZEROS, (np.ones(5), [1, 1, np.nan, 1, 1]), "null_cost of target node 2"),
        (ZEROS, ([1e300] * 5, np.ones(5)), "null_cost of source node 0"),
    ],
)
def test_bad_costs_are_named(link, null, message):
    with pytest.raises(InputError, match=message):
        map_forests(TREE, TREE, link, null)
    with pytest.raises(InputError, match=message):
        post_process(map_forests(TREE, TREE), link, null)


def test_other_bad_arguments_are_named():
    with pytest.raises(InputError, match="structure_weight must be a finite"):
        map_forests(TREE, TREE, ZEROS, 1, np.inf)
    with pytest.raises(InputError, match="expected two Forests, not str"):
        map_forests("(S w)", TREE, ZEROS, 1)


@pytest.mark.parametrize("dtype", ["float64", "float32"])
@pytest.mark.parametrize("seed", range(30))
def test_extreme_costs_still_give_a_mapping(seed, dtype):
    rng = np.random.default_rng(seed)
    source, target = random_forest(rng, 12, 9), random_forest(rng, 12, 9)
    values = [0, 1, -1, 1e-40, -1e-40, 9e29, -9e29]
    link = rng.choice([*values, 3e38, np.inf], (source.n_nodes, target.n_nodes)).astype(dtype)
    nulls = tuple(rng.choice(values, size) for size in link.shape)
    mapping = map_forests(source, target, link, nulls, rng.choice(values))
    links = np.concatenate([mapping.links, post_process(mapping, link, nulls, True)])
    assert np.isfinite(mapping.cost)
    for column, nodes in zip(links.T.tolist(), (mapping.source_nodes, mapping.target_nodes), strict=True):
        assert len(set(column)) == len(column) and set(column) <= set(nodes.tolist())


@pytest.mark.parametrize("pair", [(40, 40), (40, 2), (2, 40)])
def test_charts_of_40_words_stay_packed_and_within_table_bytes(pair):
    source, target = (chart(size, np.random.default_rng(0)) for size in pair)
    link = np.random.default_rng(0).integers(9, size=(source.n_nodes, target.n_nodes))
    map_forests(source, target, link, 3)
    tracemalloc.start()
    mapping = map_forests(source, target, link, 3)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert 16 * link.size < peak <= table_bytes(source, target) < 30e6
    assert len(mapping.source_nodes) == 2 * pair[0] - 1


def test_threads_get_the_same_results():
    forest = chart(12, np.random.default_rng(0))
    costs = np.random.default_rng(0).random((40, forest.n_nodes, forest.n_nodes))

    def links(link):
        return map_forests(forest, forest, link, 0.3).links.tolist()

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(links, costs)) == list(map(links, costs))


SCRIPT = """
from numforest import Forest, map_forests
from numforest.mapping import post_process
tree = Forest.from_brackets("(S (A a b) c)")
link = [[float(i != j) for i in range(5)] for j in range(5)]
mapping = map_forests(tree, tree, link, 1.0)
print(mapping.cost, len(post_process(mapping, link, 1.0)), mapping.source_tree.to_brackets())
"""


def test_a_second_process_runs_from_the_cache(capsys):
    exec(SCRIPT, {"__name__": "first"})
    second = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, text=True)
    assert second.stdout == capsys.readouterr().out == "0.0 0 (S (A (a a) (b b)) (c c))\n"
    assert "compiling" not in second.stderr
