// The keyboard.

const isStop = (row) => row.traits?.includes("listed");
const mayMatter = (row) => row.traits?.includes("matters");

function clickInCurrent(selector) {
  const made = currentElement();
  if (made && !made.contains(document.activeElement)) made.focus({ preventScroll: true });
  made?.querySelector(selector)?.click();
}

/** The arrows follow the direction in which the sentence is read. */
function stepPhrase(rightwards) {
  const focused = document.activeElement;
  const phrases = [...(rowElementOf(focused)?.querySelectorAll(".text [data-side]") ?? [])];
  if (!phrases.length || focused.closest(".trees")) return false;
  const forwards = rightwards === ((focused.closest(".text") ?? phrases[0].closest(".text")).dir !== "rtl");
  phrases[phrases.indexOf(focused) + (forwards ? 1 : -1)]?.focus();
}

/** An action that returns false leaves the key to the browser. */
const KEYS = {
  "/": () => {
    byId("search").focus();
    byId("search").select();
  },
  "?": () => byId("help").showModal(),
  j: () => step(1, isStop),
  k: () => step(-1, isStop),
  n: () => step(1, mayMatter),
  p: () => step(-1, mayMatter),
  t: () => clickInCurrent(".toggle"),
  f: () => clickInCurrent(".fit"),
  "+": () => clickInCurrent(".zoom-in"),
  "=": () => clickInCurrent(".zoom-in"),
  "-": () => clickInCurrent(".zoom-out"),
  ArrowRight: () => stepPhrase(true),
  ArrowLeft: () => stepPhrase(false),
  Enter: () => document.activeElement.matches("[data-key]") && togglePin(document.activeElement),
  // The browser would stop short, as the rows that it passes are built and grow.
  End: () => rows.length > BATCH && !document.activeElement.closest("#source") && goTo(rows.length - 1),
  Escape: () => togglePin(document.body),
};

const KEYS_IN_CONTROLS = {
  Enter: () => document.activeElement === byId("search") && step(1, (row) => row.parent || isStop(row)),
  Escape: () => document.activeElement.blur(),
};

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || byId("help").open) return;
  const action = (event.target.matches("input, select") ? KEYS_IN_CONTROLS : KEYS)[event.key];
  if (action && action() !== false) event.preventDefault();
}
