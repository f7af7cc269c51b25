// The two trees of an alignment, painted at the places that layout.py chose.

const UNALIGNED = -1;
const SIZES = JSON.parse(document.body.dataset.sizes);
const LEGIBLE_SCALE = 0.6;
const ZOOM_STEP = 1.3;

function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

function coloured(className, { colour, dashed }, ...children) {
  return shape("g", { class: dashed ? `${className} dashed` : className, "data-colour": colour }, ...children);
}

function paintRibbon(alignment, change, index) {
  const [above, below] = alignment.trees.map(({ boxes, words }) => (
    { left: boxes[index][0] + 4, right: boxes[index][1] - 4, y: words[0] }
  ));
  const middle = (above.y + below.y) / 2;
  const d = `M${above.left} ${above.y}C${above.left} ${middle} ${below.left} ${middle} ${below.left} ${below.y}` +
    `H${below.right}C${below.right} ${middle} ${above.right} ${middle} ${above.right} ${above.y}Z`;
  return makePartner(coloured("ribbon", change, shape("path", { d })), change.key, alignment.describeChange(change));
}

function paintWords(alignment, side, leaves) {
  const { boxes, words, backwards } = alignment.trees[side];
  const [y, height] = [Math.min(...words), SIZES.word_height];
  return alignment.changesOn(side).map((change) => {
    const box = coloured("box", change);
    const edges = boxes[alignment.changes.indexOf(change)];
    for (let k = 0; k < edges.length; k += 2) {
      box.append(shape("rect", { x: edges[k], y, width: edges[k + 1] - edges[k], height, rx: 5 }));
    }
    for (let word = change.spans[side][0]; word < change.spans[side][1]; word++) {
      const text = alignment.words(side, [word, word + 1]).split(REORDERING).map((piece, k) => (k % 2 ? "\ufffd" : piece));
      const direction = backwards.includes(word) ? "rtl" : "ltr";
      box.append(shape("text", { x: leaves[word].x, y: y + height / 2, direction }, text.join("")));
    }
    return makePartner(box, change.key, alignment.describeChange(change), side);
  });
}

/** Nodes come children first, so the words are in order and a phrase's span follows from its children's. */
function readNodes(alignment, side) {
  const nodes = [];
  let word = 0;
  for (const [caption, x, y, width, link, ...below] of alignment.trees[side].nodes) {
    const children = below.map((child) => nodes[child]);
    const span = children.length ? [children[0].span[0], children.at(-1).span[1]] : [word, ++word];
    const [colour, score, dashed] = alignment.links[link] ?? [UNALIGNED];
    const key = link === UNALIGNED ? `node${side}-${nodes.length}` : `link${link}`;
    nodes.push({ caption, x, y, width, children, span, colour, score, dashed, key });
  }
  return nodes;
}

function paintBracket(node) {
  const [first, ...inner] = node.children.toSorted((a, b) => a.x - b.x);
  const [last, { y }] = [inner.pop(), node];
  const corner = y + 6 * Math.sign(first.y - y);
  const d = `M${first.x} ${first.y}V${corner}Q${first.x} ${y} ${first.x + 6} ${y}H${last.x - 6}` +
    `Q${last.x} ${y} ${last.x} ${corner}V${last.y}${inner.map((child) => `M${child.x} ${y}V${child.y}`).join("")}`;
  return coloured(node.caption.startsWith("★") ? "bracket overruled" : "bracket", node, shape("path", { d }));
}

function paintLabel(node) {
  const { x, y, width, caption } = node;
  const height = SIZES.label_height;
  const pill = shape("rect", { x: x - width / 2, y: y - height / 2, width, height, rx: height / 2 });
  return coloured("node", node, pill, shape("text", { x, y }, caption));
}

function paintTrees(alignment) {
  const svg = shape("svg", { viewBox: `0 0 ${alignment.size.join(" ")}`, role: "group", "aria-label": "The two trees" });
  alignment.changes.forEach((change, index) => change.spans.every(Boolean) && svg.append(paintRibbon(alignment, change, index)));
  const sides = [SOURCE, TARGET].map((side) => readNodes(alignment, side));
  const describe = ({ key, score, dashed }) => alignment.describe(
    sides.map((nodes) => nodes.find((node) => node.key === key)?.span),
    score === undefined ? ["unaligned"] : ["linked", dashed && "non-compositional", scoreText(score)],
  );
  sides.forEach((nodes, side) => svg.append(shape(
    "g", { class: "tree" },
    ...paintWords(alignment, side, nodes.filter((node) => !node.children.length)),
    ...nodes.filter((node) => node.children.length).map((node) => makePartner(paintBracket(node), node.key, describe(node))),
    ...nodes.map((node) => makePartner(paintLabel(node), node.key, describe(node), side)),
  )));
  for (const part of svg.querySelectorAll("[data-key]")) part.append(shape("title", {}, descriptions.get(part).facts));
  return svg;
}

/** The trees with their zoom buttons. They open as wide as there is room, if that leaves them legible. */
function treesPanel(alignment) {
  const panel = fromTemplate("trees");
  const scroller = panel.querySelector(".scroller");
  const svg = scroller.appendChild(paintTrees(alignment));
  const [naturalWidth] = alignment.size;
  svg.style.setProperty("--natural", `${naturalWidth}px`);
  const fitted = `min(100%, ${naturalWidth}px)`;
  svg.style.width = `max(${fitted}, ${LEGIBLE_SCALE * naturalWidth}px)`;
  const zoom = (factor) => {
    const width = svg.getBoundingClientRect().width;
    const half = (scroller.dir === "rtl" ? -scroller.clientWidth : scroller.clientWidth) / 2;
    const centre = (scroller.scrollLeft + half) / scroller.scrollWidth;
    svg.style.width = `clamp(${fitted}, ${factor * width}px, ${2 * naturalWidth}px)`;
    scroller.scrollLeft = centre * scroller.scrollWidth - half;
  };
  panel.querySelector(".zoom-in").onclick = () => zoom(ZOOM_STEP);
  panel.querySelector(".zoom-out").onclick = () => zoom(1 / ZOOM_STEP);
  panel.querySelector(".fit").onclick = () => zoom(0);
  scroller.dir = alignment.directions[SOURCE]; // It opens at the first word.
  return panel;
}

/** The button that opens an alignment's trees at the end of `made`, the element of its `item`. */
function treesButton(made, item, alignment) {
  const opensAtFirst = items.length === 1;
  const update = () => {
    const open = state.open.has(item.key) !== opensAtFirst;
    opener.setAttribute("aria-expanded", open);
    made.querySelector(".trees")?.remove();
    return open && made.appendChild(treesPanel(alignment));
  };
  const opener = button("toggle", () => {
    toggle(state.open, item.key);
    if (update()) bringIntoSight(made.querySelector(".trees"));
    light(null);
    writeAddress();
  }, "Trees");
  update();
  return opener;
}

/** Trees that are taller than the window show their words. */
function bringIntoSight(panel) {
  if (panel.offsetHeight < innerHeight - topOfSight()) panel.scrollIntoView({ block: "nearest" });
  else scrollBy(0, (panel.querySelector(".box") ?? panel).getBoundingClientRect().top - innerHeight / 2);
}
