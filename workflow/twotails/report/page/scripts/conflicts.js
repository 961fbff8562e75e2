// Sets of duplicates whose labels differ, side by side.

function drawConflicts() {
  const hasCard = new Set(DATA.cards.map((card) => card.id));
  const drawMember = ([id, label]) =>
    element(
      "div",
      {},
      drawPreview(id),
      element("b", {}, label),
      hasCard.has(id)
        ? element("button", { className: "link", title: "Review it", onclick: () => showCard(id) }, id)
        : element("span", { className: "quiet" }, id),
    );
  const sets = DATA.conflicts.map((members) =>
    element("div", { className: "conflict panel" }, ...members.map(drawMember)),
  );
  byId("conflicts").replaceChildren(...sets);
}

function showCard(id) {
  show({ search: id });
  goTo(gallery.listed.findIndex((card) => card.id === id));
}
