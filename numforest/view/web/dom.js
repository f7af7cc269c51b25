// Building elements. Users' text only ever becomes text nodes, never markup.

const byId = (id) => document.getElementById(id);
const fromTemplate = (id) => byId(id).content.firstElementChild.cloneNode(true);
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

function button(className, onclick, ...children) {
  return Object.assign(element("button", className, ...children), { onclick });
}

/** A row of the list, which can take the focus. */
function rowElement(tag, className, ...children) {
  return Object.assign(element(tag, className, ...children), { tabIndex: -1 });
}

function linkTo(key, ...children) {
  return Object.assign(element("a", "", ...children), { href: `#${encodeKey(key)}` });
}

/** The number of a change or a claim within its document, as a link to it. */
function ownLink(item) {
  return linkTo(item.key, `#${item.id.split("/").at(-1)}`);
}

const REORDERING = /([\u202a-\u202e\u2066-\u2069])/;

/** The nodes that show `text`. A character that would reorder the rest is boxed in, and named. */
function textNodes(text) {
  return text.split(REORDERING).map((piece, index) => {
    if (index % 2 === 0) return piece;
    const control = element("span", "control", piece);
    control.dataset.name = `U+${piece.codePointAt(0).toString(16).toUpperCase()}`;
    return control;
  }).filter(Boolean);
}

/** Text set among other text, whose direction must neither leak out nor be changed from outside. */
function quoted(text, direction = "auto") {
  return Object.assign(element("bdi", "", ...textNodes(text)), { dir: direction });
}

function shortened(text, longest = 60) {
  const letters = [...text];
  return letters.length > longest ? `${letters.slice(0, longest - 10).join("")}…` : text;
}

/** Put what lies between two offsets of `root`'s text into elements from `make`, one for each text node. */
function wrapText(root, from, to, make) {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  const ranges = [];
  for (let position = 0; position < to && walker.nextNode(); position += walker.currentNode.length) {
    const node = walker.currentNode;
    if (position + node.length <= from) continue;
    const range = new Range();
    range.setStart(node, Math.max(from - position, 0));
    range.setEnd(node, Math.min(to - position, node.length));
    ranges.push(range);
  }
  for (const range of ranges) range.surroundContents(make());
}

/** The same for a span of code points, which is what Python counts. */
function wrapSpan(root, span, make) {
  const letters = [...root.textContent];
  wrapText(root, ...span.map((offset) => letters.slice(0, offset).join("").length), make);
}
