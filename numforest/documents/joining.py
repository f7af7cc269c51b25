"""Several sentences as one side of an alignment."""

from collections.abc import Sequence

from numforest.models import Model, Sentence, Text
from numforest.text.spans import Span, as_spans


def joined(sentences: Sequence[Sentence], model: Model) -> Sentence | Text:
    """Join prepared sentences with spaces. The default model encodes none of them again."""
    if len(sentences) == 1:
        return sentences[0]
    offsets: list[Span] = []
    shift = 0
    for sentence in sentences:
        offsets += as_spans((start + shift, end + shift) for start, end in sentence.offsets)
        shift += len(sentence.text) + 1
    tokens = [token for sentence in sentences for token in sentence.tokens]
    text = " ".join(sentence.text for sentence in sentences)
    return model.concatenated(Text(text, tokens, offsets, None, sentences[0].language), sentences)
