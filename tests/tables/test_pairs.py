import csv
import gzip
import io
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from numforest.errors import InputError
from numforest.tables.pairs import Layout, read_pairs, read_parallel

PAIRS = [
    ("He passed away, sadly.", "He died."),
    ("Zoë paid 1,500 for it; that was cheap.", "It was a bargain"),
    ("Bees hum", "Bees buzz"),
]
TSV = "".join(f"{source}\t{target}\n" for source, target in PAIRS)
fuzz = settings(max_examples=150, derandomize=True, deadline=None, database=None)


def table(rows, **dialect):
    stream = io.StringIO()
    csv.writer(stream, **dialect).writerows(rows)
    return stream.getvalue()


def jsonl(*objects):
    return "".join(json.dumps(item) + "\n" for item in objects)


@pytest.fixture(scope="module")
def save(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pairs")

    def save(content, name="pairs.txt"):
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return folder / name

    return save


def sides(pairs):
    return [pair.problem or (pair.source, pair.target) for pair in pairs]


SAME_CONTENT = {
    "tsv": TSV,
    "no last line end": TSV.rstrip(),
    "crlf and bom": "\ufeff" + TSV.replace("\n", "\r\n"),
    "bare cr": TSV.replace("\n", "\r"),
    "blank lines": "\n" * 300 + TSV.replace("\n", "\n \n\t\n"),
    "trailing tabs": TSV.replace("\n", "\t\t\n"),
    "header": "source\ttarget\n" + TSV,
    "header in other words": "\ufeffSentence 1\t SENTENCE_2 \n" + TSV,
    "title": "My corpus\t\n\nsource\ttarget\n" + TSV,
    "title with a comma": "Export, May\n" + table([("src", "tgt"), *PAIRS], delimiter=";"),
    "concatenated": "\ufeffsource\ttarget\n".join(["", *TSV.splitlines(keepends=True)]),
    "target first": table([("Target text", "Source text"), *(pair[::-1] for pair in PAIRS)]),
    "more columns": table([("", "note", "source", "target", "score"), *((7, "a b", *p, "") for p in PAIRS)]),
    "score without a header": TSV.replace("\n", "\t0.5\n"),
    "pipes": TSV.replace("\t", " ||| "),
    "csv": table(PAIRS),
    "csv with spaces": "source, target\n" + "".join(f'"{s}", "{t}"\n' for s, t in PAIRS),
    "semicolons": table(PAIRS, delimiter=";"),
    "excel's sep line": "sep=;\n" + table(PAIRS, delimiter=";"),
    "quoted tsv": table([("source", "target"), *PAIRS], delimiter="\t", quoting=csv.QUOTE_ALL),
    "old and new": "old\tnew\n" + TSV,
    "pandas' numbers": table([(0, 1), *PAIRS]),
    "pandas' numbers and index": table([("", 0, 1), *((n, *pair) for n, pair in enumerate(PAIRS))]),
    "R's names": "V1\tV2\n" + TSV,
    "R's write.table": '"source" "target"\n'
    + "".join(f'"{n}" "{s}" "{t}"\n' for n, (s, t) in enumerate(PAIRS, 1)),
    "R's row names": "source\ttarget\n" + "".join(f"{n}\t{s}\t{t}\n" for n, (s, t) in enumerate(PAIRS, 1)),
    "a site and a label": table(
        [("sentence1", "sentence2", "source", "target"), *((*p, "news", 1) for p in PAIRS)]
    ),
    "the same in jsonl": jsonl(*({"source": "news", "target": 1, "s1": s, "s2": t} for s, t in PAIRS)),
    "joined the other way round": table(
        [("source", "target"), PAIRS[0], ("Target", "Source"), *(p[::-1] for p in PAIRS[1:])]
    ),
    "joined under other names": table(
        [("src", "tgt"), PAIRS[0], ("n", "new", "old"), *((1, t, s) for s, t in PAIRS[1:])]
    ),
    "csv with cr": table([("source", "target"), *PAIRS], lineterminator="\r") + "\n",
    "excel's tabs": 'source\ttarget\n"He passed away, sadly."'
    + TSV[TSV.index("\t") :].replace(
        "Zoë paid 1,500 for it; that was cheap.", '"Zoë paid 1,500 for it; that was cheap."'
    ),
    "jsonl": jsonl(*({"source": s, "target": t} for s, t in PAIRS)).replace("\n", "\n\n"),
    "jsonl in other words": jsonl(*({"Hypothesis": t, "Premise": s, "n": 1} for s, t in PAIRS)),
}


@pytest.mark.parametrize("name", ["pairs.txt", "pairs.csv", "pairs.tsv.gz"])
@pytest.mark.parametrize("form", SAME_CONTENT)
def test_every_way_of_saving_gives_the_same_pairs(save, form, name):
    data = SAME_CONTENT[form].encode()
    pairs = list(read_pairs(save(gzip.compress(data) if name.endswith(".gz") else data, name)))
    assert sides(pairs) == PAIRS
    assert [pair.id for pair in pairs] == ["0", "1", "2"]


@pytest.mark.parametrize(
    "content",
    [
        "ID\tsource\ttarget\nx\tA cat.\tA dog.\ny\tIt ran.\tIt sat.\n",
        "x\tA cat.\tA dog.\ny\tIt ran.\tIt sat.\n",
        jsonl({"id": "x", "source": "A cat.", "target": "A dog."}, {"id": "y", "source": "", "target": ""}),
    ],
)
def test_ids_are_kept(save, content):
    pairs = list(read_pairs(save(content)))
    assert [pair.id for pair in pairs] == ["x", "y"]
    assert sides(pairs)[0] == ("A cat.", "A dog.")


def test_columns_are_chosen_by_heading_number_or_key(save):
    rows = "k1\tOne cat.\tTwo cats.\tNo cat.\n"
    named = Layout(columns={"source": "C", "target": "2", "id": "key"})
    numbered = Layout(columns={"source": "4", "target": "2", "id": "1"})
    for content, layout in [
        ("key\ta\tb\tc\n" + rows, named),
        (rows, numbered),
        ("Title\nw\tx\ty\tz\n" + rows, Layout(header=True, columns=numbered.columns)),
        (
            jsonl({"key": "k1", "a": "One cat.", "c": "No cat."}),
            Layout(columns={"source": "c", "target": "a", "id": "key"}),
        ),
    ]:
        assert [pair[:3] for pair in read_pairs(save(content), layout)] == [("k1", "No cat.", "One cat.")]


@pytest.mark.parametrize(
    "content",
    [
        "Quality\t#1 ID\t#1 String\t#2 String\n1\t70\tA cat.\tA dog.\n",
        "1\tA cat.\tA dog.\n",
        jsonl({"source": "A cat.", "target": "A dog.", "label": 1}),
    ],
)
def test_callers_can_ask_for_more_columns(save, content):
    (pair,) = read_pairs(save(content), extra={"label": ["label", "quality"]})
    assert (pair.id, pair.source, pair.target, pair.extra) == ("0", "A cat.", "A dog.", ("1",))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no pairs"),
        ("source\ttarget\n", "no pairs"),
        ("sep=;\n", "no pairs"),
        ("Yes, he did.\nNo, she did not.\n", "--text-s"),
        ("Yes, he did.; He did.\nNo, she did not.; She did not.\n", "--input-format"),
        ("1\tA cat. ||| A dog.\n", "could be tsv or pipes"),
        ("p1\tA cat sat.\np2\tA dog ran.\n", "--source-column"),
        ("A cat.\tA dog.\tA bird.\n", "--source-column"),
        ("tea\tis ready\ttea is ready\n", "--source-column"),
        ("English text\tSimple English\n" + TSV, "--header or --no-header"),
        ("Links\tRechts\nA cat sat down.\tA cat sat.\nThanks.\tThank you.\n", "--header or --no-header"),
        ("My corpus\t\n" + TSV, ":1: this could be a title"),
        ("source\ttarget\n" + TSV.rstrip() + "target\tsource\n" + TSV, ":4: a header is joined"),
        ("Draft 1\tDraft 2\n" + TSV, "--header or --no-header"),
        (
            "s1,s2,source,target\nA cat.,A dog.,BBC News,no match\n",
            "'source' and 'target' or in 's1' and 's2'",
        ),
        ("first,second,source,target\nA cat.,A dog.,news,1\n", "or in 'first' and 'second'"),
        (TSV * 10 + "target\tsource\n" + TSV, ":31: .* header of another table"),
        ("foo\tbar\tbaz\n" + TSV.replace("\n", "\t1\n"), "--header or --no-header"),
        ("A cat.\tA dog.\nsource\ttarget\n" + TSV, ":1: this could be a pair or a title"),
        ("source\ttarget\ttarget\na\tb\tc\n", "two columns could be the target"),
        (jsonl({"text": "A cat."}), r"the keys are \['text'\]"),
        ('[{"source": "a", "target": "b"}]', "one JSON value"),
    ],
)
@pytest.mark.parametrize("name", ["pairs.txt", "pairs.csv"])
def test_a_doubtful_file_is_refused_with_the_cause(save, content, message, name):
    with pytest.raises(InputError, match=message) as caught:
        list(read_pairs(save(content, name)))
    assert name in str(caught.value)


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"source": "nope"}, "no column 'nope'"),
        ({"source": "3"}, "from 1 to 2"),
        ({"source": "0"}, "from 1 to 2"),
        ({"source": "2"}, "the same column"),
    ],
)
def test_a_wrong_choice_of_column_is_refused(save, columns, message):
    with pytest.raises(InputError, match=message):
        list(read_pairs(save("source\ttarget\n" + TSV), Layout(columns=columns)))


