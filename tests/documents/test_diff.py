import json
import random
import textwrap

import pytest

import numforest
from numforest.documents import candidates
from numforest.documents.joining import joined
from numforest.formats.document_results import check_any_record
from tests.documents.files import TERMS

WORDS = "fox owl barn river stone tax court fee lamp rope map hat coat train bread milk rain hill".split()


@pytest.fixture(scope="module")
def aligner():
    return numforest.Aligner(threads=1)


@pytest.fixture(scope="module")
def lexical():
    return numforest.Aligner("lexical", threads=1)


@pytest.fixture
def groups(aligner):
    def compare(old, new, by=aligner):
        found = numforest.diff(old, new, aligner=by, meaning=False).groups
        return [(group.kind, group.source, group.target, *["moved"] * group.moved) for group in found]

    return compare


def changed(group):
    return [
        (change.source_text, change.target_text)
        for change in group.alignment.changes
        if change.kind != "copied"
    ]


def test_moved_and_edited_at_once(aligner):
    old = "Disputes go to Leeds.\n\nFees are monthly.\n\nThat is all."
    result = numforest.diff(
        old, "Fees are monthly.\n\nThat is all.\n\nDisputes go to Cardiff.", aligner=aligner
    )
    assert result.sentence_links == [(0, 2), (1, 0), (2, 1)]
    assert [(group.moved, group.relation) for group in result.groups] == [
        (False, "same"),
        (False, "same"),
        (True, "contradicts"),
    ]
    assert changed(result.groups[2]) == [("Leeds", "Cardiff")]


def test_an_edit_between_two_moves(aligner):
    old, new = ["Red note.", "Central fox.", "Blue note."], ["Blue note.", "Central owl.", "Red note."]
    result = numforest.diff(old, new, aligner=aligner, meaning=False)
    assert [group.kind for group in result.groups] == ["copied", "reworded", "copied"]
    assert changed(result.groups[1]) == [("fox", "owl")]


def test_copies_never_reach_the_model(aligner, monkeypatch):
    monkeypatch.setattr(type(aligner.model), "prepare", None)
    result = numforest.diff(TERMS, [TERMS[k].replace(" ", "  ") for k in (3, 0, 4, 2, 1)], aligner=aligner)
    assert result.sentence_links == [(0, 1), (1, 4), (2, 3), (3, 0), (4, 2)]
    assert {group.kind for group in result.groups} == {"copied"}


def test_paragraphs_joined_or_parted(groups):
    apart, together = (
        "We collect the crates.\n\nInvoices are due.",
        "We collect the crates, and invoices are due.",
    )
    assert groups(apart, together) == [("reworded", [0, 1], [0])]
    assert groups(together, apart) == [("reworded", [0], [0, 1])]


@pytest.mark.parametrize("model", ["default", "lexical"])
def test_joined_sentences_align_as_their_text_does(model):
    aligner = numforest.Aligner(model, threads=1)
    parts, other = (
        ["We collect the \u200b crates.", "Invoices 😀 are due."],
        "We collect crates, and 😀 bills are due.",
    )
    whole = joined(aligner.prepare(parts), aligner.model)
    assert aligner.align(whole, other).to_dict() == aligner.align(" ".join(parts), other).to_dict()


def test_a_split_sentence_is_encoded_once(aligner, monkeypatch):
    encoded, prepare = [], type(aligner.model).prepare

    def counting(model, texts, *rest):
        encoded.extend(text.text for text in texts)
        return prepare(model, texts, *rest)

    monkeypatch.setattr(type(aligner.model), "prepare", counting)
    old, new = (
        ["We collect the crates, and invoices are due."],
        ["We collect the crates.", "Invoices are due."],
    )
    assert numforest.diff(old, new, aligner=aligner, meaning=False).sentence_links == [(0, 0), (0, 1)]
    assert encoded == old + new


