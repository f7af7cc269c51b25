// A checked text: a card for each claim, beside the sources, where the chosen claim's evidence is lit.

const CLAIM = TARGET;
let shownSources = null; // The document whose sources are beside the list.

/** A document's source sentences in one list, as `evidence` numbers them. */
function sourceSentences(heading) {
  heading.sentences ??= detailOf(heading).sources.flatMap((source, _, sources) => (
    source.sentences.map((sentence, number) => ({ ...sentence, source, number, named: sources.length > 1 }))
  ));
  return heading.sentences;
}

/** Such as "notes.txt, line 3, sentence 2", less the parts that are not needed to tell it from others. */
function placeOf({ source, place, number, named }) {
  let first = number;
  while (source.sentences[first - 1]?.place === place) first--;
  const within = first < number ? `, sentence ${number - first + 1}` : "";
  return [...(named ? [quoted(source.name), ", "] : []), `${source.countedIn} ${place}${within}`];
}

function readClaim(item) {
  const claim = detailOf(item);
  const sentences = sourceSentences(item.parent);
  const end = (side, { text, direction }, span) => (span ? { side, direction, text: [...text].slice(...span).join("") } : []);
  claim.links.forEach((link, index) => {
    const ends = [end(SOURCE, sentences[link.sentence] ?? {}, link.source), end(CLAIM, { ...claim, text: item.texts[0] }, link.claim)];
    link.key = `link${index}`;
    link.description = { ends: ends.flat(), facts: link.flags?.join(", ") ?? "backed by the source" };
  });
  return { ...claim, sentences };
}

function markLink(line, span, link, side) {
  wrapSpan(line, span, () => makePartner(element("span", link.flags ? "phrase weighty" : "phrase"), link.key, link.description, side));
}

/** Fill `line` with one sentence of a claim's evidence, its phrases tied to the claim's. */
function fillEvidence(line, claim, number) {
  line.replaceChildren(...textNodes(claim.sentences[number].text));
  for (const link of claim.links) if (link.sentence === number) markLink(line, link.source, link, SOURCE);
  return line;
}

BUILDERS.claim = (item) => {
  const claim = readClaim(item);
  const line = textLine("claimed", claim.direction, ...textNodes(item.texts[0]));
  for (const span of claim.unsupported) wrapSpan(line, span, () => element("span", "phrase unbacked"));
  for (const link of claim.links) if (link.claim) markLink(line, link.claim, link, CLAIM);
  const doubts = claim.links.filter((link) => link.flags).map(({ key, description }) => changeChip(key, description.facts, description));

  const places = claim.evidence.map((number) => button("place", () => showEvidence(number), ...placeOf(claim.sentences[number])));
  // Where there is no room for the sources, and on paper, each claim quotes its evidence.
  const quotes = claim.evidence.toSorted((a, b) => a - b).map((number) => element(
    "blockquote", "",
    element("cite", "", ...placeOf(claim.sentences[number])),
    fillEvidence(textLine("", claim.sentences[number].direction), claim, number),
  ));
  const facts = element(
    "div", "facts", element("h2", "", ownLink(item)), badge(claim.verdict), meter(claim.support, "Support"), element("span", "where", claim.place),
  );
  const evidence = element("p", "places", places.length ? "Evidence:" : "No sentence of the sources bears on this.", ...places);
  evidence.classList.toggle("some", places.length > 0);
  return rowElement("article", `claim ${claim.verdict}`, facts, line, element("ul", "chips", ...doubts), evidence, ...quotes);
};

function fillSources(heading) {
  const parts = document.createDocumentFragment();
  let block;
  sourceSentences(heading).forEach((sentence, number, sentences) => {
    const previous = sentences[number - 1];
    if (sentence.source !== previous?.source) parts.append(element("h2", "", quoted(sentence.source.name)));
    if (sentence.source !== previous?.source || sentence.paragraph !== previous.paragraph) {
      block = parts.appendChild(textLine(`in-${sentence.block}`, sentence.direction));
      block.dataset.place = sentence.place;
    }
    if (sentence.label) block.append(`${sentence.label} `);
    sentence.element = element("span", "", ...textNodes(sentence.text));
    block.append(sentence.element, sentence.block === "code" ? "\n" : " ");
  });
  byId("source").replaceChildren(parts);
  shownSources = heading;
}

function showEvidence(number) {
  const [panel, { element: line }] = [byId("source"), sourceSentences(shownSources)[number]];
  const [outer, inner] = [panel, line].map((part) => part.getBoundingClientRect());
  const bottom = Math.min(outer.bottom, innerHeight);
  if (inner.top < outer.top + 40 || inner.bottom > bottom) panel.scrollTop += inner.top - outer.top - (bottom - outer.top) / 3;
}

/** Light the evidence of the claim in `made`, if that is a claim's card. */
function choose(made) {
  if (!made?.matches(".claim:not(.chosen)")) return;
  const item = rowOfElement.get(made);
  document.querySelector(".chosen")?.classList.remove("chosen");
  made.classList.add("chosen");
  if (item.parent !== shownSources) fillSources(item.parent);
  for (const line of byId("source").querySelectorAll(".evidence")) {
    line.className = "";
    line.replaceChildren(...textNodes(line.textContent));
  }
  const claim = readClaim(item);
  for (const number of claim.evidence) fillEvidence(claim.sentences[number].element, claim, number).className = "evidence";
  if (claim.evidence.length) showEvidence(claim.evidence[0]);
}

function listenForClaims() {
  for (const type of ["pointerdown", "focusin"]) byId("list").addEventListener(type, ({ target }) => choose(rowElementOf(target)));
  addEventListener("scroll", () => {
    const chosen = document.querySelector(".chosen");
    if (chosen && !isInSight(chosen)) choose(currentElement());
  }, { passive: true });
}
