// The page's data. An item is a pair, a group of sentences, a claim, or the document that holds the next ones.

/** For each kind of item, the function that builds its element. Each kind's own file adds it. */
const BUILDERS = {};

/** Two lines an item. The second stays a string until the item comes into sight. */
function readItems() {
  const lines = byId("data").textContent.trim().split("\n");
  const found = new Map();
  const repeats = new Map();
  let parent = null;
  for (let line = 0; line + 1 < lines.length; line += 2) {
    const item = JSON.parse(lines[line]);
    item.detail = lines[line + 1];
    if (item.kind === "document") parent = item;
    else if (item.kind !== "pair") item.parent = parent;
    item.key = item.id;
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
