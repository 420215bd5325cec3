"use strict";
// A click on a heading sorts its table. The filter keeps the runs that have every word typed.

const collator = new Intl.Collator("en", { numeric: true });

function sortBy(heading) {
  const sign = heading.ariaSort === "ascending" ? -1 : 1;
  for (const other of heading.parentNode.cells) other.ariaSort = null;
  heading.ariaSort = sign > 0 ? "ascending" : "descending";
  const body = heading.closest("table").tBodies[0];
  const keyed = [...body.rows].map((row) => [row.cells[heading.cellIndex].textContent, row]);
  const number = (text) => Number(text.replaceAll(",", ""));
  const order = heading.classList.contains("number") ? (a, b) => number(a) - number(b) : collator.compare;
  keyed.sort(([a], [b]) => !a - !b || sign * order(a, b));  // empty cells go last
  for (const [, row] of keyed) body.append(row);
}

for (const heading of document.querySelectorAll("th")) {
  heading.tabIndex = 0;
  heading.onclick = () => sortBy(heading);
  heading.onkeydown = (event) => event.key === "Enter" && sortBy(heading);
}

document.getElementById("filter").oninput = (event) => {
  const words = event.target.value.toLowerCase().split(/\s+/);
  for (const row of document.getElementById("runs").tBodies[0].rows) {
    const text = [...row.cells].map((cell) => cell.textContent).join(" ").toLowerCase();
    row.hidden = !words.every((word) => text.includes(word));
  }
};
