"""Tables as spreadsheets, pandas and R really save them."""

import io
import sys
import tracemalloc
import zipfile

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from numforest.errors import InputError, TooLargeError
from numforest.tables import binary, pairs
from numforest.tables.headings import find_columns
from numforest.tables.pairs import Layout, read_pairs, read_parallel
from tests.tables.test_pairs import PAIRS, fuzz, sides, table

QUOTED = [
    ('He said "no".', "He refused."),
    ("Line one.\nLine two.", '"Go."'),
    ("A\ttab.", " Zoë’s café – £5"),
]
PLAIN = [("A cat sat.", "A dog ran.")]


def frame(rows, columns=("source", "target")):
    return pd.DataFrame(rows, columns=columns)


@pytest.mark.parametrize("n_plain", [0, 1500])
@pytest.mark.parametrize("columns", [("source", "target"), None])
@pytest.mark.parametrize(
    "options",
    [
        {"sep": "\t"},
        {"sep": "\t", "index": False},
        {"sep": "\t", "index": False, "quoting": 1},
        {"sep": "\t", "index": False, "encoding": "utf-16", "lineterminator": "\r\n"},
        {"sep": ";", "index": False, "encoding": "cp1252", "lineterminator": "\r\n"},
    ],
    ids=str,
)
def test_cells_are_read_as_typed(tmp_path, options, columns, n_plain):
    rows = PLAIN * n_plain + QUOTED
    frame(rows, columns).to_csv(tmp_path / "pairs.txt", **options)
    if options["sep"] == ";":
        rows[-1] = (rows[-1][0], rows[-1][1].strip())
    assert sides(read_pairs(tmp_path / "pairs.txt")) == rows


@fuzz
@given(
    st.lists(st.tuples(*[st.text('ab ,"\n', max_size=8).map("It {}.".format)] * 2), min_size=1, max_size=4)
)
def test_any_quoted_tsv_is_read_back(tmp_path_factory, rows):
    path = tmp_path_factory.getbasetemp() / "quoted.tsv"
    path.write_text(table([("source", "target"), *rows], delimiter="\t"))
    assert sides(read_pairs(path)) == rows


def test_raw_quotes_stay_text(write):
    rows = [
        ('"Go."', '"Stop, now."'),
        ('"Go," he said.', 'He said "go'),
        ('"Never', 'closed"'),
        ("Fine.", '""'),
    ]
    assert sides(read_pairs(write("".join(f"{s}\t{t}\n" for s, t in rows)))) == rows


def test_the_public_corpora_keep_their_quotes_and_columns(shared):
    for name, skipped, source in (
        ("msrp/msr_paraphrase_train.txt", 1, 3),
        ("stsb/sts-dev.csv", 0, 5),
        ("stsb/sts-test.csv", 0, 5),
        ("stsb/sts-train.csv", 0, 5),
    ):
        lines = (shared / "data" / name).read_text(encoding="utf-8-sig").split("\n")[skipped:-1]
        layout = Layout(columns={"source": str(source + 1), "target": str(source + 2)})
        expected = [tuple(line.split("\t")[source : source + 2]) for line in lines]
        assert sides(read_pairs(shared / "data" / name, layout)) == expected


@pytest.mark.parametrize("header", ["", "genre\tscore\tsentence1\tsentence2\n"])
def test_named_columns_are_read_in_rows_that_have_further_ones(write, header):
    row = "news\t4.5\tA cat sat.\tA dog ran."
    rows = [row, row, row, f"{row}\tsite.org\tCC-BY", row.replace(" ", "\t", 1), row.replace(" ", "\t", 2)]
    layout = Layout() if header else Layout(columns={"source": "3", "target": "4"})
    *good, one_stray, two_strays = read_pairs(write(header + "\n".join(rows), "sts.csv"), layout)
    assert sides(good) == PLAIN * 4
    assert "found 5" in one_stray.problem and "found 6" in two_strays.problem


@pytest.mark.parametrize("separator", [" ", "\t", ","])
def test_r_puts_a_backslash_before_a_quote(write, separator):
    lines = ['"source"|"target"', r'"1"|"He said \"no\" twice."|"A 5\""', r'"2"|"In C:\dir."|"There."']
    read = read_pairs(write("\n".join(lines).replace("|", separator)))
    assert sides(read) == [('He said "no" twice.', 'A 5"'), (r"In C:\dir.", "There.")]


def test_a_cell_may_hold_a_document(write):
    document = 'It said "yes".\n\n' * 20_000
    for separator in ",\t":
        path = write(table([("old", "new"), (document, "Short.")], delimiter=separator))
        assert sides(read_pairs(path)) == [(document, "Short.")]


@pytest.mark.parametrize("row", ["A cat.\t{}\n", "A cat.,{}\n", '{{"source": "A cat.", "target": "{}"}}\n'])
def test_a_line_past_the_limit_is_not_held(write, monkeypatch, row):
    monkeypatch.setattr(pairs, "MAX_ROW_CHARACTERS", 50_000)
    path = write(row.format("A dog.") + row.format("word " * 1_000_000) + row.format("A dog."))
    tracemalloc.start()
    tables = list(read_pairs(path)), list(read_parallel(path, path))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1_000_000
    for before, long, after in tables:
        assert "longer than the limit" in long.problem and len(long.source) < 300
        assert not before.problem and not after.problem


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def test_a_workbook_is_read_with_its_row_numbers(tmp_path):
    rows = [[], [None, "My corpus"], [None, "ID", "Target", "Source"], *([None, 7, t, s] for s, t in QUOTED)]
    read = list(read_pairs(workbook(tmp_path / "pairs.xlsx", Notes=[["Made in May"]], Data=rows)))
    assert sides(read) == QUOTED
    assert (read[0].id, read[0].line) == ("7", 4)
    assert sides(read_pairs(workbook(tmp_path / "bare", Data=PAIRS))) == PAIRS


