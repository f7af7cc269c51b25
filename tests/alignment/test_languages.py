"""The multilingual model, and how pairs reach it. The sentences here are model-written."""

import json
import pickle
import subprocess
import sys

import pytest

from numforest import Aligner, Forest, InputError, Settings
from numforest.alignment import routing

ENGLISH, GERMAN = "The old dog sleeps in the garden.", "Der alte Hund schläft im Garten."
PARAPHRASE = "In the garden the old dog is asleep."
CHINESE = "政府去年提高了烟草税。"


@pytest.fixture(scope="module")
def aligner():
    return Aligner(threads=1)


def carried(alignment, words):
    start = alignment.source.text.index(words)
    return alignment.target.text[slice(*alignment.project(start, start + len(words)))]


def phrases(alignment):
    source, target = alignment.source, alignment.target
    return {
        (
            source.text[slice(*source.characters(link.source))],
            target.text[slice(*target.characters(link.target))],
        )
        for link in alignment.links
    }


def test_a_translation_gets_word_and_phrase_links(aligner):
    alignment = aligner.align(ENGLISH, GERMAN)
    assert set(alignment.word_links) - {(5, 4)} == {(0, 0), (1, 1), (2, 2), (3, 3), (4, 4), (6, 5), (7, 6)}
    assert {("The old dog", "Der alte Hund"), ("in the garden", "im Garten")} <= phrases(alignment)
    assert all(link.compositional for link in alignment.links)
    assert "(NP (DT The) (JJ old) (NN dog))" in alignment.source.brackets
    assert alignment.similarity > 0.7 and alignment.target.overruled == []
    record = alignment.to_dict()
    assert (record["status"], record["model"]) == ("ok", "multilingual")
    assert (record["source"]["language"], record["target"]["language"]) == ("en", "de")


@pytest.mark.parametrize(
    ("source", "target", "words", "partner"),
    [
        ("The government raised taxes on tobacco last year.", CHINESE, "last year", "去年"),
        ("I bought a new car yesterday.", "私は昨日新しい車を買いました。", "new car", "新しい車"),
        (
            "Oil prices rose sharply this week.",
            "ارتفعت أسعار النفط بشكل حاد هذا الأسبوع.",
            "Oil prices",
            "أسعار النفط",
        ),
        (GERMAN, "Старая собака спит в саду.", "im Garten", "в саду"),
        (
            "The European Commission replied.",
            "Die Europäische Kommission antwortete.",
            "Commission",
            "Kommission",
        ),
    ],
)
def test_spans_are_carried_across_scripts(aligner, source, target, words, partner):
    assert carried(aligner.align(source, target), words) == partner


@pytest.mark.parametrize("source", ["火车因为大雪而晚点了。", "Bees hum in the lime trees.", GERMAN])
def test_unrelated_sentences_share_no_words(aligner, source):
    alignment = aligner.align(source, CHINESE)
    assert alignment.similarity < 0.2
    assert not [i for i, _ in alignment.word_links if alignment.source.tokens[i].isalpha()]


def test_a_word_added_beside_a_copy_is_added(aligner):
    alignment = aligner.align(
        "Die Miete ist am Monatsanfang fällig.", "Die Miete ist spätestens am Monatsanfang fällig."
    )
    assert [(c.kind, c.target) for c in alignment.changes if c.kind != "copied"] == [("added", (3, 4))]


def test_repeated_words_follow_their_moved_clause(aligner):
    tenant, owner = "Mieter zahlt die Miete", "Vermieter zahlt die Steuer"
    alignment = aligner.align(f"Der {tenant}, und der {owner}.", f"Der {owner}, und der {tenant}.")
    assert {(1, 8), (2, 9), (3, 10), (4, 11)} <= set(alignment.word_links)


def test_a_sentence_is_its_own_copy(aligner):
    alignment = aligner.align(*[GERMAN + " Sehr sehr gut."] * 2)
    assert alignment.similarity == pytest.approx(1) and {change.kind for change in alignment.changes} == {
        "copied"
    }


@pytest.mark.parametrize("settings", [{}, {"best_tree": True}])
@pytest.mark.parametrize("source", [ENGLISH, "Im Garten liegt ein sehr alter Hund und schläft.", CHINESE, ""])
def test_exchanging_the_sides_mirrors_the_result(aligner, source, settings):
    aligner = aligner.with_settings(**settings)
    one, other = aligner.align(source, GERMAN), aligner.align(GERMAN, source)
    assert sorted((j, i) for i, j in one.word_links) == other.word_links
    assert {(b, a) for a, b in phrases(one)} == phrases(other)
    assert (one.source.to_dict(), one.similarity, one.model) == (
        other.target.to_dict(),
        other.similarity,
        other.model,
    )


