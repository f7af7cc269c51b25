"""What the default model's phrases add to its table of word pairs."""

import numpy as np
import pytest

from numforest import Aligner
from numforest.alignment.gaps import facing_gaps
from numforest.alignment.links import PHRASE_LINK, vouch
from tests.alignment.checks import check_record


@pytest.fixture(scope="module")
def aligner():
    return Aligner()


def differences(alignment):
    check_record(alignment.to_dict())
    return [(c.kind, c.source_text, c.target_text) for c in alignment.changes if c.kind != "copied"]


@pytest.mark.parametrize(
    ("source", "target", "partners"),
    [
        (
            "the cat saw the dog and the dog saw the cat",
            "the dog saw the cat and the cat saw the dog",
            [6, 7, 8, 9, 10, 5, 0, 1, 2, 3, 4],
        ),
        (
            "Bank of America sued Bank of China.",
            "Bank of China was sued by Bank of America.",
            [6, 7, 8, 4, 0, 1, 2, 9],
        ),
        ("Acme acquired Borealis in March.", "Borealis acquired Acme in March.", [2, 1, 0, 3, 4, 5]),
    ],
)
def test_repeated_words_follow_their_phrases(aligner, source, target, partners):
    assert aligner.align(source, target).word_links == list(enumerate(partners))


@pytest.mark.parametrize(
    ("frame", "before", "after"),
    [
        ("She plays {}.", "a guitar", "an instrument"),
        ("He suffered {}.", "myocardial infarction", "a heart attack"),
        ("I bought a {}.", "car", "banana"),
        ("I bought a {} there.", "sports car", "banana split"),
        ("The tenant pays {}.", "the rent", "all utility bills"),
    ],
)
def test_a_substitution_is_one_change(aligner, frame, before, after):
    alignment = aligner.align(frame.format(before), frame.format(after))
    assert differences(alignment) == [("reworded", before, after)]


def test_a_substitution_has_a_low_score_and_no_word_link(aligner):
    pair = "I bought a car.", "I bought a banana."
    alignment = aligner.align(*pair)
    scores = {(link.source, link.target): link.score for link in alignment.links}
    assert (
        0 < scores[(3, 4), (3, 4)] <= 0.5
        and ((2, 4), (2, 4)) in scores
        and (3, 3) not in alignment.word_links
    )
    strict = aligner.with_settings(min_score=0.55).align(*pair)
    assert differences(strict)[0][1] == "car" and strict.source.credits[3] == 0 < alignment.source.credits[3]


@pytest.mark.parametrize(
    "pair",
    [("A man plays guitar.", "A dog eats food."), ("The market fell sharply.", "The recipe needs two eggs.")],
)
def test_unrelated_sentences_have_no_substitutions(aligner, pair):
    assert "reworded" not in {change.kind for change in aligner.align(*pair).changes}


@pytest.mark.parametrize("model", ["default", "lexical"])
@pytest.mark.parametrize(
    "text", ["It is what it is, and it was what it was.", "no no no no no", "Fees rose."]
)
def test_equal_texts_score_exactly_1(model, text):
    aligner = Aligner(model)
    assert aligner.align(text, text).similarity == aligner.align(text, f" {text}").similarity == 1


@pytest.mark.parametrize(
    "pair",
    [
        ("He passed away.", "He died."),
        ("Doctors recommend exercise.", "Physicians advise working out."),
        ("How old are you?", "What is your age?"),
    ],
)
def test_short_paraphrases_are_similar(aligner, pair):
    assert aligner.align(*pair).similarity > 0.7


def test_word_scores_agree_with_a_sure_phrase_link(aligner):
    alignment = aligner.align("He passed away.", "He died.")
    [score] = [link.score for link in alignment.links if link.source == (1, 3)]
    assert (
        score > 0.9
        and alignment.word_links[1:3] == [(1, 1), (2, 1)]
        and alignment.word_scores[1:3] == [score] * 2
    )


def test_only_sure_innermost_links_vouch():
    links = np.array(
        [(0, 4, 0, 3, 0.99, True), (0, 2, 0, 1, 0.95, True), (3, 4, 2, 3, 0.7, True)], PHRASE_LINK
    )
    scores = np.full((4, 3), 0.25, np.float32)
    expected = scores.copy()
    expected[:2, 0] = 0.95
    vouch(links, scores)
    np.testing.assert_array_equal(scores, expected)


@pytest.mark.parametrize("seed", range(50))
def test_facing_gaps_match_their_definition(seed):
    rng = np.random.default_rng(seed)
    linked = rng.random(rng.integers(1, 8, 2)) < 0.1
    framed = np.pad(linked, 1)
    framed[0, 0] = framed[-1, -1] = linked.any()
    rows, columns = (np.flatnonzero(framed.any(axis)) for axis in (1, 0))
    expected = {
        (i - 1, j - 1)
        for i, j in np.ndindex(framed.shape)
        if linked.any()
        and i not in rows
        and j not in columns
        and (
            framed[rows[rows < i][-1], columns[columns < j][-1]]
            or framed[rows[rows > i][0], columns[columns > j][0]]
        )
    }
    assert {
        (i, j) for gap in facing_gaps(linked) for i in gap.source.indices for j in gap.target.indices
    } == expected
