// The cut-off, the filters and the place in the list, kept so that a review goes on where it stopped.

// Of this audit alone: another's probabilities call for another cut-off.
const BOOKMARK_KEY = (() => {
  const audit = JSON.stringify([DATA.fingerprints.slice(0, 64), DATA.cut, DATA.stops]);
  const hash = [...audit].reduce((sum, letter) => (Math.imul(sum, 31) + letter.charCodeAt(0)) >>> 0, 0);
  return `twotails.bookmark.${hash}`;
})();

function saveBookmark() {
  const bookmark = { cut: cutOff.stop.cut, filters: readFilters(), id: gallery.listed[gallery.place]?.id };
  try {
    localStorage.setItem(BOOKMARK_KEY, JSON.stringify(bookmark));
  } catch {
    // The reviewer is warned when a decision cannot be kept, which is what matters.
  }
}

function openAtBookmark() {
  const bookmark = (!storage.hasFailed && parseStored(localStorage.getItem(BOOKMARK_KEY))) || {};
  setCut(DATA.stops.find((stop) => stop.cut === bookmark.cut) ?? AUDITS_STOP);
  const verdict = ["mislabeled", "undetermined"].find((each) => AUDITS_STOP.counts[each]);
  setFilters(bookmark.filters ?? { verdict });
  listCards(CARD_OF_ID.get(bookmark.id));
  const resumes = gallery.place > 0 && !location.hash;
  history.scrollRestoration = "manual"; // Or the browser would scroll away from the card again.
  if (resumes) bringIntoSight();
}
