import math
from itertools import permutations

import numpy as np
import pytest

from numforest import Aligner
from numforest.edits import Edit, EditSequence
from numforest.edits.alignment_features import alignment_features
from numforest.edits.features import EDIT_FEATURES, edge_classes, edit_features, numbers_differ
from numforest.edits.ranking import rank_quality
from numforest.edits.search import Node
from tests.edits.naive import tree_of

SOURCE = tree_of("Ada/NNP/SUB/2 sold/VBD/ROOT/0 40/CD/NMOD/4 plums/NNS/OBJ/2 in/IN/VMOD/2 Oslo/NNP/PMOD/5")
ADA, SOLD, FORTY, PLUMS, IN, OSLO = map(Node, range(6), SOURCE.lemmas, SOURCE.tags, SOURCE.edges)


def counts(sequence):
    return {name: n for name, n in zip(EDIT_FEATURES, edit_features(SOURCE, sequence), strict=True) if n}


def test_counts_of_a_sequence():
    edits = [
        Edit("RELABEL-NODE", ADA, 0, ADA._replace(lemma="she", tag="PRP")),
        Edit("RELABEL-NODE", FORTY, 0, FORTY._replace(lemma="50")),
        Edit("RELABEL-EDGE", PLUMS, 0, PLUMS._replace(edge="SUB")),
        Edit("DELETE-&-MERGE", PLUMS._replace(edge="SUB"), 0),
        Edit("INSERT-CHILD", SOLD, 0, Node(7, "bo", "NNP", "OBJ"), side="right"),
        Edit("MOVE-SIBLING", IN, 0, side="left", position="last"),
    ]
    ones = [
        *("RELABEL-EDGE", "DELETE-&-MERGE", "INSERT-CHILD", "MOVE-SIBLING"),
        *("relabels between noun and pronoun", "relabels of a proper noun"),
        *("relabels keeping the tag", "relabels changing a number"),
        *("edge relabels: subject", "edge relabels: object", "deletes: noun or verb", "deletes: subject"),
        *("inserts: noun or verb", "inserts: proper noun"),
        *("unedited: verb", "unedited: noun", "unedited: proper noun"),
    ]
    expected = {"edits": 6, "RELABEL-NODE": 2, "unedited": 2} | dict.fromkeys(ones, 1)
    assert counts(EditSequence(edits)) == expected
    assert len(set(EDIT_FEATURES)) == 33


def test_a_failed_search_has_one_feature():
    assert counts(EditSequence([], "limit")) == {"no sequence found": 1}


@pytest.mark.parametrize(
    ("name", "edges"),
    [
        ("subject", "SUB nsubj nsubjpass nsubj:pass csubj"),
        ("object", "OBJ dobj iobj obj"),
        ("verb complement", "VC xcomp ccomp aux:pass"),
        ("root", "ROOT root"),
        (None, "pobj obl NMOD SBAR punct"),
    ],
)
def test_edge_classes_cover_mst_stanford_and_ud(name, edges):
    assert {edge_classes(edge) for edge in edges.split()} == {frozenset([name] if name else [])}


def test_numbers_differ_by_over_five_percent():
    pairs = [("1,000", "1040"), ("100", "110"), ("two", "three"), ("0", "0.0")]
    assert [numbers_differ(*pair) for pair in pairs] == [False, True, True, False]


def aligned(first, second, roles):
    return alignment_features(Aligner("lexical").align(first.words, second.words), (first, second), roles)


def test_alignment_features_name_what_is_left_out():
    premise = tree_of("Bo/NNP/SUB/2 denied/VBD/ROOT/0 Ada/NNP/SUB/4 sold/VBD/SBAR/2 plums/NNS/OBJ/4")
    hypothesis = tree_of("Ada/NNP/SUB/2 sold/VBD/ROOT/0 40/CD/NMOD/4 plums/NNS/OBJ/2")
    features = aligned(premise, hypothesis, ("premise", "hypothesis"))
    expected = {
        "premise: unaligned words": 2,
        "premise: unaligned roots": 1,
        "premise: unaligned proper nouns": math.log(2),
        "premise: hedge over aligned words": True,
        "premise: heads kept": 2 / 5,
        "hypothesis: unaligned numbers": math.log(2),
        "hypothesis: unaligned verbs": 0,
        "hypothesis: word pairs kept": 1 / 4,
        "hypothesis: gaps between aligned words": math.log(2),
        "hypothesis: greatest stretch": 0,
        "negation on one side": False,
    }
    assert {name: features[name] for name in expected} == pytest.approx(expected)


def test_an_answer_needs_a_new_word_of_the_kind_asked_for():
    question = tree_of("Where/WRB/VMOD/3 Ada/NNP/SUB/3 sold/VBD/ROOT/0 plums/NNS/OBJ/3")
    placeless = tree_of("Ada/NNP/SUB/2 sold/VBD/ROOT/0 Bo/NNP/OBJ/2 plums/NNS/OBJ/2")
    good, bad = (aligned(question, answer, ("question", "answer")) for answer in (SOURCE, placeless))
    assert (good["asks for a place"], good["asks for a time and gets one"]) == (True, False)
    assert (good["asks for a place and gets one"], bad["asks for a place and gets one"]) == (True, False)
    assert good["closeness of a fitting word"] > bad["closeness of a fitting word"] == 0


@pytest.mark.parametrize("seed", range(40))
def test_rank_quality_is_the_mean_over_every_order_of_ties(seed):
    rng = np.random.default_rng(seed)
    scores, labels = rng.integers(3, size=5).tolist(), [True, *(rng.random(4) < 0.4).tolist()]
    qualities = []
    for order in permutations(range(5)):
        ranks = [rank for rank, k in enumerate(sorted(order, key=lambda k: -scores[k]), 1) if labels[k]]
        qualities.append([np.mean([n / rank for n, rank in enumerate(ranks, 1)]), 1 / ranks[0]])
    assert rank_quality(scores, labels) == pytest.approx(np.mean(qualities, axis=0))


def test_a_constant_score_gets_chance_though_the_right_answer_is_first():
    assert rank_quality([0] * 4, [True, False, False, False]) == pytest.approx([25 / 48] * 2)
