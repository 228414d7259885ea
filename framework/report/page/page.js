"use strict";
const byId = (id) => document.getElementById(id);
const { looks, facts, cells } = JSON.parse(byId("details").textContent);
const columns = [...byId("versions").cells].slice(1);
const versions = columns.map((th) => th.textContent);
const filters = ["outcome", "kind", "text"];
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

function textOf(row) {
  if (row.text === undefined) {
    const entries = row.cells.flat();
    const used = new Set(entries.flatMap((entry) => entry.facts ?? []));
    const parts = [row.tr.cells[0].textContent, row.tr.dataset.fields, ...new Set(entries.map((entry) => entry.title))];
    row.text = parts.concat([...used].flatMap((index) => facts[index].Lines)).join("\n").toLowerCase();
  }
  return row.text;
}

function filter() {
  const outcome = byId("outcome").value;
  const kind = byId("kind").value;
  const text = byId("text").value.trim().toLowerCase();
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
  makeTabStop(shown[0]?.buttons[0]);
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

function describe(entry, index) {
  const look = looks[entry.status];
  const list = element("dl", "");
  for (const fact of (entry.facts ?? []).map((at) => facts[at])) {
    const lines = fact.Lines.map((line) => element("div", "", line));
    const value = element("dd", fact.Verbatim ? "verbatim" : "", ...lines);
    if (fact.Meaning) value.append(element("div", "meaning", fact.Meaning));
    if (fact.Command) addCopyButton(value);
    list.append(element("dt", "", fact.Label), value);
  }
  const kinds = element("b", "", ` ${(entry.kinds ?? []).join(", ")} `);
  const summary = element("summary", "", element("span", `mark ${look.Name}`, look.Mark), kinds, entry.title);
  const details = element("details", "", summary, list);
  details.open = index === 0;
  return details;
}

function explain(row, column) {
  makeTabStop(row.buttons[column]);
  tabStop.focus();
  const entries = ofChosenKind(row.cells[column]).sort((a, b) => b.status - a.status);
  byId("cell-title").textContent = `${row.check} on Kubernetes ${versions[column]}`;
  const title = element("p", "quiet", row.tr.querySelector("span").textContent);
  byId("cell-entries").replaceChildren(title, ...(entries.length ? entries.map(describe) : ["Not run."]));
  byId("cell").showModal();
}

// The address holds the filters and the open cell, so that both can be shared and survive Back.
function writeAddress(more) {
  const state = new URLSearchParams([...filters.map((id) => [id, byId(id).value]).filter(([, value]) => value), ...more]);
  history.replaceState(null, "", `#${state.size ? state : "checks"}`);
}

function readAddress() {
  const state = new URLSearchParams(location.hash.includes("=") ? location.hash.slice(1) : "");
  for (const id of filters) byId(id).value = state.get(id) ?? "";
  filter();
  const row = rows.find((candidate) => candidate.check === state.get("check"));
  const column = columns.findIndex((th) => th.dataset.cluster === state.get("on"));
  if (state.size) byId("checks").scrollIntoView();
  if (row && column >= 0) explain(row, column);
  else byId("cell").close();
}

// The header can stay in view only if the table needs no scrolling of its own. If it does, start at the trouble.
function fitTable() {
  const grid = byId("grid");
  grid.classList.toggle("fits", byId("matrix").offsetWidth <= grid.clientWidth);
  const worst = ["fail", "inconclusive", "known", "warn"].map((name) => grid.querySelector(`button.${name}`)).find(Boolean);
  const beyond = worst ? worst.getBoundingClientRect().right - grid.getBoundingClientRect().right : 0;
  if (beyond > 0) grid.scrollLeft += beyond + 8;
}

byId("filters").addEventListener("input", () => {
  filter();
  writeAddress([]);
});
byId("matrix").addEventListener("keydown", move);
byId("matrix").addEventListener("click", (event) => {
  const { row, column } = locate(event.target);
  if (!row) return;
  explain(row, column);
  writeAddress([["check", row.check], ["on", columns[column].dataset.cluster]]);
});
byId("close").addEventListener("click", () => byId("cell").close());
byId("cell").addEventListener("close", () => location.hash.includes("check=") && !byId("cell").open && writeAddress([]));
addEventListener("hashchange", readAddress);
addEventListener("pageshow", readAddress);
addEventListener("resize", fitTable);
document.querySelectorAll(".command").forEach(addCopyButton);
byId("filters").hidden = false;
fitTable();
