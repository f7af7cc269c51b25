import pickle
from itertools import product

import numpy as np
import pytest

from numforest import Aligner, Forest, InputError, Settings, read_forests
from numforest.alignment import sides
from numforest.alignment.links import PHRASE_LINK, credit_words, word_links
from tests.alignment.checks import check_record, phrase_pairs
from tests.forest.naive import random_forest

PAIRS = [
    ("He passed away.", "He died."),
    ("After the storm, the crew mended the sails and left.", "The crew repaired the sails. Then they left."),
    ("Prices rose 5% in March.", "In March, prices went up by 15%."),
    ("The violin needs new strings.", "Our train was cancelled again."),
]


@pytest.fixture(scope="module", params=["default", "lexical", "sentence-transformers/all-MiniLM-L6-v2"])
def aligner(request):
    return Aligner(request.param)


@pytest.mark.parametrize("pair", PAIRS)
def test_records_keep_their_promises(aligner, pair):
    check_record(aligner.align(*pair).to_dict())


@pytest.mark.parametrize("seed", range(30))
def test_records_of_random_forests_keep_their_promises(aligner, seed):
    rng = np.random.default_rng(seed)
    forests = []
    for shape in (random_forest(rng, int(rng.integers(1, 8))) for _ in "st"):
        tokens = rng.choice(["the", "cat", "cats", "sat", "."], len(shape.tokens)).tolist()
        arrays = shape.spans, shape.edge_ptr, shape.child_ptr, shape.children, shape.log_weights
        forests.append(Forest.from_arrays(tokens, ["X"] * shape.n_nodes, *arrays))
    check_record(aligner.align(*forests).to_dict())


@pytest.mark.parametrize("seed", range(50))
def test_word_links_match_their_definition(seed):
    rng = np.random.default_rng(seed)
    candidates = [(0, 5, 0, 5, 1), (0, 2, 3, 5, 1), (0, 1, 4, 5, 1), (2, 4, 0, 1, 1), (4, 5, 2, 3, 0)]
    links = [link for link in candidates if rng.random() < 0.7]
    scores = rng.random((5, 5), np.float32)

    def agrees(i, j):
        return all((a <= i < b) == (c <= j < d) for a, b, c, d, compositional in links if compositional)

    singles = [(a, c) for a, b, c, d, _ in links if b - a == d - c == 1]
    expected = {(i, j) for i, j in np.argwhere(scores > 0.8) if agrees(i, j)}
    expected = {(i, j) for i, j in expected if all((i == a) == (j == c) for a, c in singles)}
    for a, b, c, d, _ in links[::-1]:
        box = [cell for cell in product(range(a, b), range(c, d)) if agrees(*cell)]
        if box and not expected & set(box):
            expected.add(max(box, key=scores.__getitem__))
    rows = np.array([(*link[:4], 1.0, link[4]) for link in links], PHRASE_LINK)
    linked, credits = word_links(rows, scores > 0.8, scores), np.zeros((2, 5))
    credit_words(linked, scores, scores**2, 0.2, *credits)
    assert set(map(tuple, np.argwhere(linked))) == {cell for cell in expected if scores[cell] >= 0.2}
    np.testing.assert_allclose(credits, [(scores**2 * linked).max(axis) for axis in (1, 0)])


def test_every_kind_of_side_gives_the_same_links(aligner):
    source, target = PAIRS[2]
    expected = aligner.align(source, target)
    prepared = aligner.prepare([source, target])
    for kind in (prepared, [s.tokens for s in prepared], [s.forest for s in prepared]):
        assert aligner.align(*kind).links == expected.links


