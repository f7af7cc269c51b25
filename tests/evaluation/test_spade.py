import re
import shutil

import pytest

from numforest.datasets.spade import read_spade, with_nulls
from numforest.errors import InputError
from numforest.evaluation.metrics import alif
from numforest.evaluation.phrase_scores import score_phrases

FOLDERS = {"dev": "SPADE/dev", "test": "SPADE/test", "ESPADA": "ESPADA"}


def write_pair(folder, source_marks, target_marks):
    """Write "ha ha" against "ha ha", with the attributes of each root and its two leaves."""
    for side, (root, left, right) in (("s", source_marks), ("t", target_marks)):
        (folder / f"{side}-7.xml").write_text(
            f'<sentence parse_status="success"><cons id="c0" {root}><cons id="c1" {left}><tok>ha</tok></cons>'
            f'<cons id="c2" {right}><tok>ha</tok></cons></cons></sentence>'
        )


def test_gold_is_the_union_of_both_files_and_many_to_many(tmp_path):
    write_pair(tmp_path, ['pa1="c0"', 'pa1="c1 c2"', 'pa1="-1"'], ['pa1="c0 c2"', 'pa1="c1"', 'pa1="c1"'])
    [pair] = read_spade(tmp_path)
    whole, left, right = (0, 2), (0, 1), (1, 2)
    assert pair.span_layers == [{(whole, whole), (left, left), (left, right), (right, None), (right, whole)}]


def test_the_wrong_copy_of_a_word_is_right_by_text_only(tmp_path):
    write_pair(tmp_path, *[['pa1="c0"', 'pa1="c1"', 'pa1="c2"']] * 2)
    crossed = [{((0, 2), (0, 2)), ((0, 1), (1, 2)), ((1, 2), (0, 1))}]
    assert score_phrases(crossed, read_spade(tmp_path), "text").value == 100
    assert score_phrases(crossed, read_spade(tmp_path), "span").value == pytest.approx(100 / 3)


def test_every_unlinked_node_gets_a_null_link():
    assert with_nulls([(0, 1)], 2, 3) == [(0, 1), (1, None), (None, 0), (None, 2)]


@pytest.mark.parametrize(
    ("marks", "message"), [("", "lack the attribute pa1"), ('pa1="c9"', "s-7.xml:1: pa1 of c1 names 'c9'")]
)
def test_bad_gold(tmp_path, marks, message):
    write_pair(tmp_path, [marks] * 3, [""] * 3)
    with pytest.raises(InputError, match=message):
        read_spade(tmp_path)


def test_half_a_pair_is_not_skipped(tmp_path, cli):
    write_pair(tmp_path, *[['pa1="c0"'] * 3] * 2)
    shutil.copy(tmp_path / "t-7.xml", tmp_path / "t-8.xml")
    assert "s-8.xml" in cli("eval", "spade", tmp_path, "--model", "lexical", fails=True).stderr


def test_annotator_one_as_a_system_gives_the_recorded_counts_and_figures(shared):
    sample = shared / "data" / "spade-sample"
    table = re.findall(r"^\| (\w+) \| (text|span|id) \| (.*) \|$", (sample / "SOURCE.md").read_text(), re.M)
    assert len(table) == 12
    for name, by, cells in table:
        folders = FOLDERS.values() if name == "All" else [FOLDERS[name]]
        pairs = [pair for folder in folders for pair in read_spade(sample / "data" / folder)]
        if by == "id":
            score = alif([pair.layers[0] for pair in pairs], [pair.layers for pair in pairs])
        else:
            score = score_phrases([pair.span_layers[0] for pair in pairs], pairs, by)
        *counts, recall, precision, f1 = map(float, re.findall(r"[\d.]+", cells))
        assert score.counts.sum(axis=0).tolist() == counts[:4] + counts[8:] + counts[4:8]
        assert score.figures == pytest.approx({"ALIF": f1, "ALIR": recall, "ALIP": precision}, abs=0.005)
