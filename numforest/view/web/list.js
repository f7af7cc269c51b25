// The list. Its rows are built in batches as they come into sight; until then a batch is an empty block.

const BATCH = 20;
const MOST_PRINTED = 5000;
const ROW_HEIGHT = 100; // A guess, in pixels, for the rows that are not built.

let rows = [];
let markedTerms = [];
const rowOfElement = new WeakMap();
const nearSight = new IntersectionObserver((entries) => {
  const near = entries.filter((entry) => entry.isIntersecting);
  near.forEach((entry) => buildBatch(entry.target));
  if (near.length && scrollY > 0) writeAddressSoon(); // Real rows are not as high as the guess.
}, { rootMargin: "600px" });

function setRows(newRows, terms) {
  [rows, markedTerms] = [newRows, terms];
  nearSight.disconnect();
  const batches = document.createDocumentFragment();
  for (let first = 0; first < rows.length; first += BATCH) {
    const batch = batches.appendChild(element("div", first < MOST_PRINTED ? "batch" : "batch unprinted"));
    batch.dataset.first = first;
    batch.style.height = `${Math.min(BATCH, rows.length - first) * ROW_HEIGHT}px`;
    nearSight.observe(batch);
  }
  byId("list").replaceChildren(batches);
  buildBatch(byId("list").firstElementChild);
}

function buildBatch(batch) {
  if (!batch || batch.firstChild) return;
  const first = Number(batch.dataset.first);
  for (const row of rows.slice(first, first + BATCH)) {
    const made = batch.appendChild(BUILDERS[row.kind](row));
    rowOfElement.set(made, row);
    markMatches(made, markedTerms);
  }
  batch.style.height = "";
  nearSight.unobserve(batch);
}

/** Build a row, and enough around it that it will not shift when it is in sight. */
function elementAt(position) {
  const batch = byId("list").children[Math.floor(position / BATCH)];
  [batch.previousElementSibling, batch, batch.nextElementSibling].forEach(buildBatch);
  return batch.children[position % BATCH];
}

const rowElementOf = (inner) => inner?.closest(".batch > *");
const positionOf = (made) => rows.indexOf(rowOfElement.get(made));
const topOfSight = () => document.querySelector("nav").getBoundingClientRect().bottom;

function isInSight(made) {
  const { top, bottom } = made.getBoundingClientRect();
  return bottom > topOfSight() + 24 && top < innerHeight;
}

/** The row that the reader is at: the one with the focus while it is in sight, or else the top one. */
function currentElement() {
  const focused = rowElementOf(document.activeElement);
  if (focused && isInSight(focused)) return focused;
  for (const batch of byId("list").children) {
    if (!isInSight(batch)) continue;
    buildBatch(batch);
    const made = [...batch.children].find(isInSight);
    if (made) return made;
  }
  return null;
}

/** Set `state.at`, and return the rest of the place, which a reload needs and a link does not. */
function notePlace() {
  const made = pinnedElement() ?? currentElement();
  const focused = Boolean(made?.contains(document.activeElement));
  state.at = made && (focused || state.pin || scrollY > 0) ? rowOfElement.get(made).key : "";
  return { offset: made?.getBoundingClientRect().top, focused };
}

function goTo(position, { offset, focused = true } = {}) {
  const made = elementAt(position);
  scrollBy(0, made.getBoundingClientRect().top - (offset ?? document.querySelector("nav").offsetHeight + 8));
  if (focused) made.focus({ preventScroll: true });
  return made;
}

/** Focus the next (1) or previous (-1) row that is `wanted`. The top row is the first, if none has the focus. */
function step(direction, wanted) {
  const made = currentElement();
  if (!made) return;
  const stays = direction > 0 && !made.contains(document.activeElement);
  let position = positionOf(made) + (stays ? 0 : direction);
  while (rows[position] && !wanted(rows[position])) position += direction;
  if (!rows[position]) return;
  const next = elementAt(position);
  next.focus({ preventScroll: true });
  next.scrollIntoView({ block: next.offsetHeight > innerHeight / 2 ? "start" : "nearest" });
}

function buildForPrinting() {
  byId("list").querySelectorAll(".batch:not(.unprinted)").forEach(buildBatch);
  const leftOut = rows.length - MOST_PRINTED;
  byId("left-out").textContent = leftOut <= 0 ? "" :
    `Only the first ${counted(MOST_PRINTED, "row")} are printed, and ${leftOut.toLocaleString("en")} are left out. Search or filter to print those.`;
}
