"""Packed parse forests as flat, read-only arrays."""

from numforest.forest.checks import ForestError
from numforest.forest.packed import Forest

__all__ = ["Forest", "ForestError"]
