// The keyboard.

const KEYS = { a: "accept", k: "keep", r: "relabel", d: "drop", Delete: "clear", Backspace: "clear" };
const RETRACING_KEYS = { u: "undo", y: "redo" };

function onKey(event) {
  if (byId("spot").open && !byId("relabel").open) return onSpotKey(event);
  if (event.target.closest("dialog") || document.querySelector("dialog[open]")) return;
  const action = actionFor(event);
  if (!action) return;
  event.preventDefault();
  action();
}

function actionFor(event) {
  const { target, ctrlKey, metaKey, altKey, repeat } = event;
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  // What is typed into a box or a list belongs to it.
  if (target.matches("select, textarea, input:not([type=range])")) {
    return key === (target.matches("select") ? "Escape" : "Enter") ? backToCards : undefined;
  }
  const isPlain = !(ctrlKey || metaKey || altKey);
  const way = isPlain ? RETRACING_KEYS[key] : retracingChord(key, event);
  // A key that is held down changes one decision, not many.
  if (way) return () => repeat || undoOrRedo(way);
  if (!isPlain) return undefined;
  if (key === "/") return () => byId("search").focus();
  if (key === "p" && DATA.shownAs === "sound") return () => repeat || withCardInSight(playOrPause);
  const [kind, isInCard] = [KEYS[key], Boolean(target.closest(".card"))];
  if (kind && (kind !== "clear" || isInCard)) {
    return () => repeat || withCardInSight((card) => choose(card, kind, { movesOn: true }));
  }
  if (target.matches("input")) return undefined; // Arrows move the slider.
  const columns = getComputedStyle(byId("cards")).gridTemplateColumns.split(" ").length;
  const step = { ArrowRight: 1, ArrowLeft: -1, ...(isInCard && { ArrowDown: columns, ArrowUp: -columns }) }[key];
  return step && (() => move(step));
}

function retracingChord(key, { altKey, shiftKey }) {
  return altKey ? undefined : { z: shiftKey ? "redo" : "undo", y: "redo" }[key];
}

function backToCards() {
  document.activeElement.blur();
  bringIntoSight();
}

// A list that was set with the pointer hands the keys back. One that is typed into keeps them.
function releaseKeysAfterPointer(list) {
  let isByPointer = false;
  list.addEventListener("pointerdown", () => (isByPointer = true));
  list.addEventListener("keydown", () => (isByPointer = false));
  list.addEventListener("change", () => isByPointer && list.blur());
}
