"""Records of diff and check that a test spells out."""

from tests.view.records import word_for_word


def document(name, texts):
    """A text that starts with "# " is a heading. Each sentence is a paragraph, on every other line."""
    sentences = [
        {
            "text": text.removeprefix("# "),
            "place": 2 * number + 1,
            "paragraph": number,
            "block": "heading" if text.startswith("# ") else "paragraph",
        }
        for number, text in enumerate(texts)
    ]
    return {"name": name, "language": "en", "counted_in": "line", "sentences": sentences}


def diff_record(old, new, links, relations=(), moved=(), id="0"):
    """`links` lists each group's old and new sentence numbers. `relations` and `moved` go by its position."""
    groups = []
    for position, (source, target) in enumerate(links):
        before, after = " ".join(old[k] for k in source), " ".join(new[k] for k in target)
        kind = (
            "added"
            if not source
            else "dropped"
            if not target
            else "copied"
            if before == after
            else "reworded"
        )
        relation = dict(relations).get(position, "same") if source and target else None
        groups.append(
            {
                "kind": kind,
                "source": source,
                "target": target,
                "moved": position in moved,
                "renumbered": False,
                "relation": relation,
                "changes_meaning": relation != "same",
                "alignment": word_for_word(before, after) if kind == "reworded" else None,
            }
        )
    sides = {"source": document("old.md", old), "target": document("new.md", new)}
    return {"format": 1, "type": "diff", "id": id, "status": "ok", "judged": True, "groups": groups} | sides


def terms_of_sale(id="0"):
    """In order: a rewording, a contradiction, a split, an addition, a move and a deletion."""
    filler = ["# Delivery", *(f"Crate {number} is sealed" for number in range(30))]
    old = [
        "Disputes go to Leeds",
        "Fees are monthly",
        *filler,
        "Pay in 30 days",
        "We pack and we ship",
        "No refunds",
    ]
    new = ["Charges are monthly", *filler, "Pay in 60 days", "We pack", "we ship", "Tax is extra", old[0]]
    links = [([k + 1], [k]) for k in range(33)] + [([34], [33, 34]), ([], [35]), ([0], [36]), ([35], [])]
    return diff_record(old, new, links, relations={32: "contradicts"}, moved=[35], id=id)


def checked_summary(id="0"):
    """Three claims: supported from the first source, contradicted by the second, and unsupported."""
    first = ["🦊 Foxes live here", *(f"Field {number} lies fallow" for number in range(60))]
    second = ["The farm is old", "It has 40 cows"]
    claims = ["Foxes live here", "It has 50 cows", "Owls nest nearby"]

    def claim(verdict, support, evidence=(), backing=(), unsupported=(), alignment=None):
        backing = [dict(zip(("claim", "sentence", "source"), link, strict=True)) for link in backing]
        spans = {"evidence": list(evidence), "backing": backing, "unsupported": list(unsupported)}
        return {"verdict": verdict, "support": support, "alignment": alignment} | spans

    counted = word_for_word(" ".join(second), "The farm is old It has 50 cows")
    counted["target"] |= {"text": claims[1], "offsets": [[0, 0]] * 4 + [[0, 2], [3, 6], [7, 9], [10, 14]]}
    return {
        "format": 1,
        "type": "check",
        "id": id,
        "status": "ok",
        "text": document("summary.txt", claims),
        "sources": [document("land.txt", first), document("farm.txt", second)],
        "claims": [
            claim("supported", 0.98, [0], [([0, 5], 0, [2, 7])]),
            claim("contradicted", 0.1, [62, 61], [([10, 14], 62, [10, 14])], [[7, 9]], counted),
            claim("unsupported", 0.0, unsupported=[[0, 16]]),
        ],
    }
