import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

from benchmarks.kernel import chart
from numforest import Forest, map_forests
from tests.forest.naive import random_forest
from tests.mapping import naive


def random_costs(rng, source, target):
    """Whole numbers that tie, real numbers, or sparse gains; with forbidden links and free nulls."""
    shape, kind = (source.n_nodes, target.n_nodes), rng.integers(3)
    if kind == 0:
        link = rng.choice([-1, 0, 1, 2, 3, np.inf], shape)
        return link, tuple(rng.choice([0.0, 1.0, 2.0], size) for size in shape), float(rng.choice([0, 1, 2]))
    if kind == 1:
        return (
            rng.normal(1, 1, shape),
            tuple(rng.normal(0.5, 0.4, size) for size in shape),
            rng.normal(0.5, 0.5),
        )
    link = np.where(rng.random(shape) < 0.1, -rng.random(shape), np.inf)
    return link, tuple(np.zeros(size) for size in shape), float(rng.choice([0, 0.2]))


def small_forest(rng):
    while True:
        forest = random_forest(rng, int(rng.integers(1, 5)))
        if forest.n_nodes <= 7 and forest.tree_count() <= 3:
            return forest


@pytest.mark.parametrize("seed", range(150))
def test_equals_enumeration(seed):
    rng = np.random.default_rng(seed)
    source, target = small_forest(rng), small_forest(rng)
    costs = random_costs(rng, source, target)
    mapping = map_forests(source, target, *costs)
    assert mapping.cost == pytest.approx(naive.enumerated_cost(source, target, *costs), abs=1e-12)
    assert mapping.cost == pytest.approx(naive.rescored(mapping, *costs), abs=1e-12)


def at_precision(costs, dtype):
    """Return the costs to give the kernel, the same as float64, and how close their results must be."""
    link = costs[0].astype(dtype)
    return (link, *costs[1:]), (link.astype(float), *costs[1:]), 1e-11 if dtype == "float64" else 1e-5


@pytest.mark.parametrize("dtype", ["float64", "float32"])
@pytest.mark.parametrize("seed", range(80))
def test_equals_the_plain_recurrence_on_larger_forests(seed, dtype):
    rng = np.random.default_rng(seed)
    source, target = (
        random_forest(rng, int(rng.integers(2, 15)), int(rng.choice([2, 3, 5, 12])), int(rng.integers(1, 4)))
        for _ in range(2)
    )
    given, costs, tolerance = at_precision(random_costs(rng, source, target), dtype)
    mapping = map_forests(source, target, *given)
    expected = naive.recurrence(source, target, *costs)(source.root, target.root)
    assert mapping.cost == pytest.approx(expected, abs=tolerance)
    assert mapping.cost == pytest.approx(naive.rescored(mapping, *costs), abs=1e-11)


@pytest.mark.parametrize("dtype", ["float64", "float32"])
@pytest.mark.parametrize("sizes", [(9, 8), (4, 12), (12, 3)])
def test_full_charts(sizes, dtype):
    rng = np.random.default_rng(sizes)
    source, target = (chart(size, rng) for size in sizes)
    nulls = np.full(source.n_nodes, 0.3), np.full(target.n_nodes, 0.2)
    given, costs, tolerance = at_precision((rng.random((source.n_nodes, target.n_nodes)), nulls, 0.3), dtype)
    expected = naive.recurrence(source, target, *costs)(source.root, target.root)
    assert map_forests(source, target, *given).cost == pytest.approx(expected, abs=tolerance)


@pytest.mark.parametrize("seed", range(8))
def test_very_wide_alternatives_among_others(seed):
    rng = np.random.default_rng(seed)
    wide = Forest.join([random_forest(rng, int(rng.integers(1, 3))) for _ in range(34)])
    words = [f"(W {token})" for token in wide.tokens]
    halves = Forest.from_brackets(f"(ROOT (A {' '.join(words[:20])}) (B {' '.join(words[20:])}))")
    pair = [Forest.pack([wide, halves]), random_forest(rng, 12, max_arity=12)][:: 1 if seed % 2 else -1]
    costs = random_costs(rng, *pair)
    mapping = map_forests(*pair, *costs)
    assert mapping.cost == pytest.approx(naive.recurrence(*pair, *costs)(pair[0].root, pair[1].root))
    assert mapping.cost == pytest.approx(naive.rescored(mapping, *costs))


@pytest.mark.parametrize("seed", range(300))
def test_flow_equals_scipy_on_rectangular_problems_with_ties(seed):
    """Between two flat trees whose roots cannot link, the mapping is an assignment of the leaves."""
    rng = np.random.default_rng(seed)
    shape = rng.integers(1, rng.choice([7, 15, 60]), 2)
    gains = -rng.integers(0, rng.choice([2, 5, 1000]), shape) * (rng.random(shape) < rng.choice([0.2, 1]))
    link = np.pad(gains.astype(float), (0, 1), constant_values=np.inf)
    mapping = map_forests(Forest.flat(["a"] * shape[0]), Forest.flat(["b"] * shape[1]), link, 0)
    assert mapping.cost == gains[linear_sum_assignment(gains)].sum()
    assert len(set(mapping.links[:, 0])) == len(set(mapping.links[:, 1])) == len(mapping.links)


@pytest.mark.parametrize("seed", range(20))
def test_differences_that_float32_would_lose(seed):
    rng = np.random.default_rng(seed)
    source, target = random_forest(rng, 6), random_forest(rng, 6)
    link = rng.integers(100, size=(source.n_nodes, target.n_nodes)) + 1e12
    nulls = np.full(source.n_nodes, 1e12), np.full(target.n_nodes, 1e12)
    expected = naive.recurrence(source, target, link, nulls, 2.0)(source.root, target.root)
    assert map_forests(source, target, link, 1e12, 2.0).cost == expected
