"use strict";
const byId = (id) => document.getElementById(id);
const { looks, facts, links, blocks, cells, findings } = JSON.parse(byId("details").textContent);
const columns = [...byId("versions").cells].slice(1);
const versions = columns.map((th) => th.textContent);
const filters = ["outcome", "kind", "text"];
const damage = ".damaged, .missing";
const rows = [...document.querySelectorAll("[data-row]")].map((tr) => ({
  tr,
  check: tr.querySelector("code").textContent,
  buttons: [...tr.querySelectorAll("button")],
  cells: cells[tr.dataset.row],
}));

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

function addCopyButton(command) {
  const line = command.firstElementChild;
  const button = element("button", "copy", "Copy command");
  button.ariaLive = "polite";
  button.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(line.textContent);
      button.textContent = "Copied";
    } catch {
      // A page that is served over plain HTTP has no clipboard.
      getSelection().selectAllChildren(line);
      button.textContent = "Selected: now copy it";
    }
  });
  button.addEventListener("blur", () => (button.textContent = "Copy command"));
  command.append(button);
}

function ofChosenKind(entries) {
  const kind = byId("kind").value;
  return entries.filter((entry) => !kind || entry.kinds?.includes(kind));
}

// A path is found however it names list items, and wherever its kind keeps the pod template.
function searchable(text) {
  return text.toLowerCase().replace(/\[(\*|\d+|\w+=[^\]]*)\]/g, "").replace(/^(spec\.jobtemplate\.)?spec\.template\./, "");
}

function textOf(row) {
  if (row.text === undefined) {
    const entries = row.cells.flat();
    const used = [...new Set(entries.flatMap((entry) => entry.facts ?? []))].map((index) => facts[index]);
    const parts = [row.tr.cells[0].textContent, row.tr.dataset.fields, ...new Set(entries.map((entry) => entry.title))];
    row.text = searchable(parts.concat(used.flatMap((fact) => [...fact.Lines, ...(fact.More ?? [])])).join("\n"));
  }
  return row.text;
}

function filter() {
  const outcome = byId("outcome").value;
  const kind = byId("kind").value;
  const text = searchable(byId("text").value.trim());
  for (const row of rows) {
    const marks = new Set();
    row.cells.forEach((all, column) => {
      const entries = ofChosenKind(all);
      const look = looks[Math.max(0, ...entries.map((entry) => entry.status))];
      const button = row.buttons[column];
      if (button.className !== look.Name) {
        button.className = look.Name;
        button.textContent = look.Mark;
      }
      button.ariaLabel = `${row.check} on ${versions[column]}: ${look.Meaning}`;
      for (const entry of entries) marks.add(entry.status);
    });
    // A row has passed only if nothing in it is worse.
    const counted = outcome === "pass" ? [Math.max(0, ...marks)] : [...marks];
    const matches = counted.some((status) => !outcome || looks[status].Name === outcome);
    row.tr.hidden = !matches || (text !== "" && !textOf(row).includes(text));
  }
  for (const section of byId("matrix").tBodies) {
    section.hidden = !section.querySelector("[data-row]:not([hidden])");
  }
  const shown = visibleRows();
  byId("shown").textContent = `${shown.length} of ${rows.length} checks`;
  byId("clear").disabled = filters.every((id) => !byId(id).value);
  if (!tabStop || tabStop.closest("tr").hidden) makeTabStop(shown[0]?.buttons[0]);
}

const visibleRows = () => rows.filter((row) => !row.tr.hidden);

// The matrix is one stop for Tab; the arrow keys move inside it.
let tabStop;
function makeTabStop(button) {
  if (tabStop) tabStop.tabIndex = -1;
  tabStop = button;
  if (tabStop) tabStop.tabIndex = 0;
}

function locate(button) {
  const row = rows.find((candidate) => candidate.buttons.includes(button));
  return { row, column: row?.buttons.indexOf(button) };
}

