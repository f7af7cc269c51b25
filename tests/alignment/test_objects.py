"""Sides and rows from spaCy, NLTK, pandas and numpy."""

import subprocess
import sys

import numpy as np
import pytest

from numforest import Aligner, Forest, InputError

pandas = pytest.importorskip("pandas")

PAIRS = [("The red fox ran.", "A red fox ran."), ("Bees hum all day.", "All day bees hum.")]
SOURCES, TARGETS = map(list, zip(*PAIRS, strict=True))


@pytest.fixture(scope="module")
def aligner():
    return Aligner("lexical")


def read(results):
    return [(found.id, found.source.text, found.target.text) for found in results]


def test_a_spacy_doc_or_span_keeps_its_tokens_and_offsets(aligner):
    doc = pytest.importorskip("spacy").blank("en")("Well.  I  can't e-mail\nher.")
    for side in (doc, doc[3:]):
        found = aligner.align(side, "I can't").source
        assert (found.text, found.tokens) == (side.text, [token.text for token in side])
        assert found.offsets == [(t.idx - side[0].idx, t.idx - side[0].idx + len(t)) for t in side]
        assert Forest.from_brackets(found.brackets).tokens == found.tokens
    assert aligner.align(doc, "I").word_links == [(3, 0)]
    with pytest.raises(InputError, match="put a single one in a list"):
        aligner.prepare(doc)
    assert aligner.align(doc[:0], "I").word_links == []


def test_a_spacy_pipeline_names_its_language(aligner):
    assert aligner.align(pytest.importorskip("spacy").blank("de")("Hund"), "dog").source.language == "de"


def test_an_nltk_tree_is_read_as_its_brackets(aligner):
    tree = pytest.importorskip("nltk").Tree
    text = "( (S (NP-SBJ (NN Rain) (-LRB- -LRB-)) (VP (VBD fell) (NP (-NONE- *)))))"
    assert (
        aligner.align(tree.fromstring(text), "Rain").source.brackets
        == Forest.from_brackets(text).to_brackets()
    )
    chunks = tree("S", [tree("GPE", [("New York", "NNP")]), ("(", "("), tree("NN", [":)"])])
    found = aligner.align(chunks, "York").source
    assert found.tokens == ["New York", "(", ":)"] and "(GPE (NNP" in found.brackets


@pytest.mark.parametrize(
    "table",
    [
        lambda: pandas.DataFrame(PAIRS),
        lambda: pandas.DataFrame(
            {"label": [1, 0], "Sentence 2": TARGETS, "Sentence 1": SOURCES}, index=[7, 9]
        ),
        lambda: pandas.DataFrame({"target": TARGETS, "source": SOURCES}).itertuples(),
        lambda: (row for _, row in pandas.DataFrame(PAIRS, columns=["en", "de"]).iterrows()),
        lambda: ({"hypothesis": target, "premise": source, "label": 0} for source, target in PAIRS),
        lambda: [{"translation": {"en": source, "fr": target}} for source, target in PAIRS],
        lambda: {"target": TARGETS, "source": SOURCES},
        lambda: pytest.importorskip("pyarrow").table({"target": TARGETS, "source": SOURCES}),
        lambda: np.array(PAIRS),
        lambda: list(np.array(PAIRS, object)),
        lambda: np.rec.fromarrays([TARGETS, SOURCES], names="tgt,src"),
    ],
)
def test_rows_of_any_kind_give_the_same_pairs(aligner, table):
    assert read(aligner.align_many(table())) == [("0", *PAIRS[0]), ("1", *PAIRS[1])]


def test_ids_and_columns_are_found_or_named(aligner):
    expected = [("p1", *PAIRS[0]), ("p2", *PAIRS[1])]
    ids = ["p1", "p2"]
    assert (
        read(aligner.align_many(pandas.DataFrame({"src": SOURCES, "tgt": TARGETS, "idx": ids}))) == expected
    )
    assert read(aligner.align_many(np.column_stack([ids, SOURCES, TARGETS]))) == expected
    assert read(aligner.align_many(np.column_stack([SOURCES, TARGETS, ids]))) == expected
    frame = pandas.DataFrame({"note": SOURCES, "right": TARGETS, "left": SOURCES, "key": ids})
    with pytest.raises(InputError, match="source_column= and target_column="):
        list(aligner.align_many(frame))
    assert read(aligner.align_many(frame, source_column="left", target_column=2, id_column="key")) == expected


def test_a_missing_cell_fails_its_row_alone(aligner):
    frame = pandas.DataFrame({"source": [np.array(["a", "b"]), None], "target": ["a b", "c d"]})
    good, bad = aligner.align_many(frame)
    assert (good.word_links, bad.status) == ([(0, 0), (1, 1)], "error")
    assert "NoneType" in bad.message


@pytest.mark.parametrize(
    ("side", "name"), [(3.5, "float"), (b"x", "bytes"), (["a", 1], "list that holds int")]
)
def test_a_wrong_type_is_named(aligner, side, name):
    with pytest.raises(InputError, match=name):
        aligner.align(side, "x")


def test_a_wrong_table_is_named(aligner):
    for table, name in (("pairs.tsv", "not str"), (5, "not int"), (dict(PAIRS), "not str")):
        with pytest.raises(InputError, match=name):
            list(aligner.align_many(table))


def test_results_make_a_data_frame_of_public_columns(aligner, tmp_path):
    results = list(aligner.align_many([*PAIRS, ("x", None)]))
    frame = pandas.DataFrame(results)
    assert not [name for name in frame.columns if name.startswith("_")]
    assert frame["source"].tolist() == [*SOURCES, "x"]
    assert frame["similarity"].tolist() == [found.similarity for found in results]
    assert frame["word_links"][0] == results[0].word_links
    frame.to_json(tmp_path / "results.json")
    assert pandas.read_json(tmp_path / "results.json")["status"].tolist() == ["ok", "ok", "error"]


def test_none_of_these_libraries_is_imported():
    script = (
        "import sys, numforest; aligner = numforest.Aligner('lexical');"
        "list(aligner.align_many([{'source': 'a', 'target': 'b'}]));"
        "assert not {'pandas', 'spacy', 'nltk', 'torch'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
