"""Links, reload, Back, the order of right-to-left words, and printing, in Chromium and in Firefox."""

import io
import re
import time
from itertools import pairwise

import pytest

from numforest.view.svg import draw
from tests.view.documents import checked_summary, terms_of_sale
from tests.view.records import painter, word_for_word

# Each sentence, and its words as they are seen from left to right.
MIXED_DIRECTIONS = {
    "הילד אכל תפוח .": [3, 2, 1, 0],
    "Google Cloud أطلقت خدمة جديدة .": [5, 4, 3, 2, 0, 1],
    "He said שלום עולם twice today .": [0, 1, 3, 2, 4, 5, 6],
}
WIDE_SCRIPTS = "சிறுவன் பூங்காவில் ஆப்பிளைச் சாப்பிட்டான் കുട്ടി പൂന്തോട്ടത്തിൽ വിദ്യാലയത്തിൽ കഴിച്ചു"


@pytest.fixture(params=["chromium", "firefox"])
def visit(request, saved_page):
    if request.param == "chromium":
        return request.getfixturevalue("show")
    page = request.getfixturevalue("firefox")

    def visit(records, at=""):
        page.goto("about:blank")
        page.goto(saved_page(records) + at)
        return page

    return visit


def eventually(read, expected):
    deadline = time.monotonic() + 10
    while read() != expected and time.monotonic() < deadline:
        time.sleep(0.02)
    assert read() == expected


def texts(page, selector):
    return page.evaluate("s => [...document.querySelectorAll(s)].map((e) => e.textContent)", selector)


def edges(page, selector):
    """The left and right edges of each element."""
    measure = """s => [...document.querySelectorAll(s)].map((e) => {
        const { left, right } = e.getBoundingClientRect();
        return [left, right];
    })"""
    return page.evaluate(measure, selector)


def left_to_right(page, selector):
    found = edges(page, selector)
    return sorted(range(len(found)), key=found.__getitem__)


def top_row(page):
    find = """() => {
        const edge = document.querySelector("nav").getBoundingClientRect().bottom + 24;
        return [...document.querySelectorAll("article")].find((a) => a.getBoundingClientRect().bottom > edge);
    }"""
    return page.evaluate(f"() => ({find})()?.querySelector('h2').textContent")


def has_settled(page):
    """Whether the address names the top row, and still does once the rows near it are built."""
    named = re.search(r"#\d*", page.url)[0]
    time.sleep(0.3)
    return named == top_row(page) == re.search(r"#\d*", page.evaluate("() => location.hash"))[0]


def bees(count):
    even, odd = word_for_word("Bees hum 5", "Bees buzz 6"), word_for_word("Owls hoot", "Owls call")
    return [(odd if k % 2 else even) | {"id": str(k), "similarity": k / count} for k in range(count)]


def printed(page):
    pages = pytest.importorskip("pypdf").PdfReader(io.BytesIO(page.pdf())).pages
    return "\n".join(sheet.extract_text() for sheet in pages)


def test_a_link_opens_at_its_pair_with_its_pin(visit):
    page = visit(bees(900), at="#700?pin=change1")
    assert (top_row(page), texts(page, "article:focus h2")) == ("#700", ["#700"])
    assert texts(page, ".lit") == ["hum", "buzz"]
    page.evaluate("() => { location.hash = '#12' }")
    eventually(lambda: top_row(page), "#12")


def test_reload_and_back_restore_the_view(visit):
    page = visit(bees(900))
    page.type("#search", "bees")
    page.select_option("#filter", "number")
    page.select_option("#sort", "most")
    page.click("#histogram button:nth-child(5)")
    page.click("#histogram button:nth-child(6)")
    page.evaluate("() => scrollTo(0, 5000)")
    eventually(lambda: has_settled(page), True)
    place = top_row(page)
    assert int(place[1:]) < 500  # Well down the list, which starts at 538.

    def view():
        values = page.evaluate(
            "() => ['search', 'filter', 'sort'].map((id) => document.getElementById(id).value)"
        )
        return values, texts(page, "#range, #count"), top_row(page)

    before = view()
    assert before == (["bees", "number", "most"], ["Similarity 0.4–0.6", "90 of 900 pairs"], place)
    page.reload()
    eventually(view, before)
    page.click("#range")
    assert texts(page, "#count") == ["450 of 900 pairs"]
    page.go_back()
    eventually(view, before)
    for _ in range(5):  # Two bars, the sort, the filter, and the whole search.
        page.go_back()
    eventually(lambda: (view()[0], texts(page, "#count")), (["", "", ""], ["900 pairs"]))


def test_a_link_opens_at_its_change_and_a_move_leads_to_its_other_end(visit):
    page = visit([terms_of_sale()], at="#5")
    assert texts(page, "article:focus .target") == ["Disputes go to Leeds"]
    page.click("article:focus .shape a")
    assert texts(page, "article:focus .shape") == ["↓ moved to line 73"]
    page.go_back()
    eventually(lambda: texts(page, ".group:is(:focus, :focus-within) .shape"), ["↑ moved from line 1"])


def test_a_link_opens_at_its_claim(visit):
    page = visit([checked_summary()], at="#2")
    assert texts(page, "#source .evidence") == ["The farm is old", "It has 40 cows"]
    assert (
        page.evaluate("() => document.querySelector('#source .evidence').getBoundingClientRect().top") < 700
    )


@pytest.mark.parametrize("sentence", MIXED_DIRECTIONS)
def test_words_are_drawn_in_the_order_that_they_are_read(visit, tmp_path, sentence):
    page = visit([word_for_word(sentence, sentence)])
    assert left_to_right(page, ".source .phrase") == MIXED_DIRECTIONS[sentence]
    assert left_to_right(page, ".tree:last-child .box text") == MIXED_DIRECTIONS[sentence]
    (tmp_path / "pair.svg").write_text(draw(word_for_word(sentence, [])), "utf-8")
    page.goto((tmp_path / "pair.svg").as_uri())
    assert left_to_right(page, "text[font-size='16']") == MIXED_DIRECTIONS[sentence]


def test_a_chip_points_from_the_old_number_to_the_new(visit):
    page = visit([word_for_word("الرسوم ١٠٠", "الرسوم ١٠٠٠")])
    assert texts(page, ".chips li") == ["number١٠٠ → ١٠٠٠"]
    assert left_to_right(page, ".chips bdi") == [0, 1]


def test_an_override_character_reverses_nothing(visit):
    page = visit([word_for_word("Pay \u202e100 to Ann", "Pay 100 to Bob")])
    assert left_to_right(page, ".source .phrase") == [0, 1, 2, 3]
    assert page.evaluate("() => document.querySelector('.control').dataset.name") == "U+202E"


def test_wide_scripts_do_not_overprint(visit):
    words = edges(visit([word_for_word(WIDE_SCRIPTS, WIDE_SCRIPTS)]), ".tree:last-child .box text")
    assert len(words) == 8 and all(left[1] < right[0] for left, right in pairwise(words))


def test_printing_gives_all_that_is_selected(visit):
    text = printed(visit(bees(120), at="#?search=owls"))
    assert re.findall(r"#\s*(\d+)", text) == [str(number) for number in range(1, 120, 2)]
    assert "60 of 120 pairs" in text and "Search: owls" in text


def test_printed_trees_are_whole_and_keep_their_labels(visit):
    words = [f"w{number}x" for number in range(60)]
    text = printed(visit([painter(id="a"), word_for_word(words, words, id="b")], at="#?open=a&open=b"))
    assert "VBD" in text and "NP" in text
    assert "".join(text.split()).count("w59x") == 4  # In two sentences and two trees.
