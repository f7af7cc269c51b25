"""The page of pairs, driven in headless Chromium."""

from html import escape

import pytest

from tests.view.records import ATTACK, failed, make_record, painter, word_for_word

PHONE = {"viewport": {"width": 360, "height": 700}, "has_touch": True, "is_mobile": True}


def corpus():
    return [
        painter(id="painter", similarity=0.72),
        word_for_word("🦊 Sales rose 5%", "🦊 Sales climbed 15%", id="sales", similarity=0.95),
        failed(id="long"),
    ]


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def ids(page):
    return texts(page, "article h2")


def numbered(count):
    record = word_for_word("Bees hum", "Bees buzz")
    return [record | {"id": f"n{number}"} for number in range(count)]


def reversed_words(count):
    words = [f"word{number}" for number in range(count)]
    links = [(k, k + 1, count - k - 1, count - k) for k in range(count)]
    return make_record(words, words[::-1], links)


def test_sentences_read_like_a_diff(show):
    page = show(corpus())
    assert texts(page, "article :is(.source, .raw)") == [record["source"]["text"] for record in corpus()]
    assert (texts(page, "article del"), texts(page, "article ins")) == (["old"], ["quietly"])
    assert texts(page, "article .target .reworded") == ["died", "climbed", "15%"]
    assert texts(page, ".chips li") == ["number5% → 15%", "errortoo long"]


def test_hovering_lights_the_partner(show):
    page = show(corpus())
    page.get_by_text("passed away").hover()
    assert texts(page, ".lit") == ["passed away", "died"]
    page.locator("h1").hover()
    assert texts(page, ".lit") == []


def test_search_filter_and_sort(show):
    page = show(corpus())
    page.fill("#search", "DIED old")
    assert (ids(page), texts(page, "#count")) == (["#painter"], ["1 of 3 pairs"])
    page.fill("#search", "(.*")
    assert page.is_visible("#nothing")
    page.fill("#search", "")
    for trait, id in (("number", "#sales"), ("error", "#long"), ("overruled", "#painter")):
        page.select_option("#filter", trait)
        assert ids(page) == [id]
    page.select_option("#filter", "")
    page.select_option("#sort", label="Most similar first")
    assert ids(page) == ["#sales", "#painter", "#long"]
    page.locator("#histogram button").nth(7).click()
    assert ids(page) == ["#painter"]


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
    assert texts(page, ".node.lit text") == ["★ VP 3", "VBD 3"]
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
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 3)


def test_a_phone_needs_no_sideways_scrolling(show):
    page = show([word_for_word("long " * 60 + "x" * 200, "longer " * 60, id="i" * 80), painter()])
    page.set_viewport_size({"width": 360, "height": 700})
    page.get_by_role("button", name="Trees").first.click()
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_ten_thousand_pairs_are_built_as_they_come_into_sight(show):
    page = show(numbered(10_000))
    assert texts(page, "#count") == ["10,000 pairs"] and page.locator("article").count() < 100
    page.keyboard.press("End")
    page.get_by_text("#n9999", exact=True).wait_for()
    assert page.locator("article").count() < 2000
    page.fill("#search", "n9999")
    assert ids(page) == ["#n9999"]


def test_no_pairs(show):
    assert texts(show([]), "#count") == ["0 pairs"]


@pytest.mark.parametrize("id", ["a b/ü", "why?x=1", "100%", "search", "top"])
def test_any_id_can_be_linked_as_it_is_shown(show, id):
    page = show([*numbered(90), painter(id=id), *numbered(90)], at=f"#{id}")
    assert texts(page, "article:focus h2") == [f"#{id}"]
    page.locator("article:focus h2 a").click()
    page.reload()
    assert texts(page, "article:focus h2") == [f"#{id}"]
    assert 0 < page.locator("article:focus").bounding_box()["y"] < 200


def test_a_repeated_id_has_its_own_link_and_a_missing_one_is_named(show):
    page = show([*corpus(), word_for_word("Again", "Anew", id="sales")], at="#sales~2")
    assert texts(page, "article:focus .source") == ["Again"]
    assert texts(show(corpus(), at="#gone?show=nonsense"), "#notice, #count") == [
        "3 pairs",
        "This page holds no #gone.",
    ]


def test_search_finds_and_marks_words_and_phrases(show):
    sentences = [
        "Step forward",
        "The war is over",
        "Don’t pay late fees",
        "Fees came late",
        "cafe\u0301 战争结束",
    ]
    page = show([word_for_word(text, "x", id=str(number + 10)) for number, text in enumerate(sentences)])
    for query, found, marked in [
        ("war", ["#11"], ["war"]),
        ("*war*", ["#10", "#11"], ["forward", "war"]),
        ("forw", ["#10"], ["forward"]),
        ("don't", ["#12"], ["Don’t"]),
        ("late fees", ["#12", "#13"], ["late", "fees", "Fees", "late"]),
        ("“late  fees”", ["#12"], ["late fees"]),
        ('"forw"', [], []),
        ("café 战争", ["#14"], ["cafe\u0301", "战争"]),
        ("#12", ["#12"], []),
        ("#1", [], []),
    ]:
        page.fill("#search", query)
        assert (query, ids(page), texts(page, "mark")) == (query, found, marked)


