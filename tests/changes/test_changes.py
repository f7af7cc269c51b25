import itertools
import random

import pytest

from numforest import Aligner
from tests.view.records import make_record, painter, word_for_word


def told(record):
    return [(change["kind"], change["source_text"], change["target_text"]) for change in record["changes"]]


def flags(record):
    return sorted({flag for change in record["changes"] for flag in change["flags"]})


def test_each_kind_of_change():
    assert told(painter()) == [
        ("copied", "The", "the"),
        ("dropped", "old", ""),
        ("copied", "painter", "painter"),
        ("reworded", "passed away", "died"),
        ("moved", "today", "Today"),
        ("added", "", "quietly"),
    ]


def test_the_largest_phrases_are_reported():
    record = make_record(
        "(S (NP (D the) (N cat)) (VP (V bought) (N cars)))",
        "(S (NP (D the) (N cat)) (VP (V purchased) (N autos)))",
        [(0, 4, 0, 4), (0, 2, 0, 2), (2, 4, 2, 4), *((k, k + 1, k, k + 1) for k in range(4))],
    )
    assert told(record) == [("copied", "the cat", "the cat"), ("reworded", "bought cars", "purchased autos")]


def test_a_rewording_does_not_hide_a_dropped_word():
    record = make_record(["never", "left"], ["departed"], [(0, 2, 0, 1)], words=[(1, 0)])
    assert flags(record) == ["negation"]
    record = make_record(["soon", "left"], ["departed", "."], [(0, 2, 0, 2), (1, 2, 0, 1)])
    assert told(record) == [("dropped", "soon", ""), ("reworded", "left", "departed"), ("added", "", ".")]


def test_word_links_join_words_that_form_no_phrase():
    record = make_record(["in", "order", "to", "win"], ["to", "win"], words=[(0, 0), (1, 0), (2, 0), (3, 1)])
    assert told(record) == [("reworded", "in order to", "to"), ("copied", "win", "win")]


@pytest.mark.parametrize(
    ("source", "target", "expected"),
    [
        ("rose 5%", "rose 15%", ["number"]),
        ("rose 5", "rose -5", ["number"]),
        ("rose 1.5", "rose 15", ["number"]),
        ("rose 10.0", "rose 1", ["number"]),
        ("five million", "five billion", ["number"]),
        ("rose 1,000", "rose 1000", []),
        ("rose 2.50", "rose 2.5", []),
        ("Five cats", "5 cats", []),
        ("flew to Lisbon", "flew to Porto", ["name"]),
        ("flew to Lisbon", "flew to lisbon", []),
        ("NASA flew", "ESA flew", ["name"]),
        ("Big cats nap", "Large cats nap", []),
        ("Big Cats Take Naps", "Big Cats Have Naps", []),
        ("it did", "it did not", ["negation"]),
        ("it can", "it can’t", ["negation"]),
        ("it cannot", "it can't", []),
    ],
)
def test_flags(source, target, expected):
    assert flags(word_for_word(source, target)) == flags(word_for_word(target, source)) == expected


def test_a_tag_marks_a_name_that_opens_its_sentence():
    assert flags(make_record("(S (NNP Ann) (V left))", "(S (NNP Bo) (V left))", [(0, 1, 0, 1)])) == ["name"]


def test_a_fact_that_is_dropped_and_added_has_not_changed():
    assert flags(make_record(["not", "five"], ["5", "n't"])) == []
    assert flags(make_record(["not", "five"], ["6", "n't"])) == ["number"]


def random_record(rng):
    source, target = (rng.choices("abcd", k=rng.randint(1, 7)) for _ in range(2))

    def span(tokens):
        return sorted(rng.sample(range(len(tokens) + 1), 2))

    links = [(*span(source), *span(target)) for _ in range(rng.randint(0, 4))]
    words = [(rng.randrange(len(source)), rng.randrange(len(target))) for _ in range(rng.randint(0, 7))]
    return make_record(source, target, links, words)


def in_order(changes):
    return all(a["target"] < b["target"] for a, b in itertools.pairwise(changes))


def size(changes):
    return sum(change[side][1] - change[side][0] for change in changes for side in ("source", "target"))


def test_changes_cover_each_word_once_and_move_as_few_as_can_be():
    rng = random.Random(0)
    for record in (random_record(rng) for _ in range(500)):
        for side in ("source", "target"):
            covered = [word for change in record["changes"] if change[side] for word in range(*change[side])]
            assert sorted(covered) == list(range(len(record[side]["tokens"])))
        paired = [change for change in record["changes"] if change["source"] and change["target"]]
        for change in paired:
            assert (change["kind"] == "reworded") == (change["source_text"] != change["target_text"])
        staying = [change for change in paired if not change["moved"]]
        subsets = (s for k in range(len(paired) + 1) for s in itertools.combinations(paired, k))
        assert in_order(staying) and size(staying) == max(map(size, filter(in_order, subsets)))


def test_an_alignment_lists_its_changes():
    alignment = Aligner(model="lexical").align("Sales rose 5% in May.", "Sales rose 15% in May.")
    assert {flag for change in alignment.changes for flag in change.flags} == {"number"}
    assert [change.to_dict() for change in alignment.changes] == alignment.to_dict()["changes"]


def test_neighbouring_moves_are_one_and_the_shorter_part_moved():
    alignment = Aligner().align(
        "For a small annual fee, we will repair the boiler.",
        "We will repair the boiler for a small annual fee.",
    )
    assert [change.source_text for change in alignment.changes if change.moved] == ["For a small annual fee"]
    record = make_record(list("abcdefg"), list("defgabc"), words=[(k, (k + 4) % 7) for k in range(7)])
    assert [change for change in told(record) if change[0] == "moved"] == [("moved", "a b c", "a b c")]


def test_splits_and_merges_are_named():
    one, two = "Curie found radium and won a prize.", "Curie found radium. Curie won a prize."
    for pair, expected in (((one, two), ["split"]), ((two, one), ["merged"]), ((two, two + " "), [])):
        assert [change.sentences for change in Aligner().align(*pair).changes if change.sentences] == expected
