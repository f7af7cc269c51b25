"use strict";

const BATCH = 40; // Pairs built at a time.
const BINS = 10;
const byId = (id) => document.getElementById(id);

// Two lines a pair. The second stays a string until the pair comes into sight.
const lines = byId("data").textContent.trim().split("\n");
const pairs = [];
for (let i = 0; i + 1 < lines.length; i += 2) {
  const pair = JSON.parse(lines[i]);
  pair.detail = lines[i + 1];
  pair.searchable = [pair.id, ...pair.texts].join("\n").toLowerCase();
  pair.bin = pair.status === "error" ? -1 : Math.min(Math.floor(pair.similarity * BINS), BINS - 1);
  pair.traits.push(pair.status);
  pairs.push(pair);
}

let matches = [];
let chosenBin = null;

/** Strings among `children` become text nodes: no sentence is ever read as markup. */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/** Elements of one card with the same key light up together. */
function partner(made, key, title) {
  Object.assign(made, { tabIndex: 0, title }).dataset.key = key;
  return made;
}

function readDetail(pair) {
  const { message, offsets, nodes, scores, changes } = JSON.parse(pair.detail);
  const letters = pair.texts.map((text) => [...text]); // Offsets count code points.
  return {
    message,
    offsets,
    scores,
    between: (side, from, to) => letters[side].slice(from, to).join(""),
    words(side, [start, end]) {
      return this.between(side, offsets[side][start][0], offsets[side][end - 1][1]);
    },
    nodes: nodes.map((side) =>
      side.map(([label, start, end, height, children, link, colour, number, dashed, overruled]) => (
        { label, start, end, height, children, link, colour, number, dashed, overruled }
      ))),
    changes: changes.map(([kind, source, target, colour, dashed, score, moved, flags], index) => (
      { kind, spans: [source, target], colour, dashed, moved, flags, key: `change${index}`,
        title: source && target ? `${kind}, score ${score.toFixed(2)}` : kind }
    )),
  };
}

function changesOn(detail, side) {
  return detail.changes.filter((c) => c.spans[side]).sort((a, b) => a.spans[side][0] - b.spans[side][0]);
}

function fillSentence(line, detail, side) {
  let position = 0;
  for (const change of changesOn(detail, side)) {
    const span = change.spans[side];
    const tag = { dropped: "del", added: "ins" }[change.kind] ?? "span";
    const phrase = element(tag, `phrase ${change.kind}`, detail.words(side, span));
    if (change.moved) phrase.classList.add("moved");
    if (change.flags.length) phrase.classList.add("flagged");
    line.append(detail.between(side, position, detail.offsets[side][span[0]][0]), partner(phrase, change.key, change.title));
    position = detail.offsets[side][span[1] - 1][1];
  }
  line.append(detail.between(side, position));
  line.normalize();
}

function flagFor(change, detail) {
  const texts = change.spans.flatMap((span, side) => (span ? [detail.words(side, span)] : []));
  const name = change.flags.join(", ") + (texts.length === 1 ? ` ${change.kind}` : "");
  const shown = texts.map((text) => (text.length > 60 ? `${[...text].slice(0, 50).join("")}…` : text));
  const flag = element("li", "", element("b", "", name), shown.join(" → "));
  flag.dataset.key = change.key;
  return flag;
}

function buildCard(pair) {
  const card = byId("card").content.firstElementChild.cloneNode(true);
  const part = (selector) => card.querySelector(selector);
  const detail = readDetail(pair);
  part("h2").textContent = `#${pair.id}`;
  part(".similarity b").textContent = pair.similarity.toFixed(2);
  part(".similarity i").style.setProperty("--share", `${pair.similarity * 100}%`);
  part(".similarity").hidden = pair.status === "error";
  fillSentence(part(".source"), detail, 0);
  fillSentence(part(".target"), detail, 1);
  if (pair.status !== "ok") part(".flags").append(element("li", "", element("b", "", pair.status), detail.message ?? ""));
  part(".flags").append(...detail.changes.filter((c) => c.flags.length).map((c) => flagFor(c, detail)));
  part(".toggle").hidden = !detail.changes.length;
  part(".toggle").onclick = () => {
    const open = part(".trees").hidden;
    part(".trees").hidden = !open;
    part(".toggle").setAttribute("aria-expanded", open);
    if (open && !part(".tree")) drawTrees(part(".figure"), detail);
  };
  return card;
}

