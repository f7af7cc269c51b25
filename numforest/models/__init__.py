"""What gives forests and costs: spelling, any Hugging Face encoder, or a trained numforest model."""

from functools import lru_cache, partial
from pathlib import Path

from numforest.errors import InputError
from numforest.models.builtin.store import model_folder
from numforest.models.interface import Model, Scores, Sentence, Text

__all__ = ["Model", "Scores", "Sentence", "Text", "load_model"]


def load_model(name: str, encoder: str | None, layer: int | None, joint: bool | None, device: str) -> Model:
    """Return the model that `--model` names. Models hold no state, so a process shares each one."""
    # Training again into the same folder must not leave the old model in use.
    files = Path(name).glob("*.*") if Path(name).is_dir() else ()
    edition = frozenset((status.st_mtime_ns, status.st_size) for status in map(Path.stat, files))
    return _load(name, encoder, layer, joint, device, edition)


@lru_cache(maxsize=4)
def _load(
    name: str, encoder: str | None, layer: int | None, joint: bool | None, device: str, edition: object
) -> Model:
    folder = None if name == "lexical" else model_folder(name)
    if folder is None and name != "lexical":
        from numforest.models.encoder import EncoderModel

        return EncoderModel(
            name, layer, joint, device, partial(load_model, "default", encoder, None, None, device)
        )
    if layer is not None or joint:
        raise InputError(f"--layer and --joint apply to Hugging Face encoders, not to the model {name!r}")
    if folder is None:
        from numforest.models.lexical import LexicalModel

        return LexicalModel()
    from numforest.models.builtin.model import BuiltinModel

    return BuiltinModel(folder, encoder, device)
