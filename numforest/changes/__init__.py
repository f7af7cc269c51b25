"""What changed between two aligned sentences."""

from numforest.changes.change import Change
from numforest.changes.finding import find_changes

__all__ = ["Change", "find_changes"]
