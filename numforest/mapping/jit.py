"""The decorator for this package's entry points, whose parts lie in several files."""

from pathlib import Path

from numforest.compiled import kernel_across
from numforest.forest import walks

entry = kernel_across([*Path(__file__).parent.glob("*.py"), Path(walks.__file__)])
