"""Checks that several tests make of alignments."""

import json
from itertools import product

from numforest import Forest


def check_record(record):
    """Assert what the JSONL format promises of every record."""
    json.dumps(record, allow_nan=False)
    for side in ("source", "target"):
        tree = Forest.from_brackets(record[side]["tree"])
        listed = [link[side] for link in record["links"]] + record["unaligned"][side]
        assert sorted(map(tuple, listed)) == sorted(set(map(tuple, tree.spans.tolist())))
        assert (
            tree.tokens
            == record[side]["tokens"]
            == [record[side]["text"][a:b] for a, b in record[side]["offsets"]]
        )
    scores = [record["similarity"], *record["word_scores"], *(link["score"] for link in record["links"])]
    assert all(0 <= score <= 1 for score in scores)
    for link, (i, j) in product(record["links"], record["word_links"]):
        (a, b), (c, d) = link["source"], link["target"]
        assert not link["compositional"] or (a <= i < b) == (c <= j < d)


def phrase_pairs(alignment):
    source, target = alignment.source.tokens, alignment.target.tokens
    return {
        (" ".join(source[slice(*link.source)]), " ".join(target[slice(*link.target)]))
        for link in alignment.links
    }
