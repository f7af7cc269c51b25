"""`numforest eval` and `numforest tune`, end to end with the lexical model."""

import json

import numpy as np
import pytest

from numforest import Aligner, Forest, Settings
from numforest.datasets.spade import read_spade
from numforest.datasets.sts import ChunkPair
from numforest.evaluation import tuning
from numforest.evaluation.similarity_tasks import chunk_pairs, chunk_tree, linked_content_words
from numforest.evaluation.suite import OWN_DATA
from numforest.evaluation.task import Run
from numforest.evaluation.tree_tasks import brackets

LEXICAL = "--model", "lexical"
OURS = "numforest --model lexical"
PHRASE_PAIRS = OWN_DATA / "phrase-pairs"


@pytest.fixture
def gold(corpora):
    return corpora / "multimwa" / "mtref-test.tsv"


@pytest.fixture
def parses(tmp_path):
    """The options that give the sample's own trees as parses."""
    pairs = read_spade(PHRASE_PAIRS)
    (tmp_path / "s.mrg").write_text("\n".join(pair.source.to_brackets() for pair in pairs))
    (tmp_path / "t.mrg").write_text("\n".join(pair.target.to_brackets() for pair in pairs))
    return "--forest-s", tmp_path / "s.mrg", "--forest-t", tmp_path / "t.mrg"


def test_the_suite_measures_every_corpus_that_is_there(rows, corpora, tmp_path):
    found = rows("all", "--data", corpora, "--results", tmp_path / "results.md", *LEXICAL)
    # Spelling finds "the", "owl", "rain" and "falls", so recall is 2/4 and 1, or 2/3 and 1 of sure links.
    assert found["MTRef test, sure + possible", OURS]["figures"]["recall"] == 75
    assert found["MTRef test, sure", OURS]["figures"]["recall"] == pytest.approx(250 / 3)
    assert found["MTRef test unseen, sure + possible", OURS]["figures"]["recall"] == 50
    assert found["MSR-RTE test", OURS]["figures"]["F1"] == 100
    assert found["iSTS images test", OURS]["figures"] == pytest.approx(
        {"F1": 200 / 3, "precision": 100, "recall": 50}
    )
    assert found["STS-B test", OURS]["figures"]["Pearson"] == pytest.approx(1)
    assert found["MCTB, mean", OURS]["items"] == 3
    assert found["paraphrased trees test", OURS]["figures"]["PSMR"] == pytest.approx(100 / 3)
    page = (tmp_path / "results.md").read_text()
    assert all(f"| {data} | {system} |" in page for data, system in found)


def test_without_corpora_the_own_sets_are_scored(cli, tmp_path, caplog):
    printed = cli("eval", "all", "--data", tmp_path / "none", *LEXICAL).stdout
    assert "ALIF" in printed and "split and merge (model-labelled)" in printed
    assert "make data" in caplog.text


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--only", "stsb", "wiki"], "stsb: this corpus is missing"),
        (["--only", "sts"], "unknown task 'sts'"),
        (["--only", "mctb", "--split", "dev"], "testing only"),
    ],
)
def test_a_task_asked_for_must_be_possible(cli, tmp_path, options, message):
    assert message in cli("eval", "all", "--data", tmp_path, *options, *LEXICAL, fails=True).stderr


def test_brackets_leave_out_words_the_sentence_and_nml():
    tree = Forest.from_brackets("(S (NP (NML (JJ red) (NN wine)) (NN stain)) (VP (VP (VBD came) (RP out))))")
    assert brackets(tree) == {(0, 3), (3, 5)}


def test_chunks_pair_up_when_either_is_well_covered():
    source, target = (
        ["a", "very", "big", "old", "owl", "hoots", "at", "dusk"],
        ["a", "dull", "grey", "wet", "day", "hoots", "dusk"],
    )
    pair = ChunkPair("1", source, target, [(0, 5), (5, 8)], [(0, 5), (5, 6), (6, 7)])
    alignment = Aligner("lexical").align(
        chunk_tree(source, pair.source_chunks), chunk_tree(target, pair.target_chunks)
    )
    assert (0, 0) in alignment.word_links
    assert list(chunk_pairs(alignment, pair)) == [((5, 8), (5, 6)), ((5, 8), (6, 7))]


def test_function_words_and_punctuation_are_not_content():
    alignment = Aligner("lexical").align("The owl hoots .", "The owl is very wise indeed, Kim .")
    assert linked_content_words([alignment]).counts.tolist() == [[2, 5]]


def test_gold_trees_given_as_parses_fill_all_three_rows_alike(rows, parses):
    gold, trees, forests = rows("spade", PHRASE_PAIRS, *parses, *LEXICAL).values()
    assert gold["figures"] == trees["figures"] == forests["figures"]
    assert gold["figures"]["PSMR"] == 100 and 30 < gold["figures"]["ALIF"] < 100


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [("Prices", "Costs", "s.mrg:3: sentence 3 must have"), ("\n", "\n(S (X a))\n", "59 sentences for 30")],
)
def test_parses_must_be_of_the_gold_sentences(cli, parses, old, new, message):
    parses[1].write_text(parses[1].read_text().replace(old, new))
    assert message in cli("eval", "spade", PHRASE_PAIRS, *parses, *LEXICAL, fails=True).stderr


