"""`python -m benchmarks [NAME ...]` runs the named benchmarks, or all, each in a process of its own."""

import subprocess
import sys

from benchmarks.timing import DATA

NAMES = [
    "kernel",
    "text",
    "meaning",
    "languages",
    "documents",
    "stages",
    "commands",
    "readers",
    "corpus",
    "tuning",
    "edits",
    "view",
]

if unknown := set(sys.argv[1:]) - set(NAMES):
    sys.exit(f"No benchmark is called {', '.join(unknown)}; choose from {', '.join(NAMES)}.")
if not DATA.is_dir():
    sys.exit(f"The benchmarks read the corpora, and {DATA} does not exist; run `make data` first.")
runs = [subprocess.run([sys.executable, "-m", f"benchmarks.{name}"]) for name in sys.argv[1:] or NAMES]
sys.exit(max(abs(run.returncode) for run in runs))
