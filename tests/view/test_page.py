"""The page, driven in headless Chromium."""

import shutil

import pytest

from numforest.view.page import write_page
from tests.view.records import ATTACK, failed, painter, word_for_word


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        pytest.skip("there is no chromium on PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture
def show(browser, tmp_path):
    """Open a page of records. Any error, dialog or request for another file fails the test."""
    path, troubles = tmp_path / "page.html", []
    page = browser.new_page(offline=True)
    page.on("pageerror", lambda error: troubles.append(error))
    page.on("console", lambda message: troubles.append(message.text))
    page.on("dialog", lambda dialog: (troubles.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda request: request.url == path.as_uri() or troubles.append(request.url))

    def show(records, title=None):
        with path.open("w", encoding="utf-8") as stream:
            write_page(records, stream, title)
        page.goto(path.as_uri())
        return page

    yield show
    page.close()
    assert troubles == []


def corpus():
    return [
        painter(id="painter", similarity=0.72),
        word_for_word("🦊 Sales rose 5%", "🦊 Sales climbed 15%", id="sales", similarity=0.95),
        failed(id="long"),
    ]


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def test_sentences_read_like_a_diff(show):
    page = show(corpus())
    assert texts(page, "article .source") == [record["source"]["text"] for record in corpus()]
    assert (texts(page, "article del"), texts(page, "article ins")) == (["old"], ["quietly"])
    assert texts(page, "article .target .reworded") == ["died", "climbed", "15%"]
    assert texts(page, ".flags li") == ["number5% → 15%", "errortoo long"]


def test_hovering_lights_the_partner(show):
    page = show(corpus())
    page.get_by_text("passed away").hover()
    assert texts(page, ".lit") == ["passed away", "died"]
    page.locator("h1").hover()
    assert texts(page, ".lit") == []


def test_search_filter_and_sort(show):
    page = show(corpus())
    page.fill("#search", "DIED old")
    assert (texts(page, "h2"), texts(page, "#count")) == (["#painter"], ["1 of 3 pairs"])
    page.fill("#search", "(.*")
    assert page.is_visible("#nothing")
    page.fill("#search", "")
    for trait, id in (("number", "#sales"), ("error", "#long"), ("overruled", "#painter")):
        page.select_option("#filter", trait)
        assert texts(page, "h2") == [id]
    page.select_option("#filter", "")
    page.select_option("#sort", label="Most similar first")
    assert texts(page, "h2") == ["#sales", "#painter", "#long"]
    page.locator("#histogram button").nth(7).click()
    assert texts(page, "h2") == ["#painter"]


def test_the_keyboard_reaches_everything(show):
    page = show(corpus())
    for key in ("j", "j", "k", "ArrowRight", "ArrowRight", "Tab", "Tab", "ArrowRight", "ArrowLeft"):
        page.keyboard.press(key)
    assert texts(page, ".lit") == ["passed away", "died"]
    page.keyboard.press("t")
    assert page.locator(".tree").count() == 2
    page.keyboard.type("/rose\n")
    assert texts(page, "article:focus h2") == ["#sales"]


def test_trees_open_on_demand(show):
    page = show(corpus())
    assert page.locator(".tree").count() == 0
    page.get_by_role("button", name="Trees").first.click()
    page.get_by_text("★ VP 3").hover()
    assert texts(page, ".node.lit") == ["★ VP 3", "VBD 3"]
    pill, words = (page.locator(".tree").first.get_by_text(t).bounding_box() for t in ("NP 2", "old"))
    assert pill["y"] < words["y"] and words["x"] < pill["x"] + pill["width"] / 2 < words["x"] + words["width"]
    roots = [root.bounding_box()["y"] for root in page.get_by_text("S 1", exact=True).all()]
    assert roots[0] < pill["y"] < words["y"] < roots[1]


def test_sentences_are_never_markup(show):
    record = word_for_word([ATTACK, "{{ 7 * 7 }}\u2028\n"], ["<script>alert(2)</script>"], id=ATTACK)
    page = show([record | {"status": "fallback", "message": ATTACK}], title=ATTACK)
    assert page.is_visible(".tree")  # A lone pair opens its trees.
    assert texts(page, "article .source") == [record["source"]["text"]]
    assert page.title() == ATTACK
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 2)


def test_a_phone_needs_no_sideways_scrolling(show):
    page = show([word_for_word("long " * 60 + "x" * 200, "longer " * 60, id="i" * 80), painter()])
    page.set_viewport_size({"width": 360, "height": 700})
    page.get_by_role("button", name="Trees").first.click()
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_ten_thousand_pairs_are_built_as_they_come_into_sight(show):
    record = word_for_word("Bees hum", "Bees buzz")
    page = show(record | {"id": f"n{number}"} for number in range(10_000))
    assert texts(page, "#count") == ["10,000 pairs"] and page.locator("article").count() < 100
    page.locator("article").last.scroll_into_view_if_needed()
    page.get_by_text("#n60", exact=True).wait_for()
    page.fill("#search", "n9999")
    assert texts(page, "h2") == ["#n9999"]


def test_no_pairs(show):
    assert texts(show([]), "#count") == ["0 pairs"]
