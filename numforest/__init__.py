"""Find which phrases of two sentences correspond."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

if TYPE_CHECKING:
    from numforest.alignment import Aligner, Alignment, Settings
    from numforest.errors import InputError
    from numforest.forest import Forest
    from numforest.formats import read_forests
    from numforest.mapping import Mapping, map_forests

__all__ = [
    "Aligner",
    "Alignment",
    "Forest",
    "InputError",
    "Mapping",
    "Settings",
    "map_forests",
    "read_forests",
]

# Names load on first use, so that `numforest --help` pays for neither numpy nor Numba.
_HOMES = {
    "Aligner": "alignment",
    "Alignment": "alignment",
    "Forest": "forest",
    "InputError": "errors",
    "Mapping": "mapping",
    "Settings": "alignment",
    "map_forests": "mapping",
    "read_forests": "formats",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'numforest' has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f"numforest.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return __all__