def test_relations_filter_pairs(show):
    same, opposed = (word_for_word("Fees rose", f"Fees {verb}", id=verb) for verb in ("climbed", "fell"))
    opposed["changes"][1] |= {"relation": "contradicts", "blamed": True}
    judged = [same | {"relation": "same", "confidence": 0.9}, opposed | {"relation": "contradicts"}]
    page = show([*judged, *corpus(), painter(id="other", unjudged="the judge reads only English")])
    assert texts(page, ".pair:has(.contradicts) :is(.weighty, .chips li)") == [
        "rose",
        "fell",
        "contradictsrose → fell",
    ]
    for trait, found in [("same", ["#climbed"]), ("matters", ["#fell", "#sales", "#long", "#other"])]:
        page.select_option("#filter", trait)
        assert ids(page) == found
    assert page.locator("#filter [value=broader]").count() == 0


def test_dragging_across_the_histogram_chooses_a_range(show):
    page = show(corpus())
    bars = page.locator("#histogram button")
    bars.nth(6).drag_to(bars.nth(8))
    bars.nth(1).click()
    assert (ids(page), texts(page, "#range")) == (["#painter"], ["Similarity 0.1–0.2, 0.6–0.9"])


def test_keys_go_on_from_what_is_in_sight(show):
    page = show(numbered(200))
    page.keyboard.press("j")
    page.evaluate("scrollTo(0, 8000)")
    page.keyboard.press("j")
    assert int(texts(page, "article:focus h2")[0][2:]) > 60
    assert abs(page.evaluate("scrollY") - 8000) < 500
    page.keyboard.type("/bees")
    page.keyboard.press("Escape")
    page.keyboard.press("?")
    assert page.input_value("#search") == "bees" and page.is_visible("#help")


def test_a_click_pins_a_link_and_names_its_partner(show):
    page = show([painter()])
    page.locator(".node", has_text="★ VP 3").click()
    page.locator(".box", has_text="quietly").hover()
    assert texts(page, ".node.lit text") == ["★ VP 3", "VBD 3"] and not texts(page, ".box.lit")
    assert texts(page, "#pinned-ends") == ["passed away ↔ died"]
    page.keyboard.press("Escape")
    assert not page.is_visible("#pinned")


def test_long_trees_fit_and_zoom(show):
    page = show([reversed_words(60)])
    overflow = (
        "document.querySelector('.scroller').scrollWidth - document.querySelector('.scroller').clientWidth"
    )
    assert page.evaluate(overflow) > 0
    page.locator(".box", has_text="word0").first.click()
    page.locator("#pinned-ends button").last.click()
    assert 0 < page.locator(".box.lit").last.bounding_box()["x"] < 1280
    page.get_by_role("button", name="Fit").click()
    assert page.evaluate(overflow) == 0
    page.keyboard.press("+")
    assert page.evaluate(overflow) > 0


def test_the_first_tap_works_on_a_phone(show):
    page = show([*corpus()[::-1], *numbered(3)], **PHONE)
    page.locator(".chips [data-key]").tap()
    assert texts(page, ".phrase.lit") == ["5%", "15%"]
    opener = page.get_by_role("button", name="Trees").last
    opener.evaluate("button => button.scrollIntoView({ block: 'end' })")
    opener.tap()
    words = page.locator(".box").last.bounding_box()
    assert 100 < words["y"] < 700 - words["height"]
    page.locator(".ribbon").last.tap()
    assert texts(page, "#pinned-ends") == ["hum ↔ buzz"]


def test_a_malformed_row_is_shown_raw(show):
    record = failed()
    record["source"]["text"] = "bad\tone cell"
    page = show([record])
    assert (texts(page, "pre"), texts(page, ".target")) == (["bad\tone cell"], [])


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_small_text_has_enough_contrast(show, theme):
    judged = [painter(relation=relation) for relation in ("same", "broader", "contradicts")]
    ratios = show([*corpus(), *judged], color_scheme=theme).evaluate(
        """() => [...document.querySelectorAll(".chips b, .badge, article h2, .toggle")].map((part) => {
            const paint = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
            const light = (colour) => {
                paint.fillStyle = colour;
                paint.fillRect(0, 0, 1, 1);
                const pixel = [...paint.getImageData(0, 0, 1, 1).data];
                const [r, g, b] = pixel.map((v) => ((v / 255 + 0.055) / 1.055) ** 2.4);
                return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
            };
            const ink = light(getComputedStyle(part).color);
            const paper = light(getComputedStyle(part.closest("li, .badge, article")).backgroundColor);
            return Math.max(ink / paper, paper / ink);
        })"""
    )
    assert len(ratios) > 10 and min(ratios) >= 4.5


def test_printing_says_what_it_leaves_out(show):
    page = show([failed(id=str(number)) for number in range(5010)])
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert page.locator(".batch:not(.unprinted) article").count() == 5000
    assert "10 are left out" in page.text_content("#left-out")


def test_the_page_works_inside_another(show, tmp_path):
    page = show(corpus())
    inner = escape((tmp_path / "page.html").read_text("utf-8"))
    (tmp_path / "notebook.html").write_text(
        f'<meta charset=utf-8><iframe srcdoc="{inner}"></iframe>', "utf-8"
    )
    page.goto((tmp_path / "notebook.html").as_uri())
    page.frames[1].fill("#search", "sales")
    assert ids(page.frames[1]) == ["#sales"]
