// Which cards are listed, in what order, and which one the keys act on.

const PAGE_SIZE = 24;
const SCORES = {
  p: (card) => card.p,
  trust: (card) => -card.p,
  rarity: (card) => card.rarity,
  lateness: (card) => card.lateness,
};
const NATURAL_ORDER = { rare: "rarity", complex: "lateness", typical: "trust" };
const AUDITS_STOP = DATA.stops.findIndex((stop) => stop.cut === DATA.cut);

const gallery = { listed: [], place: 0, stop: DATA.stops[AUDITS_STOP] };

// The verdict, as the cut-off now stands.
function standingOf(card) {
  if (card.verdict !== "undetermined" && card.p > gallery.stop.cut) return "mislabeled";
  return card.verdict === "mislabeled" ? "cleared" : card.verdict;
}

const suggestionFor = (card) => (standingOf(card) === "mislabeled" ? card.rival : card.label);
const undecidedSuspects = () =>
  gallery.listed.filter((card) => standingOf(card) === "mislabeled" && !decisions.has(card.fingerprint));

function moveCut(place) {
  byId("cut").value = place;
  const { cut, count, precision, recall } = (gallery.stop = DATA.stops[place]);
  const strong = (text) => element("b", {}, text);
  byId("cut").ariaValueText = byId("cut-value").textContent = `${+(100 * cut).toFixed(1)}%`;
  byId("cut-reset").disabled = place === AUDITS_STOP;
  const expected = count && [
    ...[" · expect ", strong(percent(precision)), " to be wrong (precision), and "],
    ...[strong(percent(recall)), " of all errors found (recall)"],
  ];
  const noun = count === 1 ? " suspect" : " suspects";
  byId("cut-effect").replaceChildren(strong(number(count)), noun, ...(expected || []));
  listCards();
}

// A decision does not list anew, so that cards stay under the reviewer's hand.
function listCards() {
  const [verdict, label, status] = ["verdict", "class", "status"].map((id) => byId(id).value);
  const words = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
  const isFound = (card) => {
    const text = DATA.kind === "text" ? SHOWN.get(card.id).preview : "";
    const searched = [card.id, card.label, suggestionFor(card), text].join("\n").toLowerCase();
    return words.every((word) => searched.includes(word));
  };
  const score = SCORES[byId("order").value];
  gallery.listed = DATA.cards
    .filter((card) => !verdict || standingOf(card) === verdict)
    .filter((card) => !label || card.label === label)
    .filter((card) => !status || decisions.has(card.fingerprint) === (status === "decided"))
    .filter((card) => !words.length || isFound(card))
    .sort((one, other) => score(other) - score(one));
  gallery.place = 0;
  drawGallery();
}

function show({ verdict = "", label = "", search = "" }) {
  const values = { verdict, class: label, search, status: "", order: NATURAL_ORDER[verdict] ?? "p" };
  for (const [id, value] of Object.entries(values)) byId(id).value = value;
  listCards();
}

const firstOnPage = () => gallery.place - (gallery.place % PAGE_SIZE);

function drawGallery() {
  const { listed, place } = gallery;
  const first = firstOnPage();
  const cards = listed.slice(first, first + PAGE_SIZE);
  placeCards(cards, listed[place]);
  byId("page").textContent = cards.length
    ? `${number(first + 1)} to ${number(first + cards.length)} of ${number(listed.length)}`
    : "No example matches.";
  byId("previous").disabled = first === 0;
  byId("next").disabled = first + PAGE_SIZE >= listed.length;
  byId("matches").textContent = `${number(listed.length)} listed${describeLeftOut()}.`;

  const open = undecidedSuspects().length;
  byId("accept-all").textContent = `Accept the ${number(open)} undecided`;
  byId("accept-all").hidden = !open;
  byId("progress").textContent = `${number(decisions.size)} decided`;
  byId("undo").disabled = !undoSteps.length;
}

// Only cards that have changed are drawn again, so that a key press shows at once.
function placeCards(cards, current) {
  const slots = [...byId("cards").children];
  cards.forEach((card, slot) => {
    const state = JSON.stringify([card.id, standingOf(card), decisions.get(card.fingerprint)]);
    let drawn = slots[slot];
    if (drawn?.state !== state) {
      drawn = Object.assign(drawCard(card), { state });
      if (slots[slot]) slots[slot].replaceWith(drawn);
      else byId("cards").append(drawn);
    }
    drawn.classList.toggle("current", card === current);
  });
  for (const spare of slots.slice(cards.length)) spare.remove();
}

function describeLeftOut() {
  const verdict = byId("verdict").value;
  const counts = { ...DATA.counts, mislabeled: gallery.stop.count };
  const all = Object.values(DATA.counts).reduce((sum, count) => sum + count);
  const isOfVerdict = (card) => (verdict === "mislabeled" ? standingOf(card) : card.verdict) === verdict;
  const held = verdict ? DATA.cards.filter(isOfVerdict).length : DATA.cards.length;
  const total = verdict ? counts[verdict] : all;
  return held < total ? `; this page holds the most relevant ${number(held)} of ${number(total)}` : "";
}

function goTo(place) {
  gallery.place = Math.max(0, Math.min(place, gallery.listed.length - 1));
  drawGallery();
  const current = document.querySelector(".card.current");
  current?.focus({ preventScroll: true });
  current?.scrollIntoView({ block: "nearest" });
}
