"""The rows of the page, as its scripts read them."""

from typing import Any, NamedTuple

from numforest.view.direction import runs_right_to_left
from numforest.view.records import Record


class Item(NamedTuple):
    """A row. Its `summary` serves search and filters, and its `detail` is read only to show it.

    A summary has a `kind`, an `id`, `texts` and `traits`. Traits are the filter's names, "listed" for a row
    that is counted and stepped to, and "matters" for one that may matter.
    """

    summary: dict[str, Any]
    detail: dict[str, Any]


def document_item(record: Record, detail: dict[str, Any]) -> Item:
    """Return the heading of a diff or a check. That of one that failed is a result itself."""
    failed = record["status"] == "error"
    summary = {
        "kind": "document",
        "id": f"{record['id']}/",
        "texts": [],
        "traits": ["error", "listed", "matters"] if failed else [],
    }
    return Item(summary, {"error": record.get("message") or ""} if failed else detail)


def flags_of(alignment: Record) -> set[str]:
    return {flag for change in alignment["changes"] for flag in change["flags"]}


def direction_of(text: str) -> str:
    return "rtl" if runs_right_to_left(text) else "ltr"


def present(fields: Record, *names: str) -> dict[str, Any]:
    """Return those of the named fields that are there and hold something."""
    return {name: fields[name] for name in names if fields.get(name)}
