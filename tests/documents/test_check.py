import json

import numpy as np
import pytest

import numforest
from numforest.documents import Index
from numforest.documents.backing import unbacked_words
from numforest.formats.document_results import check_any_record
from tests.documents.files import TERMS


@pytest.fixture(scope="module")
def aligner():
    return numforest.Aligner(threads=1)


@pytest.fixture
def claim(aligner):
    def check_one(text, *sources, **options):
        report = numforest.check([text], *(sources or [TERMS]), aligner=aligner, **options)
        check_any_record(json.loads(json.dumps(report.to_dict())))
        return report.claims[0]

    return check_one


def unsupported(claim):
    return [claim.text[start:end] for start, end in claim.unsupported]


def test_a_text_supports_itself_without_the_model(aligner, monkeypatch):
    monkeypatch.setattr(type(aligner.model), "prepare", None)
    claims = numforest.check(" ".join(TERMS), "\n".join(TERMS), aligner=aligner).claims
    assert [(c.verdict, c.support, c.evidence, c.unsupported) for c in claims] == [
        ("supported", 1, [k], []) for k in range(5)
    ]


def test_a_quotation_is_judged_but_never_encoded(claim, aligner, monkeypatch):
    monkeypatch.setattr(type(aligner.model), "prepare", None)
    source = ["Helmets are lent on request, says the shop.", "We do not repair punctures on Sundays."]
    found = claim("Helmets are lent on request.", source)
    assert (found.verdict, found.evidence) == ("supported", [0])
    assert found.backing[0] == ((0, 27), 0, (0, 27))
    assert claim("We do repair punctures on Sundays.", source).verdict == "contradicted"


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("The landlord sued the tenant in the spring.", "The tenant sued the landlord in the spring."),
        ("Nobody believes that the bridge will open in May.", "The bridge will open in May."),
        ("The minister denied that he took money from the bank.", "He took money from the bank."),
        (
            "No child under ten may ride a bicycle on the road.",
            "Child under ten may ride a bicycle on the road.",
        ),
        (
            "Ann never paid the fee for the hire of the bicycle.",
            "Ann paid the fee for the hire of the bicycle.",
        ),
    ],
)
def test_a_quotation_that_twists_its_source_is_not_supported(claim, source, text):
    assert claim(text, [source]).verdict != "supported"


def test_a_paraphrase_is_backed_phrase_by_phrase(claim):
    found = claim("Punctures are repaired free of charge.")
    assert (found.verdict, found.evidence, found.unsupported) == ("supported", [2], [])
    pairs = {(found.text[slice(*own)], TERMS[k][slice(*theirs)]) for own, k, theirs in found.backing}
    assert ("Punctures", "punctures") in pairs


@pytest.mark.parametrize(
    ("text", "elsewhere", "wrong"),
    [
        ("The hirer must return the bicycle within 60 days.", "The shop has 60 helmets.", "60 days"),
        ("Disputes go to the court in Cardiff.", "Our shop stands in Cardiff.", "Cardiff"),
    ],
)
def test_a_wrong_fact_is_not_backed_by_the_same_word_elsewhere(claim, text, elsewhere, wrong):
    found = claim(text, [*TERMS, elsewhere])
    assert (found.verdict, unsupported(found)) == ("contradicted", [wrong])


def test_a_copied_word_is_backed_and_an_unlinked_one_is_not_whatever_their_likeness():
    alignment = numforest.Aligner("lexical").align("Heavy ropes hang there", "Heavy kazoos hang there")
    alignment._word_links.likeness[:], alignment.target.credits[:] = 0.1, 0.9
    assert unbacked_words(alignment, []) == [(1, 2)]


def test_an_invented_part_is_marked(claim):
    found = claim("A deposit is taken at the start, and every tenth ride is a gift.")
    assert (found.verdict, found.evidence) == ("unsupported", [3])
    assert "tenth ride" in unsupported(found)[0]


