"""Inputs that break comparable aligners, through the default model."""

import pytest

from numforest import Aligner, Forest, InputError
from tests.alignment.checks import check_record, phrase_pairs


@pytest.fixture(scope="module")
def aligner():
    return Aligner()


@pytest.fixture(scope="module", params=["default", "lexical", "sentence-transformers/all-MiniLM-L6-v2"])
def any_aligner(request):
    return Aligner(request.param)


@pytest.mark.parametrize("invisible", ["\u200b", "", " "])
def test_a_token_with_no_pieces_keeps_its_index_unaligned(any_aligner, invisible):
    alignment = any_aligner.align(["owls", invisible, "hunt", "mice"], ["owls", "hunt", "mice"])
    assert alignment.word_links == [(0, 0), (2, 1), (3, 2)]
    assert (1, 2) in alignment.unaligned.source


def test_text_beyond_the_encoders_window_aligns_to_its_end(any_aligner):
    text = "red fox " * 300 + "sleeps"
    links = any_aligner.align(text, text).word_links
    assert (600, 600) in links and len({i for i, _ in links}) == 601


@pytest.mark.parametrize(
    ("text", "size"), [("red " * 1001, "1,001 tokens"), ("x" * 60_000, "60,000 characters")]
)
def test_text_past_the_limit_is_refused_with_its_size(aligner, text, size):
    with pytest.raises(InputError, match=f"{size}, and the limit is"):
        aligner.align(text, "red")


def test_empty_sides_keep_their_place(any_aligner):
    results = list(any_aligner.align_many([("hi", "hi"), ("", ""), ("", "yes"), ("bye", "bye")]))
    assert [result.word_links for result in results] == [[(0, 0)], [], [], [(0, 0)]]
    assert results[2].unaligned == ([], [(0, 1)]) and results[2].similarity == 0


def test_brackets_and_quotes(any_aligner):
    tokens = ["Bring", '"', "(", "spare", ")", '"', "key(s)"]
    alignment = any_aligner.align(tokens, tokens)
    assert alignment.word_links == [(k, k) for k in range(7)]
    assert Forest.from_brackets(alignment.source.brackets).tokens == tokens


def test_odd_whitespace_is_never_a_leaf(any_aligner):
    for tokenized in (False, True):
        alignment = any_aligner.with_settings(tokenized=tokenized).align(
            "tea\u00a0 is\t\tready", "tea is ready"
        )
        assert alignment.word_links == [(0, 0), (1, 1), (2, 2)]


def test_supplied_tokens_are_kept(aligner):
    alignment = aligner.align(["She", "ca", "n’t", "swim"], ["She", "cannot", "swim"])
    assert alignment.word_links == [(0, 0), (1, 1), (2, 1), (3, 2)]


def test_names_link_across_unicode_forms(any_aligner):
    alignment = any_aligner.align("Zoe\u0308 🦊 naps", "Zoë naps")
    assert alignment.source.offsets[2] == (7, 11) and {(0, 0), (2, 1)} <= set(alignment.word_links)


def test_each_article_follows_its_noun(any_aligner):
    assert {(0, 5), (3, 0)} <= set(
        any_aligner.align("the cat saw the dog", "the dog was seen by the cat").word_links
    )


def test_an_extra_clause_is_unaligned(aligner):
    alignment = aligner.align("Snow fell , and shops shut", "Snow fell")
    assert alignment.word_links == [(0, 0), (1, 1)] and (4, 6) in alignment.unaligned.source


def test_a_misspelt_word_links(aligner):
    assert aligner.align("the trian left", "the train left").word_links == [(0, 0), (1, 1), (2, 2)]


def test_several_words_link_to_one(aligner):
    assert ("passed away", "died") in phrase_pairs(aligner.align("He passed away", "He died"))


def test_nonsense_gets_a_tree_over_every_token(aligner):
    check_record(aligner.align("Of of ?!? whom the", "!!! " + "x" * 3000).to_dict())


def test_unrelated_sentences_stay_unaligned(aligner):
    alignment = aligner.align("The violin needs new strings", "Our train to Leeds was cancelled again")
    assert not alignment.word_links and not alignment.links and alignment.similarity == 0


def test_a_clause_that_became_a_sentence_is_recovered(aligner):
    pair = (
        "The bridge, which opened in 1932, carries eight lanes.",
        "The bridge carries eight lanes. It opened in 1932.",
    )
    assert {("opened in 1932",) * 2, ("carries eight lanes",) * 2} <= phrase_pairs(aligner.align(*pair))
    assert all(link.compositional for link in aligner.with_settings(post_process=False).align(*pair).links)


def test_links_do_not_depend_on_the_batch(aligner):
    long = "The keeper counted the hives again before the frost. " * 20
    _, beside = aligner.align_many([(long, long), ("Bees hum", "Bees buzz")])
    assert beside.to_dict() | {"id": "0"} == aligner.align("Bees hum", "Bees buzz").to_dict()
