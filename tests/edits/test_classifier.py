import json
import math

import pytest

from numforest import Aligner, InputError
from numforest.edits import Classifier
from numforest.edits.features import EDIT_FEATURES
from numforest.evaluation.pair_tasks import TASKS, score_decisions
from numforest.evaluation.task import Run
from tests.edits.corpus import clause, dat, labelled_pairs, trec
from tests.edits.naive import tree_of

CLAIM = clause("tailor", "lost", "thimble")
LONGER = tree_of("the/DT/det/2 tailor/NN/nsubj/3 lost/VBD/root/0 a/DT/det/6 brass/NN/amod/6 thimble/NN/obj/3")
UNRELATED = clause("goat", "ate", "fence")


@pytest.fixture(scope="module")
def paraphrase():
    return Classifier.train(labelled_pairs(), "paraphrase", Aligner("lexical"))


@pytest.mark.parametrize("task", ["paraphrase", "entailment", "answers"])
@pytest.mark.parametrize("aligned", [False, True])
def test_training_generalises_and_survives_saving(task, aligned, tmp_path):
    triples = [pair[:3] for pair in labelled_pairs()]
    model = Classifier.train(triples, task, aligned and Aligner("lexical"))
    assert (tuple(model.weights) == EDIT_FEATURES) != aligned
    model.save(tmp_path / "model.json")
    loaded = Classifier.load(tmp_path / "model.json")
    assert loaded == model
    assert [decision.label for decision in loaded.predict_many([(CLAIM, CLAIM), (CLAIM, UNRELATED)])] == [
        True,
        False,
    ]


@pytest.mark.parametrize(
    ("task", "deletes", "inserts"), [("paraphrase", 1, 1), ("entailment", 1, 0), ("answers", 0, 1)]
)
def test_each_task_edits_in_the_papers_direction(task, deletes, inserts):
    features = Classifier.train(labelled_pairs(), task, False).predict(LONGER, CLAIM).described.features
    assert (features["deletes: noun or verb"], features["inserts: noun or verb"]) == (deletes, inserts)


def test_paraphrase_is_symmetric(paraphrase):
    for other in LONGER, clause("tailor", "hid", "needle"):
        assert paraphrase.predict(CLAIM, other).score == paraphrase.predict(other, CLAIM).score


def test_reasons_add_up_to_the_probability(paraphrase):
    decision = paraphrase.predict(CLAIM, UNRELATED)
    effects = [reason.effect for reason in decision.reasons]
    assert decision.probability == pytest.approx(1 / (1 + math.exp(-paraphrase.intercept - sum(effects))))
    assert effects == sorted(effects, key=lambda effect: -abs(effect))


def test_ranking_ignores_the_order_given(paraphrase):
    candidates = [UNRELATED, clause("goat", "ate", "furze"), CLAIM]
    orders = [paraphrase.rank(CLAIM, order) for order in (candidates, candidates[::-1])]
    forward, backward = ([decision.described.pair.target for decision in order] for order in orders)
    assert forward == backward
    assert (forward[0], orders[0][0].described.pair.id) == (CLAIM, "2")


def test_empty_and_oversized_sides_are_decided_and_flagged(paraphrase):
    empty, huge = CLAIM.join([]), CLAIM.join([CLAIM] * 201)
    decisions = [
        d.to_dict() for d in paraphrase.predict_many([(CLAIM, empty), (empty, empty), (CLAIM, huge)])
    ]
    assert [decision["found"] for decision in decisions] == [True, True, False]
    assert "1,005" in decisions[2]["message"]


def test_a_failed_search_does_not_pass_for_equal_trees():
    model = Classifier.train(labelled_pairs(), "entailment", False)
    assert model.predict(CLAIM, CLAIM).probability > 0.9
    assert model.predict(CLAIM.join([UNRELATED] * 201), CLAIM).probability == pytest.approx(0.5, abs=0.2)


