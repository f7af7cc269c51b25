import json
import string
from pathlib import Path

import pytest
from click.testing import CliRunner

from numforest.cli import main
from tests.datasets.samples import write_corpora

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(scope="session")
def shared():
    """The folder of public samples and corpora beside the checkout."""
    if not SHARED.is_dir():
        pytest.skip("the samples in ../shared are absent")
    return SHARED


@pytest.fixture
def corpora(tmp_path):
    return write_corpora(tmp_path)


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


@pytest.fixture
def write(tmp_path):
    def write_file(text, name="input"):
        path = tmp_path / name
        path.write_bytes(text.encode())
        return path

    return write_file


@pytest.fixture(scope="session")
def english():
    """spaCy's small English pipeline."""
    return pytest.importorskip("en_core_web_sm").load(exclude=["ner"])


@pytest.fixture
def cli():
    def run(*arguments, fails=False):
        result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
        assert bool(result.exit_code) == fails, result.output
        return result

    return run


@pytest.fixture
def rows(cli):
    """Run `numforest eval` and return its rows by set and system."""

    def run(*arguments):
        printed = json.loads(cli("eval", *arguments, "--json").stdout)["rows"]
        # Of the rows that several tables have for one set and system, the first is the main one.
        found = {}
        for row in printed:
            found.setdefault((row["data"], row["system"]), row)
        return found

    return run