def test_min_score_only_drops_links(aligner):
    full = aligner.align(*PAIRS[2])
    least = sorted(link.score for link in full.links)[len(full.links) // 2]
    strict = aligner.with_settings(min_score=least).align(*PAIRS[2])
    assert strict.links == [link for link in full.links if link.score >= least] != full.links
    assert strict.word_links == [
        link for link, s in zip(full.word_links, full.word_scores, strict=True) if s >= least
    ]
    check_record(strict.to_dict())


def test_similarity_follows_from_the_records_own_links_and_weights(aligner):
    alignment = aligner.align(*PAIRS[1])
    scores = np.zeros((len(alignment.source.tokens), len(alignment.target.tokens)))
    scores[tuple(np.transpose(alignment.word_links))] = alignment.word_likeness
    coverages = []
    for side, best in zip(("source", "target"), (scores.max(1), scores.max(0)), strict=True):
        record = alignment.to_dict()[side]
        np.testing.assert_allclose(np.compress(best, record["credits"]), best[best > 0])
        coverages.append(np.dot(record["credits"], record["weights"]))
    assert alignment.similarity == pytest.approx(aligner.model.similarity(*coverages), abs=2e-3)


def test_a_bad_pair_keeps_its_place(aligner):
    results = list(
        aligner.align_many([PAIRS[0], ("ok", None), (["a", 1], "b"), ("\ud800", "a", "odd"), PAIRS[1]])
    )
    assert [result.status for result in results] == ["ok", "error", "error", "error", "ok"]
    assert [result.id for result in results] == ["0", "1", "2", "odd", "4"]
    assert results[4].links == aligner.align(*PAIRS[1]).links


def test_aligners_and_alignments_pickle(aligner):
    alignment = pickle.loads(pickle.dumps(aligner)).align(*PAIRS[0])
    assert pickle.loads(pickle.dumps(alignment)).to_dict() == aligner.align(*PAIRS[0]).to_dict()


def test_a_sentence_prepared_by_another_model_is_refused():
    with pytest.raises(InputError, match="another model"):
        Aligner("lexical").align(*Aligner().prepare(PAIRS[0]))


def test_settings_are_saved_checked_and_versioned(tmp_path):
    path = tmp_path / "settings.json"
    Settings("lexical", null_cost=0.3).save(path)
    assert Aligner(settings=path, best_tree=True).settings == Settings(
        "lexical", null_cost=0.3, best_tree=True
    )
    for text, problem in [
        ('{"format": 2}', "format 2"),
        ('{"format": 1, "null_cost": NaN}', "null_cost must lie"),
        ('{"format": 1, "null_cost": "high"}', "null_cost cannot be"),
        ('{"format": 1, "colour": 1}', "colour"),
        ("{\n,", "json:2"),
    ]:
        path.write_text(text)
        with pytest.raises(InputError, match=problem):
            Settings.load(path)


def full_chart(n):
    spans = [(start, start + width) for width in range(1, n + 1) for start in range(n - width + 1)]
    node = {span: k for k, span in enumerate(spans)}
    edges = [
        (node[a, b], [node[a, k], node[k, b]], -((a * k + b) % 7)) for a, b in spans for k in range(a + 1, b)
    ]
    words = [(k, [], 0) for k in range(n)]
    return Forest.from_alternatives(
        [f"w{k}" for k in range(n)], [("X", *span) for span in spans], words + edges
    )


def test_all_bracketings_of_40_words_stay_packed():
    alignment = Aligner("lexical").align(full_chart(40), full_chart(40))
    assert alignment.word_links == [(k, k) for k in range(40)] and alignment.message is None


def test_a_forest_past_the_budget_is_pruned_and_says_so_or_is_refused(monkeypatch):
    monkeypatch.setattr(sides, "MOST_ALTERNATIVE_PAIRS", 10_000)
    alignment = Aligner("lexical").align(full_chart(12), full_chart(12))
    assert alignment.status == "ok" and "pruned from 298 to" in alignment.message
    monkeypatch.setattr(sides, "MOST_BYTES", 100)
    with pytest.raises(InputError, match=r"trees of 23 and 23 nodes need .* the limit"):
        Aligner("lexical").align(full_chart(12), full_chart(12))


def test_the_enju_sample(aligner, shared):
    (source,), (target,) = (read_forests(shared / f"formats/enju-samples/{side}-001.xml") for side in "st")
    assert ("The fat cat", "The plump tabby cat") in phrase_pairs(aligner.align(source, target))


def test_real_parses_align_with_themselves(aligner, shared):
    forests = list(read_forests(shared / "formats/enju-samples/tanaka.enju"))
    for alignment in aligner.align_many(zip(forests, forests, strict=True)):
        assert alignment.unaligned == ([], [])
        assert all(link.source == link.target for link in alignment.links)


def test_the_alignment_overrules_egrets_best_tree(shared):
    aligner = Aligner()
    pairs = list(
        zip(
            *(read_forests(shared / f"formats/forest-samples/pairs-{side}.egret") for side in "st"),
            strict=True,
        )
    )
    alignments = list(aligner.align_many(pairs))
    assert [alignment.status for alignment in alignments] == ["ok"] * 23 + ["fallback", "ok"]
    assert (2, 8) in alignments[21].source.overruled
    assert (2, 8) not in aligner.with_settings(best_tree=True).align(*pairs[21]).source.phrases
