from itertools import permutations
from pathlib import Path
from random import Random

import numpy as np
import pytest
import torch
from click.testing import CliRunner
from safetensors.torch import load_file, save_file

from numforest import Aligner, Forest, InputError
from numforest.cli import main
from numforest.datasets.meaning import paws_corpus
from numforest.datasets.parsed_corpora import parsed_corpus
from numforest.datasets.spade import read_spade
from numforest.datasets.splits import pair_key, sentence_key
from numforest.datasets.sts import stsb_corpus
from numforest.datasets.treebanks import Tree, read_treebank
from numforest.datasets.word_corpora import word_corpus
from numforest.evaluation.metrics import are_right
from numforest.models.builtin.store import SHIPPED, WEIGHTS_FILE, Config
from numforest.models.builtin.weights import load_network
from numforest.models.hub import load_encoder
from numforest.saving import sole_writer
from numforest.training import builtin, fit, graded, recipe, triplets
from numforest.training.batches import pair_batch
from numforest.training.calibrate import similarity_curve
from numforest.training.examples import Corpora, Pair, Source
from numforest.training.loop import CHECKPOINT_FILE, Checkpoint, Schedule
from numforest.training.losses import read_pairs
from numforest.training.own_data import OwnData
from numforest.training.teachers import Teachers
from numforest.training.variations import revised, side_by_side, vary_tree

PHRASE_PAIRS = Path(__file__).parents[2] / "data" / "phrase-pairs"
ANIMALS = ["cat", "dog", "fox", "owl", "bee", "ant", "elk"]


@pytest.fixture(autouse=True)
def scratch_cache(tmp_path_factory, monkeypatch):
    Aligner()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.getbasetemp() / "cache"))
    monkeypatch.setattr(recipe, "N_MADE_UP", 50)


@pytest.fixture
def own(tmp_path):
    pairs = [(a, b) for a in ANIMALS for b in ANIMALS if a != b]
    (tmp_path / "links.tsv").write_text(
        "".join(f"{a} saw {b}\t{b} met {a} too\t0-2 1-1 2-0\n" for a, b in pairs * 8)
    )
    (tmp_path / "trees.mrg").write_text("".join(f"(TOPIC (N {a}) (ACT (V saw) (N {b})))\n" for a, b in pairs))
    return OwnData([str(tmp_path / "links.tsv")], [str(tmp_path / "trees.mrg")])


def train(*arguments):
    return CliRunner().invoke(main, ["train", *map(str, arguments)])


def test_a_model_learns_a_users_links_and_trees_on_any_encoder(tiny_encoder, own, tmp_path):
    data = ["--alignments", *own.alignments, "--treebank", *own.treebanks]
    done = train(
        *data, "--base", tiny_encoder, "--steps", 60, "--learning-rate", 2e-3, "-o", tmp_path / "model"
    )
    assert done.exit_code == 0, done.output
    alignment = Aligner(tmp_path / "model").align("fox saw owl", "owl met fox too")
    assert alignment.word_links == [(0, 2), (1, 1), (2, 0)]
    assert alignment.source.brackets == "(TOPIC (N fox) (ACT (V saw) (N owl)))"
    assert Config.load(tmp_path / "model").phrase_weights != Config("", [], []).phrase_weights
    assert "not empty" in train(*data, "-o", tmp_path / "model").output


def test_a_resumed_run_equals_an_unbroken_one(tiny_encoder, own, tmp_path, monkeypatch):
    monkeypatch.setattr(fit, "CHECKPOINT_STEPS", 2)
    monkeypatch.setattr(builtin, "calibrate", lambda *arguments: None)

    def interrupted(steps, unit):
        yield from steps[:3]
        raise KeyboardInterrupt

    arguments = str(tiny_encoder), Schedule(5, 1e-3), own
    builtin.train_builtin(tmp_path / "whole", *arguments)
    with pytest.raises(KeyboardInterrupt):
        builtin.train_builtin(tmp_path / "broken", *arguments, track=interrupted)
    with pytest.raises(InputError, match="other data or settings"):
        builtin.train_builtin(tmp_path / "broken", str(tiny_encoder), Schedule(5, 1e-3, seed=1), own)
    links = Path(own.alignments[0])
    original = links.read_text()
    links.write_text(original.replace("0-2 1-1 2-0", "0-0 1-1 2-2", 3))
    with pytest.raises(InputError, match="other data or settings"):
        builtin.train_builtin(tmp_path / "broken", *arguments)
    links.write_text(original)
    builtin.train_builtin(tmp_path / "broken", *arguments)
    torch.testing.assert_close(*(load_file(tmp_path / name / WEIGHTS_FILE) for name in ("whole", "broken")))


