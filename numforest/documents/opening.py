"""Choosing the aligner for whole documents."""

from numforest.alignment import Aligner
from numforest.documents.document import Document, Unit
from numforest.errors import InputError
from numforest.models import Sentence, Text


def languages_of(aligner: Aligner) -> tuple[str | None, str | None]:
    """Return the source's and the target's language if the user has named them."""
    return None, None


def aligner_for(aligner: Aligner, source: str, target: str) -> Aligner:
    """Return the aligner for documents in these languages. It does not judge."""
    return aligner.with_settings(meaning=False)


def checked(unit: Unit, document: Document, aligner: Aligner) -> Text | Sentence:
    """Tokenise a sentence, or refuse it with its place. Only one that was given as it is can be too long."""
    try:
        return aligner.check(unit.text)
    except InputError as error:
        raise error.at(document.name or None, unit.place) from None
