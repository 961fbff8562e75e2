// Groups of cards: each finding, and the region chosen on the map. One decision can cover a group.

// `ranks` has the place of each member that has a card here.
function readGroup(group) {
  const cards = group.members.map((place) => DATA.cards[place]).filter(Boolean);
  return { ...group, cards, ranks: new Map(cards.map((card, rank) => [card, rank])) };
}

const FINDINGS = DATA.groups.map(readGroup);
const GROUPS = new Map(FINDINGS.map((group) => [group.id, group]));

const chosenGroup = () => GROUPS.get(byId("group").value);
const isStray = (card) => Boolean(GROUPS.get("strays")?.ranks.has(card));

// A card that a link has brought into the list is no member.
const openInGroup = () => gallery.listed.filter((card) => chosenGroup()?.ranks.has(card) && !isDecided(card));

function offerGroup(group) {
  GROUPS.set(group.id, group);
  const list = byId("group");
  const known = [...list.options].find(({ value }) => value === group.id);
  if (known) known.text = group.title;
  else list.add(new Option(group.title, group.id));
  list.hidden = false;
}

// One step to undo. Decisions already made on single members stand.
function decideGroup(kind, label) {
  const cards = openInGroup();
  const apply = (chosen) => decideMany(new Map(cards.map((card) => [card.fingerprint, decisionOn(card, kind, chosen)])));
  if (kind === "relabel" && label === undefined) askForLabel(cards[0], apply, cards);
  else apply(label);
}

function drawGroupBar() {
  const group = chosenGroup();
  byId("group-bar").hidden = !group;
  if (!group) return;
  const [open, unseen] = [openInGroup().length, group.size - group.cards.length];
  byId("group-title").textContent = group.title;
  byId("group-description").textContent = group.description;
  byId("group-unseen").textContent = unseen ? `${number(unseen)} more have no card here, and stay undecided.` : "";
  byId("group-open").textContent = open ? `The ${number(open)} undecided in this list:` : "None in this list is undecided.";
  byId("group-lean").hidden = !group.leansTo;
  byId("group-lean").textContent = `Relabel as “${group.leansTo}”`;
  for (const button of byId("group-bar").querySelectorAll("button")) button.disabled = !open;
}

function drawSamples(cards) {
  const shown = cards.slice(0, DATA.shownAs === "image" ? 5 : 3);
  return element("div", { className: "samples" }, ...shown.map((card) => drawSmallPreview(card.id)));
}

function drawFinding(group) {
  const onclick = () => jumpTo({ group: group.id });
  return element(
    "article",
    { className: `finding ${group.kind}` },
    element("p", { className: "badge" }, group.kindName),
    element("button", { className: "link", dir: "auto", onclick }, group.title),
    drawSamples(group.cards),
    element("p", { className: "quiet", title: group.description }, group.description),
  );
}

function drawFindings() {
  FINDINGS.forEach(offerGroup);
  byId("first-findings")?.append(...FINDINGS.filter(({ isFirst }) => isFirst).map(drawFinding));
  byId("all-findings")?.append(...FINDINGS.map(drawFinding));
}
