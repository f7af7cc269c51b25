// Two versions of a document: a row for each group of sentences, side by side or as one redline.

const CONTEXT = 1; // Unchanged sentences that stay in sight on each side of a change.
const SHORTEST_FOLD = 2;
const NARROW = matchMedia("(max-width: 680px)");

const layout = () => (["sides", "redline"].includes(state.layout) ? state.layout : NARROW.matches ? "redline" : "sides");
const isUnchanged = (item) => item.traits.includes("unchanged");

/** Every item, with each long run of unchanged ones folded unless it is open or holds the reader's place. */
function withFolds(all) {
  const shown = [];
  for (let start = 0, end; start < all.length; start = end) {
    for (end = start + 1; isUnchanged(all[start]) && all[end] && isUnchanged(all[end]); ) end++;
    const context = (neighbour) => (neighbour?.kind === "group" ? CONTEXT : 0);
    const [from, to] = [start + context(all[start - 1]), end - context(all[end])];
    const hidden = all.slice(from, to);
    const key = `${hidden[0]?.key}-fold`;
    if (hidden.some((item) => item.key === state.at) && hidden.length >= SHORTEST_FOLD) state.open.add(key);
    const folds = hidden.length >= SHORTEST_FOLD && !state.open.has(key);
    shown.push(folds ? [...all.slice(start, from), { kind: "fold", key, hidden }, ...all.slice(to, end)] : all.slice(start, end));
  }
  return shown.flat();
}

/** Some of the items, each under the heading of its document. */
function withHeadings(some) {
  return some.flatMap((item, k) => {
    const previous = some[k - 1];
    return item.parent && item.parent !== previous && item.parent !== previous?.parent ? [item.parent, item] : item;
  });
}

BUILDERS.fold = ({ key, hidden }) => {
  const made = rowElement("div", "fold");
  const unfold = () => changeInPlace((place) => {
    state.open.add(key);
    state.at = hidden[0].key;
    Object.assign(place, { offset: made.getBoundingClientRect().top, focused: true });
  });
  const heading = hidden.findLast((item) => item.traits.includes("heading"));
  const section = heading ? [element("span", "", quoted(shortened(heading.texts[TARGET])))] : [];
  made.append(button("", unfold, counted(hidden.length, "unchanged sentence"), ...section));
  return made;
};

BUILDERS.document = (item) => {
  const { names, tally, weighty, judged, error } = detailOf(item);
  const made = rowElement("section", "document");
  if (documents.length > 1) made.append(element("h2", "", linkTo(item.key, "#", quoted(item.id.slice(0, -1)))));
  if (!tally) {
    made.append(element("ul", "chips", chip("error", quoted(error))));
    return made;
  }
  const counts = tally.map(([name, count]) => (
    element("li", count ? name : "", element("b", "", count.toLocaleString("en")), ` ${name}`)
  ));
  const list = made.appendChild(element("ul", "tally", element("li", "", counts.length ? "Sentences:" : "No sentences"), ...counts));
  if (weighty) list.append(element("li", "weighty", `${counted(weighty, "change")} may matter`));
  if (judged === false) list.append(element("li", "", "Meaning was not judged"));
  const titles = names?.map(([name, unit]) => element("span", "", quoted(name), element("small", "", `by ${unit}`)));
  if (titles) made.append(element("div", "names", ...titles));
  return made;
};

/** The target, with each reworded or dropped phrase of the source struck out where it stood. */
function redline(alignment) {
  const droppedAfter = new Map([[null, []]]);
  let anchor = null;
  for (const change of alignment.changesOn(SOURCE)) {
    if (change.kind !== "dropped") {
      anchor = change;
      droppedAfter.set(anchor, []);
      continue;
    }
    const [start] = alignment.extent(SOURCE, change.spans[SOURCE]);
    const space = /\s/.test(alignment.between(SOURCE, start - 1, start)) ? " " : "";
    droppedAfter.get(anchor).push(space, phrase(alignment, change, SOURCE));
  }
  const line = sentence(alignment, TARGET, (change) => [
    ...(change.kind === "reworded" ? [phrase(alignment, change, SOURCE, "dropped"), " "] : []),
    phrase(alignment, change, TARGET, change.kind === "reworded" ? "added" : change.kind),
    ...(droppedAfter.get(change) ?? []),
  ]);
  if (droppedAfter.get(null).length) line.prepend(...droppedAfter.get(null), " ");
  return line;
}

/** A side that has no alignment, marked as a whole. */
function wholeSide(item, group, side) {
  const [tag, className] = {
    added: ["ins", "phrase added"],
    dropped: ["del", "phrase dropped"],
    reworded: side === SOURCE ? ["del", "phrase dropped"] : ["ins", "phrase added"],
  }[group.kind] ?? ["span", group.otherEnd ? "phrase moved" : ""];
  return textLine(SIDE_NAMES[side], group.directions[side], element(tag, className, ...textNodes(item.texts[side])));
}

function groupLines(item, group, alignment) {
  const asOne = layout() === "redline" && (alignment || group.kind === "copied");
  const sides = asOne ? [TARGET] : [SOURCE, TARGET].filter((side) => group.places[side] !== null);
  return sides.map((side) => {
    const line = !alignment ? wholeSide(item, group, side) : asOne ? redline(alignment) : sentence(alignment, side);
    const regrouped = item.traits.includes("split") || item.traits.includes("merged");
    const starts = regrouped && !(asOne && alignment) ? group.starts[side] : [];
    for (const start of starts) wrapSpan(line, [start - 1, start], () => element("span", "sentence-end"));
    line.dataset.place = group.places[side];
    if (group.labels[side]) line.prepend(Object.assign(element("span", "label"), { title: group.labels[side] }));
    return line;
  });
}

function groupNotes(item, group, alignment) {
  const notes = element("ul", "chips");
  const note = (className, ...children) => notes.append(element("li", className, ...children));
  if (group.relation) note("bare", badge(group.relation, group.confidence));
  if (group.otherEnd) {
    const { id, place, above } = group.otherEnd;
    note("shape", linkTo(id, `${above ? "↑" : "↓"} moved ${group.kind === "left" ? "to" : "from"} ${place}`));
  }
  const [before, after] = group.starts.map((starts) => starts.length + 1);
  if (item.traits.includes("split")) note("shape", `split in ${after}`);
  if (item.traits.includes("merged")) note("shape", `${before} sentences merged`);
  if (item.traits.includes("renumbered")) note("shape", "renumbered ", quoted(group.labels[SOURCE] || "none"), " → ", quoted(group.labels[TARGET] || "none"));
  if (group.unjudged) note("bare", Object.assign(element("span", "badge unjudged", "not judged"), { title: group.unjudged }));
  if (group.message) notes.append(chip("note", quoted(group.message)));
  if (alignment) notes.append(...chipsOf(alignment));
  return notes;
}

BUILDERS.group = (item) => {
  const group = detailOf(item);
  const alignment = group.alignment && new Alignment(item.texts, group.alignment);
  const made = rowElement("article", `group is-${group.kind} in-${group.block}`);
  made.classList.add(...["listed", "unchanged", "matters", "same", "contradicts"].filter((trait) => item.traits.includes(trait)));
  made.classList.toggle("opens", group.opens);
  const notes = groupNotes(item, group, alignment);
  if (isStop(item)) made.append(element("h2", "", ownLink(item)));
  made.append(...groupLines(item, group, alignment), notes);
  if (alignment) notes.append(element("li", "bare", treesButton(made, item, alignment)));
  return made;
};
