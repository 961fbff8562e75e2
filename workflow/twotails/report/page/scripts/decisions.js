// The decisions, kept in the browser under each example's fingerprint. Only changes.js writes them.
// A decision is {example_id, label, decision, new_label}. This is stored, so only add to it.

const STORAGE_PREFIX = "twotails.decision.";
const NO_STORAGE = "This browser cannot keep your decisions. Download them before you leave.";
// The audit has learnt from these. The browser's own decisions stand above them.
const APPLIED = new Map(Object.entries(DATA.applied));
const decisions = new Map(APPLIED);
const storage = { hasFailed: false };

// `kind` is one of KINDS. Giving a card its own label is keeping it.
function decisionOn(card, kind, newLabel = card.rival) {
  const about = { example_id: card.id, label: card.label };
  if (kind === "drop") return { ...about, decision: kind };
  if (kind === "keep" || newLabel === card.label) return { ...about, decision: "keep" };
  return { ...about, decision: kind, new_label: newLabel };
}

// Only a stray may get a class that the data lacks. Its name may become a folder's.
const canNameClass = (name) => /^[^./\\\0-\x1f][^/\\\0-\x1f]{0,59}$/u.test(name);
const isNewClassFor = (card, name) => isStray(card) && canNameClass(name);

const isDecided = (card) => decisions.has(card.fingerprint);
const labelAfter = (decision) => decision.new_label ?? decision.label;

// Two decisions that read alike here do the same in export.
function describeDecision(decision) {
  if (!decision) return "undecided";
  if (decision.decision === "drop") return "dropped";
  const label = labelAfter(decision);
  return `${label === decision.label ? "kept" : "relabelled"} as “${label}”`;
}

function restoreDecisions() {
  try {
    for (const key of Object.keys(localStorage)) takeStored(key, localStorage.getItem(key));
  } catch {
    storage.hasFailed = true;
    say(NO_STORAGE, { isProblem: true });
  }
}

// Takes in one item of the browser's storage. Returns its fingerprint, if it is about this data.
function takeStored(key, text) {
  const fingerprint = key?.startsWith(STORAGE_PREFIX) && key.slice(STORAGE_PREFIX.length);
  if (!fingerprint || !isOfThisData(fingerprint)) return undefined;
  const stored = parseStored(text);
  const fits = (label) => !label || CLASSES.has(label) || isNewClassFor(CARD_OF_FINGERPRINT.get(fingerprint), label);
  const applies = KINDS.includes(stored?.decision) && fits(stored.new_label);
  hold(fingerprint, applies ? stored : APPLIED.get(fingerprint));
  return fingerprint;
}

// One damaged item must not hide the others.
function parseStored(text) {
  try {
    return JSON.parse(text);
  } catch {
    return null;
  }
}

function hold(fingerprint, decision) {
  if (decision) decisions.set(fingerprint, decision);
  else decisions.delete(fingerprint);
}

function store(changes) {
  for (const [fingerprint, decision] of changes) hold(fingerprint, decision);
  try {
    for (const [fingerprint, decision] of changes) {
      if (decision) localStorage.setItem(STORAGE_PREFIX + fingerprint, JSON.stringify(decision));
      else localStorage.removeItem(STORAGE_PREFIX + fingerprint);
    }
  } catch {
    storage.hasFailed = true;
  }
}
