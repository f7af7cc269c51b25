"""HTML, and Markdown by way of HTML."""

import re
from html.parser import HTMLParser

from numforest.documents.readers.blocks import Block, Line
from numforest.errors import TooLargeError

MOST_NESTING = 100

_KINDS = {
    **dict.fromkeys(("title", "h1", "h2", "h3", "h4", "h5", "h6", "caption"), "heading"),
    **dict.fromkeys(("li", "dt", "dd", "option"), "item"),
    **dict.fromkeys(("td", "th"), "cell"),
    "pre": "code",
}
_BLOCKS = {
    *_KINDS,
    *"address article aside blockquote body br button center details div dl fieldset figcaption figure "
    "footer form header hr legend main nav ol p section select summary table text textarea tr ul".split(),
}
# Deleted text is a tracked change, and counts as accepted.
_UNSEEN = {"script", "style", "template", "del"}
# Tags that may lack an end tag. Hiding one of them could hide the rest of the page.
_UNCLOSED = {*"area br col dd dt embed hr img input li link meta option p source td th tr wbr".split()}
_HIDDEN_STYLE = re.compile(r"display\s*:\s*none", re.IGNORECASE)
_TARGETS = {"a": "href", "area": "href", "img": "src", "iframe": "src"}
# CommonMark would take the footnote `[^1]: Ibid.` for the definition of a link, so it gets a mark first.
_FOOTNOTE, _FOOTNOTE_MARK = re.compile(r"^ {0,3}(?=\[\^[^\]\n]+\]:)", re.MULTILINE), "\uffff"


class _Reader(HTMLParser):
    """Collects what a browser shows. A block's link targets follow it, each as a block."""

    def __init__(self) -> None:
        super().__init__()
        self.blocks: list[Block] = []
        self._kind = "paragraph"
        self._pieces: dict[int, list[str]] = {}  # of the open block, by line
        self._targets: list[Line] = []
        self._unseen_tag, self._unseen_depth = "", 0
        self._numbers: list[int | None] = []  # of the next item of each open list; None for bullets
        self._label = ""

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        attributes = dict(attrs)
        hidden = "hidden" in attributes or _HIDDEN_STYLE.search(attributes.get("style") or "")
        if self._unseen_depth:
            self._unseen_depth += tag == self._unseen_tag
        elif tag in _UNSEEN or (hidden and tag not in _UNCLOSED):
            self._unseen_tag, self._unseen_depth = tag, 1
        else:
            if tag in _BLOCKS:
                self.end_block()
                self._kind = _KINDS.get(tag, self._kind)
            if tag in ("s", "strike"):
                self.handle_data("~~")
            self._count_items(tag, attributes.get("start") or "")
            if not hidden and attributes.get("type") != "hidden":
                self._read_attributes(tag, attributes)

    def _count_items(self, tag: str, start: str) -> None:
        if tag in ("ol", "ul"):
            self._numbers.append(
                None if tag == "ul" else int(start) if re.fullmatch("[0-9]{1,9}", start) else 1
            )
        elif tag == "li":
            number = self._numbers[-1] if self._numbers else None
            self._label = "" if number is None else f"{number}."
            if number is not None:
                self._numbers[-1] = number + 1

    def _read_attributes(self, tag: str, attributes: dict[str, str | None]) -> None:
        if shown := attributes.get("value" if tag == "input" else "alt"):
            self.handle_data(f" {shown} ")
        target = (attributes.get(_TARGETS.get(tag, "")) or "").strip()
        if target and not target.startswith("data:"):
            self._targets.append(Line(target, self.getpos()[0]))

    def handle_endtag(self, tag: str) -> None:
        if self._unseen_depth:
            self._unseen_depth -= tag == self._unseen_tag
        elif tag in ("s", "strike"):
            self.handle_data("~~")
        elif tag in _BLOCKS:
            self.end_block()
            if tag in ("ol", "ul"):
                self._numbers, self._label = self._numbers[:-1], ""
            if tag in _KINDS or tag in ("ol", "ul", "dl", "table", "select"):
                self._kind = "paragraph"

    def handle_data(self, data: str) -> None:
        if self._unseen_depth:
            return
        place = self.getpos()[0]
        first, *others = data.split("\n")
        # A line break inside a tag is none in the text, so the text after the tag goes on with its line.
        self._pieces.setdefault(next(reversed(self._pieces), place), []).append(first)
        for number, piece in enumerate(others, place + 1):
            self._pieces.setdefault(number, []).append(piece)

    def end_block(self) -> None:
        lines = [Line("".join(pieces), place) for place, pieces in self._pieces.items()]
        if lines := [line for line in lines if line.text.strip()]:
            self.blocks.append(Block(self._kind, lines, self._label))
            self._label = ""
        shown = (
            {word.strip("<>().,;") for line in lines for word in line.text.split()} if self._targets else ()
        )
        for target in self._targets:
            if target.text.removeprefix("mailto:") not in shown:
                self.blocks.append(Block("link", [target]))
        self._pieces, self._targets = {}, []


def read_html(text: str) -> list[Block]:
    reader = _Reader()
    reader.feed(text)
    reader.close()
    reader.end_block()
    return reader.blocks


def read_markdown(text: str) -> list[Block]:
    """Render the text as HTML in which each block stands on its own line of the Markdown, and read that."""
    from markdown_it import MarkdownIt
    from markdown_it.renderer import RendererHTML

    markdown = MarkdownIt("commonmark", {"maxNesting": MOST_NESTING}).enable("table")
    tokens = markdown.parse(_FOOTNOTE.sub(rf"\g<0>{_FOOTNOTE_MARK}", text))
    renderer, parts, line = RendererHTML(), [], 0
    for number, token in enumerate(tokens):
        if token.level >= MOST_NESTING - 1:  # Past this, the parser leaves text out.
            problem = f"lists and quotes may be nested {MOST_NESTING // 2 - 1} deep, and these are deeper"
            raise TooLargeError(problem, None, line + 1)
        if token.type == "inline":
            html = renderer.renderInline(token.children or [], markdown.options, {})
        else:
            html = renderer.render(tokens[number : number + 1], markdown.options, {}).strip("\n")
        start = token.map[0] + (token.type == "fence") if token.map else line
        parts.append("\n" * (start - line) + html.replace(_FOOTNOTE_MARK, ""))
        line = max(line, start) + html.count("\n")
    return read_html("".join(parts))
