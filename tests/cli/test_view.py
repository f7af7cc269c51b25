import csv
import json

import pytest
from click.testing import CliRunner

from numforest.cli import main
from numforest.view.svg import draw
from tests.view.documents import terms_of_sale
from tests.view.records import failed, painter, word_for_word


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(command, records, *arguments):
        (tmp_path / "results.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
        return CliRunner().invoke(main, [command, "results.jsonl", *arguments], catch_exceptions=False)

    return run


def test_rewordings_are_counted(run):
    records = [word_for_word("Big 5", "Large 6"), painter(), failed(), painter(), painter()]
    records += [word_for_word("big", "large")] * 3
    records[1]["changes"][3]["score"] = 0.45
    assert run("phrases", records).stdout.splitlines() == [
        "source\ttarget\tcount\tmean_score\tsource_label\ttarget_label\tflags",
        "big\tlarge\t4\t0.75\tX\tX\t",
        "passed away\tdied\t3\t0.65\tVP\tVBD\t",
        "5\t6\t1\t0.75\tX\tX\tnumber",
    ]
    assert len(run("phrases", records, "--min-count", "4").stdout.splitlines()) == 2


@pytest.mark.parametrize(("name", "delimiter"), [("table.tsv", "\t"), ("table.csv", ",")])
def test_no_cell_is_a_formula(run, tmp_path, name, delimiter):
    cells = ["=1+1", "+A1", "-2", "@SUM(A1)", "\t=1", '"=1"', "a\n=1", "a,b"]
    run("phrases", [word_for_word([cell], ["word"]) for cell in cells], "-o", name)
    _, *rows = csv.reader((tmp_path / name).read_text().splitlines(), delimiter=delimiter)
    assert {row[0] for row in rows} == {"'=1+1", "'+A1", "'-2", "'@SUM(A1)", "'=1", '"=1"', "a =1", "a,b"}


def test_a_page_needs_only_the_fixed_keys(run):
    record = painter()
    del record["source"]["overruled"]
    page = run("view", [record]).stdout
    assert "<title>results.jsonl</title>" in page and '"reworded",[3,5],[3,4]' in page


def test_one_pair_as_svg(run, tmp_path):
    records = [painter(id="a"), word_for_word("Bees hum", "Bees buzz", id="b")]
    assert "choose one with --pair" in run("view", records, "-o", "pair.svg").stderr
    assert "no pair has the id 'c'" in run("view", records, "--pair", "c").stderr
    assert run("view", records, "--pair", "b", "-o", "pair.svg").exit_code == 0
    assert ">buzz</text>" in (tmp_path / "pair.svg").read_text()


def test_saved_documents_are_shown_and_their_rewordings_counted(run):
    assert "Disputes go to Leeds" in run("view", [terms_of_sale()]).stdout
    assert "Fees\tCharges\t1" in run("phrases", [terms_of_sale()]).stdout
    assert "not a diff; write a page" in run("view", [terms_of_sale()], "-o", "pair.svg").stderr


def test_the_compact_picture(run, tmp_path):
    assert "--compact is for a picture" in run("view", [painter()], "--compact").stderr
    run("view", [painter()], "--compact", "-o", "pair.SVG")
    assert (tmp_path / "pair.SVG").read_text() == draw(painter(), compact=True) != draw(painter())


@pytest.mark.parametrize("name", ["x.pdf", "x.PNG", "x.json", "x.docx"])
def test_a_name_that_promises_another_format_is_refused(run, tmp_path, name):
    result = run("view", [painter()], "-o", name)
    assert result.exit_code == 1 and ".html" in result.stderr and ".svg" in result.stderr
    assert not (tmp_path / name).exists()


@pytest.mark.parametrize("command", ["view", "phrases"])
@pytest.mark.parametrize(
    "damage",
    [{"tree": "(S (N a)"}, {"tree": "(S (N a))"}, {"overruled": [3]}, {"offsets": []}],
    ids=str,
)
def test_a_damaged_record_leaves_the_old_output(run, tmp_path, command, damage):
    (tmp_path / "out").write_text("old")
    record = painter()
    record["source"] |= damage
    result = run(command, [painter(), record], "-o", "out")
    assert result.exit_code == 1 and result.stderr.startswith("Error: results.jsonl")
    assert (tmp_path / "out").read_text() == "old"
