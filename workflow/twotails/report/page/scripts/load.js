// Loading a decisions file. It replaces a decision only once the reviewer has seen both.

const MOST_DIFFERENCES = 200;

async function loadFile() {
  const [file] = byId("file").files;
  if (!file) return;
  try {
    const { found, foreign } = readDecisions(new Uint8Array(await file.arrayBuffer()));
    await merge(found, foreign, file.name);
  } catch (error) {
    say(`Nothing was loaded from ${file.name}: ${error.message}.`, { isProblem: true });
  }
  byId("file").value = "";
}

async function merge(found, foreign, name) {
  const differing = [...found].filter(
    ([key, theirs]) => decisions.has(key) && describeDecision(decisions.get(key)) !== describeDecision(theirs),
  );
  const answer = differing.length ? await askWhichToKeep(differing, name) : "theirs";
  if (!answer) return say(`Nothing was loaded from ${name}.`);
  const lead = [`Read ${counted(found.size, "decision")} from ${name}.`];
  if (foreign) lead.push(`Left out ${number(foreign)} more, which match no example here.`);
  if (answer === "mine") {
    for (const [key] of differing) found.delete(key);
    lead.push(`Kept yours on ${counted(differing.length, "example")}.`);
  }
  decideMany(found, lead.join(" "));
  listCards();
}

// Resolves to "mine", "theirs", or "" for neither.
function askWhichToKeep(differing, name) {
  const drawRow = ([key, theirs]) => {
    const cells = [theirs.example_id, describeDecision(decisions.get(key)), describeDecision(theirs)];
    return element("tr", {}, ...cells.map((cell) => element("td", {}, cell)));
  };
  const shown = differing.length > MOST_DIFFERENCES ? ` (the first ${MOST_DIFFERENCES} are shown)` : "";
  byId("merge-title").textContent = `${name} differs from you on ${counted(differing.length, "example")}${shown}`;
  byId("merge-rows").replaceChildren(...differing.slice(0, MOST_DIFFERENCES).map(drawRow));
  const dialog = byId("merge");
  dialog.returnValue = "";
  dialog.showModal();
  byId("merge-mine").focus();
  return new Promise((resolve) => (dialog.onclose = () => resolve(dialog.returnValue)));
}
