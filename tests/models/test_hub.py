"""A network that is not whole is refused."""

import os
import shutil

import pytest
import transformers
from safetensors.torch import load_file, save_file

from numforest import Aligner, InputError
from numforest.models import hub
from numforest.models.pinned import BASE_ENCODER, PINNED


@pytest.fixture
def copy(tiny_encoder, tmp_path):
    return shutil.copytree(tiny_encoder, tmp_path / "encoder")


def test_a_missing_tokenizer_is_refused(copy):
    for file in [*copy.glob("tokenizer*"), *copy.glob("vocab*")]:
        file.unlink()
    with pytest.raises(InputError, match="the tokenizer has 5 pieces"):
        Aligner(copy)


def test_another_tokenizer_is_refused_for_a_pinned_network(tiny_encoder):
    tokenizer = transformers.AutoTokenizer.from_pretrained(tiny_encoder)
    with pytest.raises(InputError, match="not the tokenizer of"):
        hub.check_pinned_vocabulary(BASE_ENCODER, tokenizer, "folder")


def test_missing_weights_are_not_made_up(copy):
    weights = load_file(copy / "model.safetensors")
    save_file({name: weights[name] for name in weights if "layer.1." not in name}, copy / "model.safetensors")
    with pytest.raises(InputError, match=r"incomplete: encoder\.layer\.1"):
        Aligner(copy)


@pytest.mark.parametrize("name", ["model.safetensors", "tokenizer.json"])
def test_a_file_that_is_cut_short_gets_a_message(copy, name):
    (copy / name).write_bytes((copy / name).read_bytes()[:300])
    with pytest.raises(InputError, match="not a folder with an encoder"):
        Aligner(copy)


def test_a_git_lfs_pointer_is_named(copy):
    (copy / "model.safetensors").write_text("version https://git-lfs.github.com/spec/v1\noid sha256:00\n")
    with pytest.raises(InputError, match=r"model\.safetensors: this is a Git LFS pointer"):
        Aligner(encoder=copy)


def test_the_revision_is_pinned_and_remote_conversion_is_off():
    asked = {}

    class Absent:
        @staticmethod
        def from_pretrained(name, revision, **options):
            asked.update(revision=revision, switch=os.environ.get("DISABLE_SAFETENSORS_CONVERSION"))
            raise OSError

    with pytest.raises(InputError, match="cannot load"):
        hub.load_pretrained(BASE_ENCODER, Absent)
    assert asked == {"revision": PINNED[BASE_ENCODER].revision, "switch": "1"}
