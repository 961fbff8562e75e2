// The map of the embeddings. A loop drawn on it selects the cards inside.

const MAP = { steps: 1000, margin: 24, reach: 24, mostNames: 30 };
const VERDICT_HUES = { typical: "#a9c6e4", complex: "#cc78bc", undetermined: "#4a505a", rare: "#029e73", cleared: "#de8f05", mislabeled: "#d55e00" };
const chart = { points: [], picture: undefined, loop: undefined };

const pen = () => byId("map-canvas").getContext("2d", { willReadFrequently: true });
const hueOfClass = (place) => `hsl(${(place * 137.5) % 360} 65% ${[42, 58, 30][place % 3]}%)`;

function openMap() {
  const canvas = byId("map-canvas");
  if (!canvas) return;
  const along = (step, side) => MAP.margin + (step / MAP.steps) * (side - 2 * MAP.margin);
  chart.points = DATA.cards.map((card, place) => {
    const [x, y] = DATA.places[place];
    return { card, x: along(x, canvas.width), y: along(y, canvas.height) };
  });
  canvas.onpointerdown = startLoop;
  canvas.onpointermove = (event) => (chart.loop ? extendLoop(event) : showNearest(event));
  canvas.onpointerup = closeLoop;
  canvas.onpointercancel = () => ((chart.loop = undefined), drawMap());
  byId("map-colour").onchange = drawMap;
  byId("map-review").onclick = () => jumpTo({ group: "region" });
  drawMap();
}

function drawMap() {
  if (!chart.points.length) return;
  const [context, region] = [pen(), GROUPS.get("region")];
  const isByClass = byId("map-colour").value === "class";
  const hues = new Map(isByClass ? DATA.classes.map((name, place) => [name, hueOfClass(place)]) : Object.entries(VERDICT_HUES));
  const layers = new Map([...hues.keys()].map((name) => [name, []]));
  for (const point of chart.points) layers.get(isByClass ? point.card.label : standingOf(point.card)).push(point);
  const radius = Math.max(2.5, Math.min(7, 250 / Math.sqrt(chart.points.length)));
  context.clearRect(0, 0, context.canvas.width, context.canvas.height);
  // The suspects come first among the cards, and must lie on top.
  for (const { card, x, y } of [...chart.points].reverse()) {
    context.fillStyle = hues.get(isByClass ? card.label : standingOf(card));
    context.globalAlpha = !region || region.ranks.has(card) ? 0.9 : 0.2;
    context.beginPath();
    context.arc(x, y, radius, 0, 2 * Math.PI);
    context.fill();
  }
  context.globalAlpha = 1;
  chart.picture = context.getImageData(0, 0, context.canvas.width, context.canvas.height);
  drawLegend([...layers].filter(([, points]) => points.length), hues);
}

function drawLegend(layers, hues) {
  const largest = layers.sort(([, one], [, other]) => other.length - one.length).slice(0, MAP.mostNames);
  const entries = largest.map(([name]) => {
    const dot = element("i", {});
    dot.style.background = hues.get(name);
    return element("span", {}, dot, name);
  });
  const more = layers.length - largest.length;
  byId("map-legend").replaceChildren(...entries, more ? `and ${number(more)} more` : "");
}

function placeOf({ target, offsetX, offsetY }) {
  const scale = target.width / target.clientWidth;
  return { x: offsetX * scale, y: offsetY * scale };
}

function pointsAround({ x, y }) {
  const distance = (point) => Math.hypot(point.x - x, point.y - y);
  return chart.points.filter((point) => distance(point) < MAP.reach).sort((one, other) => distance(one) - distance(other));
}

function showNearest(event) {
  const card = pointsAround(placeOf(event))[0]?.card;
  const drawn = card ? [drawSmallPreview(card.id), element("p", {}, element("b", {}, card.label), ` ${standingOf(card)}`)] : [];
  byId("map-nearest").replaceChildren(...drawn);
}

function startLoop(event) {
  if (event.button) return;
  event.target.setPointerCapture(event.pointerId);
  const start = placeOf(event);
  chart.loop = { start, path: new Path2D(), isDrawn: false };
  chart.loop.path.moveTo(start.x, start.y);
}

function extendLoop(event) {
  const [{ x, y }, { loop }, context] = [placeOf(event), chart, pen()];
  loop.path.lineTo(x, y);
  loop.isDrawn ||= Math.hypot(x - loop.start.x, y - loop.start.y) > MAP.reach / 2;
  context.putImageData(chart.picture, 0, 0);
  Object.assign(context, { lineWidth: 3, strokeStyle: "#1d2430" }).stroke(loop.path);
}

// A click takes what lies around it.
function closeLoop() {
  const [{ loop }, context] = [chart, pen()];
  if (!loop) return;
  chart.loop = undefined;
  const inside = loop.isDrawn ? chart.points.filter(({ x, y }) => context.isPointInPath(loop.path, x, y)) : pointsAround(loop.start);
  selectRegion(inside.map(({ card }) => card));
}

function selectRegion(cards) {
  const wasListed = byId("group").value === "region";
  const title = `${counted(cards.length, "example")} from the map`;
  const ranks = new Map(cards.map((card, rank) => [card, rank]));
  if (cards.length) offerGroup({ id: "region", title, description: "", size: cards.length, cards, ranks });
  else {
    GROUPS.delete("region");
    byId("group").querySelector("[value=region]")?.remove();
  }
  byId("map-review").textContent = `Review ${title}`;
  byId("map-review").hidden = !cards.length;
  byId("map-samples").replaceChildren(drawSamples(cards));
  drawMap();
  if (wasListed) listCards();
}
