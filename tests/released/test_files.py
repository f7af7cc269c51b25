"""Files stored by a released version open whole."""

import json
from pathlib import Path

from click.testing import CliRunner

from numforest import Aligner, Settings
from numforest.cli import main
from numforest.edits import Classifier
from numforest.formats.results import read_results
from tests.edits.corpus import labelled_pairs

FILES = Path(__file__).parent / "files"


def test_results_are_read_as_stored():
    stored = [json.loads(line) for line in (FILES / "results.jsonl").read_text().splitlines()]
    assert list(read_results(FILES / "results.jsonl")) == stored
    assert [record["status"] for record in stored] == ["ok", "ok", "error"]


def test_results_can_be_viewed_and_counted():
    page, table = (
        CliRunner().invoke(main, [command, str(FILES / "results.jsonl")]) for command in ("view", "phrases")
    )
    assert page.exit_code == 0 and "Bees do not hum." in page.stdout
    assert table.exit_code == 0 and "fee\tcharge\t1" in table.stdout


def test_settings_still_apply():
    assert Settings.load(FILES / "settings.json") == Settings(
        "lexical", null_cost=0.25, structure_weight=0.25
    )
    assert Aligner(settings=FILES / "settings.json").null_cost == 0.25


def test_a_classifier_still_decides():
    pairs = labelled_pairs()
    decisions = Classifier.load(FILES / "classifier.json").predict_many(pairs)
    assert [decision.label for decision in decisions] == [pair.label for pair in pairs]
