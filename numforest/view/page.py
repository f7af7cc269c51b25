"""One self-contained HTML page for a whole corpus.

The pairs travel as JSON, and page.js builds only those in sight, with text nodes, never with markup.
"""

import base64
import hashlib
import json
from collections.abc import Iterable
from importlib.resources import files
from itertools import chain
from typing import TextIO

from jinja2 import Environment
from markupsafe import Markup

from numforest import __version__
from numforest.view.figure import PALETTE, Node, plan_figure
from numforest.view.records import Record, printable

_encode = json.JSONEncoder(ensure_ascii=False, check_circular=False, separators=(",", ":")).encode


def write_page(records: Iterable[Record], stream: TextIO, title: str | None = None) -> None:
    """Write the page as `records` arrive, holding none of them."""
    template, style, script = (
        files(__package__).joinpath(f"page.{kind}").read_text("utf-8") for kind in ("html", "css", "js")
    )
    pairs = map(_pair, records)
    first = next(pairs, None)  # Input that is wrong from the start leaves no part of a page.
    page = Environment(autoescape=True, keep_trailing_newline=True).from_string(template)
    stream.writelines(
        page.generate(
            title=printable(title or "Phrase alignments"),
            version=__version__,
            palette=PALETTE,
            style=Markup(style),
            script=Markup(script),
            script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
            pairs=chain([first], pairs) if first else (),
        )
    )


def _pair(record: Record) -> Markup:
    """Return two lines of JSON: what searching needs, and what the browser reads only to show the pair."""
    source_nodes, target_nodes, bands = plan_figure(record)
    changes = record["changes"]
    traits = {change["kind"] for change in changes} | {flag for change in changes for flag in change["flags"]}
    if any(change["moved"] for change in changes):
        traits.add("moved")
    if any(node.overruled for node in chain(source_nodes, target_nodes)):
        traits.add("overruled")
    summary = {
        "id": record["id"],
        "status": record["status"],
        "similarity": round(record["similarity"], 4),
        "texts": [record["source"]["text"], record["target"]["text"]],
        "traits": sorted(traits),
    }
    detail = {
        "message": record.get("message"),
        "offsets": [record["source"]["offsets"], record["target"]["offsets"]],
        "nodes": [list(map(_node, source_nodes)), list(map(_node, target_nodes))],
        "scores": [round(link["score"], 2) for link in record["links"]],
        "changes": [
            [
                *band[:4],
                int(band.dashed),
                round(change["score"] or 0, 2),
                int(change["moved"]),
                change["flags"],
            ]
            for band, change in zip(bands, changes, strict=True)
        ],
    }
    # With no "<" in it, nothing can close the script element that holds it.
    return Markup(f"{_encode(summary)}\n{_encode(detail)}\n".replace("<", "\\u003c"))


def _node(node: Node) -> tuple[object, ...]:
    return (*node[:-2], int(node.dashed), int(node.overruled))
