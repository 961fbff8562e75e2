// The cut-off, and all that follows it: the verdicts, the tiles and the export command.

const AUDITS_STOP = DATA.stops.find((stop) => stop.cut === DATA.cut);
const cutOff = { stop: AUDITS_STOP };

// The verdict, as the cut-off now stands.
function standingOf(card) {
  if ((card.verdict !== "undetermined" || card.isDoubted) && card.p > cutOff.stop.cut) return "mislabeled";
  return card.verdict === "mislabeled" ? "cleared" : card.verdict;
}

const suggestionFor = (card) => (standingOf(card) === "mislabeled" ? card.rival : card.label);

function setCut(stop) {
  const { cut, counts, precision, recall } = (cutOff.stop = stop);
  const count = counts.mislabeled;
  const strong = (text) => element("b", {}, text);
  byId("cut").value = DATA.stops.indexOf(stop);
  byId("cut-value").textContent = `${+(100 * cut).toFixed(1)}%`;
  byId("cut").ariaValueText = byId("cut-value").textContent;
  byId("cut-reset").disabled = stop === AUDITS_STOP;
  const expected = precision && [
    ...(DATA.isLowerBound
      ? [" · perhaps ", strong(percent(precision)), " are wrong (precision), though that may be far off"]
      : [" · expect ", strong(percent(precision)), " to be wrong (precision)"]),
    ...(recall === null ? [] : [", and ", strong(percent(recall)), " of all errors found (recall)"]),
  ];
  const noun = count === 1 ? " suspect" : " suspects";
  byId("cut-effect").replaceChildren(strong(number(count)), noun, ...(expected || []));
  drawTiles(counts);
  drawExportOptions(stop);
}

function drawTiles(counts) {
  for (const tile of document.querySelectorAll(".tile")) {
    tile.querySelector("b").textContent = number(counts[tile.dataset.showVerdict]);
  }
  byId("cleared").textContent = `${number(counts.cleared)} of the audit's suspects now below it`;
  byId("cleared").hidden = !counts.cleared;
}

function drawExportOptions(stop) {
  const options = byId("export-rest"); // A run with planted noise cannot be exported.
  if (options) options.textContent = `--accept-rest${stop === AUDITS_STOP ? "" : ` --cut ${stop.cut}`}`;
}
