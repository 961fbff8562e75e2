// The headline, how many wrong labels are left, and where review stops paying, as decisions come in.

const OUTLOOK = DATA.outlook;
const inTenths = (share) => `${(100 * share).toFixed(1)}%`;
const roughly = (count) => number(Math.round(Number(count.toPrecision(3))));

// What the audit wrote, for when the answers are taken back.
const headline = ["#findings h1", "#estimate"].map((selector) => {
  const place = document.querySelector(selector);
  return { place, written: place.textContent };
});

function drawOutlook() {
  const estimate = estimateShare();
  const isMeasured = estimate.share !== undefined;
  const texts = isMeasured ? describeEstimate(estimate) : [];
  headline.forEach(({ place, written }, line) => (place.textContent = texts[line] ?? written));
  byId("outlook").textContent = describeOutlook(isMeasured ? estimate : undefined);
  if (TURNS.length) drawSpotCheck(estimate);
}

function describeEstimate({ share, low, high, answers }) {
  const [count, least, most] = [share, low, high].map((each) => roughly(each * SPOT.examples));
  const all = number(SPOT.examples);
  return [
    count === "0" ? `At most ${most} of ${all} labels are wrong` : `About ${count} of ${all} labels are wrong`,
    `${counted(answers, "answer")} to the spot check put the share at ${inTenths(share)}. ` +
      `Its 95% interval is ${least} to ${most} labels (${inTenths(low)} to ${inTenths(high)}).`,
  ];
}

// As reviewed/outlook.py, with the decisions that the audit has not seen.
function describeOutlook(estimate) {
  const interval = estimate ? [estimate.low, estimate.high] : OUTLOOK.interval;
  if (!interval) return "";
  const { wrong, dropped } = tally();
  const fresh = [...decisions.keys()].map((key) => CARD_OF_FINGERPRINT.get(key)).filter((card) => card && !card.review);
  const [low, high] = [wrong + dropped, wrong].map((gone, end) => Math.max(0, interval[end] * OUTLOOK.examples - gone));
  const byChances = Math.max(0, OUTLOOK.expected - total(fresh.map(({ p }) => p)));
  const isNews = estimate && estimate.answers > OUTLOOK.answers;
  const likely = isNews ? estimate.share * OUTLOOK.examples - wrong : clamp(byChances, low, high);
  let left = `About ${roughly(likely)} wrong labels are likely left (${roughly(low)} to ${roughly(high)}).`;
  if (!estimate && DATA.isLowerBound) left = describeBounds(low, high);
  if (!estimate && byChances > high + 0.5) left = "You have found more wrong labels than the audit expected.";
  const isUnsure = DATA.isLowerBound || byChances < low - 0.5 || byChances > high + 0.5;
  return `${left} ${isUnsure ? describeDoubt(estimate) : describeYield(fresh)}`;
}

function describeBounds(low, high) {
  return low >= 1
    ? `Between ${roughly(low)} and ${roughly(high)} wrong labels are left.`
    : `Up to ${roughly(high)} wrong labels may be left.`;
}

function describeDoubt(estimate) {
  const step = estimate ? "audit again with --decisions" : "do the spot check and audit again with --decisions";
  return `To learn where review stops paying, ${step}.`;
}

function describeYield(fresh) {
  const worthwhile = OUTLOOK.worth_a_look - fresh.filter(({ p }) => p > OUTLOOK.least_chance).length;
  return worthwhile > 0
    ? `Review pays for the ${number(worthwhile)} most suspect that are undecided; beyond them it takes over ten looks to find one.`
    : "Further review hardly pays: it would take over ten looks to find one.";
}
