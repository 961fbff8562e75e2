// The dialog in which a label is chosen. Its classes are buttons, since a phone shows no list box.

const MOST_CHOICES = 300;
const asking = { card: undefined, then: undefined };

function askForLabel(card, then) {
  Object.assign(asking, { card, then });
  byId("relabel-subject").replaceChildren(drawPreview(card.id) ?? `Example ${card.id}`);
  byId("class-search").value = "";
  listClasses();
  byId("relabel").showModal();
  byId("class-search").focus();
}

function listClasses() {
  const typed = byId("class-search").value;
  const [lower, wanted] = [(name) => name.toLowerCase(), typed.toLowerCase()];
  const fit = (name) => (name === typed) * 4 + lower(name).startsWith(wanted) * 2 + (name === asking.card.rival);
  const names = DATA.classes.filter((name) => lower(name).includes(wanted));
  names.sort((one, other) => fit(other) - fit(one));
  const buttons = names.slice(0, MOST_CHOICES).map((value) => element("button", { value, tabIndex: -1 }, value));
  byId("class-choice").replaceChildren(...buttons);
  highlightClass(buttons[0]);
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
  if (key === "ArrowDown") highlightClass(highlightedClass()?.nextElementSibling);
  else if (key === "ArrowUp") highlightClass(highlightedClass()?.previousElementSibling);
  else if (key !== "Enter" || target === byId("relabel-cancel")) return;
  else if (!repeat) takeClass(highlightedClass()); // A held Enter may be the one that opened the dialog.
  event.preventDefault();
}
