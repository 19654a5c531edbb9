"use strict";

// Empty cells stay last in both directions.
function sortBy(heading) {
  const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const other of heading.parentNode.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");

  const order = heading.classList.contains("text") ? new Intl.Collator("en", {numeric: true}).compare : (a, b) => a - b;
  const body = heading.closest("table").tBodies[0];
  const rows = Array.from(body.rows, (row) => ({row, key: row.cells[heading.cellIndex].textContent}));
  rows.sort((a, b) => (a.key === "" || b.key === "" ? (a.key === "") - (b.key === "") : sign * order(a.key, b.key)));
  const sorted = document.createElement("tbody");
  body.replaceChildren();
  for (const {row} of rows) sorted.append(row);
  body.replaceWith(sorted);
}

for (const heading of document.querySelectorAll(".sortable th")) heading.onclick = () => sortBy(heading);

for (const button of document.querySelectorAll(".more")) {
  button.onclick = () => {
    button.previousElementSibling.querySelector("table").classList.add("whole");
    button.remove();
  };
}
