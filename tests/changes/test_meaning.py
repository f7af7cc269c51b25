"""Relations and blame. The sentences are model-written, and their relations model-labelled."""

import json
import pickle
import random

import numpy as np
import pytest

from numforest import Aligner
from numforest.changes.meaning import judge_pairs
from numforest.changes.versions import with_changes
from numforest.view.text import render
from tests.runs.corpora import sentence_pairs
from tests.view.records import as_pair, make_record


@pytest.fixture(scope="module")
def aligner():
    return Aligner(meaning=True)


def blamed(alignment):
    return [(change.source_text, change.target_text) for change in alignment.changes if change.blamed]


@pytest.mark.parametrize(
    ("source", "target", "relation", "culprits"),
    [
        ("Fees rose in May.", "Charges fell in May.", "contradicts", [("rose", "fell")]),
        ("She bought a car.", "She bought a red car.", "narrower", [("", "red")]),
        ("She bought a red car.", "She purchased a car.", "broader", [("red", "")]),
        ("Reply within 30 days.", "Answer within 60 days.", "contradicts", [("30", "60")]),
        ("The tenant shall pay.", "The tenant may pay.", "differs", [("shall", "may")]),
        ("The cat chased the mouse.", "The mouse was chased by the cat.", "same", []),
        ("It starts at 3 pm.", "It begins at 15:00.", "same", []),
        ("It ran on 2024-01-05.", "It ran on January 5, 2024.", "same", []),
        ("Bring these: 1. a hat, 2. a map.", "Bring these: 2. a hat, 3. a map.", "same", []),
        ("", "Bees hum.", "narrower", [("", "Bees hum.")]),
    ],
)
def test_relations_and_their_causes(aligner, source, target, relation, culprits):
    alignment = aligner.align(source, target)
    assert (alignment.relation, blamed(alignment)) == (relation, culprits)


def test_symbols_that_the_judge_cannot_tell_apart_are_not_the_same(aligner):
    assert aligner.align("I saw it 😀", "I saw it 😡").relation != "same"


def test_the_shared_cases(aligner, shared):
    _, *rows = (line.split("\t") for line in (shared / "cases" / "meaning.tsv").read_text().splitlines())
    wrong = []
    for (_, _, relations, flags), found in zip(
        rows, aligner.align_many(row[:2] for row in rows), strict=True
    ):
        raised = {flag for change in found.changes for flag in change.flags}
        assert flags == "?" or raised == set(flags.split()) - {"-"}, found.source.text
        wrong += [found.source.text] * (found.relation not in relations.split("|"))
    assert len(wrong) <= 2, wrong


def test_a_pair_blames_a_change_exactly_if_it_is_not_the_same(aligner):
    for alignment in aligner.align_many(sentence_pairs(25)):
        assert bool(blamed(alignment)) == (alignment.relation != "same")
        assert all(0 <= judged.confidence <= 1 for judged in (alignment, *alignment.changes))


class RandomJudge:
    """Answers at random, and reads little at once, which takes the search down every path."""

    def __init__(self, seed):
        self.rng = np.random.default_rng(seed)

    def fits(self, premise, hypothesis, room=512):
        return len(premise + hypothesis) < room // 5

    def read(self, readings, mapper):
        assert all(self.fits(*reading) for reading in readings)
        return self.rng.dirichlet([0.4, 0.2, 0.1], len(readings))


@pytest.fixture(scope="module")
def jumbled():
    rng = random.Random(0)
    pairs = [
        (source, " ".join(rng.sample(target.split(), rng.randint(1, 4))) + " " + target)
        for source, target in sentence_pairs(150)
    ]
    return list(Aligner("lexical").align_many(pairs))


def test_blame_follows_the_relation_whatever_the_judge_says(jumbled):
    for meaning in judge_pairs(jumbled, RandomJudge(0)):
        assert any(change.blamed for change in meaning.changes) == (meaning.relation != "same")
        assert all(change.relation for change in meaning.changes)