def test_a_paragraph_much_expanded(groups):
    more = (
        "The vote took place on Monday. Three members were absent. It covers two years. A review will follow."
    )
    assert groups("The committee approved the budget.", f"The committee accepted the budget. {more}") == [
        ("reworded", [0], [0]),
        *(("added", [], [j]) for j in range(1, 5)),
    ]


def test_a_lone_edited_sentence_is_found_in_a_text_written_anew(groups):
    rng = random.Random(0)
    old, new = ([f"The {' '.join(rng.sample(WORDS[k::2], 4))}." for _ in range(12)] for k in (0, 1))
    found = groups(
        [*old, "The source code means the preferred form."],
        ['The "source code" means the preferred form.', *new],
    )
    assert any(group[:3] == ("reworded", [12], [0]) for group in found)


def fold(text, width):
    return "\n".join(text[start : start + width] for start in range(0, len(text), width))


@pytest.mark.parametrize("wrap", [textwrap.fill, fold])
@pytest.mark.parametrize("width", range(22, 100, 7))
def test_wrapping_changes_nothing(lexical, wrap, width):
    texts = [
        " ".join(TERMS),
        "Bring three things: 1. a well-worn hat, 2. a map of North Wales and 3. a rope. See section 4. "
        "Dr. Ann Okoro leads -- or so we hope - the walk; (a) it is long, and (b) it is steep.",
    ]
    old, new = (
        "\n\n".join(textwrap.fill(text, 72) for text in texts),
        "\n\n".join(wrap(text, width) for text in texts),
    )
    assert str(numforest.diff(old, new, aligner=lexical, meaning=False)).startswith("No changes")


@pytest.mark.parametrize("gone", range(5))
def test_repeated_boilerplate_goes_with_its_heading(groups, gone):
    old = [
        text
        for heading in ("Cars", "Boats", "Pets", "Land", "Debts")
        for text in (heading, "Not applicable.")
    ]
    found = groups(old, old[: 2 * gone] + old[2 * gone + 2 :])
    assert [group for group in found if group[0] != "copied" or "moved" in group] == [
        ("dropped", [2 * gone], []),
        ("dropped", [2 * gone + 1], []),
    ]


def test_boilerplate_follows_a_reworded_heading(groups):
    old = ["Cars and vans", "Not applicable.", "Pets", "Not applicable.", "That is all."]
    found = groups(old, ["Cars and small vans", "Not applicable.", "That is all."])
    assert [group[1] for group in found if group[0] == "dropped"] == [[2], [3]]


def test_renumbering_is_no_change_of_fact(aligner):
    result = numforest.diff(
        "1. Buy a hat.\n2. Buy a map.", "1. Lock up.\n2. Buy a hat.\n3. Buy a map.", aligner=aligner
    )
    assert [(group.kind, group.renumbered, group.changes_meaning) for group in result.groups] == [
        ("added", False, True),
        ("copied", True, False),
        ("copied", True, False),
    ]


def test_empty_and_unrelated_documents(groups):
    assert groups("", " \n") == []
    assert groups("", "Hello.") == [("added", [], [0])]
    assert groups(["", "Cats purr."], ["The stock market fell sharply in March."]) == [
        ("dropped", [0], []),
        ("dropped", [1], []),
        ("added", [], [0]),
    ]


def test_code_and_links_are_compared_but_not_judged(aligner, write):
    text = "See [this](https://example.org/{0}).\n\n```\nlimit = {1}\nif late:\n{2}pay()\n```\n"
    old, new = write(text.format("fees", 5, ""), "a.md"), write(text.format("dues", 6, "    "), "b.md")
    found = numforest.diff(old, new, aligner=aligner).groups
    assert [(group.kind, group.relation, group.changes_meaning) for group in found] == [
        ("copied", "same", False),
        ("reworded", None, True),
        ("reworded", None, True),
        ("copied", "same", False),
        ("reworded", None, True),
    ]