def test_trees_of_another_parser_get_a_warning(paraphrase, caplog):
    other = tree_of("rain/NN/SUB/2 fell/VBD/ROOT/0")
    assert len(list(paraphrase.predict_many([(other, other)] * 3))) == 3
    assert caplog.text.count("use one parser") == 1


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 2}, "format 2 is unknown"),
        ({"task": "summary"}, "unknown task"),
        ({"intercept": "high"}, "finite numbers"),
        ({"intercept": math.nan}, "finite numbers"),
        ({"weights": []}, "JSON objects"),
        ({"means": {}}, "same features"),
        ({"known_edges": 3}, "expected a model"),
        ({"settings": {"colour": 1}}, "expected a model"),
        ({"settings": None}, "unknown feature"),
    ],
)
def test_a_damaged_model_is_refused(change, message, paraphrase, tmp_path):
    paraphrase.save(path := tmp_path / "model.json")
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(InputError, match=message):
        Classifier.load(path).predict(CLAIM, CLAIM)


def test_training_needs_both_labels():
    with pytest.raises(InputError, match="12 positive and 0 negative"):
        Classifier.train(labelled_pairs()[::2], "paraphrase", False)
    with pytest.raises(InputError, match="True or False, not 'yes'"):
        Classifier.train([(CLAIM, CLAIM, "yes")], "paraphrase", False)


def test_accuracy_precision_and_recall(paraphrase):
    pairs = [(CLAIM, CLAIM, True), (CLAIM, CLAIM, False), *[(CLAIM, UNRELATED, k < 2) for k in range(6)]]
    figures = score_decisions("paraphrase", list(paraphrase.predict_many(pairs))).figures
    assert figures == pytest.approx({"accuracy": 62.5, "precision": 50, "recall": 100 / 3, "F1": 40})


def test_the_suite_counts_what_only_the_judgments_hold_as_missed(tmp_path):
    (tmp_path / "trecqa/parsed-mst").mkdir(parents=True)
    for split, pairs in (
        ("train", labelled_pairs()),
        ("test", labelled_pairs()[:5]),
        ("dev", labelled_pairs()),
    ):
        (tmp_path / f"trecqa/parsed-mst/{split}-less-than-40.xml").write_text(trec(pairs))
    judgments = ["1 0 0 1", "1 0 1 0", "2 0 0 1", "2 0 1 0", "2 0 2 1", "3 0 0 1", "3 0 1 0"]
    (tmp_path / "trecqa/Test-T40.judgment").write_text("\n".join(judgments))
    _, judged, usable, *_ = TASKS["trecqa"].measure(Run(Aligner("lexical"), tmp_path))
    assert (usable.items, usable.figures["MAP"]) == (2, 1)
    assert (judged.items, judged.figures["MAP"], judged.figures["MRR"]) == pytest.approx((3, 1.5 / 3, 2 / 3))


def test_the_suite_has_a_row_for_each_set_of_features(tmp_path):
    (tmp_path / "msrp/parsed-mst").mkdir(parents=True)
    for split in "train", "dev":
        (tmp_path / f"msrp/parsed-mst/par_{split}.dat").write_text(dat(labelled_pairs()))
    rows = list(TASKS["msrp"].measure(Run(Aligner("lexical"), tmp_path, "dev")))
    assert [(row.data, row.figures["accuracy"], row.figures["% no sequence"]) for row in rows] == [
        ("MSRP dev", 100, 0)
    ] * 3


def test_relations_are_features_only_with_meaning(tmp_path):
    pairs = labelled_pairs()[:12]
    judged = Classifier.train(pairs, "entailment", Aligner("lexical", meaning=True))
    assert judged.weights["meaning: the premise entails the other"] > 0
    judged.save(tmp_path / "model.json")
    assert Classifier.load(tmp_path / "model.json").predict(*pairs[0][:2]).label
    assert not any(
        name.startswith("meaning")
        for name in Classifier.train(pairs, "entailment", Aligner("lexical")).weights
    )
