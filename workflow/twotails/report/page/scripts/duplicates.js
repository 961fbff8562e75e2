// Duplicates: a card names its twins, and the sets whose labels differ stand side by side.

// A set holds only some members of a large one. `size` counts them all.
function readSet({ size, members }) {
  return { size, members: members.map(([id, label, fingerprint]) => ({ id, label, fingerprint })) };
}

const CONFLICTS = DATA.conflicts.map(readSet);
const twinsOf = (card) => readSet(card.twins ?? { size: 0, members: [] });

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
  const { size, members } = twinsOf(card);
  const named = members.flatMap((twin, place) => [
    place ? "; " : "Duplicate of ",
    drawLinkTo(twin.id),
    `, given “${twin.label}”${isDecided(twin) ? "," : ""}`,
    drawOutcome(twin),
  ]);
  const more = size > members.length && `; and of ${number(size - members.length)} more`;
  return size > 0 && element("p", { className: "twins" }, ...named, more);
}

// Whether the members would have one label after export.
function doAgree(members) {
  const left = members.map(({ fingerprint, label }) => decisions.get(fingerprint) ?? { label });
  return new Set(left.filter(({ decision }) => decision !== "drop").map(labelAfter)).size <= 1;
}

function drawConflict({ size, members }) {
  const drawMember = (member) =>
    element("div", {}, drawPreview(member.id), element("b", {}, member.label), drawOutcome(member), drawLinkTo(member.id));
  const [agree, unseen] = [doAgree(members), size - members.length];
  const state = `${agree ? "These now agree" : "Labels differ"}${unseen ? `; ${number(unseen)} more not shown` : ""}`;
  return element(
    "div",
    { className: `conflict panel ${agree && !unseen ? "settled" : ""}` },
    element("p", { className: "state" }, state),
    ...members.map(drawMember),
  );
}

function drawDuplicates() {
  byId("conflicts").replaceChildren(...CONFLICTS.map(drawConflict));
}

function redrawDuplicates(changed) {
  const fingerprints = new Set(changed);
  const isChanged = ({ fingerprint }) => fingerprints.has(fingerprint);
  if (CONFLICTS.some(({ members }) => members.some(isChanged))) drawDuplicates();
}
