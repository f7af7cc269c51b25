"""A diff and a check on the page, driven in headless Chromium."""

from numforest import Aligner, check, diff
from tests.view.documents import checked_summary, diff_record, document, terms_of_sale
from tests.view.records import ATTACK, painter
from tests.view.test_page import PHONE, texts


def test_changes_stand_side_by_side_and_the_rest_is_folded(show):
    page = show([terms_of_sale()])
    assert texts(page, ".group h2") == ["#1", "#2", "#3", "#4", "#5", "#6"]
    assert texts(page, ".tally li") == [
        *("Sentences:", "3 reworded", "1 added", "1 dropped", "1 moved", "1 split"),
        *("31 unchanged", "3 changes may matter"),
    ]
    assert texts(page, ".unchanged .target") == ["Delivery", "Crate 29 is sealed"]
    assert texts(page, ".group.matters h2") == ["#2", "#4", "#6"]
    assert texts(page, ".shape") == ["↓ moved to line 73", "split in 2", "↑ moved from line 1"]
    old, new = (page.locator(f".contradicts .{side}").bounding_box() for side in ("source", "target"))
    assert old["y"] == new["y"] and old["x"] + old["width"] < new["x"]
    page.get_by_role("button", name="29 unchanged sentences").click()
    page.reload()
    assert texts(page, ".fold") == [] and "Crate 5 is sealed" in texts(page, ".unchanged .target")


def test_sentences_that_move_or_are_added_together_are_one_change(show):
    old, new = ["One", "Two", "Stays"], ["Stays", "One", "Two", "New", "Newer", "Apart"]
    record = diff_record(
        old, new, [([2], [0]), ([0], [1]), ([1], [2]), ([], [3]), ([], [4]), ([], [5])], moved=[1, 2]
    )
    for side, second in [("source", 1), ("target", 2), ("target", 4)]:
        record[side]["sentences"][second]["paragraph"] -= 1
    page = show([record])
    assert texts(page, ".listed .target") == ["One Two", "New Newer", "Apart"]
    assert texts(page, ".tally li")[1:] == ["3 added", "2 moved", "1 unchanged", "2 changes may matter"]
    assert record["groups"][1]["source"] == [0]


def test_a_redline_strikes_out_the_old_words_where_they_stood(show):
    pair = painter()
    record = diff_record([pair["source"]["text"]], [pair["target"]["text"]], [([0], [0])])
    record["groups"][0]["alignment"] = pair
    page = show([record])
    page.select_option("#layout", "redline")
    page.reload()
    assert texts(page, ".group .text") == ["Today the old painter passed away died quietly"]
    assert (texts(page, ".group del"), texts(page, ".group ins")) == (
        ["old", "passed away"],
        ["died", "quietly"],
    )


def test_next_and_previous_step_through_changes_or_those_that_may_matter(show):
    page = show([terms_of_sale()])
    for name, reached in [
        ("Next change", "#1"),
        ("Next that may matter", "#2"),
        ("Next that may matter", "#4"),
        ("Previous change", "#3"),
        ("Previous that may matter", "#2"),
    ]:
        page.get_by_role("button", name=name).click()
        assert texts(page, "article:focus h2") == [reached]


def test_search_and_links_reach_folded_text(show):
    page = show([terms_of_sale()], at="#s12")
    assert texts(page, "article:focus .target") == ["Crate 9 is sealed"]
    page.fill("#search", '"crate 17"')
    assert (texts(page, "mark"), texts(page, "#count")) == (["Crate 17"] * 2, ["0 of 6 changes, 1 unchanged"])


def test_a_move_leads_to_its_other_end_through_a_filter(show):
    page = show([terms_of_sale()], at="#?show=moved")
    page.get_by_text("moved from line 1").click()
    assert texts(page, "article:focus .source") == ["Disputes go to Leeds"] and "#5-from" in page.url


def test_a_claim_lights_its_evidence(show):
    page = show([checked_summary()])
    page.locator(".claimed .phrase", has_text="Foxes").hover()
    assert (texts(page, "#source .evidence"), texts(page, "#source .lit")) == (
        ["🦊 Foxes live here"],
        ["Foxes"],
    )
    page.get_by_text("number40 → 50").click()
    assert (texts(page, "#source .lit"), texts(page, ".claimed .lit")) == (["40"], ["50"])
    assert 60 < page.locator("#source .lit").bounding_box()["y"] < 700
    assert texts(page, ".chosen .place") == ["farm.txt, line 3", "farm.txt, line 1"]
    assert texts(page, "article .unbacked") == ["50", "Owls nest nearby"]
    page.select_option("#filter", "matters")
    assert texts(page, "article h2") == ["#2", "#3"]


def test_a_phone_shows_a_redline_and_quotes_the_evidence(show):
    page = show([terms_of_sale()], **PHONE)
    assert texts(page, ".contradicts .text") == ["Pay in 30 60 days"]
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    page = show([checked_summary()], **PHONE)
    assert page.locator("blockquote", has_text="It has 40 cows").is_visible() and not page.is_visible(
        "#source"
    )


def test_many_documents_share_a_page(show):
    empty = {"source": document("", []), "target": document("", []), "groups": []}
    broken = terms_of_sale("broken") | empty | {"status": "error", "message": "too long"}
    same = diff_record(["Hello"], ["Hello"], [([0], [0])], id="same")
    page = show([terms_of_sale("a"), broken, same, terms_of_sale("b"), checked_summary("c")], at="#b/2")
    assert texts(page, "article:focus .target") == ["Pay in 60 days"]
    page.select_option("#filter", "contradicts")
    assert texts(page, "#list h2") == ["#a", "#2", "#b", "#2"]
    page.select_option("#filter", "error")
    assert texts(page, "#list :is(h2, li)") == ["#broken", "errortoo long"]


def test_documents_are_never_markup(show):
    changed = diff_record([ATTACK, ATTACK], [ATTACK, "x"], [([0], [0]), ([1], [1])], id=ATTACK)
    checked = checked_summary(ATTACK)
    changed["source"]["name"] = checked["sources"][0]["name"] = ATTACK
    changed["source"]["sentences"][0]["label"] = checked["sources"][0]["sentences"][3]["text"] = ATTACK
    page = show([changed, checked])
    assert ATTACK in texts(page, ".source") and ATTACK in texts(page, "#source span")
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 3)


def test_the_results_of_diff_and_check_are_shown(show):
    aligner = Aligner(model="lexical")
    old, new = "Bees hum. The fee is 5 pounds a month.", "Bees hum. The fee is 15 pounds a month."
    page = show(
        [diff(old, new, meaning=False, aligner=aligner).to_dict(), check(old, old, aligner=aligner).to_dict()]
    )
    assert texts(page, ".group .weighty") == ["5", "15"]
    assert (texts(page, ".claim .badge"), texts(page, "#source .evidence")) == (
        ["supported"] * 2,
        ["Bees hum."],
    )
