// An input as a card shows it, and as a card's neighbour. Its modality names the way.

const linesOf = (preview) => preview.split("\n");
const drawWords = (text, mark) => element("p", { className: "text", dir: "auto" }, ...mark(text));
const drawLine = (text) => element("span", { dir: "auto" }, text);
const drawImage = (src, id) => element("img", { src, alt: `Example ${id}` });

const WAYS = {
  nothing: {},
  image: { card: drawImage, neighbour: drawImage },
  sound: {
    card: (src, id) => element("audio", { src, controls: true, preload: "none", ariaLabel: `Example ${id}` }),
    neighbour: drawPlayButton,
  },
  text: { card: (text, id, mark) => drawWords(text, mark), line: (text) => text },
  pair: {
    card: (texts, id, mark) => element("div", { className: "pair" }, ...linesOf(texts).map((text) => drawWords(text, mark))),
    line: (texts) => linesOf(texts).join(" │ "),
  },
  values: { card: drawValues, line: (values) => linesOf(values.replace(/\t.*/g, "")).join(" · ") },
};
const WAY = WAYS[DATA.shownAs];

// The input in one line, where it has words.
const wordsOf = (id) => WAY.line?.(SHOWN.get(id)?.preview ?? "") ?? "";

function drawPreview(id, mark = (text) => [text]) {
  const preview = SHOWN.get(id)?.preview;
  return preview ? WAY.card(preview, id, mark) : undefined;
}

function drawSmallPreview(id) {
  const preview = SHOWN.get(id)?.preview;
  return preview && WAY.neighbour ? WAY.neighbour(preview, id) : drawLine(wordsOf(id) || `example ${id}`);
}

function drawValues(values, id, mark) {
  const rows = linesOf(values).flatMap((line) => {
    const [value, told] = line.split("\t");
    return [element("span", { dir: "auto" }, ...mark(value)), element("span", { className: "quiet" }, told)];
  });
  const heads = ["Its most telling values", "Of all rows with such a value"];
  return element("div", { className: "values" }, ...heads.map((head) => element("i", { className: "quiet" }, head)), ...rows);
}

// One player for all the neighbours, since a browser allows a page only so many.
const player = new Audio();

function drawPlayButton(src, id) {
  const onclick = () => play(Object.assign(player, { src }));
  return element("button", { className: "link", onclick }, `▶ example ${id}`);
}

// Starting another sound interrupts this one, which is no fault.
const play = (audio) => audio.play().catch(() => {});

function playOrPause() {
  const audio = drawnAtPlace().querySelector("audio");
  if (audio) audio.paused ? play(audio) : audio.pause();
}

function silenceOthers({ target }) {
  for (const audio of [player, ...document.querySelectorAll("audio")]) if (audio !== target) audio.pause();
}
