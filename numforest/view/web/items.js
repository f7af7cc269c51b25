// The page's data. An item is a pair, a group of sentences, a claim, or the document that holds the next ones.

/** For each kind of item, the function that builds its element. Each kind's own file adds it. */
const BUILDERS = {};

function* readSummaries() {
  for (const block of document.querySelectorAll('script[type="application/json"]')) {
    for (const [line, item] of JSON.parse(block.textContent).entries()) {
      yield Object.assign(item, { line, details: block.nextElementSibling });
    }
  }
}

/** Most of the file is details, which are left unread until their items come into sight. */
function detailOf({ details, line }) {
  details.lines ??= details.textContent.split("\n");
  return JSON.parse(details.lines[line]);
}

/** An item's key is its id, with "~2" and so on after an id that is repeated. */
function readItems() {
  const found = new Map();
  const repeats = new Map();
  let parent = null;
  for (const item of readSummaries()) {
    if (item.kind === "document") parent = item;
    else if (item.kind !== "pair") item.parent = parent;
    item.key = item.id || "~";
    while (found.has(item.key)) {
      repeats.set(item.id, (repeats.get(item.id) ?? 1) + 1);
      item.key = `${item.id}~${repeats.get(item.id)}`;
    }
    found.set(item.key, item);
  }
  return found;
}

const itemsByKey = readItems();
const items = [...itemsByKey.values()];