def edited(sentences, rng):
    new = []
    for sentence in sentences:
        words, chance = sentence.split(), rng.random()
        if chance < 0.3:
            words[rng.randrange(len(words))] = rng.choice(WORDS)
        if chance > 0.9 and new:
            new[-1] += f" and {sentence}"
        elif 0.8 < chance < 0.9:
            new += [" ".join(words[:3]), " ".join(words[3:])]
        elif not 0.7 < chance < 0.8:
            new.insert(rng.randint(0, len(new)) if rng.random() < 0.2 else len(new), " ".join(words))
    return new


def applied(result, old):
    """Rebuild the new sentences' words from the old ones and the changes."""
    for group in result.groups:
        text = " ".join(old[i] for i in group.source)
        if group.kind == "reworded":
            offsets, pieces = group.alignment.source.offsets, []
            for change in sorted((c for c in group.alignment.changes if c.target), key=lambda c: c.target):
                is_kept = change.kind in ("copied", "moved")
                kept = (
                    is_kept and text[offsets[change.source.start].start : offsets[change.source.end - 1].end]
                )
                pieces.append(kept or change.target_text)
            text = " ".join(pieces)
        if group.target:
            yield group.target, result.target.joined(group.target) if group.kind == "added" else text


@pytest.mark.parametrize("seed", range(40))
def test_groups_hold_every_sentence_once_and_turn_old_into_new(lexical, aligner, seed):
    rng = random.Random(seed)
    pool = [" ".join(rng.choices(WORDS, k=rng.randint(1, 9))) for _ in range(12)]
    old = rng.choices(pool, k=rng.randrange(14))
    new = edited(old, rng)
    result = numforest.diff(old, new, aligner=lexical if seed % 8 else aligner, meaning=False)
    assert sorted(i for group in result.groups for i in group.source) == list(range(len(old)))
    assert sorted(j for group in result.groups for j in group.target) == list(range(len(new)))
    for numbers, text in applied(result, old):
        assert text.split() == " ".join(new[j] for j in numbers).split()
    assert all(any(i in g.source and j in g.target for g in result.groups) for i, j in result.sentence_links)
    check_any_record(json.loads(json.dumps(result.to_dict())))


def test_windows_find_the_same_links_across_insertions_and_far_moves(lexical, monkeypatch):
    rng = random.Random(0)

    def sentence():
        return " ".join("".join(rng.choices("abcdefghijklmnopqrstuvwxyz", k=6)) for _ in range(8))

    old = [sentence() for _ in range(90)]
    order = [*range(85, 90), *range(30), *[None] * 40, *range(50, 85)]
    new = [sentence() if i is None else f"{old[i]} too" for i in order]
    monkeypatch.setattr(candidates, "WINDOW", 24)
    monkeypatch.setattr(candidates, "MARGIN", 3)
    result = numforest.diff(old, new, aligner=lexical, meaning=False)
    assert result.sentence_links == sorted((i, j) for j, i in enumerate(order) if i is not None)


def test_a_given_sentence_past_the_limit_is_refused_with_its_place(lexical):
    with pytest.raises(numforest.InputError, match=r"line 2: .*1,001 tokens"):
        numforest.diff(["Hello.", "a " * 1001], ["Hello.", "b"], aligner=lexical, meaning=False)


def test_versions_in_another_language_and_a_translation(aligner):
    german = [
        "Streitigkeiten werden vor dem Gericht in Leeds verhandelt.",
        "Der Mieter muss das Fahrrad innerhalb von 30 Tagen zurückgeben.",
        "Helme werden auf Anfrage verliehen.",
    ]
    result = numforest.diff(" ".join(german), " ".join(german).replace("30", "14"), aligner=aligner)
    assert [(group.kind, group.flags, group.changes_meaning) for group in result.groups] == [
        ("copied", [], False),
        ("reworded", ["number"], True),
        ("copied", [], False),
    ]
    result = numforest.diff(TERMS, german, aligner=aligner)
    assert (result.source.language, result.target.language) == ("en", "de")
    assert result.sentence_links == [(0, 0), (1, 1), (4, 2)]
