// The manual's search. `index.js` has defined INDEX, since a page that is a file cannot fetch.
/* global INDEX */
"use strict";

const MOST_RESULTS = 60;
const box = document.getElementById("search");
const results = document.getElementById("results");

/**
 * How well an item suits the words, where 0 is best and Infinity is not at all.
 * @param {{link: {text: string}, detail: string}} item
 * @param {string[]} words
 * @returns {number}
 */
function rank(item, words) {
  const name = item.link.text.toLowerCase();
  const detail = item.detail.toLowerCase();
  if (!words.every((word) => name.includes(word) || detail.includes(word))) return Infinity;
  const tests = [
    name === words[0],
    detail.split(/[\s‹]/)[0] === words[0],
    name.startsWith(words[0]) || detail.startsWith(words[0]),
    true,
  ];
  return tests.indexOf(true);
}

/**
 * @param {string} tag
 * @param {...(string|Node)} children
 * @returns {HTMLElement}
 */
function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

/** @returns {void} */
function search() {
  const words = box.value.toLowerCase().split(/\s+/).filter(Boolean);
  results.hidden = words.length === 0;
  if (results.hidden) return;
  const ranked = INDEX.map((item) => [rank(item, words), item]).filter(([own]) => own < Infinity);
  ranked.sort((a, b) => a[0] - b[0]);
  results.replaceChildren();
  for (const [, { link, detail, kind }] of ranked.slice(0, MOST_RESULTS)) {
    const anchor = element("a", link.text, element("code", detail), element("small", kind));
    anchor.href = `${link.page}#${encodeURIComponent(link.anchor)}`;
    results.append(element("li", anchor));
  }
  const hidden = ranked.length - MOST_RESULTS;
  if (ranked.length === 0 || hidden > 0) {
    results.append(element("li", element("small", hidden > 0 ? `${hidden} more` : "Nothing matches.")));
  }
}

box.addEventListener("input", search);
box.addEventListener("focus", search);
box.form.addEventListener("submit", (event) => {
  event.preventDefault();
  results.querySelector("a")?.click();
});
box.form.addEventListener("keydown", (event) => {
  const stops = [box, ...results.querySelectorAll("a")];
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (step) {
    event.preventDefault();
    stops[stops.indexOf(document.activeElement) + step]?.focus();
  } else if (event.key === "Escape") {
    box.value = "";
    box.focus();
    search();
  }
});
document.addEventListener("click", (event) => {
  if (event.target !== box) results.hidden = true;
});
document.addEventListener("keydown", (event) => {
  if (event.key === "/" && event.target !== box) {
    event.preventDefault();
    box.focus();
  }
});

document.querySelector("nav details").open = !matchMedia("(width < 800px)").matches;
for (const link of document.querySelectorAll("nav a")) {
  if (link.pathname === location.pathname) link.setAttribute("aria-current", "page");
}
