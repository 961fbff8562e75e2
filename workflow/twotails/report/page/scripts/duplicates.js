// Sets of duplicates whose labels differ: side by side in their section, and named on each other's cards.

const DUPLICATE_SETS = DATA.conflicts.map((members) =>
  members.map(([id, label]) => ({ id, label, fingerprint: CARD_OF_ID.get(id)?.fingerprint })),
);
const SET_OF_ID = new Map(DUPLICATE_SETS.flatMap((members) => members.map(({ id }) => [id, members])));

const twinsOf = (card) => (SET_OF_ID.get(card.id) ?? []).filter(({ id }) => id !== card.id);

function drawLinkTo(id) {
  const card = CARD_OF_ID.get(id);
  if (!card) return element("span", { className: "quiet" }, id);
  const onclick = (event) => {
    event.stopPropagation(); // Or the card that holds the link would be picked again.
    goToCard(card);
  };
  return element("button", { className: "link", title: "Review it", onclick }, id);
}

function drawOutcome({ fingerprint }) {
  const decided = decisions.get(fingerprint);
  return decided && element("span", { className: "outcome" }, ` ${describeDecision(decided)}`);
}

function drawTwins(card) {
  const twins = twinsOf(card).map((twin, place) => [
    place ? "; " : "Duplicate of ",
    drawLinkTo(twin.id),
    `, given “${twin.label}”${isDecided(twin) ? "," : ""}`,
    drawOutcome(twin),
  ]);
  return twins.length > 0 && element("p", { className: "twins" }, ...twins.flat());
}

function isSettled(members) {
  const left = members.map(({ fingerprint, label }) => decisions.get(fingerprint) ?? { label });
  return new Set(left.filter(({ decision }) => decision !== "drop").map(labelAfter)).size <= 1;
}

function drawDuplicates() {
  const drawMember = (member) =>
    element("div", {}, drawPreview(member.id), element("b", {}, member.label), drawOutcome(member), drawLinkTo(member.id));
  const drawSet = (members) =>
    element(
      "div",
      { className: `conflict panel ${isSettled(members) ? "settled" : ""}` },
      element("p", { className: "state" }, isSettled(members) ? "Settled" : "Labels differ"),
      ...members.map(drawMember),
    );
  byId("conflicts").replaceChildren(...DUPLICATE_SETS.map(drawSet));
}

function redrawDuplicates(changed) {
  const fingerprints = new Set(changed);
  if (DUPLICATE_SETS.flat().some(({ fingerprint }) => fingerprints.has(fingerprint))) drawDuplicates();
}
