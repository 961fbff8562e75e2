// Connect the controls, and draw the first cards.

function on(id, type, listener) {
  byId(id).addEventListener(type, listener);
}

function jumpTo(filters) {
  show(filters);
  byId("review").scrollIntoView();
  goTo(0);
}

on("verdict", "change", ({ target }) => (byId("order").value = NATURAL_ORDER[target.value] ?? "p"));
for (const id of ["verdict", "class", "status", "order"]) {
  on(id, "change", listCards);
  // Chosen with the mouse, a list hands the keys back to the cards.
  on(id, "change", ({ target }) => target.matches(":hover") && target.blur());
}
on("search", "input", listCards);
on("cut", "input", ({ target }) => moveCut(target.valueAsNumber));
on("cut-reset", "click", () => moveCut(AUDITS_STOP));
on("previous", "click", () => goTo(firstOnPage() - PAGE_SIZE));
on("next", "click", () => goTo(firstOnPage() + PAGE_SIZE));

on("cards", "click", onCardClick);
on("accept-all", "click", acceptAll);
on("undo", "click", undo);
on("download", "click", downloadDecisions);
on("download-list", "click", () => downloadList(gallery.listed));
on("load", "click", () => byId("file").click());
on("file", "change", loadFile);

on("class-search", "input", listClasses);
on("class-choice", "click", ({ target }) => target.matches("option") && takeChosenLabel());
on("relabel-cancel", "click", () => byId("relabel").close());

document.addEventListener("keydown", onKey);
document.addEventListener("click", ({ target }) => {
  const { showVerdict, showClass } = target.closest("button")?.dataset ?? {};
  if (showVerdict) jumpTo({ verdict: showVerdict });
  if (showClass) jumpTo({ label: JSON.parse(showClass) });
});
// Another tab has decided something.
addEventListener("storage", () => {
  restoreDecisions();
  drawGallery();
});

for (const name of DATA.classes) byId("class").add(new Option(name, name));
byId("cut").max = DATA.stops.length - 1;
byId("verdict").value = DATA.counts.mislabeled ? "mislabeled" : "";
restoreDecisions();
moveCut(AUDITS_STOP);
drawConflicts();
