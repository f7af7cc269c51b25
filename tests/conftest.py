import string
from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(scope="session")
def shared():
    """The folder of public samples and corpora beside the checkout."""
    if not SHARED.is_dir():
        pytest.skip("the samples in ../shared are absent")
    return SHARED


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    """A folder with an untrained BERT that spells words out and reads 256 pieces at once."""
    import torch
    import transformers

    folder = tmp_path_factory.mktemp("encoder")
    words = [
        "[PAD]",
        "[UNK]",
        "[CLS]",
        "[SEP]",
        "[MASK]",
        "the",
        "cat",
        "dog",
        "red",
        "fox",
        *string.punctuation,
    ]
    letters = [prefix + letter for prefix in ("", "##") for letter in string.ascii_lowercase + string.digits]
    vocabulary = {piece: number for number, piece in enumerate(words + letters)}
    transformers.BertTokenizer(vocab=vocabulary).save_pretrained(folder)
    sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 64}
    torch.manual_seed(0)
    config = transformers.BertConfig(vocab_size=len(vocabulary), max_position_embeddings=256, **sizes)
    transformers.BertModel(config).save_pretrained(folder)
    return folder
