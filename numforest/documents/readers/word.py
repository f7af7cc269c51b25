"""Word files, with tracked changes accepted.

Their XML is read directly, since python-docx leaves out inserted text and footnotes.
"""

import io
import posixpath
import re
import zipfile
from collections.abc import Iterator

from lxml import etree

from numforest.documents.readers.blocks import Block, Line, check_size
from numforest.errors import InputError
from numforest.files import ZIP_ERRORS

# The parts that hold text besides the body, by the last word of their relationship's type.
_NOTES = ("footnotes", "endnotes", "comments", "header", "footer")
_GONE = ("del", "moveFrom")
# Besides what is gone: settings, and the second copy of a text box.
_UNSEEN = {*_GONE, "pPr", "rPr", "Fallback"}
_CHARACTERS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_FIELD_TARGET = re.compile(r'HYPERLINK\s+"([^"]+)"')

Element = etree._Element


def read_word(data: bytes) -> list[Block]:
    """Return the body's blocks, then the notes. A place is a paragraph's number, empty ones not counted."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as package:
            return _Package(package).blocks()
    except InputError:
        raise
    except (*ZIP_ERRORS, etree.XMLSyntaxError) as error:
        raise InputError(f"this is not a whole Word file ({error}); save it again as .docx") from None


class _Package:
    def __init__(self, package: zipfile.ZipFile):
        self._package, self._unpacked, self._paragraphs = package, 0, 0

    def blocks(self) -> list[Block]:
        body = next((name for _, kind, name in self._related("") if kind == "officeDocument"), None)
        body = body or "word/document.xml"
        if body not in self._package.namelist() or not body.startswith("word/"):
            raise InputError("this is an archive, but no Word document; save it as .docx, HTML or text")
        related = self._related(body)
        notes = [name for wanted in _NOTES for _, kind, name in related if kind == wanted]
        return [block for part in (body, *notes) for block in self._read(part, is_note=part != body)]

    def _parse(self, name: str) -> Element:
        # zipfile stops at the size that the archive states.
        self._unpacked += self._package.getinfo(name).file_size
        check_size(self._unpacked)
        parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
        root = etree.fromstring(self._package.read(name), parser)
        if root.getroottree().docinfo.doctype:  # type: ignore[union-attr]
            raise InputError(f"{name} declares a document type, which Word never does")
        return root

    def _related(self, part: str) -> list[tuple[str, str, str]]:
        """Return the id, the kind and the target of each of a part's relationships."""
        folder, name = posixpath.split(part)
        path = posixpath.join(folder, "_rels", f"{name}.rels")
        found = []
        for link in self._parse(path) if path in self._package.namelist() else ():
            target = link.get("Target", "")
            if link.get("TargetMode") != "External":
                target = posixpath.normpath(posixpath.join(folder, target)).lstrip("/")
            found.append((link.get("Id", ""), link.get("Type", "").rpartition("/")[2], target))
        return found

    def _read(self, part: str, is_note: bool) -> Iterator[Block]:
        addresses = {id: target for id, kind, target in self._related(part) if kind == "hyperlink"}
        pieces: list[str] = []
        targets: list[str] = []
        paragraphs = list(_paragraphs(self._parse(part)))
        for paragraph in paragraphs:
            _collect(paragraph, addresses, pieces, targets)
            # A paragraph whose mark is deleted runs on into the next.
            runs_on = any(paragraph.find(f"{{*}}pPr/{{*}}rPr/{{*}}{mark}") is not None for mark in _GONE)
            if runs_on and paragraph is not paragraphs[-1]:
                continue
            text = "".join(pieces)
            if text.strip() or targets:
                self._paragraphs += 1
                kind = "note" if is_note else _kind(paragraph)
                yield from (Block(kind, [Line(line, self._paragraphs)]) for line in text.split("\n"))
                yield from (
                    Block("link", [Line(url, self._paragraphs)]) for url in targets if url not in text
                )
            pieces, targets = [], []


def _name(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def _attribute(element: Element | None, name: str) -> str | None:
    items = () if element is None else element.items()
    return next((str(value) for key, value in items if str(key).rpartition("}")[2] == name), None)


def _paragraphs(element: Element) -> Iterator[Element]:
    """Yield the paragraphs that show, in order. Those of a text box follow the one that holds it."""
    for child in element:
        name = _name(child)
        if name == "p":
            yield child
            if next(child.iterdescendants("{*}p"), None) is None:
                continue
        if name not in _UNSEEN and not (name == "tr" and child.find("{*}trPr/{*}del") is not None):
            yield from _paragraphs(child)


def _collect(element: Element, addresses: dict[str, str], pieces: list[str], targets: list[str]) -> None:
    """Add the text under `element` to `pieces`, and the addresses that it links to `targets`."""
    for child in element:
        name = _name(child)
        if name == "t":
            pieces.append(child.text or "")
        elif name in _CHARACTERS:
            pieces.append(_CHARACTERS[name])
        elif name == "sym":
            pieces.append(f"[symbol {_attribute(child, 'char')}]")
        elif name == "instrText":
            targets += _FIELD_TARGET.findall(child.text or "")
        elif name != "p" and name not in _UNSEEN and not _is_hidden(child):
            before = len(pieces)
            _collect(child, addresses, pieces, targets)
            if name == "fldSimple":
                targets += _FIELD_TARGET.findall(_attribute(child, "instr") or "")
            elif (
                name == "hyperlink" and len(pieces) > before and (id := _attribute(child, "id")) in addresses
            ):
                targets.append(addresses[id])


def _is_hidden(run: Element) -> bool:
    vanish = run.find("{*}rPr/{*}vanish")
    return vanish is not None and _attribute(vanish, "val") not in ("0", "false", "off")


def _kind(paragraph: Element) -> str:
    style = (_attribute(paragraph.find("{*}pPr/{*}pStyle"), "val") or "").casefold()
    if style.startswith(("heading", "title", "subtitle")):
        return "heading"
    if "code" in style or "preformatted" in style:
        return "code"
    if next(paragraph.iterancestors("{*}tc"), None) is not None:
        return "cell"
    return (
        "item" if style.startswith("list") or paragraph.find("{*}pPr/{*}numPr") is not None else "paragraph"
    )
