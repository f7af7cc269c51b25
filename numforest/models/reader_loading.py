"""Getting a `Reader` for an encoder's name, without torch once the encoder has been converted."""

import json
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

from numforest.models.cache import converted, digest, folder_edition
from numforest.models.pieces import Pieces
from numforest.models.pinned import PINNED
from numforest.models.reader import ABOUT_FILE, About, Reader, Run, run_converted
from numforest.models.runtime import EMBEDDINGS_FILE, TOKENIZER_FILE, Encoder, conversion_key, runs_in_torch

if TYPE_CHECKING:
    from numforest.models.layers import Layer

# An encoder with smaller files runs as it is: converting it would take longer than it could save.
LEAST_BYTES_TO_CONVERT = 1 << 22


def load_reader(
    name: str, layer: int | None, joint: bool | None, device: str, remedy: str | None = None
) -> Reader:
    """Run the encoder `name` converted if it can be, and otherwise, or on a GPU, by torch."""

    @cache
    def in_torch() -> "Layer":
        from numforest.models.layers import Layer

        return Layer.load(name, layer, joint, remedy)

    if runs_in_torch(device) or _is_small(Path(name)):
        return in_torch().reader(device)
    if (edition := _edition(name)) is None:
        in_torch()  # This fetches it, or says why it cannot.
        edition = _edition(name)
    sources = [Path(__file__).with_name("layers.py")]
    key = digest([], repr((conversion_key(sources, None), edition, layer, joint)))
    opened, graphs = converted("encoder", key, lambda files: in_torch().convert(files), _open)
    return in_torch().reader(device) if opened is None else Reader(*opened, graphs)


def _open(files: Path) -> tuple[About, Pieces, Run] | None:
    """An entry with no embeddings records that the encoder does not convert."""
    if not (files / EMBEDDINGS_FILE).exists():
        return None
    about = About(**json.loads((files / ABOUT_FILE).read_bytes()))
    return about, Pieces.load(files / TOKENIZER_FILE), partial(run_converted, Encoder(files))


def _is_small(folder: Path) -> bool:
    sizes = (file.stat().st_size for file in folder.glob("*.safetensors"))
    return folder.exists() and sum(sizes) < LEAST_BYTES_TO_CONVERT


def _edition(name: str) -> object:
    """Return what tells these weights from any others, or None if they have yet to be fetched."""
    if (folder := Path(name)).is_dir():
        return str(folder.resolve()), folder_edition(folder)
    if name in PINNED:
        return name, PINNED[name].revision
    from huggingface_hub import try_to_load_from_cache

    with suppress(ValueError):  # No name on the hub looks like this.
        if isinstance(config := try_to_load_from_cache(name, "config.json"), str):
            return name, Path(config).parent.name
    return None
