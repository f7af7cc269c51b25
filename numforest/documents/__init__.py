"""Whole documents: reading them, `diff`, `check` and `search`."""

from numforest.documents.checking import Claim, Report, check
from numforest.documents.comparison import Diff, Group, diff
from numforest.documents.document import Document, Unit
from numforest.documents.index import Index, Match, search

__all__ = [
    "Claim",
    "Diff",
    "Document",
    "Group",
    "Index",
    "Match",
    "Report",
    "Unit",
    "check",
    "diff",
    "search",
]
