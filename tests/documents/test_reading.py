import textwrap

import pytest

from numforest import InputError
from numforest.documents.readers import blocks
from numforest.documents.readers.word import read_word
from numforest.documents.reading import LONGEST_SENTENCE, read_documents
from numforest.text.tokens import tokenize
from tests.documents.files import TERMS, paragraph, run, write_word


def units(side, **options):
    (document,) = read_documents(side, **options)
    return [(unit.text, unit.block, unit.place) for unit in document.sentences]


def test_plain_text_keeps_headings_and_items_apart_and_joins_wrapped_lines():
    text = (
        "Fees\nThey are due on the first working day of each month, in\n"
        "Leeds, as is set out in the table of section\n5. Late fees are high.\n\n"
        "1. Pay us\n2. Keep the receipt\n- or not"
    )
    (document,) = read_documents(text)
    assert [(unit.label, unit.text, unit.place) for unit in document.sentences] == [
        ("", "Fees", 1),
        (
            "",
            "They are due on the first working day of each month, in Leeds, "
            "as is set out in the table of section 5.",
            2,
        ),
        ("", "Late fees are high.", 4),
        ("1.", "Pay us", 6),
        ("2.", "Keep the receipt", 7),
        ("-", "or not", 8),
    ]


@pytest.mark.parametrize("label", ["(1)", "(2)"])
def test_a_running_list_stays_one_sentence_wherever_it_wraps(label):
    text = "We protect all of your many rights in two steps: (1) we claim the work; (2) we offer it."
    text = text.replace(f" {label}", f"\n{label}")
    assert [found for found, _, _ in units(text)] == [text.replace("\n", " ")]


@pytest.mark.parametrize(
    ("end", "start", "n_sentences"),
    [
        ("Leeds LS1 4AP", "Everyone may copy this", 2),
        ("<http://x.eu>", "Everyone may copy this", 2),
        ("a tale called", "The end is all of this", 1),
        ("Leeds in 1990", "The Times printed this", 1),
        ("Leeds, a Work", "You may not copy, this", 1),
    ],
)
def test_a_sentence_may_start_after_a_full_line_with_no_stop(end, start, n_sentences):
    assert (
        len(units(f"Bicycle Hire Limited, 4 Mill Lane, {end}\n{start} notice as often as they like."))
        == n_sentences
    )


def test_a_paragraph_on_each_line_needs_no_blank_lines():
    long = " ".join(TERMS)
    assert [text for text, _, _ in units(f"{long}\nOur other fees\n{long}")] == [
        *TERMS,
        "Our other fees",
        *TERMS,
    ]


@pytest.mark.parametrize(
    ("wrapped", "other", "expected"),
    [
        ("We send the inter-\nnational post.", "Is it international?", "We send the international post."),
        ("We send a well-\nknown letter.", "", "We send a well-known letter."),
        ("We read pre-\nand post-war books.", "", "We read pre- and post-war books."),
        ("We send the inter\u00ad\nnational post.", "", "We send the international post."),
        ("We send the inter\nnational post.", "The international post.", "We send the international post."),
        ("It is now\nhere in the shop.", "It is nowhere in the shop.", "It is now here in the shop."),
        ("我们今天下午一起去北京的大学图书馆看很多很多有意思的中文和英文\n小说。", "", None),
    ],
)
def test_words_that_the_wrapping_broke_are_mended(wrapped, other, expected):
    assert read_documents(wrapped, other)[0].texts == [expected or wrapped.replace("\n", "")]


def test_markdown_leaves_nothing_out(write):
    text = """\
    # Fees

    They are *monthly*. See
    [the list](https://example.org/fees).[^1] Ask us.

    - Pay `now`
      1. in cash

    | plan | price |
    | --- | --- |
    | small | 5 |

    ```python
    if late:
        pay(2)
    ```

    <div>Raw text</div>

    ![A chart](chart.png)

    [^1]: Ibid.
    """
    assert units(write(textwrap.dedent(text), "fees.MD")) == [
        ("Fees", "heading", 1),
        ("They are monthly.", "paragraph", 3),
        ("See the list.[^1]", "paragraph", 3),
        ("Ask us.", "paragraph", 4),
        ("https://example.org/fees", "link", 4),
        ("Pay now", "item", 6),
        ("in cash", "item", 7),
        ("plan", "cell", 9),
        ("price", "cell", 9),
        ("small", "cell", 11),
        ("5", "cell", 11),
        ("if late:", "code", 14),
        ("    pay(2)", "code", 15),
        ("Raw text", "paragraph", 18),
        ("A chart", "paragraph", 20),
        ("chart.png", "link", 20),
        ("[^1]: Ibid.", "paragraph", 22),
    ]


def test_markup_numbers_its_lists(write):
    (document,) = read_documents(write("3. Pay.\n   - now\n3. Go. Run.\n\nEnd.", "a.md"))
    assert [unit.label for unit in document.sentences] == ["3.", "", "4.", "", ""]


