"""Loading a Hugging Face network from the hub or a folder, and refusing one that is not whole."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError

from numforest.errors import InputError
from numforest.models.pieces import Pieces
from numforest.models.pinned import PINNED
from numforest.models.transformer.weights import MOST_POSITIONS

ENCODER_REMEDY = (
    "give a downloaded copy (--encoder DIR for the default model's encoder, --model DIR for another); "
    "or use --model lexical, which needs none"
)
_LFS_POINTER = b"version https://git-lfs"
_PROBE = "Zoë's 2 FERRIES didn't sail."  # shows how a tokenizer treats case, accents and marks


def load_encoder(name: str, **options: Any) -> tuple[Any, Any]:
    """Return an encoder and its tokenizer. `options` are those of `load_pretrained`."""
    import transformers

    encoder, tokenizer = load_pretrained(name, transformers.AutoModel, **options)
    return encoder.get_encoder() if encoder.config.is_encoder_decoder else encoder, tokenizer


def load_pretrained(
    name: str, kind: Any, copy: str | None = None, remedy: str = ENCODER_REMEDY, **options: Any
) -> tuple[Any, Any]:
    """Return the network `name`, as the auto class `kind`, and its tokenizer.

    `copy` is a folder to read in its place, and `remedy` what to do if it cannot be fetched. Only
    safetensors weights are read, never pickles.
    """
    import transformers  # It takes seconds, and the default model converts without it.

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    place = copy or name
    is_local = os.path.exists(place)
    if is_local:
        _refuse_lfs_pointers(Path(place))
    revision = PINNED[name].revision if name in PINNED and not is_local else "main"
    source = {"revision": revision, "trust_remote_code": False}
    with explained(name, place if is_local else None, remedy), _no_remote_conversion():
        network, report = kind.from_pretrained(
            place, use_safetensors=True, dtype=torch.float32, output_loading_info=True, **source, **options
        )
        tokenizer = transformers.AutoTokenizer.from_pretrained(place, **source)
    _check_weights(report["missing_keys"], place)
    _check_vocabulary(network, tokenizer, place)
    return network.eval(), tokenizer


@contextmanager
def explained(name: str, folder: str | None = None, remedy: str = ENCODER_REMEDY) -> Iterator[None]:
    """Turn a failure to read the network `name`, from `folder` or else the hub, into a message."""
    try:
        yield
    except Exception as error:  # The readers raise many kinds, `Exception` itself among them.
        reason = (str(error).strip() or type(error).__name__).splitlines()[0]
        if folder:
            raise InputError(f"not a folder with an encoder in safetensors form ({reason})", folder) from None
        if isinstance(error, SafetensorError | json.JSONDecodeError):
            raise InputError(
                f"the copy of {name} in the Hugging Face cache is damaged ({reason}); "
                f"remove it with `hf cache rm model/{name}`"
            ) from None
        raise InputError(
            f"cannot load {name}: it is not a folder, not in the Hugging Face cache, and the hub did not "
            f"supply it. Check the name and the network; or {remedy}"
        ) from None


@contextmanager
def _no_remote_conversion() -> Iterator[None]:
    """For a model with pickled weights alone, transformers would post its name to a converting service."""
    switch = "DISABLE_SAFETENSORS_CONVERSION"
    before, os.environ[switch] = os.environ.get(switch), "1"
    try:
        yield
    finally:
        if before is None:
            os.environ.pop(switch, None)
        else:
            os.environ[switch] = before


def _refuse_lfs_pointers(folder: Path) -> None:
    for pattern in ("*.safetensors", "*.json", "*.txt"):
        for file in folder.glob(pattern):
            with file.open("rb") as stream:
                if stream.read(len(_LFS_POINTER)) == _LFS_POINTER:
                    raise InputError("this is a Git LFS pointer; fetch the file with `git lfs pull`", file)


def _check_weights(missing: set[str], place: str) -> None:
    """Transformers fills missing weights at random. The pooler of a bare encoder is never used."""
    if needed := sorted(name for name in missing if not name.startswith("pooler.")):
        raise InputError(f"the weights are incomplete: {needed[0]} is missing", place)


def _check_vocabulary(network: Any, tokenizer: Any, place: str) -> None:
    """Without its files, transformers makes a tokenizer of five pieces, to which every word is unknown."""
    n_pieces, n_vectors = tokenizer.vocab_size, network.get_input_embeddings().num_embeddings
    if not n_vectors / 2 < n_pieces <= n_vectors:  # Some networks have spare vectors.
        raise InputError(
            f"the tokenizer has {n_pieces:,} pieces and the weights {n_vectors:,}, so its files are "
            "missing or belong to another model. If a download failed, run the command again",
            place,
        )


def check_pinned_vocabulary(name: str, tokenizer: Any, place: str) -> None:
    """Refuse a tokenizer that differs from the one that a pinned network was measured with."""
    if name in PINNED and vocabulary_digest(tokenizer) != PINNED[name].vocabulary:
        raise InputError(
            f"this is not the tokenizer of {name}; its files are incomplete or belong to another model. "
            "If a download failed, run the command again",
            place,
        )


def vocabulary_digest(tokenizer: Any) -> str:
    """Take transformers' tokenizer, or the one from the library `tokenizers` inside it."""
    backend = getattr(tokenizer, "backend_tokenizer", tokenizer)
    content = sorted(tokenizer.get_vocab().items()), backend.encode(_PROBE).ids
    return sha256(json.dumps(content).encode()).hexdigest()[:16]


def weights_digest(network: Any) -> str:
    digest = sha256()
    for name, weight in sorted(network.named_parameters()):
        if not name.startswith("pooler."):  # Unused, and random where a checkpoint lacks it.
            digest.update(weight.detach().contiguous().numpy().data)
    return digest.hexdigest()[:16]


def pieces_of(tokenizer: Any) -> Pieces:
    return Pieces(type(tokenizer.backend_tokenizer).from_str(tokenizer.backend_tokenizer.to_str()))


def positions_of(encoder: Any, tokenizer: Any) -> int:
    """Return how many pieces the encoder reads at once."""
    return min(
        getattr(encoder.config, "max_position_embeddings", MOST_POSITIONS),
        tokenizer.model_max_length,
        MOST_POSITIONS,
    )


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