def test_a_doubtful_workbook_is_refused(tmp_path, monkeypatch):
    path = workbook(tmp_path / "pairs.xlsx", Train=PAIRS, Test=PAIRS)
    with pytest.raises(InputError, match="'Train' or 'Test'"):
        list(read_pairs(path))
    (tmp_path / "cut.xlsx").write_bytes(path.read_bytes()[:2000])
    with pytest.raises(InputError, match=r"cut\.xlsx: this is no workbook"):
        list(read_pairs(tmp_path / "cut.xlsx"))
    monkeypatch.setattr(binary, "MAX_WORKBOOK_BYTES", 100)
    with pytest.raises(TooLargeError):
        list(read_pairs(path))


def test_a_stray_cell_far_down_costs_no_memory_for_the_rows_between(tmp_path):
    path = workbook(tmp_path / "pairs.xlsx", Data=[("source", "target"), *PAIRS])
    book = openpyxl.load_workbook(path)
    book["Data"]["J50000"] = "stray"
    book.save(path)
    tracemalloc.start()
    *read, stray = read_pairs(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (sides(read), stray.line) == (PAIRS, 50_000) and peak < 2_000_000


def write_xlsx(path, stray_row, stray_column, stray):
    book = openpyxl.load_workbook(workbook(path, Data=[("source", "target"), *PAIRS]))
    book["Data"].cell(stray_row, stray_column, stray).number_format = "0.0"
    book.save(path)


def write_ods(path, stray_row, stray_column, stray):
    def row(texts, after_rows=0, after_columns=0):
        cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
        above = f'<table:table-row table:number-rows-repeated="{after_rows}"/>' * bool(after_rows)
        left = f'<table:table-cell table:number-columns-repeated="{after_columns}"/>' * bool(after_columns)
        return f"{above}<table:table-row>{left}{''.join(map(cell.format, texts))}</table:table-row>"

    rows = [row(texts) for texts in [("source", "target"), *PAIRS]]
    rows.append(row([stray] if stray else [], stray_row - len(rows) - 1, stray_column - 1))
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr("content.xml", f'<table:table table:name="Data">{"".join(rows)}</table:table>')


@pytest.mark.parametrize("write_book", [write_xlsx, write_ods])
def test_a_sheet_that_spans_far_more_than_it_fills_is_refused_before_it_is_loaded(tmp_path, write_book):
    write_book(path := tmp_path / "pairs.xlsx", 100_000, 703, "stray")
    with pytest.raises(TooLargeError, match="row 100,000 and column 703"):
        list(read_pairs(path))
    write_book(path, 100_000, 703, None)  # Formatting alone takes no room.
    assert sides(read_pairs(path)) == PAIRS


def test_any_damage_to_a_workbooks_index_is_named(tmp_path):
    whole = workbook(tmp_path / "pairs.xlsx", Data=PAIRS).read_bytes()
    last_entry = whole.rindex(b"PK\x01\x02")
    for place in range(last_entry, len(whole)):
        (tmp_path / "pairs.xlsx").write_bytes(whole[:place] + b"\xff" + whole[place + 1 :])
        try:
            assert sides(read_pairs(tmp_path / "pairs.xlsx")) == PAIRS
        except InputError as error:
            assert "pairs.xlsx" in str(error)


def test_parquet_holds_texts_tokens_and_nulls(tmp_path):
    frame(QUOTED, ("first", "second")).to_parquet(path := tmp_path / "pairs.parquet")
    assert sides(read_pairs(path)) == QUOTED
    frame([(3, ["a", "b"], "c d"), (4, ["e"], None)], ("id", "source", "target")).to_parquet(path)
    tokens, null = read_pairs(path)
    assert tokens[:3] == ("3", ["a", "b"], "c d")
    assert (null.id, null.problem) == ("4", '"target" is missing or null')
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(InputError, match="not a whole Parquet file"):
        list(read_pairs(path))


@pytest.mark.parametrize("method", ["to_excel", "to_parquet"])
def test_a_binary_table_may_come_through_a_pipe(monkeypatch, method):
    getattr(frame(PAIRS), method)(content := io.BytesIO())
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content.getvalue())))
    assert sides(read_pairs("-")) == PAIRS


@pytest.mark.parametrize(
    ("member", "name"),
    [("word/document.xml", "Word document"), ("xl/workbook.bin", "xlsb"), ("a.txt", r"\.zip file")],
)
def test_other_archives_are_refused_by_name(tmp_path, member, name):
    with zipfile.ZipFile(tmp_path / "pairs.xlsx", "w") as archive:
        archive.writestr(member, "text")
    with pytest.raises(InputError, match=name):
        list(read_pairs(tmp_path / "pairs.xlsx"))


def test_columns_are_found_for_any_values():
    sample = [(1, None, "A cat.", ["A", "dog"])]
    assert find_columns(["id", "note", "premise", "hypothesis"], sample) == {
        "id": 0,
        "source": 2,
        "target": 3,
    }
    assert find_columns(list("wxyz"), sample, {"source": "z", "target": "3"}) == {"source": 3, "target": 2}