// Trees: a grid gives each word a column and each height a row; lines then join what the browser placed.

function styled(made, { colour, dashed, overruled }) {
  made.dataset.colour = colour;
  if (dashed) made.classList.add("dashed");
  if (overruled) made.classList.add("overruled");
  return made;
}

function layOutTree(detail, side) {
  const nodes = detail.nodes[side];
  const levels = nodes.length ? nodes.at(-1).height + 1 : 0;
  const row = (height) => (side === 0 ? levels - height : height + 2); // The words are at height -1.
  const tree = element("div", "tree");
  tree.style.gridTemplateRows = side === 0 ? `repeat(${levels}, 19px) auto` : `auto repeat(${levels}, 19px)`;
  const place = (made, height, start, end) => {
    made.style.gridArea = `${row(height)} / ${start + 1} / span 1 / ${end + 1}`;
    return tree.appendChild(made);
  };
  for (const change of changesOn(detail, side)) {
    const [start, end] = change.spans[side];
    const box = partner(styled(element("div", "box"), change), change.key, change.title);
    for (let word = start; word < end; word++) box.append(element("span", "", detail.words(side, [word, word + 1])));
    (change.boxes ??= []).push(place(box, -1, start, end));
  }
  for (const node of nodes) {
    const caption = [node.overruled ? "★" : "", node.label, node.number || ""].join(" ").trim();
    const linked = node.link >= 0;
    const verdict = linked ? `score ${detail.scores[node.link].toFixed(2)}` : "unaligned";
    node.key = linked ? `link${node.link}` : `null${side}-${node.start}-${node.end}`;
    node.pill = styled(element("div", node.height ? "node inner" : "node", caption), node);
    place(partner(node.pill, node.key, verdict), node.height, node.start, node.end);
  }
  return tree;
}

function drawTrees(figure, detail) {
  figure.append(layOutTree(detail, 0), layOutTree(detail, 1));
  figure.style.gap = `${Math.min(50 + figure.offsetWidth / 20, 180)}px`;
  const origin = figure.getBoundingClientRect();
  const measure = (made) => {
    const { x, y, width, height } = made.getBoundingClientRect();
    const [left, top] = [x - origin.x, y - origin.y];
    return { left, top, right: left + width, bottom: top + height, x: left + width / 2, y: top + height / 2 };
  };
  const nodes = detail.nodes.flat();
  for (const node of nodes) node.at = measure(node.pill);
  const ribbons = detail.changes.filter((c) => c.boxes.length === 2).map((c) => [c, ...c.boxes.map(measure)]);

  const svg = figure.querySelector("svg");
  const addPath = (d, item) => {
    const path = styled(document.createElementNS(svg.namespaceURI, "path"), item);
    path.setAttribute("d", d);
    path.dataset.key = item.key;
    return svg.appendChild(path);
  };
  for (const [change, above, below] of ribbons) {
    const [a, b, c, d] = [above.left + 4, above.right - 4, below.left + 4, below.right - 4];
    const [top, bottom, middle] = [above.bottom, below.top, (above.bottom + below.top) / 2];
    const outline = `M${a} ${top}C${a} ${middle} ${c} ${middle} ${c} ${bottom}H${d}C${d} ${middle} ${b} ${middle} ${b} ${top}Z`;
    addPath(outline, change).classList.add("ribbon");
  }
  for (const side of detail.nodes) {
    for (const node of side.filter((n) => n.height)) {
      const children = node.children.map((child) => side[child].at);
      const [first, last, { y }] = [children[0], children.at(-1), node.at];
      const x = (first.x + last.x) / 2;
      node.pill.style.left = `${x - node.at.x}px`;
      node.at.x = x;
      const corner = y + 8 * Math.sign(first.y - y);
      const bracket = `M${first.x} ${first.y}V${corner}q0 ${y - corner} 8 ${y - corner}H${last.x - 8}q8 0 8 ${corner - y}V${last.y}`;
      addPath(bracket + children.slice(1, -1).map((child) => `M${child.x} ${y}V${child.y}`).join(""), node);
    }
  }
  // Shrink to fit while the words stay legible; past that, the figure scrolls.
  const scale = Math.max(figure.parentElement.clientWidth / origin.width, 0.7);
  if (scale < 1) {
    figure.style.transform = `scale(${scale})`;
    figure.style.margin = `0 ${(scale - 1) * origin.width}px ${(scale - 1) * origin.height}px 0`;
  }
}

