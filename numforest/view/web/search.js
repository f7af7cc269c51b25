// Search: whole words and quoted phrases, in any letter case and with any kind of apostrophe or dash.

const LOOK_ALIKES = ["'’‘ʼ", '"“”„', "-‐‑–"];
const LETTER = /[\p{L}\p{N}\p{M}]/u;
// These scripts leave no space between words, or join articles and particles to them.
const UNSPACED = /[\p{scx=Han}\p{scx=Hira}\p{scx=Kana}\p{sc=Hang}\p{sc=Thai}\p{sc=Laoo}\p{sc=Khmr}\p{sc=Mymr}\p{sc=Arab}\p{sc=Hebr}]/u;

function letterPattern(letter) {
  if (letter === "*") return `${LETTER.source}*`;
  if (letter === " ") return "\\s+";
  const alike = LOOK_ALIKES.find((letters) => letters.includes(letter));
  if (alike) return `[${alike}]`;
  const parted = letter.normalize("NFD");
  return parted === letter ? letter.replace(/[\\^$.+?()[\]{}|]/, "\\$&") : `(?:${letter}|${parted})`;
}

function termPattern(text) {
  const letters = [...text.normalize().trim().replace(/\s+/g, " ").replace(/\*+/g, "*")];
  const isEdge = (letter) => LETTER.test(letter) && (!UNSPACED.test(letter) || /\p{N}/u.test(letter));
  const [first, ...rest] = letters.map(letterPattern);
  // The browser can skip ahead to a first letter, so the look behind it comes second.
  const before = isEdge(letters[0]) ? `(?<!${LETTER.source}${first})` : "";
  const after = isEdge(letters.at(-1)) ? `(?!${LETTER.source})` : "";
  return new RegExp(first + before + rest.join("") + after, "giu");
}

/** With `unfinished`, a last word outside quotes also stands for the words that begin with it. */
function parseQuery(query, unfinished = false) {
  const pieces = [...query.matchAll(/["“„]([^"“”]*)["“”]?|(\S+)/g)];
  return pieces.flatMap(([, phrase, word], index) => {
    const text = phrase ?? word;
    if (!/[^\s*]/.test(text)) return [];
    const open = unfinished && word && index === pieces.length - 1;
    return { id: text.replace(/^#/, ""), idOnly: text.startsWith("#"), pattern: termPattern(open ? `${text}*` : text) };
  });
}

/** A change or a claim, "lease/3", also answers to "lease" and to "3". */
const hasId = (item, id) => item.id === id || (item.kind !== "pair" && item.id.split("/").includes(id));

function matchesQuery(item, terms) {
  if (terms.length && item.traits.includes("left")) return false; // Its text is found where it moved to.
  return terms.every(({ id, idOnly, pattern }) => {
    const holds = (text) => text.search(pattern) >= 0;
    return (idOnly ? hasId(item, id) : item.kind === "pair" && holds(item.id)) || item.texts.some(holds);
  });
}

function markMatches(root, terms) {
  for (const { pattern } of terms) {
    for (const line of root.querySelectorAll(".text")) {
      for (const { index, 0: found } of line.textContent.matchAll(pattern)) {
        wrapText(line, index, index + found.length, () => element("mark"));
      }
    }
  }
}