def test_a_claim_draws_on_several_sources(aligner, write):
    sources = write(" ".join(TERMS[:2]), "a.txt"), write("\n\n".join(TERMS[2:]), "b.txt")
    report = numforest.check(
        "Disputes go to Leeds, and helmets are lent on request.", *sources, aligner=aligner
    )
    assert (report.claims[0].verdict, sorted(report.claims[0].evidence)) == ("supported", [0, 4])
    document, sentence = report.locate(4)
    assert (document.name, sentence.place) == (str(sources[1]), 5)


@pytest.mark.parametrize("source", [TERMS, "", [""]])
def test_an_unrelated_claim_has_no_evidence(claim, source):
    found = claim("Jupiter has many moons.", source)
    assert (found.verdict, found.evidence, unsupported(found)) == ("unsupported", [], [found.text])


def test_a_source_sentence_of_any_length_is_searched(claim):
    found = claim("We repair punctures for free.", ["Menu", "home, " * 900 + TERMS[2]], meaning=False)
    assert found.evidence == [1]
    assert min(backing.source.start for backing in found.backing) >= 5400


def test_a_badly_spaced_number_is_no_contradiction(claim):
    assert claim("She faces a $1,000 fine.", "She faces jail and a $ 1, 000 fine.").verdict == "supported"


@pytest.mark.parametrize("model", ["default", "lexical"])
def test_search_ranks_by_alignment(model):
    matches = numforest.search("We fix punctures for free.", TERMS, k=9, aligner=numforest.Aligner(model))
    assert (matches[0].sentence, matches[0].alignment.target.text, len(matches)) == (2, TERMS[2], 5)
    assert [match.score for match in matches] == sorted(
        (m.alignment.similarity for m in matches), reverse=True
    )


def test_a_kept_index_encodes_only_what_it_aligns(aligner, tmp_path, monkeypatch):
    sentences = [*(f"Shelf {k} holds a jar." for k in range(60)), "The physician arrived."]
    index = Index(sentences, aligner=aligner)
    expected = [match[:3] for match in index.search("Doctors came", k=2)]
    index.save(tmp_path / "shelves.index")
    encoded, prepare = [], type(aligner.model).prepare

    def counting(model, texts, *rest):
        encoded.extend(texts)
        return prepare(model, texts, *rest)

    monkeypatch.setattr(type(aligner.model), "prepare", counting)
    loaded = Index.load(tmp_path / "shelves.index", aligner)
    assert [match[:3] for match in numforest.search("Doctors came", loaded, k=2)] == expected
    assert expected[0][0] == 60
    assert len(encoded) < 20
    assert numforest.check(["A doctor arrived."], loaded).claims[0].evidence == [60]
    other = Index.load(tmp_path / "shelves.index", numforest.Aligner("lexical"))
    assert other.search("Shelf 7 holds jars.", k=1)[0].sentence == 7


def test_bad_searches_and_indexes_are_refused(aligner, write, tmp_path):
    index = Index(TERMS, aligner=aligner)
    assert Index([], aligner=aligner).search("anything") == []
    for query, k in ("", 1), (None, 1), ("bicycle", 0):
        with pytest.raises(numforest.InputError):
            index.search(query, k)
    with pytest.raises(numforest.InputError, match="expected an index"):
        Index.load(write("text"))
    np.savez(tmp_path / "later.npz", contents=np.frombuffer(b'{"format": 2}', np.uint8))
    with pytest.raises(numforest.InputError, match="format 2 is unknown"):
        Index.load(tmp_path / "later.npz")


@pytest.mark.parametrize(("days", "verdict"), [(30, "supported"), (60, "contradicted")])
def test_a_claim_in_another_language(claim, days, verdict):
    found = claim(f"Der Mieter muss das Fahrrad innerhalb von {days} Tagen zurückgeben.")
    assert (found.verdict, found.evidence[0]) == (verdict, 1)
