"""Loading a Hugging Face encoder from the hub or a folder."""

from pathlib import Path
from typing import Any

import torch
import transformers

from numforest.errors import InputError
from numforest.models.pieces import Pieces


def load_encoder(name: str, **options: Any) -> tuple[transformers.PreTrainedModel, Any]:
    """Return an encoder and its tokenizer. Only safetensors weights are read, never pickles."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        encoder = transformers.AutoModel.from_pretrained(
            name, use_safetensors=True, trust_remote_code=False, dtype=torch.float32, **options
        )
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
    except (OSError, ValueError) as error:
        if Path(name).exists():
            reason = str(error).strip().splitlines()[0]
            raise InputError(f"not a folder with an encoder in safetensors form ({reason})", name) from None
        raise InputError(
            f"cannot load {name}: it is not a folder, not in the Hugging Face cache, and the hub did not "
            "supply it. Check the name and the network; or give a downloaded copy (--encoder DIR for the "
            "default model's encoder, --model DIR for another); or use --model lexical, which needs none"
        ) from None
    return encoder.get_encoder().eval() if encoder.config.is_encoder_decoder else encoder.eval(), tokenizer


def pieces_of(tokenizer: Any) -> Pieces:
    return Pieces(type(tokenizer.backend_tokenizer).from_str(tokenizer.backend_tokenizer.to_str()))


def positions_of(encoder: transformers.PreTrainedModel, tokenizer: Any) -> int:
    """Return how many pieces the encoder reads at once."""
    return min(getattr(encoder.config, "max_position_embeddings", 512), tokenizer.model_max_length, 512)


def find_device(name: str) -> torch.device:
    try:
        device = torch.device(name)
        torch.empty(0, device=device)
    except (RuntimeError, AssertionError) as error:
        reason = str(error).strip().splitlines()[0]
        raise InputError(f"device {name!r} cannot be used ({reason}); --device cpu always works") from None
    # cuDNN's attention plans anew for every length of sentence, which takes longer than the work.
    torch.backends.cuda.enable_cudnn_sdp(False)
    return device


def padded(rows: list[list[int]], fill: int, device: torch.device) -> torch.Tensor:
    width = max(map(len, rows))
    return torch.tensor([row + [fill] * (width - len(row)) for row in rows], device=device)
