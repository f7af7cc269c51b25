"""Real parser output gives the counts that were recorded for it."""

import csv
import math

import pytest

from numforest import read_forests
from numforest.formats import enju, penn, split_forests


@pytest.fixture
def enju_samples(shared):
    return shared / "formats" / "enju-samples"


@pytest.fixture
def samples(shared):
    return shared / "formats" / "forest-samples"


def bare_marks(forest):
    edges = [0, *(edge for span in forest.offsets for edge in span), len(forest.text)]
    return "".join(forest.text[a:b] for a, b in zip(edges[::2], edges[1::2], strict=True)).replace(" ", "")


@pytest.mark.parametrize(
    ("name", "sentences", "tokens", "marks", "phrases"),
    [
        ("tanaka.enju", 500, 4042, 500, 7897),
        ("s-001.xml", 1, 7, 1, 13),
        ("t-001.xml", 1, 10, 1, 19),
        ("nysol-article.xml", 2, 11, 0, 20),
        ("manual-example.xml", 1, 6, 1, 12),
    ],
)
def test_enju_counts(enju_samples, name, sentences, tokens, marks, phrases):
    forests = list(read_forests(enju_samples / name))
    assert len(forests) == sentences
    assert sum(len(forest.tokens) for forest in forests) == tokens
    assert sum(forest.n_nodes for forest in forests) == phrases
    bare = "".join(map(bare_marks, forests))
    assert len(bare) == marks and set(bare) <= set(".?!")
    for forest in forests:
        assert forest.is_tree and forest.fallback is None
        assert [forest.text[start:end] for start, end in forest.offsets] == forest.tokens


def test_enju_attributes(enju_samples):
    parses = list(enju.read_parses(enju_samples / "tanaka.enju"))
    assert max(len(parse.words) for parse in parses) == 27
    resolved = unknown = 0
    for tree, phrases, words in parses:
        assert [phrase["cat"] for phrase in phrases] == tree.labels
        ids = {phrase["id"] for phrase in phrases}
        arguments = [value for word in words for key, value in word.items() if key[:3] in ("arg", "mod")]
        resolved += sum(argument in ids for argument in arguments)
        unknown += arguments.count("unk")
    assert (resolved, unknown) == (3941, 137)


def test_enju_n_best(enju_samples):
    path = enju_samples / "constructed-nbest.xml"
    assert [len(raw.record) for raw in split_forests(path)] == [2, 1, 1, 1, 1]
    forests = list(read_forests(path))
    assert [0 if forest.fallback else len(forest.tokens) for forest in forests] == [5, 2, 0, 0, 1]
    assert [len(bare_marks(forests[k])) for k in (0, 1, 2, 4)] == [1, 1, 0, 1]
    assert [forest.fallback for forest in forests] == [None, None, "empty line", "no successful parse", None]
    assert forests[0].tree_count() == 2
    assert forests[0].log_weights.sum() == 10.25 - 11.5
    assert [1, 3] in forests[0].best_tree().spans.tolist()


@pytest.mark.parametrize(
    ("folder", "suffix", "tokens", "nodes"),
    [
        ("SPADE/dev", "001", [28, 25], [58, 52]),
        ("SPADE/test", "001", [26, 24], [53, 48]),
        ("ESPADA", "0003", [19, 20], [39, 41]),
    ],
)
def test_spade_counts(shared, folder, suffix, tokens, nodes):
    folder = shared / "data" / "spade-sample" / "data" / folder
    forests = [forest for side in "st" for forest in read_forests(folder / f"{side}-{suffix}.xml")]
    assert [len(forest.tokens) for forest in forests] == tokens
    assert [forest.n_nodes for forest in forests] == nodes


def inside_score(forest):
    inside = {}
    for node in forest.order.tolist():
        ways = forest.alternatives(node)
        inside[node] = sum(math.exp(w) * math.prod(inside[c] for c in children) for children, w in ways)
    return math.log2(inside[forest.root])


@pytest.mark.parametrize(
    ("name", "sentences", "totals"),
    [
        ("pairs-s.egret", 25, (527, 1402, 2147)),
        ("pairs-t.egret", 25, (401, 1037, 1706)),
        ("odd-tokens.egret", 3, (19, 36, 37)),
    ],
)
def test_egret_counts(samples, name, sentences, totals):
    forests = list(read_forests(samples / name))
    parsed = [forest for forest in forests if not forest.fallback]
    assert sum(bool(forest.tokens) for forest in forests) == sentences
    assert sum(len(forest.tokens) for forest in forests) == totals[0]
    assert (sum(f.n_nodes for f in parsed), sum(f.n_edges for f in parsed)) == totals[1:]
    table = csv.DictReader((samples / "egret-counts.tsv").read_text().splitlines(), delimiter="\t")
    rows = [row for row in table if row["file"] == name]
    assert len(rows) == sentences
    for row in rows:
        forest = forests[int(row["sentence"]) - 1]
        assert len(forest.tokens) == int(row["tokens"])
        assert bool(forest.fallback) == (row["nodes"] == "0")
        if not forest.fallback:
            counts = [int(row[column]) for column in ("nodes", "edges", "trees")]
            assert [forest.n_nodes, forest.n_edges, forest.tree_count()] == counts
            best = forest.best_tree().log_weights.sum() / math.log(2)
            assert best == pytest.approx(float(row["best_log2"]), abs=1e-5)
            assert inside_score(forest) == pytest.approx(float(row["inside_log2"]), abs=1e-5)


@pytest.mark.parametrize("side", "st")
def test_best_trees_are_egrets_own(samples, side):
    forests, trees = (read_forests(samples / f"pairs-{side}.{kind}") for kind in ("egret", "best.mrg"))
    for forest, tree in zip(forests, trees, strict=True):
        assert forest.fallback == tree.fallback
        assert forest.fallback or forest.to_brackets() == tree.to_brackets()


@pytest.mark.parametrize(
    ("name", "sentences", "tokens"),
    [
        ("pairs-s.best.mrg", 25, 526),
        ("pairs-t.best.mrg", 25, 401),
        ("craft-11597317.tree", 101, 2632),
        ("GUM_news_worship.ptb", 9, 167),
    ],
)
def test_penn_counts(samples, name, sentences, tokens):
    forests = list(read_forests(samples / name))
    assert (len(forests), sum(len(forest.tokens) for forest in forests)) == (sentences, tokens)


@pytest.mark.parametrize(
    ("name", "trees", "tokens"),
    [
        ("egret-5best.txt", [5, 5, 5, 0, 5], [9, 9, 1, 1, 8]),
        ("berkeley-5best-scored.txt", [5, 5, 1, 1, 5], [9, 9, 1, 1, 8]),
        ("berkeley-5best-plain.txt", [0, 0, 1, 1, 5], [0, 0, 1, 1, 8]),
        ("bllip-parser.nbest", [50], [3]),
        ("bllip-reranked.nbest", [13], [5]),
    ],
)
def test_k_best_counts(samples, name, trees, tokens):
    records = list(split_forests(samples / name))
    assert [len(raw.build().tokens) for raw in records] == tokens
    for raw, count in zip(records, trees, strict=True):
        forest = raw.build()
        listed = [penn.read_tree((0, text[text.index("(") :])) for _, text in raw.record if "(" in text]
        assert sum(bool(tree.tokens) for tree in listed) == count
        assert bool(forest.fallback) == (count == 0)
        assert forest.tree_count() >= count
        assert count == 0 or forest.to_brackets() == listed[0].to_brackets()