@pytest.mark.parametrize(
    ("content", "warning"),
    [
        (TSV.replace("\n", "\t0.5\n"), "1 is the source, 2 is the target"),
    ],
)
def test_a_likely_reading_is_said(save, caplog, content, warning):
    assert len(list(read_pairs(save(content)))) == content.count("\n")
    assert warning in caplog.text


def test_a_short_pair_may_come_first(save):
    for first in ("Bees hum\tBees buzz\n", "Yes.\tNo.\n", "Rain\tRain\n"):
        assert len(list(read_pairs(save(first + TSV)))) == 4
    assert len(list(read_pairs(save("big\tlarge\n" * 30 + "new\told\n")))) == 31


def test_sentences_need_no_spaces(save):
    rows = [("政府发布了新的政策", "政府公布了新政策"), ("我们今天去学校。", "我们今天要去上学。")]
    assert sides(read_pairs(save("".join(f"{s}\t{t}\t0.5\n" for s, t in rows)))) == rows


def test_the_user_settles_a_doubt(save, caplog):
    path = save("English text\tSimple English\n" + TSV)
    assert sides(read_pairs(path, Layout(header=True))) == PAIRS
    assert sides(read_pairs(path, Layout(header=False))) == [("English text", "Simple English"), *PAIRS]
    quoted = save(table([('He said "no"', "He refused")], delimiter="\t"))
    assert sides(read_pairs(quoted, Layout("quoted-tsv"))) == [('He said "no"', "He refused")]
    assert not caplog.text


