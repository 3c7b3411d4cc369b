// Folds long lists and filters the tables. Without it the page shows everything.
"use strict";

const filter = document.getElementById("filter");
const onlyImportant = document.getElementById("important");
const all = (root, selector) => [...root.querySelectorAll(selector)];

// The words of an element itself, without those of its parts, which are matched one by one.
function ownWords(node, parts) {
  if (node.nodeType === Node.TEXT_NODE) return node.data;
  const children = [...node.childNodes].filter((child) => !parts.has(child) && child.localName !== "summary");
  return `${node.dataset.keywords ?? ""} ${children.map((child) => ownWords(child, parts)).join("")} `;
}

// A row holds items, and an item holds list entries; each is found by its own words and those above it.
function searchable(element, inherited, selectors) {
  const parts = selectors.length ? all(element, selectors[0]) : [];
  const words = inherited + ownWords(element, new Set(parts)).toLowerCase();
  return { element, words, parts: parts.map((part) => searchable(part, words, selectors.slice(1))) };
}

function applyTerms({ element, words, parts }, terms) {
  const matchingParts = parts.filter((part) => applyTerms(part, terms)).length;
  const isMatch = parts.length ? matchingParts > 0 : terms.every((term) => words.includes(term));
  element.hidden = !isMatch;
  const details = element.classList.contains("item") && element.querySelector("details");
  if (details) details.open = isMatch && matchingParts < parts.length;
  return isMatch;
}

function foldable(container) {
  const rows = [...(container.tBodies?.[0] ?? container).children];
  const button = Object.assign(document.createElement("button"), { type: "button", className: "more" });
  const empty = Object.assign(document.createElement("p"), { className: "quiet", textContent: "Nothing matches." });
  const list = { container, rows, button, empty, isUnfolded: false };
  button.addEventListener("click", () => {
    list.isUnfolded = true;
    fold(list);
  });
  (container.closest(".scrolls") ?? container).after(button, empty);
  return list;
}

function fold({ container, rows, button, empty, isUnfolded }) {
  const matching = rows.filter((row) => !row.hidden);
  const staysInView = (row) => "keepsImportant" in container.dataset && "important" in row.dataset;
  const folded = new Set(isUnfolded ? [] : matching.slice(Number(container.dataset.rows)).filter((row) => !staysInView(row)));
  rows.forEach((row) => row.classList.toggle("folded", folded.has(row)));
  button.hidden = folded.size === 0;
  button.textContent = `Show ${folded.size} more`;
  container.hidden = matching.length === 0;
  empty.hidden = !container.hidden;
}

const lists = all(document, "[data-rows]").map(foldable);
const records = all(document, "#records [data-rows] > tbody > tr").map((row) => searchable(row, "", [".item", "li"]));

function update() {
  const terms = filter.value.toLowerCase().split(/\s+/).filter(Boolean);
  for (const record of records) {
    const isWanted = !onlyImportant.checked || "important" in record.element.dataset;
    record.element.hidden = !(applyTerms(record, terms) && isWanted);
  }
  lists.forEach(fold);
  const shown = records.filter((record) => !record.element.hidden).length;
  const isFiltering = terms.length > 0 || onlyImportant.checked;
  document.getElementById("matches").textContent = isFiltering ? `${shown} of ${records.length} rows` : "";
}

filter.addEventListener("input", update);
onlyImportant.addEventListener("change", update);
filter.parentElement.hidden = records.length === 0;
update();

// Paper has nothing to click on.
addEventListener("beforeprint", () => {
  const closed = all(document, "details:not([open])");
  closed.forEach((details) => (details.open = true));
  addEventListener("afterprint", () => closed.forEach((details) => (details.open = false)), { once: true });
});