def test_a_checkpoint_of_format_1_is_resumed_and_a_damaged_one_refused(tmp_path):
    model = torch.nn.Linear(1, 1, bias=False)
    checkpoint = Checkpoint(
        tmp_path, model, torch.optim.AdamW(model.parameters()), Schedule(5, 0.5), {1: "a", 2: "b"}
    )
    run = '{"format": 1, "data": "a", "steps": 5, "learning_rate": 0.5, "seed": 0}'
    save_file(
        {"model.weight": torch.tensor([[7.0]])}, checkpoint.path, {"run": run, "progress": '{"step": 3}'}
    )
    assert (checkpoint.restore(), model.weight.item()) == ({"step": 3}, 7)
    checkpoint.path.write_bytes(checkpoint.path.read_bytes()[:-2])
    with pytest.raises(InputError, match="not a whole checkpoint"):
        checkpoint.restore()


def test_two_runs_cannot_train_into_one_folder(own, tmp_path):
    (tmp_path / "model").mkdir()
    with sole_writer(tmp_path / "model" / CHECKPOINT_FILE):
        assert (
            "another run" in train("--treebank", *own.treebanks, "-o", tmp_path / "model", "--resume").output
        )


def test_adapting_starts_from_the_default_model(tmp_path):
    done = train(
        "--phrase-links", PHRASE_PAIRS, "--steps", 1, "--learning-rate", 1e-7, "-o", tmp_path / "model"
    )
    assert done.exit_code == 0, done.output
    for old, new in zip(
        *(load_network(f)[0].parameters() for f in (SHIPPED, tmp_path / "model")), strict=True
    ):
        torch.testing.assert_close(new[: len(old)] if old.dim() else new, old, atol=1e-3, rtol=0)


def test_triplet_training_lowers_its_loss_and_gives_a_joint_encoder(tiny_encoder, tmp_path):
    options = "--triplets", "--base", tiny_encoder, "--steps", 6, "--learning-rate", 1e-3
    done = train("--phrase-links", PHRASE_PAIRS, *options, "-o", tmp_path / "model")
    assert done.exit_code == 0, done.output
    after = Aligner(tmp_path / "model").model.reader
    encoders = [load_encoder(str(folder))[0] for folder in (tiny_encoder, tmp_path / "model")]
    examples = [triplets.example(pair, pair.layers[0], after.pieces) for pair in read_spade(PHRASE_PAIRS)]
    with torch.no_grad():
        losses = [triplets.triplet_loss(encoder, examples, Random(0)) for encoder in encoders]
    assert after.joint and losses[1] < losses[0]
    assert all(positive not in negatives for item in examples for _, positive, negatives in item.links)


def test_treebanks_come_to_one_convention(tmp_path):
    (tmp_path / "trees").write_text(
        '( (S (CODE {COM:note}) (NP-SBJ (NML (NN ice) (NN cream)) (NN van)) (" ") (VP (VBZ RSQUOs) '
        '(S (NP (-NONE- *)) (VP (VBG coming)))) (" ") (CODE <bracket>) (SU /)))'
    )
    assert list(read_treebank(tmp_path / "trees")) == [
        Tree(
            ["ice", "cream", "van", '"', "'s", "coming", '"', "["],
            ["NN", "NN", "NN", "``", "VBZ", "VBG", "''", "-LRB-"],
            {(0, 8): "S", (0, 3): "NP", (4, 6): "VP", (5, 6): "S VP"},
        )
    ]


@pytest.mark.parametrize("seed", range(100))
def test_variations_keep_their_labels_true(seed):
    random = Random(seed)
    brackets = "(S (NP (DT A) (ADJP (RB well) (HYPH -) (VBN fed)) (NN cat)) (VP sat (PP on me)) (. .))"
    tree = builtin.as_example(Forest.from_brackets(brackets))
    varied = vary_tree(tree, tree, random)
    spans = list(varied.phrases)
    assert len(varied.tags) == len(varied.tokens) and (0, len(varied.tokens)) in spans
    assert not any(a < c < b < d for a, b in spans for c, d in spans)
    pair = side_by_side([revised(tree, tree, random), revised(tree, tree, random)], random)
    assert pair.links and all(pair.source[i] == pair.target[j] for i, j in pair.links)


def test_a_phrase_link_is_right_if_it_holds_a_gold_link_and_none_leaves():
    pair = Pair(list("abc"), list("abc"), frozenset({(0, 0), (1, 0)}))
    sources, targets = np.array([[0, 2], [0, 1], [2, 3], [0, 3]]), np.array([[0, 1], [0, 1], [2, 3], [0, 2]])
    assert are_right(sources, targets, pair.links).tolist() == [True, False, False, True]


def test_the_similarity_curve_rises_from_0_to_1():
    rng = np.random.default_rng(0)
    xs, ys = similarity_curve(rng.random(100), rng.random(100))
    assert xs == sorted(xs) and ys == sorted(ys) and (xs[0], ys[0], xs[-1], ys[-1]) == (0, 0, 1, 1)


