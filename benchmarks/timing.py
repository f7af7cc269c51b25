"""Side-by-side timing, and the table in which every benchmark reports it."""

import os
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

DATA = Path(os.environ.get("DATA", Path(__file__).resolve().parents[2] / "shared" / "data"))
SAMPLES = DATA.parent / "formats"  # Parsers' own output. It adds rows where it is present.


def best_times(*routes: Callable[[], object], rounds: int = 5, warm_up: bool = True) -> list[float]:
    """Return each route's best time in seconds. They take turns, so that a busy spell hits all alike."""
    if warm_up:
        for route in routes:
            route()
    best = [float("inf")] * len(routes)
    for _ in range(rounds):
        for index, route in enumerate(routes):
            start = time.perf_counter()
            route()
            best[index] = min(best[index], time.perf_counter() - start)
    return best


class Row(NamedTuple):
    """One measurement, in seconds. Give a target as `faster` (peer / ours) or `within` (ours / peer)."""

    route: str
    ours: float
    peer: float | None = None
    peer_name: str = ""
    faster: float | None = None
    within: float | None = None
    note: str = ""

    def cells(self) -> list[str]:
        peer = ratio = target = ""
        if self.peer is not None:
            peer, speed = f"{duration(self.peer)} {self.peer_name}", self.peer / self.ours
            ratio = (
                f"{speed:.1f}× as fast" if speed >= 1 and not self.within else f"{1 / speed:.2f}× the time"
            )
            if self.faster:
                target = f"at least {self.faster:g}×: {'met' if speed >= self.faster else 'MISSED'}"
            elif self.within:
                target = f"at most {self.within:g}×: {'met' if 1 / speed <= self.within else 'MISSED'}"
        return [self.route, duration(self.ours), peer, ratio, target, self.note]


def duration(seconds: float) -> str:
    """Write a time with three digits and a unit that suits it."""
    scale, unit = next(
        (pair for pair in ((1, "s"), (1e-3, "ms"), (1e-6, "µs")) if seconds >= pair[0]), (1e-9, "ns")
    )
    return f"{float(f'{seconds / scale:.3g}'):g} {unit}"


def print_table(title: str, rows: Iterable[Row]) -> None:
    """Print `rows` as a Markdown table, leaving out the columns that none of them fills."""
    _print(title, [["route", "ours", "peer", "ratio", "target", "note"], *(row.cells() for row in rows)])


def print_by_size(title: str, sizes: Sequence[int], cells: Mapping[str, Sequence[str]]) -> None:
    """Print a row for each route, with its `cells` under the `sizes` of input."""
    _print(title, [["route", *(f"{size:,}" for size in sizes)], *([name, *cells[name]] for name in cells)])


def _print(title: str, table: list[list[str]]) -> None:
    columns = [column for column in zip(*table, strict=True) if any(column[1:])]
    widths = [max(map(len, column)) for column in columns]
    lines = [*zip(*columns, strict=True)]
    lines.insert(1, tuple("-" * width for width in widths))
    print(f"\n## {title}\n")
    for line in lines:
        print("|", " | ".join(map(str.ljust, line, widths)), "|", flush=True)
