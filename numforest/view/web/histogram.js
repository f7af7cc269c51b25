// The histogram of similarity. Each bar is a switch, and dragging across bars chooses them all.

const BINS = 10;

/** By the similarity as it is shown, to two places. */
const binOf = ({ similarity }) => (similarity === undefined ? -1 : Math.min(Math.floor(Math.round(similarity * 100) / BINS), BINS - 1));
const binRange = (first, last) => `${(first / BINS).toFixed(1)}–${((last + 1) / BINS).toFixed(1)}`;
const isChosenBin = (bin) => state.similarity.has(String(bin));

/** Such as "0.2–0.4, 0.9–1.0". */
function chosenRanges() {
  const bins = [...Array(BINS).keys()].filter(isChosenBin);
  const firsts = bins.filter((bin) => !isChosenBin(bin - 1));
  const lasts = bins.filter((bin) => !isChosenBin(bin + 1));
  return firsts.map((first, k) => binRange(first, lasts[k])).join(", ");
}

function drawHistogram(found) {
  const counts = Array(BINS).fill(0);
  for (const bin of found.map(binOf)) if (bin >= 0) counts[bin]++;
  counts.forEach((count, bin) => {
    const bar = byId("histogram").children[bin];
    bar.style.setProperty("--share", count ? `max(2px, ${(100 * count) / Math.max(...counts)}%)` : "0");
    bar.title = `Similarity ${binRange(bin, bin)}: ${count.toLocaleString("en")}`;
    bar.setAttribute("aria-pressed", isChosenBin(bin));
  });
  byId("range").hidden = !state.similarity.size;
  byId("range").textContent = `Similarity ${chosenRanges()}`;
}

function setUpHistogram() {
  let pressed = null;
  const chooseAll = (from, to) => changeSelection(() => {
    for (let bin = Math.min(from, to); bin <= Math.max(from, to); bin++) state.similarity.add(String(bin));
  });
  for (let bin = 0; bin < BINS; bin++) {
    const bar = byId("histogram").appendChild(button("", () => changeSelection(() => toggle(state.similarity, String(bin)))));
    bar.onpointerdown = () => (pressed = bin);
    bar.onpointerup = () => pressed !== null && pressed !== bin && chooseAll(pressed, bin);
  }
  document.addEventListener("pointerup", () => (pressed = null));
  byId("range").onclick = () => changeSelection(() => state.similarity.clear());
  byId("histogram").parentElement.hidden = !items.some((item) => item.similarity !== undefined);
}