def test_tsv_has_no_quoting_and_only_line_feeds_end_lines(save):
    rows = [('"Stop', "a\rb"), ('"Go"', 'c\u2028d\x0c"'), ("", "yes"), ("no", "")]
    assert sides(read_pairs(save("".join(f"{s}\t{t}\n" for s, t in rows)))) == rows


GOOD_JSON = jsonl({"source": "A cat.", "target": "A dog."})


@pytest.mark.parametrize("position", [0, 1, 250])
@pytest.mark.parametrize(
    ("good", "bad", "problem"),
    [
        ("A cat.\tA dog.\n", "A\tcat.\tA dog.\n", "found 3"),
        ("A cat.\tA dog.\n", "A cat.\n", "found 1"),
        ("A cat.\tA dog.\n", b"A caf\xe9.\tZo\xc3\xab.\n", "not UTF-8"),
        ("A cat. ||| A dog.\n", "A ||| cat. ||| A dog.\n", "found 3"),
        ("A cat.,A dog.\n", "Well, a cat.,A dog.\n", "found 3"),
        ("A cat.,A dog.\n", '"A cat.,A dog.\n', "quotes"),
        ('"A cat.","A dog."\n', '"A cat.,A dog.\n', "quotes"),
        (GOOD_JSON, '{"source": "A cat.", "tar\n', "not a JSON object"),
        (GOOD_JSON, '{"a":' * 5000 + "\n", "not a JSON object"),
        (GOOD_JSON, jsonl({"source": "A cat.", "target": None}), "missing"),
        (GOOD_JSON, jsonl({"source": 3, "target": "A dog."}), "neither text"),
        (GOOD_JSON, jsonl({"source": ["\ud800"], "target": "A dog."}), "not UTF-8"),
    ],
    ids=lambda value: repr(value)[:24],
)
def test_a_bad_row_keeps_its_place_and_spoils_no_other(save, good, bad, problem, position):
    bad = bad if isinstance(bad, bytes) else bad.encode()
    pairs = list(read_pairs(save(good.encode() * position + bad + good.encode() * 3)))
    assert [pair.id for pair in pairs] == [str(n) for n in range(position + 4)]
    failed = pairs.pop(position)
    assert problem in failed.problem
    assert failed.line == position + 1
    assert set(sides(pairs)) == {("A cat.", "A dog.")}