def test_the_choice_depends_on_the_pair_alone(aligner):
    pairs = [
        (ENGLISH, GERMAN),
        (ENGLISH, PARAPHRASE),
        (None, GERMAN),
        (GERMAN, CHINESE),
        (PARAPHRASE, ENGLISH),
    ]
    together = list(Aligner(threads=2).align_many(pairs))
    assert [found.model for found in together] == ["multilingual", "default", None, "multilingual", "default"]
    for number, (pair, found) in enumerate(zip(pairs, together, strict=True)):
        assert found.to_dict() == next(aligner.align_many([(*pair, number)])).to_dict()


def test_a_prepared_sentence_meets_any_language(aligner):
    texts = ENGLISH, GERMAN, PARAPHRASE
    sentences = pickle.loads(pickle.dumps(aligner.prepare(texts)))
    for one, other in ((0, 1), (0, 2), (1, 0), (1, 1)):
        expected = aligner.align(texts[one], texts[other]).to_dict()
        assert aligner.align(sentences[one], sentences[other]).to_dict() == expected
    assert aligner.for_languages("en", "de").align(*sentences[:2]).model == "multilingual"
    with pytest.raises(InputError, match="another model"):
        aligner.align(*Aligner("lexical").prepare([GERMAN, ENGLISH]))


def test_a_users_own_forest_is_kept(aligner):
    tree = "(S (NP (ART Der) (ADJA alte) (NN Hund)) (VVFIN schläft))"
    alignment = aligner.align(Forest.from_brackets(tree), "Le vieux chien dort")
    assert alignment.source.brackets == tree and ("Der alte Hund", "Le vieux chien") in phrases(alignment)


def test_the_language_can_be_set(aligner, cli):
    assert aligner.align("dog", "Hund").model == "default"
    pinned = aligner.for_languages("en", "de")
    assert pinned.align("dog", "Hund").word_links == [(0, 0)]
    assert [sentence.language for sentence in pinned.prepare([ENGLISH, CHINESE])] == ["en", "de"]
    assert aligner.with_settings(language="en").align(ENGLISH, GERMAN).model == "default"
    record = json.loads(cli("align", "Katze", "Hund", "--language", "de-AT", "--format", "jsonl").stdout)
    assert (record["model"], record["source"]["language"]) == ("multilingual", "de")
    assert "such as de" in cli("align", "a", "b", "--language", "German", fails=True).stderr


def test_without_the_model_only_its_pairs_fail(monkeypatch):
    load_model, asked = routing.load_model, []

    def offline(name, *rest):
        if name != "multilingual":
            return load_model(name, *rest)
        asked.append(name)
        raise InputError("use --model lexical")

    monkeypatch.setattr(routing, "load_model", offline)
    results = list(Aligner().align_many([(ENGLISH, GERMAN), (ENGLISH, PARAPHRASE), (CHINESE, GERMAN)]))
    assert [found.status for found in results] == ["error", "ok", "error"] and len(asked) == 1
    assert results[0].message == "text in the language de needs a multilingual model: use --model lexical"


@pytest.mark.parametrize("frame", ["{}", "I feel {} today.", "Ich fühle mich heute {}."])
def test_emoji_are_compared_by_spelling(aligner, frame):
    def links_emoji(alignment):
        return any(alignment.source.tokens[i] == "😀" for i, _ in alignment.word_links)

    same, different = (aligner.align(frame.format("😀"), frame.format(other) + " ") for other in "😀😡")
    assert links_emoji(same) and not links_emoji(different)
    assert different.similarity < same.similarity - 0.1


def test_the_longest_sides_are_aligned_to_their_ends(aligner):
    source = ("Der Hund schläft im Garten und Donaudampfschifffahrtskapitäne singen Lieder . " * 100).split()
    alignment = aligner.align(source, [*source[:-2], "Balladen", "."])
    assert (alignment.status, alignment.message) == ("ok", None)
    assert {(k, k) for k in range(998)} <= set(alignment.word_links)


def test_saved_settings_keep_the_layer_that_they_were_tuned_on(tiny_encoder, tmp_path):
    path = tmp_path / "settings.json"
    path.write_text(json.dumps({"format": 1, "model": str(tiny_encoder), "layer": None}))
    assert "layer=2" in Aligner(settings=path).signature
    Settings(model=str(tiny_encoder)).save(path)
    assert "layer=1" in Aligner(settings=path).signature


def test_a_warm_run_needs_no_torch(aligner):
    aligner.align(ENGLISH, GERMAN)
    script = (
        f"import sys, numforest; aligner = numforest.Aligner(); aligner.align({ENGLISH!r}, {PARAPHRASE!r});"
        "assert 'numforest.models.reader' not in sys.modules;"
        f"aligner.align({ENGLISH!r}, {GERMAN!r}); assert not {{'torch', 'transformers'}} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
