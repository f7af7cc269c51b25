"""The base encoder's weights, without the code that runs them. Importing that would double a conversion."""

import json
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from tokenizers import Tokenizer
from torch import Tensor, nn

from numforest.models.hub import check_pinned_vocabulary, explained
from numforest.models.pieces import Pieces
from numforest.models.pinned import BASE_ENCODER, PINNED


class BareEncoder(nn.Module):
    """Has the configuration and the parameters of transformers' BertModel, and cannot be called."""

    def __init__(self, config: SimpleNamespace, tensors: dict[str, Tensor]):
        super().__init__()
        self.config, self.embeddings = config, nn.Module()
        words = tensors["embeddings.word_embeddings.weight"]
        self.embeddings.word_embeddings = nn.Embedding.from_pretrained(words)
        for name, tensor in tensors.items():
            if tensor.is_floating_point():
                self._add(name, tensor)

    def _add(self, name: str, tensor: Tensor) -> None:
        *path, last = name.split(".")
        module: nn.Module = self
        for step in path:
            if not hasattr(module, step):
                module.add_module(step, nn.Module())
            module = module.get_submodule(step)
        module.register_parameter(last, nn.Parameter(tensor))

    def get_input_embeddings(self) -> nn.Module:
        return self.get_submodule("embeddings.word_embeddings")


def load_base() -> tuple[BareEncoder, Pieces]:
    fetch = partial(hf_hub_download, BASE_ENCODER, revision=PINNED[BASE_ENCODER].revision)

    def read_json(name: str) -> Any:
        return json.loads(Path(fetch(name)).read_bytes())

    with explained(BASE_ENCODER):
        config = SimpleNamespace(is_decoder=False, **read_json("config.json"))
        encoder = BareEncoder(config, load_file(fetch("model.safetensors")))
        tokenizer = Tokenizer.from_str(json.dumps(read_json("tokenizer.json")))
    check_pinned_vocabulary(BASE_ENCODER, tokenizer, BASE_ENCODER)
    return encoder, Pieces(tokenizer)
