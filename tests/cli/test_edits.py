import json

import pytest
from click.testing import CliRunner

from numforest.cli import main
from tests.edits.corpus import clause, conllu, dat, labelled_pairs, trec
from tests.edits.naive import tree_of


def run(*arguments, code=0, stdin=None):
    result = CliRunner().invoke(main, list(map(str, arguments)), input=stdin, catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result.stderr if code else result.stdout


def records(text):
    return [json.loads(line) for line in text.splitlines()]


@pytest.fixture
def files(write):
    pairs = labelled_pairs()
    return [write(conllu(pair[side] for pair in pairs), f"{side}.conllu") for side in (0, 1)]


def test_edits_of_two_files(files):
    shown = run("edits", *files).split("\n\n")
    assert shown[0].endswith("no edits")
    assert shown[2].splitlines() == [
        "pair 2",
        "from the otter found a plum",
        "to   the otter saw a plum",
        "  1  RELABEL-NODE   find/VBD -> see/VBD",
    ]
    assert run("edits", files[0], "-", "--jobs", 1, stdin=files[1].read_text()) == "\n\n".join(shown)


def test_a_search_at_its_limit_is_flagged_and_the_rest_go_on(files):
    found = records(run("edits", *files, "--format", "jsonl", "--max-steps", 1))
    assert [record["found"] for record in found] == [True, False] * 12
    assert found[2]["edits"][0]["op"] == "RELABEL-NODE"


def test_edits_of_text(english, write):
    table = write("The old dog slept.\tThe dog slept.\n")
    shown = run("edits", "The old dog slept.", "The dog slept.")
    assert "DELETE-LEAF    old/JJ" in shown
    assert run("edits", "--pairs", table) == shown


def test_words_cannot_act_on_the_terminal(write):
    trees = [write(conllu([tree_of(f"{word}/NN/root/0")]), word[-1]) for word in ("\x1b]0;x\x07a", "b")]
    assert run("edits", *trees).replace("\n", "").isprintable()


def test_mistakes_get_a_message(files):
    assert "b.conllu: there is no such file" in run("edits", "a b", "b.conllu", code=1)
    assert "there is no such file" in run("edits", files[0], "Rain fell.", code=1)
    assert "two files of trees" in run("edits", code=2)
    assert "only one input" in run("edits", "-", "-", code=2)
    assert "names an input" in run("edits", *files, "-o", files[0], code=1)
    assert "need --labels" in run("classify", "train", *files, "--task", "answers", "-o", "unused", code=2)


def test_train_evaluate_apply_and_rank(files, write, tmp_path):
    model, labels = tmp_path / "model.json", write("1\n0\n" * 12, "labels")
    run(
        "classify",
        "train",
        *files,
        "--labels",
        labels,
        "--task",
        "answers",
        "--model",
        "lexical",
        "-o",
        model,
    )
    questions = write(trec(labelled_pairs()[::-1]))
    (row,) = json.loads(run("classify", "eval", model, questions, "--json"))["rows"]
    assert (row["items"], row["figures"]) == (12, {"MAP": 1, "MRR": 1, "% no sequence": 0})
    assert [line.split("\t")[1] for line in run("classify", "apply", model, *files).splitlines()] == [
        "yes",
        "no",
    ] * 12
    ranking = records(run("classify", "rank", model, questions, "--format", "jsonl"))
    assert [(record["id"], record["rank"]) for record in ranking[:2]] == [("q0-1", 1), ("q0-0", 2)]


def test_an_explanation_adds_up(write, tmp_path):
    model = tmp_path / "model.json"
    run(
        "classify",
        "train",
        write(dat(labelled_pairs())),
        "--task",
        "entailment",
        "--features",
        "edits",
        "-o",
        model,
    )
    sides = [write(conllu([clause("goat", verb, "fence")]), verb) for verb in ("ate", "broke")]
    (record,) = records(run("classify", "apply", model, *sides, "--explain", "--format", "jsonl"))
    shown = run("classify", "apply", model, *sides, "--explain").splitlines()[1:]
    log_odds = record["intercept"] + sum(reason["effect"] for reason in record["reasons"])
    assert len(record["reasons"]) == 33
    assert sum(float(line.split()[0]) for line in shown) == pytest.approx(log_odds, abs=0.06)
