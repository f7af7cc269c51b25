"""Scoring phrase links against pairs in SPADE's layout."""

from collections.abc import Iterable, Sequence

from numforest.datasets.spade import PhrasePair, SpanLink
from numforest.evaluation.metrics import alif
from numforest.evaluation.scores import Score


def score_phrases(predicted: Iterable[set[SpanLink]], pairs: Sequence[PhrasePair], by: str = "text") -> Score:
    """Return ALIF, ALIR and ALIP. Compared by `text`, as published, repeated phrases count as one."""
    if by == "span":
        return alif(predicted, [pair.span_layers for pair in pairs])
    texts = [pair.texts(links) for links, pair in zip(predicted, pairs, strict=True)]
    return alif(texts, [pair.text_layers for pair in pairs])
