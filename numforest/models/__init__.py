"""What gives forests and costs: spelling, any Hugging Face encoder, or a trained numforest model."""

from functools import lru_cache
from pathlib import Path

from numforest.errors import InputError
from numforest.models.builtin.store import CONFIG_FILE, SHIPPED
from numforest.models.interface import Model, Scores, Sentence, Text

__all__ = ["Model", "Scores", "Sentence", "Text", "load_model"]


def load_model(name: str, encoder: str | None, layer: int | None, joint: bool | None, device: str) -> Model:
    """Return the model that `--model` names. Models hold no state, so a process shares each one."""
    folder = SHIPPED if name == "default" else Path(name)
    # Training again into the same folder must not leave the old model in use.
    files = folder.iterdir() if folder.is_dir() else ()
    return _load(name, encoder, layer, joint, device, max((f.stat().st_mtime_ns for f in files), default=0))


@lru_cache(maxsize=4)
def _load(
    name: str, encoder: str | None, layer: int | None, joint: bool | None, device: str, _: int
) -> Model:
    folder = SHIPPED if name == "default" else Path(name)
    if name != "lexical" and not (folder / CONFIG_FILE).is_file():
        from numforest.models.encoder import EncoderModel

        return EncoderModel(
            name,
            layer,
            bool(joint),
            device,
            parser=lambda: load_model("default", encoder, None, None, device),
        )
    if layer is not None or joint:
        raise InputError(f"--layer and --joint apply to Hugging Face encoders, not to the model {name!r}")
    if name == "lexical":
        from numforest.models.lexical import LexicalModel

        return LexicalModel()
    from numforest.models.builtin.model import BuiltinModel

    return BuiltinModel(folder, encoder, device)
