import numpy as np
import pytest

from numforest.forest.probabilities import node_probabilities
from numforest.models.builtin import copies, scoring
from tests.forest.naive import all_trees, random_forest, score


def believed(cells, belief, weights):
    """Return the cells whose words are likely copies, and not light."""
    weight = {(i, j): weights[0][i] + weights[1][j] for i, j in cells}
    heavy = [cell for cell in cells if weight[cell] >= copies.LIGHT_SHARE * max(weight.values())]
    return [(i, j) for i, j in heavy if min(belief[0][i], belief[1][j]) >= copies.LIKELY]


def slow_settling(words, phrases, belief, weights):
    """Return {source word: target word}. Each argument has an entry for each side. `belief` changes."""
    partners = {}
    for _ in range(copies.ROUNDS):
        taken = set(partners), set(partners.values())
        free = [[None if k in taken[s] else word for k, word in enumerate(words[s])] for s in (0, 1)]
        found = []
        for side in (0, 1):
            for start, end in phrases[side]:
                text = free[side][start:end]
                places = [[k for k in range(len(f)) if f[k : k + len(text)] == text] for f in free]
                if None not in text and list(map(len, places)) == [1, 1]:
                    cells = [(places[0][0] + k, places[1][0] + k) for k in range(len(text))]
                    if believed(cells, belief, weights):
                        found.append(cells)

        def meet(cells, others):
            return any(i == k or j == m for i, j in cells for k, m in others)

        for cells in found:
            if not meet(cells, partners.items()) and not any(
                len(o) > len(cells) and meet(cells, o) for o in found
            ):
                partners.update(cells)
                for i, j in cells * (len(cells) > 1):
                    belief[0][i] = belief[1][j] = copies.SETTLED
    return partners


@pytest.mark.parametrize("seed", range(150))
def test_copies_match_their_definition(seed):
    rng = np.random.default_rng(seed)
    forests = [random_forest(rng, int(rng.integers(1, 9))) for _ in "st"]
    words = [rng.choice(list("abcd"), len(forest.tokens)).tolist() for forest in forests]
    same = np.equal.outer(*map(np.array, words)).astype(np.float32)
    table = (rng.random(same.shape) ** 3).astype(np.float32)
    weights = [rng.choice([0.1, 1], len(side)).astype(np.float32) for side in words]
    certainty = [rng.random(forest.n_nodes) for forest in forests]

    belief = [(table * same).sum(axis, np.float64).clip(max=1) for axis in (1, 0)]
    is_revision = all(
        w @ same.any(axis) >= (1 - copies.MOST_REWORDED) * w.sum()
        for w, axis in zip(weights, (1, 0), strict=True)
    )
    for side in (0, 1) * is_revision:
        weighty = weights[side] >= copies.LEAST_WEIGHT * weights[side].mean()
        own_table, is_new = (table.T, ~same.any(1)) if side else (table, ~same.any(0))
        weighty &= ~(own_table[:, is_new] >= copies.LIKELY).any(1)
        belief[side][weighty] = belief[side][weighty].clip(min=copies.SETTLED)
    likely = [
        forest.spans[own >= copies.LIKELY].tolist() for forest, own in zip(forests, certainty, strict=True)
    ]
    partners = slow_settling(words, likely, belief, weights)

    sides = [copies.words_of(f.spans, *rest) for f, *rest in zip(forests, certainty, weights, strict=True)]
    settled = table.copy()
    offers = copies.weigh_copies(settled, np.zeros_like(table), same, *sides)
    assert {i: j for i, j in enumerate(sides[0].partner.tolist()) if j != copies.FREE} == partners
    for (i, j), probability in np.ndenumerate(settled):
        n_settled = (i in partners) + (j in partners.values())
        if partners.get(i) == j:
            assert probability == pytest.approx(max(table[i, j], min(belief[0][i], belief[1][j])))
        elif n_settled == 2 or (n_settled and is_revision and same[i, j]):
            assert probability == 0
        elif not is_revision:
            assert probability == table[i, j]

    is_sure = [(settled >= copies.SURE).any(axis) for axis in (1, 0)]
    for (node, other), offer in np.ndenumerate(offers):
        rows, columns = range(*forests[0].spans[node]), range(*forests[1].spans[other])
        cells = list(zip(rows, columns, strict=False))
        is_offered = (
            len(rows) == len(columns)
            and all(same[i, j] and i not in partners and j not in partners.values() for i, j in cells)
            and any(not (is_sure[0][i] or is_sure[1][j]) for i, j in believed(cells, belief, weights))
        )
        expected = copies.OFFER + copies.OFFER_BY_TABLE * settled[rows, columns].mean() if is_offered else 0
        assert offer == pytest.approx(expected + copies.OFFER_BY_LENGTH * (is_offered and len(rows) > 1))


def test_a_settled_word_hands_its_other_link_to_its_free_copy():
    source, target = np.array(["saw", "Ann", "saw"]), np.array(["saw", "Ann", "noticed"])
    table = np.array([[0.6, 0, 0.7], [0, 1, 0], [0.4, 0, 0.1]], np.float32)
    spans = np.array([[0, 1], [1, 2], [2, 3], [0, 2]], np.int32)
    sides = (copies.words_of(spans, np.ones(4), np.array([1, 3, 1], np.float32)) for _ in "st")
    copies.weigh_copies(table, np.zeros_like(table), (source[:, None] == target).astype(np.float32), *sides)
    np.testing.assert_allclose(table, np.diag([copies.SETTLED, 1, 0.8]))


@pytest.mark.parametrize("seed", range(50))
def test_node_probabilities_match_enumeration(seed):
    rng = np.random.default_rng(seed)
    forest = random_forest(rng, int(rng.integers(1, 6)))
    expected = np.zeros(forest.n_nodes)
    for tree in all_trees(forest):
        expected[[node for node, _ in tree]] += np.exp(score(forest, tree))
    np.testing.assert_allclose(node_probabilities(forest), expected / expected[forest.root])


def test_a_sure_bracket_pulls_and_two_doubtful_ones_hardly_do():
    spans, certainty = np.array([[0, 1], [0, 2], [1, 3]], np.int32), np.array([1, 1, 0.1])
    pulls = np.empty((3, 3), np.float32)
    scoring._fill_pulls(spans, spans, certainty, certainty, pulls)
    least, mixed = scoring.LEAST_SHARE, scoring.WORD_AND_PHRASE_SHARE
    np.testing.assert_allclose(
        pulls / scoring.PHRASE_PULL, [[least, mixed, mixed], [mixed, 1, 1], [mixed, 1, least]], rtol=1e-6
    )
