// The embedded data, and the few helpers that every other script uses.
"use strict";

const DATA = JSON.parse(document.getElementById("data").textContent);
const SHOWN = new Map(DATA.shown.map(([id, label, preview]) => [id, { label, preview }]));
const CLASSES = new Set(DATA.classes);
const CARD_OF_ID = new Map(DATA.cards.map((card) => [card.id, card]));
const CARD_OF_FINGERPRINT = new Map(DATA.cards.map((card) => [card.fingerprint, card]));

const byId = (id) => document.getElementById(id);
const number = (value) => value.toLocaleString("en-US");
const percent = (share) => `${Math.round(100 * share)}%`;
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

// The second click of a double click lands on whatever the first has put under the pointer.
const isSecondClick = (event) => event.detail > 1;

// Children that are strings become text nodes, so users' text is never read as HTML.
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

function say(message, { isProblem = false } = {}) {
  Object.assign(byId("notice"), { textContent: message, className: isProblem ? "problem" : "" });
}

// Whether an example of this audit, with or without a card, has this fingerprint.
const isOfThisData = (() => {
  const BYTES = 6;
  const sorted = atob(DATA.fingerprints);
  const at = (place) => sorted.slice(place * BYTES, (place + 1) * BYTES);
  return (fingerprint) => {
    if (!/^x[0-9a-f]{12}$/.test(fingerprint)) return false;
    const bytes = fingerprint.slice(1).match(/../g).map((pair) => parseInt(pair, 16));
    const wanted = String.fromCharCode(...bytes);
    let [low, high] = [0, sorted.length / BYTES];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (at(middle) < wanted) low = middle + 1;
      else high = middle;
    }
    return at(low) === wanted;
  };
})();