class MadeUpTeachers:
    def similarities(self, pairs):
        return [len(set(source) & set(target)) / len({*source, *target}) for source, target in pairs]

    def vectors(self, sentences):
        return np.random.default_rng(0).standard_normal((len(sentences), 4)).astype(np.float32) / 2


def test_no_sentence_of_a_development_or_test_set_is_trained_on(shared, monkeypatch):
    data = shared / "data"
    tested = [Tree(pair.source, [], {}) for pair in word_corpus(data, "wiki", "test")]
    monkeypatch.setattr(recipe, "_treebanks", lambda folder: ({"masc": tested}, {}))
    monkeypatch.setattr(recipe, "made_up", lambda *arguments: {"reworded": []})
    monkeypatch.setattr(recipe, "reworded_phrases", lambda pair: [])
    monkeypatch.setattr(graded, "POOL", 50)
    monkeypatch.setattr(recipe, "unlabelled_pairs", lambda data: dict.fromkeys(graded.N_GRADED, texts))
    texts = [(pair.source, "Quite new.") for pair in paws_corpus(data, "test")[:50]] + [
        ("Not seen.", "Nor this.")
    ]
    corpora = recipe.standard_corpora(data, MadeUpTeachers(), seed=0, is_trained=True)

    def keys(pairs):
        return {key for pair in pairs for key in pair_key(pair.source, pair.target)}

    trained = keys(pair for source in corpora.pairs for pair in source.examples)
    rte_dev = {
        key
        for p in parsed_corpus(data, "entailment", "dev")
        for key in pair_key(p.source.words, p.target.words)
    }
    for training, barred in (
        (keys(word_corpus(data, "mtref", "train")), keys(word_corpus(data, "mtref", "test"))),
        (keys(word_corpus(data, "msr-rte", "train")), rte_dev),
        (keys(stsb_corpus(data, "train")), keys(stsb_corpus(data, "test"))),
        ({key for pair in texts for key in pair_key(*pair)}, keys(paws_corpus(data, "test"))),
    ):
        assert training & barred and training & trained and not trained & barred
    assert not corpora.trees


def test_a_teacher_is_asked_once_about_each_text(tmp_path, monkeypatch):
    asked = []

    def score(self, texts):
        asked.extend(texts)
        return torch.tensor([[len(source) / 8] for source, _ in texts])

    monkeypatch.setattr(Teachers, "_score", score)
    pairs = [(["it", "'s", "."], ["b"]), (["c"], ["(", "d", ")"]), (["it", "'s", "."], ["b"])]
    for some in (pairs[:1], pairs):
        scores = Teachers(tmp_path, torch.device("cpu"), lambda steps, unit: steps).similarities(some)
    assert scores == [5 / 8, 1 / 8, 5 / 8] and asked == [("It's.", "B"), ("C", "(d)")]


def test_reworded_phrases_are_closed_under_the_links():
    links = frozenset({(0, 0), (1, 1), (2, 1), (3, 2), (4, 3)})
    pair = Pair(["he", "passed", "away", "quietly", "."], ["he", "died", "peacefully", "."], links)
    assert list(graded.reworded_phrases(pair)) == [Pair(pair.source[:4], pair.target[:3], links - {(4, 3)})]


def test_a_trained_model_learns_similarity_and_keeps_its_lower_layers(
    tiny_encoder, own, tmp_path, monkeypatch
):
    monkeypatch.setattr(builtin, "calibrate", lambda *arguments: None)
    builtin.train_builtin(tmp_path / "start", str(tiny_encoder), Schedule(1, 1e-3), own)
    pairs = [
        Pair([a, "saw", b], [b, "saw"], similarity=float(a == "cat")) for a, b in permutations(ANIMALS, 2)
    ]
    gists = {sentence_key(pair.source): np.eye(4, dtype=np.float32)[0] for pair in pairs}
    corpora = Corpora([], [Source("graded", pairs, 8)], {}, {}, gists)
    monkeypatch.setattr(builtin, "standard_corpora", lambda *arguments: corpora)
    monkeypatch.setattr(fit, "SETTLED_SHARE", 0.5)
    builtin.train_builtin(
        tmp_path / "taught", str(tmp_path / "start"), Schedule(30, 2e-3), OwnData([], [], []), tmp_path
    )

    (before, _), (after, pieces) = (load_network(tmp_path / name) for name in ("start", "taught"))
    kept = [
        torch.allclose(old.output.dense.weight, new.output.dense.weight, atol=1e-4)
        for old, new in zip(
            before.reader.encoder.encoder.layer, after.reader.encoder.encoder.layer, strict=True
        )
    ]
    assert kept[0] and not kept[-1]
    with torch.no_grad():
        source_gists, target_gists = read_pairs(after, pair_batch(pairs, pieces, gists)).linked.gists
    closeness, is_cat = (source_gists * target_gists).sum(1), torch.tensor([p.similarity == 1 for p in pairs])
    assert closeness[is_cat].mean() > closeness[~is_cat].mean() + 0.3
