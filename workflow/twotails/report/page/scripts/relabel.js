// The dialog in which a label is chosen. Its classes are buttons, since a phone shows no list box.

const MOST_CHOICES = 300;
const asking = { card: undefined, then: undefined, takesNewClass: false };

// In the spot check, no class is favoured.
const isBlind = () => byId("spot").open;

// `cards` are all that the answer is for.
function askForLabel(card, then, cards = [card]) {
  Object.assign(asking, { card, then, takesNewClass: !isBlind() && cards.every(isStray) });
  const subject = cards.length > 1 ? `For ${counted(cards.length, "example")}` : drawPreview(card.id);
  byId("relabel-subject").replaceChildren(subject ?? `Example ${card.id}`);
  byId("class-search").placeholder = asking.takesNewClass ? "Type a class, old or new" : "Type to narrow, then Enter";
  byId("class-search").value = "";
  listClasses();
  byId("relabel").showModal();
  byId("class-search").focus();
}

function listClasses() {
  const typed = byId("class-search").value;
  const [lower, wanted] = [(name) => name.toLowerCase(), typed.toLowerCase()];
  const favoured = isBlind() ? undefined : asking.card.rival;
  const fit = (name) => (name === typed) * 4 + lower(name).startsWith(wanted) * 2 + (name === favoured);
  const added = asking.takesNewClass ? [...decisions.values()].flatMap(({ new_label }) => new_label ?? []) : [];
  const names = [...new Set([...DATA.classes, ...added])].filter((name) => lower(name).includes(wanted));
  names.sort((one, other) => fit(other) - fit(one));
  const buttons = names.slice(0, MOST_CHOICES).map((value) => element("button", { value, tabIndex: -1 }, value));
  const fresh = typed.trim();
  if (asking.takesNewClass && canNameClass(fresh) && ![...CLASSES, ...added].some((name) => lower(name) === lower(fresh))) {
    buttons.push(element("button", { value: fresh, tabIndex: -1 }, `New class “${fresh}”`));
  }
  byId("class-choice").replaceChildren(...buttons);
  if (typed || !isBlind()) highlightClass(buttons[0]);
}

const highlightedClass = () => byId("class-choice").querySelector(".chosen");

function highlightClass(button) {
  if (!button) return;
  highlightedClass()?.classList.remove("chosen");
  button.classList.add("chosen");
  button.scrollIntoView({ block: "nearest" });
}

function takeClass(button) {
  if (!button) return;
  byId("relabel").close();
  asking.then(button.value);
}

function onRelabelKey(event) {
  const { key, target, repeat, isComposing } = event;
  if (isComposing) return;
  if (key === "ArrowDown") highlightClass(highlightedClass() ? highlightedClass().nextElementSibling : byId("class-choice").firstElementChild);
  else if (key === "ArrowUp") highlightClass(highlightedClass()?.previousElementSibling);
  else if (key !== "Enter" || target === byId("relabel-cancel")) return;
  else if (!repeat) takeClass(highlightedClass()); // A held Enter may be the one that opened the dialog.
  event.preventDefault();
}
