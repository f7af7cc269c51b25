// One alignment as marked-up sentences and chips. Pairs and the groups of a diff both use this.

const SOURCE = 0;
const TARGET = 1;
const SIDE_NAMES = ["source", "target"];

const scoreText = (hundredths) => `score ${(hundredths / 100).toFixed(2)}`;

class Alignment {
  /** `texts` and `packed` are what page_pairs.py wrote. */
  constructor(texts, packed) {
    Object.assign(this, packed);
    this.letters = texts.map((text) => [...text]); // Offsets count code points.
    this.changes = packed.changes.map(([kind, source, target, score, colour, more], index) => (
      { kind, spans: [source, target], score, colour, flags: [], ...more, key: `change${index}` }
    ));
  }

  between(side, from, to) {
    return this.letters[side].slice(from, to).join("");
  }

  /** The characters that a span of words takes. */
  extent(side, [start, end]) {
    return [this.offsets[side][2 * start], this.offsets[side][2 * end - 1]];
  }

  words(side, span) {
    return this.between(side, ...this.extent(side, span));
  }

  changesOn(side) {
    return this.changes.filter((c) => c.spans[side]).sort((a, b) => a.spans[side][0] - b.spans[side][0]);
  }

  /** What `makePartner` takes: the words of each side that has some, and a line about them. */
  describe(spans, facts) {
    const ends = spans.flatMap((span, side) => (
      span ? { side, text: this.words(side, span), direction: this.directions[side] } : []
    ));
    return { ends, facts: facts.filter(Boolean).join(", ") };
  }

  describeChange({ spans, kind, moved, sentences, relation, flags, score }) {
    const alsoMoved = moved && kind !== "moved" && "moved";
    const scored = score !== null && scoreText(score);
    return this.describe(spans, [kind, alsoMoved, sentences, relation, ...flags, scored]);
  }
}

function textLine(className, direction, ...children) {
  return Object.assign(element("p", `text ${className}`, ...children), { dir: direction });
}

function phrase(alignment, change, side, kind = change.kind) {
  const tag = { dropped: "del", added: "ins" }[kind] ?? "span";
  const made = element(tag, `phrase ${kind}`, ...textNodes(alignment.words(side, change.spans[side])));
  if (change.moved) made.classList.add("moved");
  if (change.flags.length || change.blamed) made.classList.add("weighty");
  if (change.kind === "reworded") markLetters(made, alignment.words(1 - side, change.spans[1 - side]));
  return makePartner(made, change.key, alignment.describeChange(change), side);
}

/** Where two spellings are nearly the same, as "lunch" and "lunches" are, mark the letters that differ. */
function markLetters(made, other) {
  const own = made.textContent;
  if (!/^[\p{sc=Latn}\p{sc=Grek}\p{sc=Cyrl}'’-]+$/u.test(own + other)) return;
  const shorter = Math.min(own.length, other.length);
  let [head, tail] = [0, 0];
  while (head < shorter && own[head] === other[head]) head++;
  while (head + tail < shorter && own.at(-1 - tail) === other.at(-1 - tail)) tail++;
  const nearlySame = head + tail >= 0.65 * Math.max(own.length, other.length);
  if (nearlySame && head + tail < own.length) wrapText(made, head, own.length - tail, () => element("u"));
}

/** One side, with `phrasesOf(change)` standing for the words of each change. */
function sentence(alignment, side, phrasesOf = (change) => [phrase(alignment, change, side)]) {
  const line = textLine(SIDE_NAMES[side], alignment.directions[side]);
  let position = 0;
  for (const change of alignment.changesOn(side)) {
    const [from, to] = alignment.extent(side, change.spans[side]);
    line.append(...textNodes(alignment.between(side, position, from)), ...phrasesOf(change));
    position = to;
  }
  line.append(...textNodes(alignment.between(side, position)));
  return line;
}

function chip(name, ...children) {
  return element("li", "", element("b", "", name), ...children);
}

/** Its arrow always points to the right, at the target, whichever way the words run. */
function changeChip(key, name, description) {
  const [first, second] = description.ends.map(({ text, direction }) => quoted(shortened(text), direction));
  const differs = second && second.textContent !== first.textContent;
  return makePartner(chip(name, first, ...(differs ? [" → ", second] : [])), key, description);
}

/** A chip for each change that is flagged, or blamed for a contradiction. Other blame is only set in bold. */
function chipsOf(alignment) {
  return alignment.changes.filter((change) => change.flags.length || change.relation === "contradicts").map((change) => {
    const reasons = change.flags.length ? change.flags : [change.relation];
    const name = [...reasons, change.kind !== "reworded" && change.kind].filter(Boolean).join(", ");
    return changeChip(change.key, name, alignment.describeChange(change));
  });
}

function meter(share, title) {
  const made = element("span", "meter", element("b", "", share.toFixed(2)), element("i"));
  made.style.setProperty("--share", `${share * 100}%`);
  return Object.assign(made, { title });
}

function badge(name, confidence) {
  const made = element("span", `badge ${name}`, name);
  const meaning = document.querySelector(`#help [data-term="${name}"] + dd`)?.textContent ?? "";
  made.title = confidence === undefined ? meaning : `${meaning} (confidence ${confidence.toFixed(2)})`;
  return made;
}
