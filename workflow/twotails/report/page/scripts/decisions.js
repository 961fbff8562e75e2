// The decisions, kept in the browser under each example's fingerprint, with undo.
// A decision is {example_id, label, decision, new_label}. This is stored, so only add to it.

const STORAGE_PREFIX = "twotails.decision.";
const decisions = new Map();
const undoSteps = [];

function restoreDecisions() {
  decisions.clear();
  try {
    for (const key of Object.keys(localStorage)) {
      const fingerprint = key.slice(STORAGE_PREFIX.length);
      if (!key.startsWith(STORAGE_PREFIX) || !isOfThisData(fingerprint)) continue;
      const stored = JSON.parse(localStorage.getItem(key));
      if (!stored.new_label || CLASSES.has(stored.new_label)) decisions.set(fingerprint, stored);
    }
  } catch {
    warnOfNoStorage();
  }
}

// `changes` maps fingerprints to decisions, or to undefined for none. It is one step to undo.
function decide(changes) {
  undoSteps.push(new Map([...changes.keys()].map((key) => [key, decisions.get(key)])));
  store(changes);
}

// Returns the fingerprints of the step that was taken back.
function undoLastStep() {
  const before = undoSteps.pop() ?? new Map();
  store(before);
  return [...before.keys()];
}

function store(changes) {
  for (const [fingerprint, decision] of changes) {
    if (decision) decisions.set(fingerprint, decision);
    else decisions.delete(fingerprint);
  }
  try {
    for (const [fingerprint, decision] of changes) {
      if (decision) localStorage.setItem(STORAGE_PREFIX + fingerprint, JSON.stringify(decision));
      else localStorage.removeItem(STORAGE_PREFIX + fingerprint);
    }
  } catch {
    warnOfNoStorage();
  }
}

function warnOfNoStorage() {
  const message = "This browser cannot keep your decisions. Download them before you leave.";
  say(message, { isProblem: true });
}
