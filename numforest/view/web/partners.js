// Parts of one row that share a key are partners. Pointing at one lights them all, and a click pins them.

const descriptions = new WeakMap();
let pinnedRow = null;

/** `description` holds the `ends` of the link and its `facts`. `side` says which end `made` is, if either. */
function makePartner(made, key, description, side) {
  made.dataset.key = key;
  if (side !== undefined) {
    made.dataset.side = side;
    made.tabIndex = 0;
  }
  if (made instanceof HTMLElement) made.title = description.facts;
  descriptions.set(made, description);
  return made;
}

/** A claim's partners lie in the source, which is beside the list. */
function partnersOf(row, key) {
  const selector = `[data-key="${CSS.escape(key)}"]`;
  const beside = row.classList.contains("chosen") ? byId("source").querySelectorAll(selector) : [];
  return [...row.querySelectorAll(selector), ...beside];
}

function ownerOf(part) {
  return part.closest("#source") ? document.querySelector(".chosen") : rowElementOf(part);
}

function light(target) {
  for (const lit of document.querySelectorAll(".lit")) lit.classList.remove("lit");
  const part = target?.closest("[data-key]");
  const pointed = part && ownerOf(part) !== pinnedRow ? partnersOf(ownerOf(part), part.dataset.key) : [];
  const pinned = pinnedRow ? partnersOf(pinnedRow, state.pin) : [];
  for (const made of [...pointed, ...pinned]) made.classList.add("lit");
}

/** The row with the pin, which is dropped once the row is out of sight. */
function pinnedElement() {
  if (pinnedRow && !isInSight(pinnedRow)) pin(null);
  return pinnedRow;
}

function pin(row, key = "") {
  const [part] = row ? partnersOf(row, key) : [];
  [pinnedRow, state.pin] = part ? [row, key] : [null, ""];
  byId("pinned").hidden = !part;
  light(null);
  if (!part) return;
  const { ends, facts } = descriptions.get(part);
  const [first, second] = ends.map(({ side, text, direction }) => (
    button("", () => showEnd(side), quoted(shortened(text, 90), direction))
  ));
  byId("pinned-ends").replaceChildren(first, ...(second ? [" ↔ ", second] : []));
  byId("pinned-facts").textContent = facts;
}

function showEnd(side) {
  const isShown = (part) => part.dataset.side === String(side) && part.getClientRects().length;
  partnersOf(pinnedRow, state.pin).findLast(isShown)?.scrollIntoView({ block: "nearest", inline: "center" });
}

function togglePin(target) {
  const part = target.closest("[data-key]");
  const row = part && ownerOf(part);
  pin(row === pinnedRow && part?.dataset.key === state.pin ? null : row, part?.dataset.key);
  writeAddress();
}

function listenForPartners() {
  // Only a mouse hovers. A finger's tap is a click.
  document.addEventListener("pointerover", ({ pointerType, target }) => {
    if (pointerType === "mouse") light(target.closest("[data-key]") ?? document.activeElement);
  });
  document.addEventListener("focusin", ({ target }) => light(target));
  document.addEventListener("focusout", () => light(null));
  document.addEventListener("click", ({ target }) => {
    if (!target.closest("button, a, nav, #pinned")) togglePin(target);
  });
  byId("unpin").onclick = () => togglePin(document.body);
}
