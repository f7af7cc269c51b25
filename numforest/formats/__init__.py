"""File formats, one module each. Parser files are read with `read_forests`."""

from numforest.formats.forests import FORMATS, read_forests, split_forests
from numforest.formats.records import RawForest

__all__ = ["FORMATS", "RawForest", "read_forests", "split_forests"]