function move(event) {
  const { row, column } = locate(event.target);
  const far = rows.length + versions.length;
  const step = {
    ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1],
    PageUp: [-10, 0], PageDown: [10, 0], Home: [0, -far], End: [0, far],
  }[event.key];
  if (!row || !step) return;
  event.preventDefault();
  const nearest = (list, index) => list[Math.min(Math.max(index, 0), list.length - 1)];
  const shown = visibleRows();
  makeTabStop(nearest(nearest(shown, shown.indexOf(row) + step[0]).buttons, column + step[1]));
  tabStop.focus();
}

function factList(indexes) {
  const list = element("dl", "");
  const lines = (texts) => texts.map((text) => element("div", "", text));
  for (const fact of indexes.map((index) => facts[index])) {
    const value = element("dd", fact.Verbatim ? "verbatim" : "", ...lines(fact.Lines));
    if (fact.More) {
      value.append(element("details", "more", element("summary", "", `and ${fact.More.length} more`), ...lines(fact.More)));
    }
    if (fact.Meaning) value.append(element("div", "meaning", fact.Meaning));
    if (fact.Command) addCopyButton(value);
    list.append(element("dt", "", fact.Label), value);
  }
  return list;
}

function linkList(indexes) {
  const items = indexes.map((index) => {
    const { Text, Address } = links[index];
    return Address ? Object.assign(element("a", "", Text), { href: Address }) : element("span", "", Text);
  });
  return element("p", "links", ...items);
}

function requestView({ Lines, Parts }) {
  const view = element("div", "request verbatim");
  view.tabIndex = 0;
  const addLine = (style, number, ...content) =>
    view.append(element("div", style, element("span", "number", number), element("span", "", ...content)));
  let next = 1;
  const skipTo = (number) => {
    if (number > next) addLine("gap", "⋯", number - next === 1 ? "1 line" : `${number - next} lines`);
    next = number;
  };
  for (const [index, firstLine] of Parts) {
    const { Text, Style = "" } = blocks[index];
    if (Style === "missing") {
      addLine(Style, "−", Text, "  ", element("i", "", "← missing here"));
      continue;
    }
    skipTo(firstLine);
    for (const text of Text.split("\n")) addLine(Style, next++, text);
  }
  skipTo(Lines + 1);
  const isMarked = view.querySelector(damage);
  return [element("h3", "", isMarked ? "The request, with the damage marked" : "The request"), view];
}

function manifestView(indexes) {
  const text = element("pre", "", indexes.map((index) => blocks[index].Text).join("\n"));
  text.tabIndex = 0;
  return element("details", "manifest", element("summary", "", "The manifest that shows it with kubectl"), text);
}

function evidenceViews({ Request, Manifest } = {}) {
  return [...(Request ? requestView(Request) : []), ...(Manifest ? [manifestView(Manifest)] : [])];
}

// Each request scrolls to its first mark. All are measured before any is moved, so that the page is laid out once.
function scrollRequests(parent) {
  const marks = [...parent.querySelectorAll(".request")].map((view) => view.querySelector(damage)).filter(Boolean);
  const tops = marks.map((mark) => mark.offsetTop - mark.parentElement.clientHeight / 2);
  marks.forEach((mark, index) => (mark.parentElement.scrollTop = tops[index]));
}

function showDamage(entry) {
  scrollRequests(entry);
  entry.querySelector(damage)?.scrollIntoView({ block: "nearest" });
}

function describe(entry) {
  const look = looks[entry.status];
  const title = entry.title.split("`").map((text, index) => (index % 2 ? element("code", "", text) : text));
  const kinds = entry.namesKinds ? " " : element("b", "", ` ${(entry.kinds ?? []).join(", ")} `);
  const summary = element("summary", "", element("span", `mark ${look.Name}`, look.Mark), kinds, ...title);
  const details = element("details", "entry", summary, linkList(entry.links ?? []));
  details.append(...evidenceViews(entry.evidence), factList(entry.facts ?? []));
  details.addEventListener("toggle", () => details.open && showDamage(details));
  return details;
}

