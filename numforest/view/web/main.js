// Choosing what the list shows, and tying the controls to the state.

const NOUNS = { pair: "pair", group: "change", claim: "claim", document: "document" };
const listed = items.filter(isStop);
const documents = items.filter((item) => item.kind === "document");
let typing = false; // One search is one step of the history, however many keys it takes.

function select() {
  const candidates = items.filter((item) => !state.show || item.traits.includes(state.show));
  let terms = parseQuery(state.search);
  let found = candidates.filter((item) => matchesQuery(item, terms));
  const exact = found.length > 0;
  if (!exact) {
    terms = parseQuery(state.search, true);
    found = candidates.filter((item) => matchesQuery(item, terms));
  }
  drawHistogram(found);
  const matches = found.filter((item) => !state.similarity.size || isChosenBin(binOf(item)));
  const direction = { most: -1, least: 1 }[state.sort];
  if (direction) matches.sort((a, b) => direction * ((a.similarity ?? 0) - (b.similarity ?? 0)));
  return { matches, terms, notice: exact || !found.length ? "" : "No whole word matches. These hold a word that begins so." };
}

function countOf(matches) {
  const kinds = new Set(listed.map((item) => item.kind));
  if (kinds.size > 1) kinds.delete("document"); // Only one that failed is listed.
  const noun = kinds.size > 1 ? "result" : NOUNS[[...kinds][0] ?? (documents.length ? "group" : "pair")];
  const total = counted(listed.length, noun);
  if (matches.length === items.length) return total;
  const shown = matches.filter(isStop).length;
  const unchanged = matches.filter(isUnchanged).length;
  return `${shown.toLocaleString("en")} of ${total}${unchanged ? `, ${unchanged.toLocaleString("en")} unchanged` : ""}`;
}

/** On paper, this stands in for the controls. */
function describeSelection() {
  const chosen = (id) => byId(id).value && byId(id).selectedOptions[0].text;
  const range = state.similarity.size && byId("range").textContent;
  const parts = [byId("count").textContent, state.search && `Search: ${state.search}`, chosen("filter"), range, chosen("sort")];
  byId("selection").textContent = parts.filter(Boolean).join(" · ");
}

function render() {
  if (byId("search").value !== state.search) byId("search").value = state.search;
  byId("filter").value = state.show;
  byId("sort").value = state.sort;
  state.show = byId("filter").value; // Empty, if the address names a filter that this page lacks.
  byId("filter").selectedIndex = Math.max(byId("filter").selectedIndex, 0);
  byId("layout").value = layout();
  document.body.dataset.layout = layout();

  const { matches, terms, notice } = select();
  setRows(matches.length === items.length ? withFolds(matches) : withHeadings(matches), terms);
  byId("count").textContent = countOf(matches);
  byId("notice").textContent = notice;
  byId("nothing").hidden = matches.length > 0;
  describeSelection();
  pin(null);
  choose(byId("list").querySelector(".claim"));
}

/** Show the state, and go to its item. `place` is what `notePlace` returned, if the reader was here before. */
function show(place) {
  const { at, pin: pinned } = state;
  render();
  const position = rows.findIndex((row) => row.key === at);
  if (position >= 0) {
    const made = goTo(position, place ?? undefined);
    choose(made);
    pin(made, pinned);
    return;
  }
  scrollTo(0, 0);
  if (at) byId("notice").textContent = `${itemsByKey.has(at) ? "The selection leaves out" : "This page holds no"} #${at}.`;
}

function restore() {
  readAddress();
  const whole = decodeKey(location.hash.slice(1));
  if (whole.includes("?") && itemsByKey.has(whole)) state.at = whole; // An id typed as it is shown.
  typing = false;
  show(history.state);
}

function changeSelection(change, { keep = true } = {}) {
  if (keep) keepForBack();
  typing = false;
  change();
  state.at = "";
  render();
  scrollTo(0, Math.min(scrollY, document.querySelector("header").offsetHeight));
  writeAddress();
}

/** Change how the rows look, and leave the reader's row where it is. */
function changeInPlace(change) {
  const place = notePlace();
  change(place);
  show(place);
  writeAddress();
}

function setUpControls() {
  const traits = new Set(items.flatMap((item) => item.traits));
  for (const option of byId("filter").querySelectorAll("optgroup option")) if (!traits.has(option.value)) option.remove();
  for (const group of byId("filter").querySelectorAll("optgroup")) if (!group.children.length) group.remove();
  const kinds = new Set(items.map((item) => item.kind));
  for (const part of document.querySelectorAll("[data-for]")) {
    part.hidden = !part.dataset.for.split(" ").some((need) => kinds.has(need) || traits.has(need));
  }
  document.body.classList.toggle("documents", kinds.has("document"));
  document.body.classList.toggle("checking", kinds.has("claim"));

  byId("search").oninput = ({ target }) => {
    changeSelection(() => (state.search = target.value), { keep: !typing });
    typing = true;
  };
  byId("search").onblur = () => (typing = false);
  byId("filter").oninput = ({ target }) => changeSelection(() => (state.show = target.value));
  byId("sort").oninput = ({ target }) => changeSelection(() => (state.sort = target.value));
  byId("layout").oninput = ({ target }) => changeInPlace(() => (state.layout = target.value));
  for (const stepper of document.querySelectorAll("[data-press]")) {
    stepper.onclick = KEYS[stepper.dataset.press];
    stepper.onmousedown = (event) => event.preventDefault(); // The focus stays on the reader's row.
  }
  byId("help").onclick = ({ target }) => target.matches("dialog, button") && byId("help").close();
  new ResizeObserver(([{ target }]) => (
    document.documentElement.style.setProperty("--nav", `${target.offsetHeight}px`)
  )).observe(document.querySelector("nav"));
}

/** Links within the page, such as that from a move to its other end. */
function followLink(event) {
  const link = event.target.closest('a[href^="#"]');
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  keepForBack();
  state.at = decodeKey(link.hash.slice(1));
  const made = rowElementOf(link);
  const own = rowOfElement.get(made)?.key === state.at;
  if (!rows.some((row) => row.key === state.at)) Object.assign(state, { search: "", show: "" });
  state.pin = "";
  show(own ? { offset: made.getBoundingClientRect().top } : null);
  writeAddress();
}

history.scrollRestoration = "manual";
setUpControls();
setUpHistogram();
listenForPartners();
listenForClaims();
document.addEventListener("click", followLink);
document.addEventListener("keydown", onKey);
document.addEventListener("focusin", ({ target }) => rowElementOf(target) && writeAddressSoon());
addEventListener("scroll", writeAddressSoon, { passive: true });
addEventListener("beforeprint", buildForPrinting);
addEventListener("popstate", restore);
restore();
