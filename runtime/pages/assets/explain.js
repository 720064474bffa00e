// Shows the data of `tdc explain`. Text from them only ever becomes a text node.
//
// A selection is a set of lines of IR, and every list lights the rows that come from one of those. A
// list makes elements only for the rows in sight, so a function's size hardly matters.

/**
 * @typedef {object} Row
 * @property {string} text
 * @property {number[]} ir The lines of IR that it comes from or becomes.
 * @property {string} [gutter]
 * @property {string} [kind] A class for its element.
 * @property {object[]} [instructions] What the panel below describes.
 */

const ROW_HEIGHT = 19;
const { texts, records, functions } = JSON.parse(document.getElementById("data").textContent);
const panes = document.getElementById("panes");
const detail = document.getElementById("detail");
const search = document.getElementById("search");
const state = { shown: functions[0], view: "code", lit: new Set(), chosen: null, lists: [], passes: ["select"] };

/**
 * @param {string} tag It is SVG's if it starts with a colon.
 * @param {Object<string, string|number>} attributes
 * @param {...(string|Node)} children
 * @returns {Element}
 */
function element(tag, attributes, ...children) {
  const made = tag.startsWith(":")
    ? document.createElementNS("http://www.w3.org/2000/svg", tag.slice(1))
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

/** @type {(line: ?number) => number[]} */
const lineOf = (line) => (line === null || line < 0 ? [] : [line]);

class List {
  /**
   * @param {string} name
   * @param {Row[]} rows
   * @param {(index: number) => Node} [decorate] Makes what stands beside a row's text.
   */
  constructor(name, rows, decorate) {
    this.name = name;
    this.decorate = decorate;
    this.content = element("div", { class: "rows" });
    this.element = element("div", { class: "list", role: "listbox", tabindex: 0, "aria-label": name }, this.content);
    this.element.addEventListener("scroll", () => this.draw());
    this.element.addEventListener("keydown", (event) => this.move(event));
    this.element.addEventListener("mousedown", (event) => {
      const row = event.target.closest(".row");
      if (row) this.choose(Number(row.dataset.index));
    });
    new ResizeObserver(() => this.draw()).observe(this.element);
    this.fill(rows);
    state.lists.push(this);
  }

  /** @param {Row[]} rows */
  fill(rows) {
    this.rows = rows;
    this.cursor = -1;
    this.made = new Map();
    this.gutter = rows.reduce((most, row) => Math.max(most, row.gutter?.length ?? 0), 0);
    const longest = rows.reduce((most, row) => Math.max(most, row.text.length), 0);
    this.content.replaceChildren();
    this.content.style.height = `${rows.length * ROW_HEIGHT}px`;
    this.content.style.width = `var(--width, ${longest + this.gutter + 12}ch)`;
    this.draw();
  }

  draw() {
    const first = Math.max(0, Math.floor(this.element.scrollTop / ROW_HEIGHT) - 4);
    const end = Math.min(this.rows.length, first + Math.ceil(this.element.clientHeight / ROW_HEIGHT) + 8);
    for (const [index, own] of this.made) {
      if (index < first || index >= end) {
        own.remove();
        this.made.delete(index);
      }
    }
    for (let index = first; index < end; index++) {
      if (!this.made.has(index)) this.made.set(index, this.content.appendChild(this.make(index)));
      const [own, isChosen] = [this.made.get(index), state.chosen === this && index === this.cursor];
      own.classList.toggle("lit", isLit(this.rows[index]));
      own.setAttribute("aria-selected", isChosen);
      if (isChosen) this.element.ariaActiveDescendantElement = own;
    }
  }

  /** @type {(index: number) => Element} */
  make(index) {
    const { text, gutter = "", kind = "" } = this.rows[index];
    const attributes = { class: `row ${kind}`, role: "option", "data-index": index, style: `top:${index * ROW_HEIGHT}px` };
    const before = this.decorate?.(index) ?? element("small", {}, gutter.padStart(this.gutter));
    return element("div", attributes, before, element("span", this.decorate ? { title: text } : {}, text));
  }

  /** @param {number} index */
  reveal(index) {
    const { scrollTop, clientHeight } = this.element;
    const top = index * ROW_HEIGHT;
    if (index >= 0 && (top < scrollTop || top + ROW_HEIGHT + this.content.offsetTop > scrollTop + clientHeight)) {
      this.element.scrollTop = top - clientHeight / 3;
    }
    this.draw();
  }

  /** @param {number} index */
  choose(index) {
    this.cursor = index;
    state.chosen = this;
    state.lit = new Set(this.rows[index].ir);
    this.reveal(index);
    follow();
    describe(this.rows[index]);
  }

  /** @param {KeyboardEvent} event */
  move(event) {
    const page = Math.floor(this.element.clientHeight / ROW_HEIGHT);
    const steps = { ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page, Home: -Infinity, End: Infinity };
    if (event.key in steps && this.rows.length > 0) {
      event.preventDefault();
      const lit = state.chosen === this ? -1 : this.rows.findIndex(isLit);
      const to = lit >= 0 && event.key.startsWith("Arrow") ? lit : this.cursor + steps[event.key];
      this.choose(Math.max(0, Math.min(this.rows.length - 1, to)));
    }
  }
}

/** @type {(row: Row) => boolean} */
function isLit(row) {
  return row.ir.some((line) => state.lit.has(line));
}

/** @type {(block: number) => boolean} */
function hasLit(block) {
  return state.shown.blocks[block].rows.some((row) => state.lit.has(row.ir));
}

/** Brings what is lit into sight in the other lists, and lights the blocks that have some of it. */
function follow() {
  for (const list of state.lists) {
    if (list !== state.chosen) list.reveal(list.rows.findIndex(isLit));
  }
  for (const box of panes.querySelectorAll("[data-block]")) {
    box.classList.toggle("lit", hasLit(Number(box.dataset.block)));
  }
}

/** @type {(record: number) => Element[]} */
function quotes(record) {
  const each = ([place, text]) => [element("div", { class: "hint" }, place), element("pre", {}, text)];
  return records[record].quotes.flatMap(each);
}

/** @type {(words: Array) => Element} */
function diagram(words) {
  const field = ([name, high, digits]) => {
    const ends = digits.length > 1 ? [high, high - digits.length + 1] : [high];
    const numbers = element("small", {}, ...ends.map((bit) => element("i", {}, String(bit))));
    const kind = { class: texts[name] ? "field" : "fixed" };
    return element("span", kind, numbers, element("b", {}, digits), element("em", {}, texts[name]));
  };
  const word = ([title, fields]) =>
    element("figure", {}, element("div", { class: "word" }, ...fields.map(field)), element("figcaption", {}, texts[title]));
  return element("div", { class: "words" }, ...words.map(word));
}

/** @type {(row: object) => Element[]} */
function instructionPanels(row) {
  const facts = row.facts.map(([heading, text]) => [texts[heading], texts[text]]);
  if (row.bytes) facts.unshift(["Bytes", row.bytes]);
  const list = facts.flatMap(([heading, text]) => [element("dt", {}, heading), element("dd", {}, text)]);
  const bits = element("div", {}, element("h3", {}, element("code", {}, row.text)), diagram(row.words), element("dl", {}, ...list));
  const defs = element("div", {});
  row.records.forEach((record, index) => {
    defs.append(element("h3", {}, index === 0 ? "Record " : "Operand ", element("code", {}, records[record].name)));
    defs.append(element("p", {}, records[record].comment), ...quotes(record));
  });
  const patterns = element("div", {});
  if (row.addedBy && row.choices.length === 0) {
    patterns.append(element("h3", {}, "No pattern"), element("p", {}, `The pass “${row.addedBy}” added it.`));
  } else if (row.choices.length === 0) {
    patterns.append(element("h3", {}, "No pattern"), element("p", {}, "It only moves a value, or was made after selection."));
  }
  for (const { node, record, rivals } of row.choices) {
    patterns.append(element("h3", {}, "Pattern for ", element("code", {}, node)));
    patterns.append(element("div", { class: "hint" }, records[record].quotes.map(([place]) => place).join(" < ")));
    patterns.append(element("pre", {}, records[record].name));
    const rival = ([other, why]) => {
      const place = element("span", { class: "hint" }, ` ${records[other].quotes[0]?.[0] ?? ""}`);
      return element("li", {}, "Not ", element("code", {}, records[other].name), `: ${texts[why]}.`, place);
    };
    patterns.append(element("ul", {}, ...rivals.map(rival)));
  }
  return [bits, defs, patterns];
}

/** @param {Row} [row] */
function describe(row) {
  const all = state.shown.blocks.flatMap((block) => block.rows);
  const became = row?.instructions ?? all.filter((own) => state.lit.has(own.ir));
  if (row?.instructions || became.length === 1) {
    detail.replaceChildren(...became.flatMap(instructionPanels));
    return;
  }
  let hint = "Select a line, by the mouse or with Tab and the arrow keys, to see what it came from and what it became.";
  if (row?.ir.length > 0) {
    hint = became.length > 0
      ? `It became ${became.length} instructions. Select one to see its record, its pattern and its bits.`
      : "It has no instruction of its own: it was folded into another, or is not needed.";
  }
  detail.replaceChildren(element("p", { class: "hint" }, hint));
}

/** @type {(kind: string, heading: Array<string|Node>, body: Node) => Element} */
function pane(kind, heading, body) {
  return element("section", { class: kind }, element("h2", {}, ...heading), body);
}

/** @returns {Element} */
function sourcePane() {
  const rows = state.shown.source.map(([number, text]) => ({ text, ir: [], gutter: number ? String(number) : "", kind: number ? "" : "heading" }));
  state.shown.ir.forEach(([, source], line) => rows[source]?.ir.push(line));
  return pane("source", ["Source"], new List("Source", rows).element);
}

/** @returns {Element} */
function irPane() {
  const rows = state.shown.ir.map(([text], line) => ({ text, ir: [line] }));
  return pane("ir", ["LLVM IR"], new List("IR", rows).element);
}

/** @type {(index: number) => Row[]} */
function passRows(index) {
  // A pass that changes nothing has no rows of its own.
  const last = state.shown.passes.slice(0, index + 1).findLast((pass) => pass.rows.length > 0);
  const isOwn = last === state.shown.passes[index];
  return last.rows.filter((row) => isOwn || row[2] >= 0).map(([text, line, change]) => {
    const [gutter, kind] = isOwn ? [["−", "removed"], ["", ""], ["+", "added"]][change + 1] : ["", ""];
    return { text: texts[text], ir: lineOf(line), gutter, kind };
  });
}

/** @type {(name: string, place: number) => Element} */
function passPane(name, place) {
  const { passes } = state.shown;
  const option = ({ name, microseconds, added, removed, rows }) => {
    const change = added + removed > 0 ? `+${added} −${removed}` : rows.length > 0 ? `${rows.length} lines` : "no change";
    return element("option", { value: name }, `${name}: ${change}, ${microseconds} µs`);
  };
  const choice = element("select", { "aria-label": "Pass" }, ...passes.map(option));
  choice.value = name;
  const list = new List("Pass", passRows(choice.selectedIndex));
  choice.addEventListener("change", () => {
    state.passes[place] = choice.value;
    list.fill(passRows(choice.selectedIndex));
    const lit = list.rows.findIndex(isLit);
    list.reveal(lit >= 0 ? lit : list.rows.findIndex((row) => row.gutter));
  });
  const [sign, label] = place === 0 ? ["+", "Show another pass"] : ["×", "Close this pass"];
  const button = element("button", { "aria-label": label, title: label }, sign);
  button.addEventListener("click", () => {
    if (place === 0) state.passes.push("regalloc");
    else state.passes.splice(place, 1);
    show();
    panes.querySelector(".pass button").focus();
  });
  return pane("pass", ["After", choice, button], list.element);
}

/** @type {(block: object) => Row} */
const labelRow = (block) => ({ text: `${block.label}:  (${block.name})`, ir: [], kind: "heading", block });

/** @returns {Element} */
function assemblyPane() {
  const row = (own) => ({ text: `  ${own.text.replace(/^(\S*)\t/, (_, name) => `${name} `.padEnd(8))}`, ir: lineOf(own.ir), instructions: [own] });
  const rows = state.shown.blocks.flatMap((block) => [labelRow(block), ...block.rows.map(row)]);
  return pane("assembly", ["Assembly"], new List("Assembly", rows).element);
}

/** @type {(graph: object, open: (block: number) => void) => Element} */
function drawing({ width, height, boxes, edges }, open) {
  const head = { id: "head", viewBox: "0 0 8 8", refX: 8, refY: 4, markerWidth: 6, markerHeight: 6, orient: "auto-start-reverse" };
  const svg = element(":svg", { width, height }, element(":marker", head, element(":path", { d: "M0 0L8 4L0 8z" })));
  for (const [d, isReversed] of edges) {
    svg.append(element(":path", { d, [isReversed ? "marker-start" : "marker-end"]: "url(#head)" }));
  }
  for (const { block, isElsewhere, hidden, place: [x, y, width, height] } of boxes) {
    const { name, rows } = state.shown.blocks[block];
    const count = `${rows.length} instruction${rows.length === 1 ? "" : "s"}`;
    const lines = isElsewhere ? [name] : [hidden ? `${name}, +${hidden} exits` : name, count];
    const box = element(":g", { class: isElsewhere ? "elsewhere" : "", "data-block": block, tabindex: 0, role: "button" },
      element(":rect", { x, y, width, height }),
      ...lines.map((text, line) => element(":text", { x: x + width / 2, y: y + 16 + 15 * line }, text)));
    box.addEventListener("click", () => open(block));
    box.addEventListener("keydown", (event) => event.key === "Enter" && open(block));
    svg.append(box);
  }
  return svg;
}

/** @returns {Element} */
function flowPane() {
  const { graphs, blocks } = state.shown;
  const owns = (graph) => graph.boxes.filter((box) => !box.isElsewhere).map((box) => box.block);
  const parts = graphs.map((graph, index) => element("option", {}, `Part ${index + 1}, from ${blocks[owns(graph)[0]].name}`));
  const choice = element("select", { "aria-label": "Part of the graph" }, ...parts);
  choice.hidden = graphs.length < 2;
  const canvas = element("div", { class: "graph" });
  const draw = () => canvas.replaceChildren(drawing(graphs[choice.selectedIndex], open));
  const open = (block) => {
    const part = graphs.findIndex((graph) => owns(graph).includes(block));
    if (part !== choice.selectedIndex) {
      choice.selectedIndex = part;
      draw();
      canvas.querySelector(`[data-block="${block}"]`).focus();
    }
    const list = state.lists.find((own) => own.name === "Assembly");
    const label = list.rows.findIndex((row) => row.block === blocks[block]);
    list.choose(label + Math.min(1, blocks[block].rows.length));
  };
  choice.selectedIndex = Math.max(0, graphs.findIndex((graph) => owns(graph).some(hasLit)));
  choice.addEventListener("change", draw);
  draw();
  return pane("wide", ["Control flow", choice], canvas);
}

/** @returns {Element} */
function registersPane() {
  const { rows, names, stays } = state.shown.registers;
  const columns = Array.from({ length: stays.reduce((most, [column]) => Math.max(most, column + 1), 0) }, () => []);
  for (const stay of stays) columns[stay[0]].push(stay);
  const cell = (column, row) => {
    const stay = columns[column].findLast(([, , first, last]) => first <= row && row <= last);
    if (!stay) return element("span", {});
    const [, variable] = stay;
    const title = `%${variable} ${column < names.length ? `in ${names[column]}` : "on the stack"}`;
    const attributes = { class: column < names.length ? "held" : "spilled", style: `--hue:${(variable * 47) % 360}`, title };
    return element("span", attributes);
  };
  const lanes = (make) => element("div", { class: "lanes" }, ...columns.map((_, column) => make(column)));
  const lines = rows.map(([text, line]) => ({ text: texts[text], ir: lineOf(line) }));
  const list = new List("Registers", lines, (row) => lanes((column) => cell(column, row)));
  list.element.style.setProperty("--width", `calc(var(--text) + ${13 * columns.length}px)`);
  list.element.prepend(lanes((column) => element("span", {}, names[column] ?? "stack")));
  const hint = element("span", { class: "hint" }, "Each colour is a variable. Stripes mean that it is spilled.");
  return pane("wide", ["Live ranges", hint], list.element);
}

/** @returns {Element} */
function cyclesPane() {
  const rows = [];
  for (const block of state.shown.blocks) {
    rows.push(labelRow(block));
    let next = 0;
    for (const [cycle, own] of Map.groupBy(block.rows, (row) => row.cycle)) {
      if (cycle > next) rows.push({ text: `waits for ${cycle - next}`, ir: [], gutter: "⋮", kind: "removed" });
      const text = own.map((row) => row.text.replace("\t", " ").trim().padEnd(30)).join(" │ ");
      rows.push({ text, ir: own.flatMap((row) => lineOf(row.ir)), gutter: String(cycle), instructions: own });
      next = cycle + 1;
    }
  }
  const hint = element("span", { class: "hint" }, "By the schedule model, issuing in order from the start of each block.");
  return pane("wide", ["Cycles", hint], new List("Cycles", rows).element);
}

function show() {
  Object.assign(state, { lists: [], chosen: null });
  const origin = () => (state.shown.source.some(([number]) => number > 0) ? sourcePane() : irPane());
  const views = {
    code: () => [...(state.shown.source.length > 0 ? [sourcePane()] : []), irPane(), ...state.passes.map(passPane), assemblyPane()],
    flow: () => [origin(), flowPane(), assemblyPane()],
    registers: () => [origin(), registersPane()],
    cycles: () => [origin(), cyclesPane()],
  };
  panes.replaceChildren(...views[state.view]());
  for (const button of document.querySelectorAll("[data-view]")) {
    button.setAttribute("aria-pressed", button.dataset.view === state.view);
  }
  document.getElementById("machine").textContent = state.shown.machine;
  follow();
}

/** Selects the next row that has the text, going on through the other lists. */
function findNext() {
  const squeezed = (text) => text.toLowerCase().replace(/\s+/g, " ");
  const rows = state.lists.flatMap((list) => list.rows.map((row, index) => ({ list, row, index })));
  const here = rows.findIndex(({ list, index }) => list === state.chosen && index === list.cursor);
  const wanted = squeezed(search.value);
  const found = [...rows.slice(here + 1), ...rows.slice(0, here + 1)].find(({ row }) => squeezed(row.text).includes(wanted));
  found?.list.choose(found.index);
  search.setCustomValidity(found ? "" : "No line has this.");
  search.reportValidity();
}

const picker = document.getElementById("function");
picker.append(...functions.map((own) => element("option", {}, own.name)));
picker.addEventListener("change", () => {
  Object.assign(state, { shown: functions[picker.selectedIndex], lit: new Set() });
  show();
  describe();
});
for (const button of document.querySelectorAll("[data-view]")) {
  button.addEventListener("click", () => {
    state.view = button.dataset.view;
    show();
  });
}
search.addEventListener("input", () => search.setCustomValidity(""));
search.form.addEventListener("submit", (event) => {
  event.preventDefault();
  findNext();
});
document.addEventListener("keydown", (event) => {
  if (event.key === "/" && event.target !== search) {
    event.preventDefault();
    search.select();
    search.focus();
  }
});
show();
describe();
