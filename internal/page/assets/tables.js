// Lets each table of slices be searched, filtered and sorted. Without a script it shows all its lines.

const shownAtFirst = 10;
const collator = new Intl.Collator("en", { numeric: true });
const numberIn = (cell) => parseFloat(cell.textContent.replaceAll(",", ""));

// Lines without a number stay last, either way.
function orderBy(column, isNumber, sign) {
  return (a, b) => {
    if (!isNumber) {
      return sign * collator.compare(a.cells[column].textContent, b.cells[column].textContent);
    }
    const [x, y] = [numberIn(a.cells[column]), numberIn(b.cells[column])];
    return Number.isNaN(x) - Number.isNaN(y) || sign * (x - y) || 0;
  };
}

function makeSortable(table, lines, refresh) {
  const titles = [...table.tHead.querySelectorAll("th")];
  for (const title of titles) {
    const button = Object.assign(document.createElement("button"), { type: "button", textContent: title.textContent });
    title.replaceChildren(button);
    button.addEventListener("click", () => {
      const next = { null: "ascending", ascending: "descending" }[title.getAttribute("aria-sort")];
      titles.forEach((other) => other.removeAttribute("aria-sort"));
      if (next) {
        title.setAttribute("aria-sort", next);
      }
      const order = orderBy(title.cellIndex, title.classList.contains("n"), next === "ascending" ? 1 : -1);
      table.tBodies[0].append(...(next ? [...lines].sort(order) : lines));
      refresh();
    });
  }
}

function setUp(section) {
  const [table, controls, more] = ["table", ".controls", ".more"].map((name) => section.querySelector(name));
  const [search, leastRows, verdict] = controls.querySelectorAll("input, select");
  const [status, toggle] = more.children;
  const lines = [...table.tBodies[0].rows];
  let showsAll = false;

  const namesOf = (line) => [...line.querySelectorAll("bdi")].map((name) => name.textContent.toLowerCase()).join(" ");
  const matches = (line) =>
    namesOf(line).includes(search.value.trim().toLowerCase()) &&
    numberIn(line.querySelector(".rows")) >= Number(leastRows.value) &&
    (!verdict?.value || line.querySelector(".outcome").textContent === verdict.value);

  function refresh() {
    const matching = [...table.tBodies[0].rows].filter(matches);
    const shown = new Set(showsAll ? matching : matching.slice(0, shownAtFirst));
    lines.forEach((line) => (line.hidden = !shown.has(line)));
    status.textContent = `Showing ${shown.size} of ${matching.length}` + (matching.length < lines.length ? ` that match, among ${lines.length}.` : ".");
    toggle.textContent = showsAll ? "Show fewer" : "Show all";
    toggle.hidden = matching.length <= shownAtFirst;
  }

  toggle.addEventListener("click", () => {
    showsAll = !showsAll;
    refresh();
  });
  controls.addEventListener("input", refresh);
  makeSortable(table, lines, refresh);
  controls.hidden = more.hidden = lines.length <= shownAtFirst;
  refresh();
}

document.querySelectorAll(".slices").forEach(setUp);
