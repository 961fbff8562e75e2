// What the reviewer can do, by mouse or by key.

const MOST_CHOICES = 300;
const KEYS = { a: "accept", k: "keep", r: "relabel", d: "drop" };

function decisionOn(card, kind, newLabel = suggestionFor(card)) {
  const about = { example_id: card.id, label: card.label };
  if (kind === "drop") return { ...about, decision: kind };
  if (kind === "keep" || newLabel === card.label) return { ...about, decision: "keep" };
  return { ...about, decision: kind, new_label: newLabel };
}

function choose(kind, { newLabel, step = 1 } = {}) {
  const card = gallery.listed[gallery.place];
  if (!card) return;
  if (kind === "relabel" && newLabel === undefined) return askForLabel();
  say("");
  decide(new Map([[card.fingerprint, decisionOn(card, kind, newLabel)]]));
  goTo(gallery.place + step);
}

function clearDecision() {
  const card = gallery.listed[gallery.place];
  if (decisions.has(card?.fingerprint)) decide(new Map([[card.fingerprint, undefined]]));
  goTo(gallery.place);
}

function acceptAll() {
  const cards = undecidedSuspects();
  say(`Accepted ${number(cards.length)} suggestion(s). Undo takes them all back.`);
  decide(new Map(cards.map((card) => [card.fingerprint, decisionOn(card, "accept")])));
  drawGallery();
}

function undo() {
  say("");
  const [first] = undoLastStep();
  const place = gallery.listed.findIndex((card) => card.fingerprint === first);
  goTo(place < 0 ? gallery.place : place);
}

function askForLabel() {
  const { id } = gallery.listed[gallery.place];
  byId("relabel-subject").replaceChildren(drawPreview(id) ?? `Example ${id}`);
  byId("class-search").value = "";
  listClasses();
  byId("relabel").showModal();
}

function listClasses() {
  const typed = byId("class-search").value;
  const { rival } = gallery.listed[gallery.place];
  const [lower, wanted] = [(name) => name.toLowerCase(), typed.toLowerCase()];
  const fit = (name) => (name === typed) * 4 + lower(name).startsWith(wanted) * 2 + (name === rival);
  const names = DATA.classes.filter((name) => lower(name).includes(wanted));
  names.sort((one, other) => fit(other) - fit(one));
  const choice = byId("class-choice");
  choice.replaceChildren(...names.slice(0, MOST_CHOICES).map((name) => new Option(name, name)));
  choice.selectedIndex = 0;
}

function takeChosenLabel() {
  const { value } = byId("class-choice");
  if (!value) return;
  byId("relabel").close();
  choose("relabel", { newLabel: value });
}

function onDialogKey(event) {
  const choice = byId("class-choice");
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (step) choice.selectedIndex = Math.max(0, Math.min(choice.selectedIndex + step, choice.length - 1));
  else if (event.key === "Enter" && event.target !== byId("relabel-cancel")) takeChosenLabel();
  else return;
  event.preventDefault();
}

function onKey(event) {
  if (byId("relabel").open) return onDialogKey(event);
  const action = actionFor(event);
  if (!action) return;
  event.preventDefault();
  action();
}

function actionFor({ key, target, ctrlKey, metaKey, altKey, shiftKey, repeat }) {
  const stay = () => goTo(gallery.place);
  if (target === byId("search")) return key === "Enter" ? stay : undefined;
  key = key.length === 1 ? key.toLowerCase() : key;
  if (ctrlKey || metaKey || altKey) return key === "z" && !altKey && !shiftKey ? undo : undefined;
  if (key === "/") return () => byId("search").focus();
  if (key === "u") return undo;
  // Letters pick an option in a list, and arrows move the slider.
  if (target.matches("select")) return key === "Escape" ? stay : undefined;
  if (Object.hasOwn(KEYS, key)) {
    // Never decide on a card that cannot be seen, or on many because a key is held down.
    return repeat ? undefined : isCurrentInView() ? () => choose(KEYS[key]) : stay;
  }
  if (target.matches("input")) return undefined;
  const columns = getComputedStyle(byId("cards")).gridTemplateColumns.split(" ").length;
  const inCard = target.matches(".card") ? { ArrowDown: columns, ArrowUp: -columns } : {};
  const step = { ArrowRight: 1, ArrowLeft: -1, ...inCard }[key];
  if (step) return () => goTo(gallery.place + step);
  return target.matches(".card") && ["Backspace", "Delete"].includes(key) ? clearDecision : undefined;
}

function isCurrentInView() {
  const box = document.querySelector(".card.current")?.getBoundingClientRect();
  return box && box.bottom > 0 && box.top < innerHeight;
}

function onCardClick({ target }) {
  const clicked = target.closest(".card");
  if (!clicked || (!target.matches("button") && !getSelection().isCollapsed)) return;
  gallery.place = firstOnPage() + [...byId("cards").children].indexOf(clicked);
  if (!target.matches("button")) goTo(gallery.place);
  else if (target.ariaPressed === "true" && target.value !== "relabel") clearDecision();
  else choose(target.value, { step: 0 }); // Moving on would scroll the page under the mouse.
}

async function loadFile() {
  const [file] = byId("file").files;
  if (!file) return;
  try {
    const { found, foreign } = readDecisions(new Uint8Array(await file.arrayBuffer()));
    const rest = foreign ? ` ${number(foreign)} match no example here and were left out.` : "";
    say(`Loaded ${number(found.size)} decision(s).${rest}`, { isProblem: foreign > 0 });
    decide(found);
    listCards();
  } catch (error) {
    say(`Nothing was loaded from ${file.name}: ${error.message}.`, { isProblem: true });
  }
  byId("file").value = "";
}
