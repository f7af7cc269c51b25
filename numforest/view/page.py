"""One self-contained HTML page for any results: pairs, diffs and checks.

The results travel as JSON. The scripts in web/ build what is in sight, with text nodes, never with markup.
"""

import base64
import hashlib
import json
from collections.abc import Iterable, Iterator
from importlib.resources import files
from itertools import chain, islice
from typing import TextIO

from jinja2 import Environment
from markupsafe import Markup

from numforest import __version__
from numforest.formats.document_results import VERDICTS
from numforest.view.figure import PALETTE
from numforest.view.layout import WIDE
from numforest.view.page_check import check_items
from numforest.view.page_diff import diff_items
from numforest.view.page_items import Item
from numforest.view.page_pairs import pair_item
from numforest.view.records import Record, printable
from numforest.view.relations import RELATIONS

# In this order they make one script and one style sheet.
_SCRIPTS = (
    "dom address items search list alignment partners trees pairs histogram diff check keys main".split()
)
_STYLES = "page pairs documents".split()

_BLOCK = 100  # Items whose details the browser reads together, when one of them comes into sight.

# The traits that an item may have, as the filter lists them. The page leaves out those that no item has.
_FILTERS = {
    "Verdict": {name: name.capitalize() for name in VERDICTS},
    "Meaning": {name: name.capitalize() for name in RELATIONS} | {"unjudged": "Not judged"},
    "Flags": {
        **{name: f"{name.capitalize()} differs" for name in "number name negation modal quantifier".split()},
        "swap": "Roles swapped",
    },
    "Changes": {
        name: name.capitalize() for name in "reworded moved dropped added split merged renumbered".split()
    },
    "Status": {"overruled": "1-best overruled", "fallback": "Fallbacks", "error": "Errors"},
}

_encode = json.JSONEncoder(ensure_ascii=False, check_circular=False, separators=(",", ":")).encode
# One star in a label would make the browser hold a whole block at two bytes a character.
_encode_in_ascii = json.JSONEncoder(check_circular=False, separators=(",", ":")).encode


def write_page(records: Iterable[Record], stream: TextIO, title: str | None = None) -> None:
    """Write the page as the `records` of `align`, `diff` or `check` arrive, holding few of them."""
    records = iter(records)
    first = list(islice(records, 2))  # Input that is wrong from the start leaves no part of a page.
    items = _items(chain(first, records), several=len(first) > 1)
    script = '"use strict";\n' + "\n".join(_read(f"{name}.js") for name in _SCRIPTS)
    page = Environment(autoescape=True, keep_trailing_newline=True).from_string(_read("page.html"))
    stream.writelines(
        page.generate(
            title=printable(title or _title(first)),
            version=__version__,
            palette=PALETTE,
            sizes=WIDE._asdict(),
            filters=_FILTERS,
            relations=RELATIONS,
            style=Markup("\n".join(_read(f"{name}.css") for name in _STYLES)),
            script=Markup(script),
            script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
            blocks=_blocks(items),
        )
    )


def _read(name: str) -> str:
    return files(__package__).joinpath("web", name).read_text("utf-8")


def _title(first: list[Record]) -> str:
    titles = {"diff": "What changed", "check": "What the sources support"}
    return titles.get(first[0].get("type", "") if first else "", "Phrase alignments")


def _items(records: Iterable[Record], several: bool) -> Iterator[Item]:
    """Among `several` records, the id of a change or a claim starts with that of its document."""
    for record in records:
        if "type" in record:
            document_items = {"diff": diff_items, "check": check_items}[record["type"]]
            yield from document_items(record, f"{record['id']}/" if several else "")
        else:
            yield pair_item(record)


def _blocks(items: Iterator[Item]) -> Iterator[tuple[Markup, Markup]]:
    """Yield the summaries of some items as one list, and their details as a line each."""
    while block := [(item.summary, _encode_in_ascii(item.detail)) for item in islice(items, _BLOCK)]:
        summaries, details = zip(*block, strict=True)
        yield _embedded(_encode(summaries)), _embedded("\n".join(details))


def _embedded(data: str) -> Markup:
    # With no "<" in it, nothing can close the script element that holds it.
    return Markup(data.replace("<", "\\u003c"))
