"use strict";
const byId = (id) => document.getElementById(id);
const { looks, facts, cells } = JSON.parse(byId("details").textContent);
const versions = [...byId("versions").cells].slice(1).map((th) => th.textContent);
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

function ofChosenKind(entries) {
  const kind = byId("kind").value;
  return entries.filter((entry) => !kind || entry.kinds?.includes(kind));
}

function textOf(row) {
  if (row.text === undefined) {
    const entries = row.cells.flat();
    const used = new Set(entries.flatMap((entry) => entry.facts ?? []));
    const parts = [row.tr.cells[0].textContent, ...new Set(entries.map((entry) => entry.title))];
    row.text = parts.concat([...used].flatMap((index) => facts[index].Lines)).join("\n").toLowerCase();
  }
  return row.text;
}

function filter() {
  const outcome = byId("outcome").value;
  const kind = byId("kind").value;
  const text = byId("text").value.trim().toLowerCase();
  for (const row of rows) {
    let matches = false;
    row.cells.forEach((all, column) => {
      const entries = ofChosenKind(all);
      const look = looks[Math.max(0, ...entries.map((entry) => entry.status))];
      const button = row.buttons[column];
      if (button.className !== look.Name) {
        button.className = look.Name;
        button.textContent = look.Mark;
      }
      button.ariaLabel = `${row.check} on ${versions[column]}: ${look.Meaning}`;
      matches ||= entries.some((entry) => !outcome || looks[entry.status].Name === outcome);
    });
    row.tr.hidden = !matches || (text !== "" && !textOf(row).includes(text));
  }
  for (const section of byId("matrix").tBodies) {
    section.hidden = !section.querySelector("[data-row]:not([hidden])");
  }
  for (const article of document.querySelectorAll("article")) {
    article.hidden =
      (outcome !== "" && article.dataset.outcome !== outcome) ||
      (kind !== "" && !article.dataset.kinds.split(" ").includes(kind)) ||
      !`${article.textContent} ${article.dataset.search}`.toLowerCase().includes(text);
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
    list.append(element("dt", "", fact.Label), element("dd", fact.Verbatim ? "verbatim" : "", ...lines));
  }
  const kinds = element("b", "", ` ${(entry.kinds ?? []).join(", ")} `);
  const summary = element("summary", "", element("span", `mark ${look.Name}`, look.Mark), kinds, entry.title);
  const details = element("details", "", summary, list);
  details.open = index === 0;
  return details;
}

function explain(event) {
  const { row, column } = locate(event.target);
  if (!row) return;
  makeTabStop(event.target);
  const entries = ofChosenKind(row.cells[column]).sort((a, b) => b.status - a.status);
  byId("cell-title").textContent = `${row.check} on Kubernetes ${versions[column]}`;
  const title = element("p", "quiet", row.tr.querySelector("span").textContent);
  byId("cell-entries").replaceChildren(title, ...(entries.length ? entries.map(describe) : ["Not run."]));
  byId("cell").showModal();
}

byId("filters").addEventListener("input", filter);
byId("matrix").addEventListener("keydown", move);
byId("matrix").addEventListener("click", explain);
byId("close").addEventListener("click", () => byId("cell").close());
byId("filters").hidden = false;
filter();
