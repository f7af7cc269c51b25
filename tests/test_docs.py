"""The examples in the README and in docs/ run as written, and so do those of the released docs."""

import importlib.util
import os
import re
import shutil
import subprocess
import sys
from itertools import permutations
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
RELEASED = sorted(ROOT.glob("tests/released/examples/*.md"))
# Examples that need a cluster, or that would install or test the project itself.
ELSEWHERE = re.compile(r"tcp://|^(make|pip|git|cd) ", re.MULTILINE)


def examples(page):
    blocks = re.findall(
        r"^```(python|sh)\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE
    )
    return [(language, code) for language, code in blocks if not ELSEWHERE.search(code)]


def conllu(sentences):
    rows = "1\t{0}\t{0}\tNOUN\tNNS\t_\t2\tnsubj\t_\t_\n2\t{1}\t{1}\tVERB\tVBP\t_\t0\troot\t_\t_\n\n"
    return "".join(rows.format(*sentence.split()) for sentence in sentences)


@pytest.fixture
def users_files(tmp_path, monkeypatch):
    """A working folder with the files that the examples name."""
    pairs = list(permutations(["owls hunt", "owls fly", "owls hum", "bees fly", "bees hum", "cats hunt"], 2))
    labels = [str(int(source[0] == target[0])) for source, target in pairs]
    table = "".join(f"{s}\t{t}\t{label}\n" for (s, t), label in zip(pairs, labels, strict=True))
    gold = "owls hunt\towls fly\t0-0 1-1\n"
    files = dict.fromkeys(["pairs.tsv", "held-out.tsv"], "source\ttarget\tlabel\n" + table)
    files |= dict.fromkeys(["dev.tsv", "mtref-test.tsv"], gold)
    files |= {
        "complex.txt": "The owls are hunting.\n",
        "simple.txt": "Owls hunt.\n",
        "theirs.pharaoh": "0-0\n",
    }
    files |= {
        "questions.conllu": conllu(s for s, _ in pairs),
        "candidates.conllu": conllu(t for _, t in pairs),
    }
    files |= {"labels.txt": "\n".join(labels), "gold.txt": "owls hunt\towls fly\n"}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    shutil.copytree(ROOT / "data" / "examples", tmp_path / "data" / "examples")
    for side, name in (("source", "a.xml"), ("target", "b.xml")):
        shutil.copy(ROOT / "data" / "examples" / f"{side}.xml", tmp_path / name)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    subprocess.run("numforest align --model lexical --pairs gold.txt -o ours.jsonl".split(), check=True)


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES + RELEASED if examples(page)],
    ids=lambda page: str(page.relative_to(ROOT)),
)
def test_examples_run(page, users_files):
    if page.name == "edits.md" and not importlib.util.find_spec("en_core_web_sm"):
        pytest.skip("spaCy's model en_core_web_sm is not installed")
    names = {}
    for language, code in examples(page):
        if language == "python":
            exec(code, names)
        else:
            done = subprocess.run(["bash", "-eo", "pipefail", "-c", code], capture_output=True, text=True)
            assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        text = (page.parent / name if name else page).read_text(encoding="utf-8")
        headings = re.findall(r"^#+ (.*)", text, re.MULTILINE)
        assert not anchor or anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
