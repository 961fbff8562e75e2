// One example's card.

function drawCard(card) {
  const decided = decisions.get(card.fingerprint);
  const made = element(
    "article",
    { className: `card ${standingOf(card)}`, tabIndex: -1, ariaLabel: `Example ${card.id}` },
    element("div", { className: "subject" }, drawPreview(card.id), drawClaims(card)),
    element("div", { className: "why" }, drawCurves(card), drawNeighbours(card)),
    element("div", { className: "choices" }, ...KINDS.map((kind) => drawChoice(kind, card, decided))),
  );
  made.dataset.id = card.id;
  if (decided) made.dataset.decision = decided.decision;
  return made;
}

function drawPreview(id) {
  const preview = SHOWN.get(id)?.preview;
  if (!preview) return undefined;
  return DATA.kind === "image"
    ? element("img", { src: preview, alt: `Example ${id}` })
    : element("p", { className: "text", dir: "auto" }, preview);
}

function drawClaims(card) {
  const standing = standingOf(card);
  const isSuspect = standing === "mislabeled";
  const pair = (name, value, className = "") => [
    element("span", {}, name),
    element("b", { className }, value),
  ];
  const chance = card.p > 0.99 ? "over 99%" : card.p < 0.01 ? "under 1%" : percent(card.p);
  const isJudged = card.rival !== card.label;
  const rival = isSuspect ? pair("Suggested", card.rival, "suggested") : pair("Next best", card.rival, "rival");
  // Every mislabeled example has the same reason, which the neighbours show better.
  const reason = isSuspect ? `above your cut-off; the audit called it ${card.verdict}` : card.reason;
  return element(
    "div",
    { className: "claims" },
    element(
      "p",
      { className: "standing" },
      element("span", { className: "badge" }, standing === "cleared" ? "below the cut-off" : standing),
      element("span", { className: "id quiet", title: card.id }, card.id),
    ),
    element(
      "p",
      { className: "labels" },
      ...pair("Given", card.label),
      ...(isJudged ? rival : []),
      ...pair("Chance wrong", isJudged ? chance : "unknown"),
    ),
    card.verdict !== "mislabeled" && element("p", { className: "reason" }, reason),
  );
}

function drawNeighbours(card) {
  const drawn = card.neighbours.map((id) => {
    const { label, preview } = SHOWN.get(id);
    const isImage = DATA.kind === "image";
    return element(
      "div",
      { className: "neighbour", title: `${id}: ${label}${isImage ? "" : `\n${preview}`}` },
      element("span", { className: label === card.label ? "label" : "label differs" }, label),
      isImage ? drawPreview(id) : element("span", { dir: "auto" }, preview || `example ${id}`),
    );
  });
  const title = element("p", { className: "quiet" }, "Nearest examples");
  return element("div", { className: "neighbours" }, title, ...drawn);
}

function drawChoice(kind, card, decided) {
  const isChosen = decided?.decision === kind;
  const name = kind[0].toUpperCase() + kind.slice(1);
  const text = isChosen && decided.new_label ? `${name} → ${decided.new_label}` : name;
  const title = {
    accept: `Take the label “${suggestionFor(card)}” (A)`,
    keep: "The given label is right (K)",
    relabel: "Choose another label (R)",
    drop: "Leave this example out (D)",
  }[kind];
  return element("button", { value: kind, title, ariaPressed: String(isChosen) }, text);
}
