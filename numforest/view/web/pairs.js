// A pair's card.

/** A row that could not be read as two sentences is stored whole, in the source's place. */
function failedTexts(texts, directions) {
  const [source, target] = texts;
  if (target) return SIDE_NAMES.map((name, side) => textLine(name, directions[side], ...textNodes(texts[side])));
  const cells = source.split("\t").flatMap((cell) => [element("span", "tab", "\t"), quoted(cell)]);
  return source ? [element("pre", "text raw", ...cells.slice(1))] : [];
}

BUILDERS.pair = (item) => {
  const [facts, sentences] = [element("div", "facts"), element("div", "sentences")];
  const card = rowElement("article", "pair", facts, sentences);
  const alignment = new Alignment(item.texts, detailOf(item));
  const { status, message, relation, confidence, unjudged } = alignment;
  const chips = element("ul", "chips", ...chipsOf(alignment));
  if (unjudged) chips.prepend(chip("not judged", quoted(unjudged)));
  if (status !== "ok") chips.prepend(chip(status, quoted(message ?? "")));

  facts.append(element("h2", "", linkTo(item.key, "#", quoted(item.id))));
  if (status === "error") {
    sentences.append(...failedTexts(item.texts, alignment.directions), chips);
    return card;
  }
  facts.append(meter(item.similarity, "Similarity"));
  if (relation) facts.append(badge(relation, confidence));
  if (alignment.changes.length) facts.append(treesButton(card, item, alignment));
  sentences.append(sentence(alignment, SOURCE), sentence(alignment, TARGET), chips);
  return card;
};