def test_html_is_read_as_a_browser_shows_it(write):
    text = """<!DOCTYPE html><title>Terms</title><style>p { color: red }</style>
    <script>let x = "<p>no</p>"</script><h2>Fees &amp; dues</h2>
    <p>Pay <del>ten</del><ins>five</ins> eu<b
    >ros</b> <a href="pay.html">here</a>.<br>Thanks
    <div hidden><div>Secret</div> more</div><ul><li>One<li><p>Two</ul>
    <table><tr><td>A<td><s>B</s></table><pre>x = 1
      y = 2</pre>End"""
    assert units(write(text, "no-suffix")) == [
        ("Terms", "heading", 1),
        ("Fees & dues", "heading", 2),
        ("Pay five euros here.", "paragraph", 3),
        ("pay.html", "link", 4),
        ("Thanks", "paragraph", 4),
        ("One", "item", 5),
        ("Two", "item", 5),
        ("A", "cell", 6),
        ("~~B~~", "cell", 6),
        ("x = 1", "code", 6),
        ("      y = 2", "code", 7),
        ("End", "paragraph", 7),
    ]


def test_word_files_count_tracked_changes_as_accepted(tmp_path):
    tracked = (
        f"{run('Pay ')}<w:del><w:r><w:delText>ten</w:delText></w:r></w:del><w:ins>{run('five')}</w:ins>"
        f"<w:moveFrom>{run(' soon')}</w:moveFrom><w:moveTo>{run(' euros')}</w:moveTo>"
        f"<w:r><w:rPr><w:vanish/></w:rPr><w:t> secretly</w:t></w:r>{run('.')}"
    )
    box = f"<w:txbxContent>{paragraph('Boxed')}</w:txbxContent>"
    body = [
        paragraph("Fees", '<w:pStyle w:val="Heading1"/>'),
        paragraph(""),
        paragraph(tracked),
        paragraph("Two halves ", "<w:rPr><w:del/></w:rPr>"),
        paragraph(f'<w:hyperlink r:id="L0">{run("join.")}</w:hyperlink>', "<w:numPr/>"),
        f"<w:tbl><w:tr><w:tc>{paragraph('Cell')}</w:tc></w:tr>"
        f"<w:tr><w:trPr><w:del/></w:trPr><w:tc>{paragraph('Gone')}</w:tc></w:tr></w:tbl>",
        paragraph(f"<w:r><mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback></w:r>"),
    ]
    notes = {"footnotes": f"<w:footnote>{paragraph('A note.')}</w:footnote>", "header": paragraph("Draft")}
    assert units(write_word(tmp_path / "a.docx", "".join(body), ["https://example.org"], **notes)) == [
        ("Fees", "heading", 1),
        ("Pay five euros.", "paragraph", 2),
        ("Two halves join.", "item", 3),
        ("https://example.org", "link", 3),
        ("Cell", "cell", 4),
        ("Boxed", "paragraph", 5),
        ("A note.", "note", 6),
        ("Draft", "note", 7),
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"%PDF-1.7\n", "a PDF.*pdftotext"),
        (b"{\\rtf1 Hello}", "RTF"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", "old or password-protected"),
        (b"PK\x03\x04 cut short", "not a whole Word file"),
        (bytes(range(256)) * 8, "expected text"),
        (b"> " * 200 + b"deep", "nested"),
    ],
)
def test_what_cannot_be_read_is_refused_by_name(tmp_path, content, message):
    (path := tmp_path / "file.md").write_bytes(content)
    with pytest.raises(InputError, match=rf"file\.md.*{message}"):
        read_documents(path)


def test_files_that_unpack_past_the_limit_are_refused(tmp_path, monkeypatch, write):
    monkeypatch.setattr(blocks, "MOST_BYTES", 10**6)
    packed = write_word(tmp_path / "a.docx", paragraph("a" * 10**6))
    assert packed.stat().st_size < 10**5
    for path in packed, write("<p>a" * 10**6, "a.html"):
        with pytest.raises(InputError, match="may hold 1 MB"):
            read_documents(path)


def test_a_word_file_with_any_byte_damaged_is_read_or_refused(tmp_path):
    whole = write_word(tmp_path / "a.docx", paragraph(run(TERMS[0]))).read_bytes()
    refused = 0
    for place in range(len(whole)):
        try:
            read_word(whole[:place] + b"\xff" + whole[place + 1 :])
        except InputError:
            refused += 1
    assert refused > 100


def test_a_word_file_may_not_define_entities(tmp_path):
    path = write_word(tmp_path / "a.docx", paragraph("&a;"), prologue='<!DOCTYPE d [<!ENTITY a "text">]>')
    with pytest.raises(InputError, match="document type"):
        read_documents(path)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_encodings_and_line_ends_change_nothing(tmp_path, encoding):
    text = "Café fees\n\nThey are\nmonthly.\n"
    (path := tmp_path / "a.txt").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert (
        units(path) == units(text) == [("Café fees", "paragraph", 1), ("They are monthly.", "paragraph", 3)]
    )


@pytest.mark.parametrize("text", ["one, two and three " * 400, "a," * 3000, "x" * 60_000, "字，" * 700])
def test_an_endless_sentence_is_cut_into_parts_that_lose_nothing(text):
    (document,) = read_documents(text)
    assert "".join(document.texts).replace(" ", "") == text.replace(" ", "")
    assert all(len(tokenize(part)) <= 2 * LONGEST_SENTENCE and len(part) <= 5000 for part in document.texts)


def test_given_sentences_stay_as_they_are():
    assert units(["1. One. Two.", " "]) == [("1. One. Two.", "paragraph", 1), (" ", "paragraph", 2)]
    assert units("One. Two.\n\nthree", by_line=True) == [
        ("One. Two.", "paragraph", 1),
        ("three", "paragraph", 3),
    ]


@pytest.mark.parametrize("side", [None, 3, b"bytes", ["a", None], "\ud800"])
def test_a_wrong_type_is_refused(side):
    with pytest.raises(InputError):
        read_documents(side)
