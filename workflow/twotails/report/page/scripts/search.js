// Search: each word must be in the id or the text, or be a whole label. What it finds is marked.

const search = { query: "", words: [], pattern: undefined };

function setSearch(typed) {
  const query = typed.trim().toLowerCase();
  const words = query.split(/\s+/).filter(Boolean);
  const literals = words.map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  literals.sort((one, other) => other.length - one.length);
  Object.assign(search, { query, words, pattern: query && new RegExp(`(${literals.join("|")})`, "i") });
}

function isFound(card) {
  const labels = [card.label, suggestionFor(card)].map((label) => label.toLowerCase());
  if (labels.includes(search.query)) return true;
  const searched = `${card.id}\n${wordsOf(card.id)}`.toLowerCase();
  return search.words.every((word) => labels.includes(word) || searched.includes(word));
}

function markWords(text) {
  if (!search.query) return [text];
  return text.split(search.pattern).map((part, place) => (place % 2 ? element("mark", {}, part) : part));
}

function markLabel(label) {
  return [search.query, ...search.words].includes(label.toLowerCase()) ? element("mark", {}, label) : label;
}

// A long text scrolls within its card.
function scrollToFirstMark(drawn) {
  const mark = drawn.querySelector(".text mark");
  if (mark) mark.parentElement.scrollTop = mark.offsetTop - mark.parentElement.clientHeight / 2;
}
