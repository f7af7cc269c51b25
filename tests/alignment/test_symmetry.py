"""Exchanging source and target gives the mirror image."""

import pytest

from numforest import Aligner, InputError
from numforest.changes.change import in_order
from tests.runs.corpora import sentence_pairs

PAIRS = [
    *sentence_pairs(30),
    ("After the storm, the crew mended the sails and left.", "The crew repaired 2 sails. Then they left."),
    ("the cat saw the dog and the dog saw the cat",) * 2,
    ("", "Bees hum."),
]


@pytest.mark.parametrize("model", ["default", "lexical", "joint"])
def test_the_mirror_image_is_exact(model, tiny_encoder):
    aligner = Aligner(tiny_encoder, joint=True) if model == "joint" else Aligner(model)
    for source, target in PAIRS:
        forward, backward = aligner.align(source, target), aligner.align(target, source)
        assert (forward.similarity, forward.cost) == (backward.similarity, backward.cost)
        assert forward.source.to_dict() == backward.target.to_dict()
        words = zip(backward.word_links, backward.word_scores, strict=True)
        assert sorted(((j, i), score) for (i, j), score in words) == list(
            zip(forward.word_links, forward.word_scores, strict=True)
        )
        links = (link._replace(source=link.target, target=link.source) for link in backward.links)
        assert sorted(links, key=lambda link: (link.source.start, -link.source.end)) == forward.links
        assert sorted((j, i) for i, j in backward.node_links) == forward.node_links
        assert in_order(change.mirrored() for change in backward.changes) == forward.changes


def test_relations_mirror_too():
    aligner, pair = Aligner(meaning=True), ("She bought a car.", "She bought a red car.")
    forward, backward = aligner.align(*pair), aligner.align(*pair[::-1])
    assert (forward.relation, backward.relation) == ("narrower", "broader")
    assert forward.confidence == backward.confidence
    assert [(change.kind, change.relation) for change in backward.changes if change.blamed] == [
        ("dropped", "broader")
    ]


@pytest.mark.parametrize("threads", [-1, 0, 1.5])
def test_a_wrong_number_of_threads_is_refused(threads):
    with pytest.raises(InputError, match="threads must be 1 or more"):
        Aligner("lexical", threads=threads)
