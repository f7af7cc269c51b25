"""Find which phrases of two texts correspond, what changed, and whether it matters."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.2.0"

if TYPE_CHECKING:
    from numforest.alignment import Aligner, Alignment, Settings
    from numforest.documents import Index, check, diff, search
    from numforest.errors import InputError
    from numforest.forest import Forest
    from numforest.formats import read_forests
    from numforest.mapping import Mapping, map_forests, pairwise_distances

__all__ = [
    "Aligner",
    "Alignment",
    "Forest",
    "Index",
    "InputError",
    "Mapping",
    "Settings",
    "check",
    "diff",
    "map_forests",
    "pairwise_distances",
    "read_forests",
    "search",
]

# Names load on first use, so that `numforest --help` pays for neither numpy nor Numba.
_HOMES = {
    "Aligner": "alignment",
    "Alignment": "alignment",
    "Forest": "forest",
    "Index": "documents",
    "InputError": "errors",
    "Mapping": "mapping",
    "Settings": "alignment",
    "check": "documents",
    "diff": "documents",
    "map_forests": "mapping",
    "pairwise_distances": "mapping",
    "read_forests": "formats",
    "search": "documents",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'numforest' has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f"numforest.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return __all__
