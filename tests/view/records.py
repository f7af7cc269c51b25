"""Records built from trees and links that a test spells out."""

from types import SimpleNamespace

from numforest import Forest
from numforest.alignment.result import Side
from numforest.changes.finding import find_changes
from numforest.text.spans import Link, Span, as_spans

ATTACK = "</script><img onerror=alert(1) src=x><!--"


def make_record(source, target, links=(), words=(), crossing=(), overruled=(), **more):
    """Sides are brackets or token lists. Links are (a, b, c, d); those of two words are word links too."""
    record = {"format": 1, "id": "0", "status": "ok", "similarity": 0.8, "cost": 0.0, "unaligned": {}} | more
    links = sorted([*links, *crossing], key=lambda link: (link[0], -link[1]))
    for name, side, column in (("source", source, 0), ("target", target, 2)):
        tree = Forest.from_brackets(side) if isinstance(side, str) else Forest.flat(side)
        starts = [sum(len(token) + 1 for token in tree.tokens[:k]) for k in range(len(tree.tokens))]
        record[name] = {
            "text": " ".join(tree.tokens),
            "tokens": tree.tokens,
            "offsets": [
                [start, start + len(token)] for start, token in zip(starts, tree.tokens, strict=True)
            ],
            "tree": tree.to_brackets(),
            "overruled": list(overruled) if name == "source" else [],
        }
        unlinked = set(map(tuple, tree.spans.tolist())) - {link[column : column + 2] for link in links}
        record["unaligned"][name] = sorted(map(list, unlinked))
    record["links"] = [
        {"source": [*link[:2]], "target": [*link[2:]], "score": 0.75, "compositional": link not in crossing}
        for link in links
    ]
    pairs = {*words, *((a, c) for a, b, c, d in links if b - a == d - c == 1)}
    record["word_links"], record["word_scores"] = sorted(map(list, pairs)), [0.5] * len(pairs)
    return record | {"changes": [change.to_dict() for change in find_changes(as_pair(record))]}


def as_pair(record):
    """Stand in for the Alignment that would have written `record`."""

    def side(fields):
        tree = Forest.from_brackets(fields["tree"])
        tags = [label for node, label in enumerate(tree.labels) if not tree.alternatives(node)[0][0]]
        found = Side(fields["text"], fields["tokens"], as_spans(fields["offsets"]))
        found.tags = tags
        return found

    return SimpleNamespace(
        source=side(record["source"]),
        target=side(record["target"]),
        links=[
            Link(Span(*link["source"]), Span(*link["target"]), link["score"], link["compositional"])
            for link in record["links"]
        ],
        word_links=list(map(tuple, record["word_links"])),
        word_scores=record["word_scores"],
    )


def word_for_word(source, target, **more):
    source, target = (side.split() if isinstance(side, str) else side for side in (source, target))
    links = [(k, k + 1, k, k + 1) for k in range(min(len(source), len(target)))]
    return make_record(source, target, links, **more)


def painter(**more):
    return make_record(
        "(ROOT (S (NP (DT The) (JJ old) (NN painter)) (VP (VP (VBD passed) (RP away)) (NP (NN today)))))",
        "(S (NP (NN Today)) (NP (DT the) (NN painter)) (VP (VBD died) (ADVP (RB quietly))))",
        links=[(0, 6, 0, 5), (0, 3, 1, 3), (0, 1, 1, 2), (2, 3, 2, 3), (3, 5, 3, 4)],
        crossing=[(5, 6, 0, 1)],
        words=[(3, 3), (4, 3)],
        overruled=[[3, 5]],
        **more,
    )


def failed(**more):
    record = make_record([], [], status="error", message="too long", similarity=0, **more)
    record["source"] |= {"text": "Far too long", "tree": ""}
    return record
