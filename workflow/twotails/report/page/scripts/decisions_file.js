// The decisions file and the review list. review/decisions.py reads the same format.

const COLUMNS = ["example_id", "label", "decision", "new_label", "fingerprint"];
const KINDS = ["accept", "keep", "relabel", "drop"];

function decisionRow(fingerprint, { example_id, label, decision = "", new_label = "" }) {
  return [escapeCell(example_id), escapeCell(label), decision, escapeLabel(new_label), fingerprint];
}

function downloadDecisions() {
  const rows = [...decisions].map(([fingerprint, decision]) => decisionRow(fingerprint, decision));
  rows.sort(([one], [other]) => one.localeCompare(other, "en", { numeric: true }));
  downloadCsv("decisions.csv", [COLUMNS, ...rows]);
}

// A decisions file too, once its `decision` column is filled in.
function downloadList(cards) {
  const hasText = Boolean(WAY.line);
  const header = [...COLUMNS, "suggested_label", "verdict", "p_mislabeled"];
  const rows = cards.map((card) => [
    ...decisionRow(
      card.fingerprint,
      decisions.get(card.fingerprint) ?? { example_id: card.id, label: card.label },
    ),
    escapeLabel(suggestionFor(card)),
    card.verdict,
    card.p.toFixed(4),
    ...(hasText ? [escapeCell(wordsOf(card.id))] : []),
  ]);
  downloadCsv("review-list.csv", [hasText ? [...header, "text"] : header, ...rows]);
}

// Returns the file's decisions on this data, and how many others it has. Throws on a bad one.
function readDecisions(bytes) {
  const rows = parseCsv(bytes, ["example_id", "decision"]);
  if (!rows) throw new Error("it has no columns example_id and decision");
  const [restoreId, restoreLabel] = [restorer(CARD_OF_ID.keys()), restorer(CLASSES)];
  const found = new Map();
  let foreign = 0;
  for (const row of rows.filter((row) => row.decision.trim() || row.new_label?.trim())) {
    const typedIn = CARD_OF_ID.get(restoreId(row.example_id));
    const hasItsLabel = !row.label?.trim() || restoreLabel(row.label) === typedIn?.label;
    const fingerprint = row.fingerprint?.trim().toLowerCase() || (hasItsLabel && typedIn?.fingerprint);
    if (!isOfThisData(fingerprint)) {
      foreign += 1;
      continue;
    }
    const card = CARD_OF_FINGERPRINT.get(fingerprint);
    if (card && CARD_OF_ID.has(row.example_id) && restorer([card.id])(row.example_id) === undefined) {
      throw new Error(`the row of “${row.example_id}” has the fingerprint of “${card.id}”`);
    }
    const decision = interpret(row, card, restoreLabel);
    if (JSON.stringify(found.get(fingerprint) ?? decision) !== JSON.stringify(decision)) {
      throw new Error(`it has two different decisions on “${decision.example_id}”`);
    }
    found.set(fingerprint, decision);
  }
  if (foreign && !found.size) throw new Error("its decisions are about another data set");
  return { found, foreign };
}

function interpret(row, card, restoreLabel) {
  const example_id = card?.id ?? row.example_id.replace(/^'/, "");
  const label = card?.label ?? restoreLabel(row.label ?? "") ?? "";
  const decision = row.decision.trim().toLowerCase();
  if (!KINDS.includes(decision)) {
    throw new Error(`“${example_id}” has the decision “${decision}”; use ${KINDS.join(", ")}`);
  }
  let cell = row.new_label?.trim() ? row.new_label : "";
  if (decision === "keep" && cell && restoreLabel(cell) !== label) {
    const fix = "write relabel, or empty its new_label";
    throw new Error(`“${example_id}” is to keep “${label}”, but has the new_label “${cell}”; ${fix}`);
  }
  if (decision === "keep" || decision === "drop") return { example_id, label, decision };
  // As export reads it, so not by the cut-off.
  const audits = card?.verdict === "mislabeled" ? card.rival : card?.label;
  if (decision === "accept") cell ||= row.suggested_label || audits || "";
  const typed = cell.replace(/^'/, "").trim();
  const new_label = restoreLabel(cell) ?? (decision === "relabel" && isNewClassFor(card, typed) ? typed : undefined);
  if (new_label === undefined) {
    throw new Error(`“${example_id}” has the new_label “${cell}”, which is not a class`);
  }
  return { example_id, label, decision, new_label };
}
