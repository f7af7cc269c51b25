"""Forests for the models that have no parser of their own."""

from collections.abc import Callable, Iterator, Sequence

from numforest.forest import Forest
from numforest.models.interface import Mapper, Model, Text
from numforest.text.language import ENGLISH


def english_forests(
    texts: Sequence[Text], parser: Callable[[], Model], mapper: Mapper
) -> Iterator[Forest | None]:
    """Give each text's own forest, or else `parser`'s if it is English, or else None."""
    unparsed = [text for text in texts if _needs_parse(text)]
    parsed = iter(parser().prepare(unparsed, mapper) if unparsed else ())
    return (next(parsed).forest if _needs_parse(text) else text.forest for text in texts)


def _needs_parse(text: Text) -> bool:
    return text.forest is None and text.language == ENGLISH