def test_making_no_change_gives_the_source_and_making_all_the_target(jumbled):
    for pair in jumbled:
        assert with_changes(pair, pair.changes, ()).text == pair.source.text
        assert with_changes(pair, pair.changes, range(len(pair.changes))).tokens == pair.target.tokens


def test_form_alone_needs_no_reading(aligner):
    alignment = aligner.align("Well, the BEES hum.", "well the bees  hum")
    assert alignment.relation == "same" and alignment.meaning.n_readings == 0


def test_a_long_text_is_judged_by_its_differing_parts(aligner):
    rng = random.Random(0)
    filler = [" ".join(source for source, _ in sentence_pairs(25, rng.random())) for _ in range(2)]
    old, new = (
        f"Profits {first} last year. {filler[0]} {filler[1]} The court {last} the ruling."
        for first, last in (("rose", "upheld"), ("increased", "overturned"))
    )
    assert not aligner.judge.fits(old, new)
    alignment = aligner.align(old, new)
    assert (alignment.relation, blamed(alignment)) == ("contradicts", [("upheld", "overturned")])


def test_relations_do_not_depend_on_the_batch_or_the_threads(aligner):
    pairs = list(sentence_pairs(6, seed=1))
    alone = Aligner(meaning=True, threads=1)
    for number, together in enumerate(aligner.align_many(pairs)):
        assert together.to_dict() == alone.align(*pairs[number]).to_dict() | {"id": str(number)}


def test_records_hold_relations_only_if_asked(aligner, cli, tmp_path):
    pair = "Profits rose sharply in May.", "Profits fell steeply in May."
    plain = Aligner().align(*pair)
    assert plain.relation is None and "relation" not in json.dumps(plain.to_dict())
    assert pickle.loads(pickle.dumps(aligner.align(*pair))).relation == "contradicts"
    cli("align", *pair, "--meaning", "-o", tmp_path / "out.jsonl")
    assert json.loads((tmp_path / "out.jsonl").read_text())["changes"][1]["relation"] == "contradicts"
    table = cli("phrases", tmp_path / "out.jsonl", "--relation", "same").stdout
    assert "sharply\tsteeply" in table and "rose" not in table


def test_a_clause_that_moves_with_rewordings_is_one_harmless_move(aligner):
    alignment = aligner.align(
        "The tenant shall pay the fee within 30 days of the invoice.",
        "Within 60 days of the invoice, the tenant must pay the charge.",
    )
    assert blamed(alignment) == [("30", "60")]
    assert render(alignment.to_dict()).count("moved") == 1


class LiteralJudge:
    """Takes texts for the same only if they have the same words in the same order, `big` for `large`."""

    def fits(self, premise, hypothesis, room=512):
        return True

    def read(self, readings, mapper):
        are_same = (len({text.replace("large", "big") for text in reading}) == 1 for reading in readings)
        scores = [[0.999, 0.001, 0] if is_same else [0.001, 0.998, 0.001] for is_same in are_same]
        return np.array(scores).reshape(-1, 3)


def moved_with_a_rewording(word):
    """`in the big city` moves to the end, and `big` becomes `word`."""
    source = "Tom bought a house in the big city and Ann sold her old farm".split()
    target = f"Tom bought a house and Ann sold her old farm in the {word} city".split()
    links = enumerate([0, 1, 2, 3, 10, 11, 12, 13, 4, 5, 6, 7, 8, 9])
    return as_pair(make_record(source, target, words=list(links)))


@pytest.mark.parametrize(("word", "culprits"), [("large", ["in the", "city"]), ("small", ["big"])])
def test_a_rewording_inside_a_move_is_read_by_itself(word, culprits):
    (meaning,) = judge_pairs([moved_with_a_rewording(word)], LiteralJudge())
    assert [change.source_text for change in meaning.changes if change.blamed] == culprits
