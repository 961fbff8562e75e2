// The one way to change decisions. Each change is stored, told to the reviewer, drawn, and can be undone.
// `changes` maps fingerprints to decisions, or to undefined for none.

const steps = { undo: [], redo: [] };
const decisionWatchers = []; // Each is called with the fingerprints that have changed.

// However many the changes, they are one step to undo. `lead` opens the message.
function decide(changes, lead = "") {
  const before = applyChanges(changes, lead);
  if (before.size) {
    steps.undo.push(before);
    steps.redo = [];
  }
  drawProgress();
}

// `way` is "undo" or "redo". Returns the fingerprints that have changed.
function retrace(way) {
  const step = steps[way].pop();
  if (!step) {
    say(`Nothing to ${way}.`);
    return [];
  }
  const before = applyChanges(step, way === "undo" ? "Undone." : "Redone.");
  if (before.size) steps[way === "undo" ? "redo" : "undo"].push(before);
  drawProgress();
  return [...before.keys()];
}

// Returns the changes that would take it back.
function applyChanges(changes, lead) {
  const differs = ([key, decision]) => describeDecision(decision) !== describeDecision(decisions.get(key));
  const real = new Map([...changes].filter(differs));
  const before = new Map([...real.keys()].map((key) => [key, decisions.get(key)]));
  store(real);
  const message = [lead, describeChanges(real, before), storage.hasFailed && NO_STORAGE];
  say(message.filter(Boolean).join(" "), { isProblem: storage.hasFailed });
  for (const watcher of decisionWatchers) watcher([...real.keys()]);
  return before;
}

function describeChanges(changes, before) {
  if (!changes.size) return "Nothing changed.";
  if (changes.size === 1) {
    const [[fingerprint, now]] = changes;
    const was = before.get(fingerprint);
    const replaced = was ? ` (was ${describeDecision(was)})` : "";
    return `Example ${(now ?? was).example_id}: ${describeDecision(now)}${replaced}.`;
  }
  const tally = new Map();
  for (const decision of changes.values()) {
    const [outcome] = describeDecision(decision).split(" ");
    tally.set(outcome, (tally.get(outcome) ?? 0) + 1);
  }
  const outcomes = [...tally].map(([outcome, count]) => `${number(count)} ${outcome}`).join(", ");
  const replaced = [...changes].filter(([key, now]) => now && before.get(key)).length;
  return `${number(changes.size)} examples: ${outcomes}${replaced ? ` (${number(replaced)} had another decision)` : ""}.`;
}

function drawProgress() {
  byId("progress").textContent = `${number(decisions.size)} decided`;
  for (const way of ["undo", "redo"]) byId(way).disabled = !steps[way].length;
}

// A batch in another tab comes as one event for each example, and is drawn once.
const changedElsewhere = new Set();

function onStorage({ key, newValue }) {
  const fingerprint = takeStored(key, newValue);
  if (!fingerprint) return;
  if (!changedElsewhere.size) setTimeout(showChangesElsewhere, 50);
  changedElsewhere.add(fingerprint);
  if (fingerprint === currentCard()?.fingerprint) gallery.isPicked = false;
}

function showChangesElsewhere() {
  say(`Another tab changed ${counted(changedElsewhere.size, "decision")}.`);
  for (const watcher of decisionWatchers) watcher([...changedElsewhere]);
  changedElsewhere.clear();
  drawProgress();
}