// The entry of firstKind, if there is one, comes first and is open.
function explain(row, column, firstKind) {
  const isFirst = (entry) => Number(entry.kinds?.includes(firstKind) ?? false);
  const entries = ofChosenKind(row.cells[column]).sort((a, b) => isFirst(b) - isFirst(a)).map(describe);
  byId("cell-title").textContent = `${row.check} on Kubernetes ${versions[column]}`;
  const title = element("p", "quiet", `${row.tr.querySelector("span").textContent} (${columns[column].title})`);
  byId("cell-entries").replaceChildren(title, ...(entries.length ? entries : ["Not run."]));
  byId("cell").showModal();
  byId("cell-entries").scrollTop = 0;
  if (entries.length) entries[0].open = true;
}

// The address holds the filters and the open cell, so that both can be shared and survive Back.
function addressOf(cell = []) {
  const state = new URLSearchParams([...filters.map((id) => [id, byId(id).value]).filter(([, value]) => value), ...cell]);
  return `#${state.size ? state : "checks"}`;
}

const stateInAddress = () => new URLSearchParams(location.hash.includes("=") ? location.hash.slice(1) : "");

function readAddress() {
  const state = stateInAddress();
  for (const id of filters) byId(id).value = state.get(id) ?? "";
  filter();
  // An entry of the history that this script made has its own scroll position.
  if (state.size && !history.state) byId("checks").scrollIntoView();
  const row = rows.find((candidate) => candidate.check === state.get("check"));
  const column = columns.findIndex((th) => th.dataset.cluster === state.get("on"));
  if (row && column >= 0) explain(row, column, state.get("first"));
  else byId("cell").close();
}

function applyFilters() {
  filter();
  history.replaceState({}, "", addressOf());
}

// An open cell is a step in the history, so that Back closes it.
function openCell(address) {
  history.pushState({ openedOnPage: true }, "", address);
  readAddress();
}

function leaveCell() {
  if (byId("cell").open || !stateInAddress().has("check")) return;
  if (history.state?.openedOnPage) history.back();
  else history.replaceState({}, "", addressOf());
}

// A table that is too wide scrolls in a box of its own, and starts at the trouble.
function fitTable() {
  const grid = byId("grid");
  grid.classList.toggle("fits", byId("matrix").offsetWidth <= grid.clientWidth);
  const worst = ["fail", "inconclusive", "known", "warn"].map((name) => grid.querySelector(`button.${name}`)).find(Boolean);
  const beyond = worst ? worst.getBoundingClientRect().right - grid.getBoundingClientRect().right : 0;
  if (beyond > 0) grid.scrollLeft += beyond + 8;
}

byId("filters").addEventListener("input", applyFilters);
byId("clear").addEventListener("click", () => {
  for (const id of filters) byId(id).value = "";
  byId("outcome").focus();
  applyFilters();
});
byId("matrix").addEventListener("keydown", move);
byId("matrix").addEventListener("click", (event) => {
  const { row, column } = locate(event.target);
  if (!row) return;
  makeTabStop(event.target);
  tabStop.focus();
  openCell(addressOf([["check", row.check], ["on", columns[column].dataset.cluster]]));
});
byId("index").addEventListener("click", (event) => {
  const link = event.target.closest(".fields a");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  openCell(link.hash);
});
byId("close").addEventListener("click", () => byId("cell").close());
byId("cell").addEventListener("close", leaveCell);
// Only the backdrop belongs to the dialog itself. A selection of text that ends there is no click on it.
let pressed;
byId("cell").addEventListener("pointerdown", (event) => (pressed = event.target));
byId("cell").addEventListener("click", (event) => {
  if (event.target === byId("cell") && pressed === byId("cell")) byId("cell").close();
});
addEventListener("hashchange", readAddress);
addEventListener("pageshow", readAddress);
addEventListener("resize", fitTable);
document.querySelectorAll(".command").forEach(addCopyButton);
document.querySelectorAll(".evidence").forEach((place, index) => place.append(...evidenceViews(findings[index])));
scrollRequests(document);
byId("filters").hidden = false;
fitTable();