// The list.

function showMore() {
  const list = byId("pairs");
  list.append(...matches.slice(list.childElementCount, list.childElementCount + BATCH).map(buildCard));
  byId("more").hidden = list.childElementCount === matches.length;
}

function refresh() {
  const terms = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
  const [trait, direction] = [byId("filter").value, Number(byId("sort").value)];
  const found = pairs.filter((p) => (!trait || p.traits.includes(trait)) && terms.every((t) => p.searchable.includes(t)));
  matches = found.filter((pair) => chosenBin === null || pair.bin === chosenBin);
  if (direction) matches.sort((a, b) => direction * (a.similarity - b.similarity));

  const total = `${pairs.length.toLocaleString("en")} pair${pairs.length === 1 ? "" : "s"}`;
  byId("count").textContent = matches.length < pairs.length ? `${matches.length.toLocaleString("en")} of ${total}` : total;
  byId("nothing").hidden = matches.length > 0;
  drawHistogram(found);
  byId("pairs").replaceChildren();
  showMore();
  scrollTo(0, Math.min(scrollY, document.querySelector("header").offsetHeight));
}

function drawHistogram(found) {
  const counts = Array.from({ length: BINS }, (_, bin) => found.filter((pair) => pair.bin === bin).length);
  counts.forEach((count, bin) => {
    const bar = byId("histogram").children[bin];
    bar.style.setProperty("--share", count ? `max(2px, ${(100 * count) / Math.max(...counts)}%)` : "0");
    bar.title = `Similarity ${(bin / BINS).toFixed(1)} to ${((bin + 1) / BINS).toFixed(1)}: ${count.toLocaleString("en")}`;
    bar.setAttribute("aria-pressed", bin === chosenBin);
  });
}

function light(target) {
  for (const lit of document.querySelectorAll(".lit")) lit.classList.remove("lit");
  const key = target?.closest("[data-key]")?.dataset.key;
  if (!key) return;
  for (const made of target.closest("article").querySelectorAll(`[data-key="${key}"]`)) made.classList.add("lit");
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const cards = byId("pairs");
  const card = event.target.closest("article");
  if (event.target.matches("input, select")) {
    if (event.key === "Enter" && event.target.matches("input")) cards.firstElementChild?.focus();
    return;
  }
  if (event.key === "/") {
    byId("search").focus();
  } else if (event.key === "j" || event.key === "k") {
    if (card && !card.nextElementSibling) showMore();
    const next = event.key === "j" ? card?.nextElementSibling : card?.previousElementSibling;
    (card ? next : cards.firstElementChild)?.focus();
  } else if (card && event.key === "t") {
    card.querySelector(".toggle:not([hidden])")?.click();
  } else if (card && (event.key === "ArrowLeft" || event.key === "ArrowRight") && !event.target.closest(".trees")) {
    const phrases = [...card.querySelectorAll(".phrase")];
    phrases[phrases.indexOf(event.target) + (event.key === "ArrowRight" ? 1 : -1)]?.focus();
  } else {
    return;
  }
  event.preventDefault();
}

for (let bin = 0; bin < BINS; bin++) {
  byId("histogram").appendChild(element("button", "")).onclick = () => {
    chosenBin = chosenBin === bin ? null : bin;
    refresh();
  };
}
for (const id of ["search", "filter", "sort"]) byId(id).addEventListener("input", refresh);
byId("more").onclick = showMore;
document.addEventListener("mouseover", (event) => light(event.target.closest("[data-key]") ?? document.activeElement));
document.addEventListener("focusin", (event) => light(event.target));
document.addEventListener("focusout", () => light(null));
document.addEventListener("keydown", onKey);
new IntersectionObserver((seen) => seen.at(-1).isIntersecting && showMore(), { rootMargin: "600px" }).observe(byId("more"));
refresh();
if (pairs.length === 1) document.querySelector(".toggle:not([hidden])")?.click();
