"""A document has one language, which chooses the model and the tokens for all its sentences."""

from numforest.alignment import Aligner
from numforest.documents.document import Document, Unit
from numforest.errors import InputError
from numforest.models import Sentence, Text
from numforest.text.language import parse_languages


def languages_of(aligner: Aligner) -> tuple[str | None, str | None]:
    """Return the source's and the target's language if the user has named them."""
    return parse_languages(aligner.settings.language) if aligner.settings.language else (None, None)


def aligner_for(aligner: Aligner, source: str, target: str) -> Aligner:
    """Return the aligner for documents in these languages. It does not judge."""
    return aligner.with_settings(language=f"{source},{target}", meaning=False)


def checked(unit: Unit, document: Document, aligner: Aligner) -> Text | Sentence:
    """Tokenise a sentence, or refuse it with its place. Only one that was given as it is can be too long."""
    try:
        return aligner.check(unit.text, document.language)
    except InputError as error:
        raise error.at(document.name or None, unit.place) from None
