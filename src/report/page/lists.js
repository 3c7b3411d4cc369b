// @ts-check
// Folds long lists and filters the tables. Without it the page shows everything.
//
// data-rows="N"   on a table or list: show N rows until asked for more. Such a table is filtered too.
// data-important  on a row: it stays under "Only gains and open problems".
// data-has="a b"  on a row: what the facets of its section choose by.
// data-keywords   on anything in a row: further words to find it by.
"use strict";

/**
 * @typedef {{element: HTMLElement, words: string, parts: Searchable[]}} Searchable
 * @typedef {{container: HTMLElement, rows: HTMLElement[], records: Searchable[], facets: HTMLSelectElement[],
 *   button: HTMLButtonElement, tally: HTMLElement, isUnfolded: boolean}} List
 */

/** @type {<T extends HTMLElement>(root: ParentNode, selector: string) => T[]} */
const all = (root, selector) => /** @type {any[]} */ ([...root.querySelectorAll(selector)]);

const [filter, onlyImportant] = /** @type {HTMLInputElement[]} */ (all(document, "#filter, #important"));
const facets = /** @type {HTMLSelectElement[]} */ (all(document, ".facets select"));
const [notice] = all(document, "#filtered");

/**
 * The words of a node itself, without those of its parts, which are matched one by one.
 * @param {Node} node
 * @param {Set<Node>} parts
 * @returns {string}
 */
function ownWords(node, parts) {
  if (!(node instanceof HTMLElement)) return node.textContent ?? "";
  const children = [...node.childNodes].filter((child) => !parts.has(child) && child.nodeName !== "SUMMARY");
  return `${node.dataset.keywords ?? ""} ${children.map((child) => ownWords(child, parts)).join("")} `;
}

/**
 * A row holds items, and an item holds list entries; each is found by its own words and those above it.
 * @param {HTMLElement} element
 * @param {string} inherited
 * @param {string[]} selectors
 * @returns {Searchable}
 */
function searchable(element, inherited, selectors) {
  const parts = selectors.length ? all(element, selectors[0]) : [];
  const words = inherited + ownWords(element, new Set(parts)).toLowerCase();
  return { element, words, parts: parts.map((part) => searchable(part, words, selectors.slice(1))) };
}

/**
 * @param {Searchable} searched
 * @param {string[]} terms
 * @returns {boolean}
 */
function applyTerms({ element, words, parts }, terms) {
  const matchingParts = parts.filter((part) => applyTerms(part, terms)).length;
  const isMatch = parts.length ? matchingParts > 0 : terms.every((term) => words.includes(term));
  element.hidden = !isMatch;
  const details = element.classList.contains("item") && element.querySelector("details");
  if (details) details.open = isMatch && matchingParts < parts.length;
  return isMatch;
}

/**
 * @param {HTMLElement} container
 * @returns {List}
 */
function makeList(container) {
  const isTable = container instanceof HTMLTableElement;
  const rows = all(container, isTable ? ":scope > tbody > tr" : ":scope > *");
  const records = isTable ? rows.map((row) => searchable(row, "", [".item", "li"])) : [];
  const button = Object.assign(document.createElement("button"), { type: "button", className: "more" });
  const tally = Object.assign(document.createElement("output"), { className: "tally quiet" });
  const ownFacets = facets.filter((facet) => facet.closest("section")?.contains(container));
  const list = { container, rows, records, facets: ownFacets, button, tally, isUnfolded: false };
  button.addEventListener("click", () => unfold(list));
  container.before(tally);
  container.after(button);
  return list;
}

/** @param {List} list */
function fold({ container, rows, button, isUnfolded }) {
  const matching = rows.filter((row) => !row.hidden);
  const folded = new Set(isUnfolded ? [] : matching.slice(Number(container.dataset.rows)));
  rows.forEach((row) => row.classList.toggle("folded", folded.has(row)));
  button.hidden = folded.size === 0;
  button.textContent = `Show ${folded.size} more`;
  button.dataset.onPaper = `${folded.size} more not printed`;
  container.hidden = matching.length === 0;
}

/** @param {List} list */
function unfold(list) {
  const first = list.rows.find((row) => row.classList.contains("folded"));
  list.isUnfolded = true;
  fold(list);
  first?.setAttribute("tabindex", "-1");
  first?.focus();
}

/**
 * @param {List} list
 * @param {string[]} terms
 */
function narrow(list, terms) {
  const chosen = list.facets.filter((facet) => facet.value);
  for (const record of list.records) {
    const { has = "", important } = record.element.dataset;
    const fits = chosen.every((facet) => has.split(" ").includes(facet.name) === (facet.value === "has"));
    record.element.hidden = !(applyTerms(record, terms) && fits && (!onlyImportant.checked || important !== undefined));
  }
  const isNarrowed = list.records.length > 0 && (terms.length > 0 || onlyImportant.checked || chosen.length > 0);
  const shown = list.rows.filter((row) => !row.hidden).length;
  list.tally.textContent = isNarrowed ? `${shown} of ${list.rows.length} rows` : "";
  list.container.classList.toggle("narrowed", isNarrowed);
  fold(list);
}

/** @returns {[string, string][]} The parts of the filter that are set, as the address holds them. */
function chosenFilter() {
  const named = (/** @type {string} */ value) => facets.filter((facet) => facet.value === value).map((facet) => facet.name);
  const parts = { q: filter.value.trim(), only: onlyImportant.checked ? "open" : "", has: `${named("has")}`, lacks: `${named("lacks")}` };
  return Object.entries(parts).filter(([, value]) => value);
}

function readAddress() {
  const query = new URLSearchParams(location.search);
  filter.value = query.get("q") ?? "";
  onlyImportant.checked = query.has("only");
  for (const facet of facets) {
    facet.value = ["has", "lacks"].find((key) => query.get(key)?.split(",").includes(facet.name)) ?? "";
  }
}

function writeAddress() {
  const address = new URL(location.href);
  // A host's own parameters, such as a signature, stay.
  ["q", "only", "has", "lacks"].forEach((key) => address.searchParams.delete(key));
  chosenFilter().forEach(([key, value]) => address.searchParams.set(key, value));
  try {
    history.replaceState(null, "", address);
  } catch {
    // A sandboxed preview has no address of its own, and filters all the same.
  }
}

const lists = all(document, "[data-rows]").map(makeList);

function update() {
  const terms = filter.value.toLowerCase().split(/\s+/).filter(Boolean);
  lists.forEach((list) => narrow(list, terms));
  const words = chosenFilter().map(([key, value]) => (key === "q" ? `“${value}”` : `${key} ${value}`));
  notice.textContent = `This is a filtered view: ${words.join("; ")}.`;
  notice.hidden = words.length === 0;
}

for (const control of [filter, onlyImportant, ...facets]) {
  control.addEventListener("input", () => {
    // From now on the page stays tall, so that the control keeps its place while tables shrink.
    document.body.classList.add("steady");
    update();
    writeAddress();
  });
}
all(document, "search, .facets").forEach((controls) => (controls.hidden = false));
readAddress();
update();
