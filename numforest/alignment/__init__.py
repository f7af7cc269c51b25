"""Aligning pairs with a model: one, or a lazy stream."""

from numforest.alignment.aligner import Aligner
from numforest.alignment.assembly import ScoredPair
from numforest.alignment.result import Alignment, Side
from numforest.alignment.settings import Settings
from numforest.alignment.sides import SideInput
from numforest.models import Sentence
from numforest.text.spans import Link

__all__ = ["Aligner", "Alignment", "Link", "ScoredPair", "Sentence", "Settings", "Side", "SideInput"]