def test_saved_output_scores_as_the_aligner_does(cli, rows, gold, tmp_path):
    cells = [line.split("\t") for line in gold.read_text().splitlines()]
    (tmp_path / "pairs.tsv").write_text("".join(f"{line[1]}\t{line[3]}\n" for line in cells))
    direct = [row["figures"] for row in rows("words", gold, *LEXICAL).values()]
    for format in ("pharaoh", "jsonl"):
        options = "--pairs", tmp_path / "pairs.tsv", "--tokenized", "--format", format
        cli("align", *options, "-o", tmp_path / "out", *LEXICAL)
        assert [row["figures"] for row in rows("score", gold, tmp_path / "out").values()] == direct


def test_a_pair_that_cannot_be_aligned_is_not_skipped(cli, tmp_path):
    (tmp_path / "gold").write_text(f"a\ta\t0-0\n{'a ' * 1001}\ta\t0-0\n")
    assert "pair 2 of" in cli("eval", "words", tmp_path / "gold", *LEXICAL, fails=True).stderr


def test_a_blank_line_is_a_pair_without_links_and_later_files_are_tested(rows, gold, tmp_path):
    (tmp_path / "a").write_text("\n0-1 1-2\n\n")
    (tmp_path / "b").write_text('{"word_links": [[0,0],[1,1],[2,2]]}\n\n{"word_links": [[0,1],[1,2]]}\n')
    found = rows("score", gold, tmp_path / "a", tmp_path / "b")
    a, b = (found["mtref-test.tsv, sure", str(tmp_path / name)] for name in "ab")
    assert (a["figures"]["F1"], a["p_value"], b["figures"]["F1"]) == (50, None, 100)
    assert 0.05 < b["p_value"] < 1 and a["signature"] != b["signature"]


def test_chunk_and_phrase_gold_score_100_against_themselves(rows, corpora, tmp_path):
    (tmp_path / "chunks").write_text("0-0 1-0 2-1\n")
    [chunks] = rows("score", corpora / "ists/test/STSint.testinput.images.wa", tmp_path / "chunks").values()
    records = [
        {
            "links": [{"source": a, "target": b} for a, b in links if a and b],
            "unaligned": {"source": [a for a, b in links if not b], "target": [b for a, b in links if not a]},
        }
        for [links] in (pair.span_layers for pair in read_spade(PHRASE_PAIRS))
    ]
    (tmp_path / "phrases").write_text("\n".join(map(json.dumps, records)))
    [phrases] = rows("score", PHRASE_PAIRS, tmp_path / "phrases", "--by", "span").values()
    assert set(chunks["figures"].values()) == set(phrases["figures"].values()) == {100}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("0-0\n", "out:1: has 1 predictions for 2"),
        ("0-0\n0-0\n0-0\n", "out:3: has 3 predictions for 2"),
        ("0-0\n2-0\n", "out:2: link 2-0 lies outside"),
        ('{"word_links": []}\n{"word_links": [1]}', "out:2: this is not a JSON record"),
        ("{}\n{}", "out:1: the record lacks 'word_links'"),
        ('{"format": 2}\n{}', "out:1: the record has format 2"),
        ('{"source": {"tokens": ["a"]}}\n{}', "--tokenized"),
    ],
)
def test_bad_predictions(cli, gold, tmp_path, text, message):
    (tmp_path / "out").write_text(text)
    assert message in cli("eval", "score", gold, tmp_path / "out", fails=True).stderr


def test_the_grid_equals_aligning_afresh_at_each_point():
    aligner, goal = Aligner("lexical"), tuning.read_goal(PHRASE_PAIRS, None, gold_trees=True)
    axes = [0.05, 0.2, 0.4], [0.0, 0.3]
    surface = tuning.search(aligner, tuning.encode(Run(aligner), goal), goal, *axes)
    afresh = [
        [
            goal.measure(Aligner("lexical", null_cost=a, structure_weight=b).align_batch(goal.pairs))
            for b in axes[1]
        ]
        for a in axes[0]
    ]
    assert surface.values.tolist() == afresh
    assert len(np.unique(afresh)) == 3


def test_the_middle_of_a_plateau_wins():
    surface = tuning.Surface([0.1, 0.2, 0.3, 0.4], [0.0], np.array([[1], [5], [5], [5]]))
    assert surface.best() == (0.3, 0.0, 5)


def test_tuned_settings_give_the_figure_that_tune_printed(cli, rows, tmp_path):
    saved, plot = tmp_path / "tuned.json", tmp_path / "surface.svg"
    options = "--gold-trees", "--steps", 5, "--structure-weight", 0.25, "-o", saved, "--plot", plot
    printed = cli("tune", PHRASE_PAIRS, *options, *LEXICAL).stdout
    before, best = (float(line.split()[0]) for line in printed.splitlines()[1:])
    gold_trees, *_ = rows("spade", PHRASE_PAIRS, "--settings", saved).values()
    assert gold_trees["figures"]["ALIF"] == pytest.approx(best, abs=0.005) and best > before
    assert Settings.load(saved).structure_weight == 0.25
    assert "<svg" in plot.read_text()


def test_the_objective_must_suit_the_gold(cli, gold):
    assert "SPADE's layout" in cli("tune", gold, "--objective", "alif", *LEXICAL, fails=True).stderr
    assert "word links" in cli("tune", PHRASE_PAIRS, "--objective", "word-f1", *LEXICAL, fails=True).stderr
