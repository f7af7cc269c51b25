// The view's state, which lives in the address: #KEY?search=…&show=…&sort=…&similarity=7&open=KEY&pin=…

const SINGLE_FIELDS = ["search", "show", "sort", "layout", "pin"];
const LIST_FIELDS = ["similarity", "open"];
const WRITE_INTERVAL = 120; // Milliseconds. Browsers refuse to rewrite the address much more often.

/** `at` is the key of the item that the reader is at. */
const state = {};
let writeTimer = null;
let writePending = false;

function encodeKey(key) {
  return encodeURIComponent(key).replaceAll("%2F", "/");
}

function decodeKey(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text; // Typed by hand, with a bare "%".
  }
}

function readAddress() {
  const [key, ...query] = location.hash.slice(1).split("?");
  const fields = new URLSearchParams(query.join("?"));
  state.at = decodeKey(key);
  for (const name of SINGLE_FIELDS) state[name] = fields.get(name) ?? "";
  for (const name of LIST_FIELDS) state[name] = new Set(fields.getAll(name));
}

function address() {
  const fields = new URLSearchParams([
    ...SINGLE_FIELDS.filter((name) => state[name]).map((name) => [name, state[name]]),
    ...LIST_FIELDS.flatMap((name) => [...state[name]].map((value) => [name, value])),
  ]).toString();
  const browserWouldJump = /^top$/i.test(state.at) || byId(state.at || "?");
  return `#${encodeKey(state.at)}${fields || browserWouldJump ? "?" : ""}${fields}`;
}

function changeHistory(method, place) {
  try {
    history[method](place, "", address());
  } catch (error) {
    if (error.name !== "SecurityError") throw error; // A page shown inside another may have no address.
  }
}

function writeAddress() {
  changeHistory("replaceState", notePlace());
}

/** Start a new entry in the history, so that Back returns to the view as it stands. */
function keepForBack() {
  writeAddress();
  changeHistory("pushState", null);
}

/** For events that come in floods. */
function writeAddressSoon() {
  writePending = writeTimer !== null;
  if (writePending) return;
  writeAddress();
  writeTimer = setTimeout(() => {
    writeTimer = null;
    if (writePending) writeAddressSoon();
  }, WRITE_INTERVAL);
}

function toggle(set, member) {
  if (!set.delete(member)) set.add(member);
}
