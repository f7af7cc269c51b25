"""Generated corpora, and the command as a process of its own."""

import random
import subprocess
import sys
import time

WORDS = "cat dog owl fox saw chased liked found the a old red near under barn river quietly".split()
ALIGN = [sys.executable, "-m", "numforest", "align", "--model", "lexical"]


def sentence_pairs(count, seed=0):
    rng = random.Random(seed)
    for _ in range(count):
        words = rng.choices(WORDS, k=rng.randint(4, 14))
        edited = [word if rng.random() < 0.8 else rng.choice(WORDS) for word in words]
        yield " ".join(words) + ".", " ".join(edited) + "."


def write_corpus(path, count):
    """Write a TSV whose fourth row is broken."""
    rows = ["\t".join(pair) for pair in sentence_pairs(count)]
    rows[3] = "no target"
    path.write_text("\n".join(rows) + "\n")
    return path


def start(*arguments, command=ALIGN, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, **options}
    return subprocess.Popen([*command, *map(str, arguments)], **options)


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited too long"
        time.sleep(0.01)
    return value


def size(path):
    return path.stat().st_size if path.exists() else 0
