"""Measured rows, and their three forms: terminal tables, JSON, and the tables of a Markdown page."""

import hashlib
import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from numforest.evaluation.scores import Score
from numforest.files import FilePath, numbered_lines, write_text

Cells = dict[str, str]

_SIGNATURES = "Signatures"
_COUNTS = ("phrases", "pairs", "blamed changes", "only through a phrase link", "pairs with one edit")


@dataclass(frozen=True)
class Row:
    """One system on one set. `interval` and `p_value` belong to the first of the `figures`."""

    table: str
    data: str
    system: str
    items: int
    figures: dict[str, float]
    signature: str
    interval: tuple[float, float] | None = None
    p_value: float | None = None

    @classmethod
    def of(
        cls,
        table: str,
        data: str,
        system: str,
        signature: str,
        score: Score,
        more: dict[str, float] | None = None,
        against: Score | None = None,
    ) -> "Row":
        """Make the row of a score, with a paired test where there is another to hold it `against`."""
        p_value = None if against is None else score.p_value(against)
        figures = score.figures | (more or {})
        return cls(table, data, system, len(score.counts), figures, signature, score.interval(), p_value)

    def cells(self) -> Cells:
        (main, value), *others = self.figures.items()
        cells = {"data": self.data, "system": self.system, "n": str(self.items), main: _number(main, value)}
        if self.interval:
            cells["95% interval"] = "–".join(_number(main, bound) for bound in self.interval)
        if self.p_value is not None:
            cells["p"] = f"{self.p_value:.3f}"
        cells |= {name: _number(name, value) for name, value in others}
        return cells | {"run": hashlib.sha256(self.signature.encode()).hexdigest()[:6]}


def to_json(rows: Iterable[Row]) -> str:
    return json.dumps({"format": 1, "rows": [asdict(row) for row in rows]}, indent=1, ensure_ascii=False)


def to_text(rows: Sequence[Row]) -> str:
    """Return a titled table for each kind of row, then the signatures of the runs."""
    return "\n\n".join(
        "\n".join([title, "", *_layout(cells, padded=True)]) for title, cells in _tables(rows).items()
    )


def update_page(path: FilePath, rows: Sequence[Row]) -> None:
    """Write `rows` into the table under each `## ` heading of a Markdown page; all else stays as it is."""
    page = Path(path)
    lines = [line for _, line in numbered_lines(page)] if page.exists() else ["# Results"]
    for title, new in _tables(rows).items():
        place = _find_table(lines, title)
        merged = {_key(cells): cells for cells in [*_parse(lines[place]), *new]}
        if title == _SIGNATURES:
            others = "\n".join(lines[: place.start] + lines[place.stop :])
            kept = [cells for cells in merged.values() if f"| {cells['run']} |" in others]
        else:
            sets = [cells["data"] for cells in merged.values()]
            kept = sorted(merged.values(), key=lambda cells: sets.index(cells["data"]))
        lines[place] = _layout(kept, padded=False)
    write_text(page, "\n".join(lines) + "\n")


def _number(name: str, value: float) -> str:
    if name in _COUNTS:
        return f"{value:.0f}"
    return f"{value:.3f}" if name in ("Pearson", "MAP", "MRR", "AUC") else f"{value:.2f}"


def _key(cells: Cells) -> tuple[str, ...]:
    return (cells["run"],) if "signature" in cells else (cells["data"], cells["system"])


def _tables(rows: Sequence[Row]) -> dict[str, list[Cells]]:
    tables: dict[str, list[Cells]] = {}
    signatures = {}
    for row in rows:
        # Names come from users' files, and must stay one cell of plain text.
        cells = {name: _escape(text) for name, text in row.cells().items()}
        tables.setdefault(row.table, []).append(cells)
        signatures[cells["run"]] = {"run": cells["run"], "signature": _escape(row.signature)}
    return tables | {_SIGNATURES: list(signatures.values())}


def _escape(text: str) -> str:
    return re.sub(r"[\\|<\[]", r"\\\g<0>", "".join(c if c.isprintable() else " " for c in text))


def _layout(rows: list[Cells], padded: bool) -> list[str]:
    """Return a Markdown table. A column that earlier rows lack goes after its neighbour in a later row."""
    columns: list[str] = []
    for row in rows:
        position = 0
        for name in row:
            if name not in columns:
                columns.insert(position, name)
            position = columns.index(name) + 1
    grid = [columns, *([row.get(name, "") for name in columns] for row in rows)]
    if padded:
        grid = [[re.sub(r"\\(.)", r"\1", cell) for cell in line] for line in grid]
        widths = [max(map(len, column)) for column in zip(*grid, strict=True)]
        grid.insert(1, ["-" * width for width in widths])
        return ["  ".join(map(str.ljust, line, widths)).rstrip() for line in grid]
    grid.insert(1, ["---"] * len(columns))
    return [f"| {' | '.join(line)} |" for line in grid]


def _parse(table: list[str]) -> list[Cells]:
    grid = [[cell.strip() for cell in re.findall(r"((?:\\.|[^\\|])*)\|", line[1:])] for line in table]
    return [{name: cell for name, cell in zip(grid[0], line, strict=False) if cell} for line in grid[2:]]


def _find_table(lines: list[str], title: str) -> slice:
    """Return where a section's table lies, first adding the section or room for its table if need be."""
    heading, last = f"## {title}", f"## {_SIGNATURES}"
    if heading not in lines:
        at = lines.index(last) if last in lines else len(lines)
        lines[at:at] = [heading, ""] if last in lines else ["", heading]
    start = lines.index(heading) + 1
    while start < len(lines) and not lines[start].startswith(("|", "## ")):
        start += 1
    stop = start
    while stop < len(lines) and lines[stop].startswith("|"):
        stop += 1
    if start == stop:
        start = stop = start + (start == len(lines))
        lines.insert(start, "")
    return slice(start, stop)