def test_two_stray_quotes_do_not_swallow_the_rows_between_them(save):
    pairs = list(read_pairs(save('"Hi.,Hello.\nA cat.,A dog.\nTwo inches,2"\n')))
    assert "quotes" in pairs[0].problem
    assert sides(pairs[1:]) == [("A cat.", "A dog."), ("Two inches", '2"')]


def test_a_stray_tab_is_not_taken_for_an_empty_last_column(save):
    (pair,) = read_pairs(save("source\ttarget\tnote\nA\tcat.\tA dog.\t\n"))
    assert "found 4" in pair.problem


def test_parallel_files_keep_blank_lines(save):
    source, target = save("\ufeffhi\r\n\r\n\r\nbye", "s.txt"), save("hello\n\nyes\ngoodbye\n", "t.txt")
    assert sides(read_parallel(source, target)) == [
        ("hi", "hello"),
        ("", ""),
        ("", "yes"),
        ("bye", "goodbye"),
    ]


def test_blank_lines_at_the_end_of_one_file_are_no_sentences(save):
    padded, plain = save("a\nb\n\n \n", "s.txt"), save("c\nd", "t.txt")
    assert sides(read_parallel(padded, plain)) == [("a", "c"), ("b", "d")]
    assert sides(read_parallel(plain, padded)) == [("c", "a"), ("d", "b")]
    with pytest.raises(InputError, match="has 4 and"):
        list(read_parallel(save("a\nb\n\nc\n", "s.txt"), plain))


def test_unequal_files_give_both_counts(save):
    with pytest.raises(InputError, match=r"s\.txt has 3 and .*t\.txt has 2"):
        list(read_parallel(save("a\nb\nc\n", "s.txt"), save("a\nb\n", "t.txt")))


sentences = st.text('ab ,;"|\t{1é', max_size=10).map(lambda text: f"It {text}.")


@fuzz
@given(
    st.lists(st.tuples(sentences, sentences), min_size=1, max_size=4), st.sampled_from(",;"), st.booleans()
)
def test_written_csv_is_read_back_or_objected_to(save, rows, separator, header):
    path = save(table([("source", "target")] * header + rows, delimiter=separator), "fuzz.csv")
    assert sides(read_pairs(path, Layout("csv" if separator == "," else "semicolons"))) == rows
    if header:
        assert sides(read_pairs(path)) == rows


@fuzz
@given(st.lists(st.tuples(sentences, sentences), min_size=1, max_size=4))
def test_tabs_in_sentences_never_give_a_wrong_pair(save, rows):
    path = save("source\ttarget\n" + "".join(f"{s}\t{t}\n" for s, t in rows))
    for pair, row in zip(read_pairs(path), rows, strict=True):
        assert pair.problem if "\t" in "".join(row) else (pair.source, pair.target) == row


PIECES = [
    b"\t",
    b"\n",
    b"\r",
    b",",
    b";",
    b'"',
    b"|||",
    b" ",
    b"source",
    b"target",
    b"id",
    b"a b",
    b"1",
    b"\xff",
]
PIECES += [b"\0", b"sep=;", b'{"source":', b',"target":', b'"x"', b"[]", b"}", b"null", b"\xef\xbb\xbf"]
layouts = st.builds(
    Layout,
    st.sampled_from([None, None, "tsv", "csv", "pipes", "jsonl"]),
    st.sampled_from([None, True, False]),
    st.dictionaries(
        st.sampled_from(["source", "target", "id"]), st.sampled_from(["1", "3", "id"]), max_size=2
    ),
)


@settings(fuzz, max_examples=600)
@given(st.lists(st.sampled_from(PIECES), max_size=30), layouts, st.sampled_from([{}, {"label": ["label"]}]))
def test_any_bytes_give_writable_pairs_or_an_input_error(save, pieces, layout, extra):
    path = save(b"".join(pieces))
    try:
        pairs = list(read_pairs(path, layout, extra))
    except InputError as error:
        assert error.path == path
        return
    assert json.dumps([pair[:3] for pair in pairs], ensure_ascii=False).encode()
    assert [pair.line for pair in pairs] == sorted({pair.line for pair in pairs})


def test_a_row_that_exchanges_the_columns_is_announced(write, caplog):
    assert sides(read_pairs(write("old\tnew\nbig\tsmall\nnew\told\nhot\tcold\n")))[1] == ("cold", "hot")
    assert "Line 3 is read as the header" in caplog.text


def test_a_header_may_have_fewer_cells_than_a_pair(write):
    layout = Layout("tsv", columns={"source": "text"})
    assert sides(read_pairs(write("text\ntext\twords\n" + TSV), layout)) == [("text", "words"), *PAIRS]
