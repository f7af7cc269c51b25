"""Aligning pairs with a model: one, many, or a whole corpus."""

from numforest.alignment.aligner import Aligner, ScoredPair, SideInput
from numforest.alignment.result import Alignment, Link, Side
from numforest.alignment.settings import Settings
from numforest.models import Sentence

__all__ = ["Aligner", "Alignment", "Link", "ScoredPair", "Sentence", "Settings", "Side", "SideInput"]
