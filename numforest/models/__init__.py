"""What gives forests and costs: spelling, a pretrained encoder, or a trained numforest model."""

from functools import lru_cache, partial
from pathlib import Path

from numforest.errors import InputError
from numforest.models.builtin.store import model_folder
from numforest.models.cache import folder_edition
from numforest.models.interface import Model, Scores, Sentence, Text
from numforest.models.pinned import MULTILINGUAL_ENCODER

__all__ = ["MULTILINGUAL", "Model", "Scores", "Sentence", "Text", "is_encoder", "load_model"]

MULTILINGUAL = "multilingual"
_MULTILINGUAL_LAYER = 6  # the best on XL-WA dev, of 12
_MULTILINGUAL_REMEDY = (
    "give a downloaded copy with --model DIR; or use --model lexical, which compares spelling and needs "
    "none. If this text is English, say so with --language en"
)


def load_model(name: str, encoder: str | None, layer: int | None, joint: bool | None, device: str) -> Model:
    """Return the model that `--model` names. Models hold no state, so a process shares each one."""
    # Training again into the same folder must not leave the old model in use.
    return _load(name, encoder, layer, joint, device, tuple(folder_edition(Path(name))))


def is_encoder(name: str) -> bool:
    """Whether `--model` names a Hugging Face encoder."""
    return name not in ("lexical", MULTILINGUAL) and model_folder(name) is None


@lru_cache(maxsize=6)
def _load(
    name: str, encoder: str | None, layer: int | None, joint: bool | None, device: str, edition: object
) -> Model:
    parser = lru_cache(maxsize=1)(partial(load_model, "default", encoder, None, None, device))
    if is_encoder(name):
        from numforest.models.encoder import EncoderModel
        from numforest.models.reader_loading import load_reader

        return EncoderModel(name, load_reader(name, layer, joint, device), parser)
    if layer is not None or joint:
        raise InputError(f"--layer and --joint apply to Hugging Face encoders, not to the model {name!r}")
    if name == MULTILINGUAL:
        from numforest.models.multilingual.model import MultilingualModel
        from numforest.models.reader_loading import load_reader

        reader = load_reader(MULTILINGUAL_ENCODER, _MULTILINGUAL_LAYER, False, device, _MULTILINGUAL_REMEDY)
        return MultilingualModel(name, reader, parser)
    if name == "lexical" or (folder := model_folder(name)) is None:
        from numforest.models.lexical import LexicalModel

        return LexicalModel()
    from numforest.models.builtin.model import BuiltinModel

    return BuiltinModel(folder, encoder, device)
