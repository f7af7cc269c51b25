import json

import pytest

from numforest import Aligner, Alignment, InputError
from numforest.formats.results import read_results


@pytest.fixture(scope="module")
def record():
    return Aligner("lexical").align("Snow fell, and shops shut.", "Snow fell.").to_dict()


def test_records_are_read_back(tmp_path, record):
    records = [record, Alignment.failed("1", "too long", "some text").to_dict()]
    (tmp_path / "out.jsonl").write_text("\n\n".join(map(json.dumps, records)))
    assert list(read_results(tmp_path / "out.jsonl")) == records


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 2}, "format 2"),
        ({"status": "<b>"}, "status"),
        ({"similarity": float("nan")}, "similarity"),
        ({"similarity": "high"}, "not a whole record"),
        ({"source": {}}, "lacks 'text'"),
        ({"id": "\ud800"}, "not a whole record"),
        ({"links": [{"source": [0, 99], "target": [0, 1], "score": 1, "compositional": True}]}, "links"),
        ({"unaligned": {"source": [[0.5, 1]], "target": []}}, "unaligned"),
        ({"word_links": [[0, -1]], "word_scores": [1]}, "word_links"),
        ({"word_scores": []}, "word_scores"),
        ({"changes": []}, "changes"),
    ],
)
def test_a_wrong_record_is_refused_with_its_line(tmp_path, record, change, message):
    (tmp_path / "out.jsonl").write_text(json.dumps(record) + "\n" + json.dumps(record | change))
    with pytest.raises(InputError, match=f"out.jsonl:2: .*{message}"):
        list(read_results(tmp_path / "out.jsonl"))


@pytest.mark.parametrize("content", ["", "0-0 1-1", "[]", '{"source": "a"}', '{"format": 1, "id', "[" * 9999])
def test_other_files_are_refused(tmp_path, content):
    (tmp_path / "out.jsonl").write_text(content)
    with pytest.raises(InputError, match=r"no results|--format jsonl"):
        list(read_results(tmp_path / "out.jsonl"))
