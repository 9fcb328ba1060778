// The theme switch, the site's own address, and the leaderboard's sorting and filtering.

const page = document.documentElement;

document.querySelector(".theme")?.addEventListener("click", () => {
  const dark = page.dataset.theme
    ? page.dataset.theme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  page.dataset.theme = dark ? "light" : "dark";
  try {
    localStorage.setItem("placings-theme", page.dataset.theme);
  } catch {
    // Storage is blocked: the choice lasts for this page.
  }
});

// A site that was built without its address has a placeholder in the text that readers copy.
const home = new URL("..", import.meta.url).href;
for (const snippet of document.querySelectorAll("pre.address")) {
  snippet.textContent = snippet.textContent.replace(/SITE_URL(\/|%2F)/g, (_, slash) =>
    slash === "/" ? home : encodeURIComponent(home),
  );
}

const standings = document.querySelector("#standings");
if (standings && document.querySelector(".find")) enhance(standings);

// The order and the filter are kept in the URL.
function enhance(standings) {
  const search = document.querySelector(".find");
  const query = new URLSearchParams(location.search);
  let sort = query.get("sort") ?? "";
  let whole;
  search.value = query.get("q") ?? "";

  async function update() {
    const url = new URL(location);
    for (const [key, value] of [["q", search.value], ["sort", sort]]) {
      value ? url.searchParams.set(key, value) : url.searchParams.delete(key);
    }
    history.replaceState(null, "", url);
    const tables = await (whole ??= wholeBoard(standings));
    const shown = tables.reduce((sum, table) => sum + arrange(table, sort, search.value), 0);
    document.querySelector("#matches").textContent = search.value
      ? `${shown || "No"} ${shown === 1 ? "name matches" : "names match"} “${search.value}”.`
      : "";
  }

  addSortButtons(standings);
  standings.addEventListener("click", ({ target }) => {
    const heading = target.closest("button")?.closest("[data-sort]");
    if (!heading) return;
    const { sort: key, first = "" } = heading.dataset;
    sort = sort.replace("-", "") !== key ? first + key : sort === key ? `-${key}` : key;
    update();
  });
  search.addEventListener("input", update);
  if (sort || search.value) update();
}

function addSortButtons(standings) {
  for (const heading of standings.querySelectorAll("[data-sort]")) {
    const button = document.createElement("button");
    button.append(...heading.childNodes);
    heading.append(button);
  }
}

// A long board is paged. Sorting or filtering one page would mislead, so fetch all of it first.
async function wholeBoard(standings) {
  const link = standings.querySelector(".whole");
  if (link) {
    const html = await (await fetch(link.href)).text();
    const whole = new DOMParser().parseFromString(html, "text/html").querySelector("#standings");
    const focused = document.activeElement.closest("[data-sort]")?.dataset.sort;
    standings.style.cssText = whole.style.cssText;
    standings.replaceChildren(...whole.children);
    addSortButtons(standings);
    standings.querySelector(`[data-sort="${focused}"] button`)?.focus();
  }
  return [...standings.querySelectorAll("table")].map((table) => ({
    table,
    rows: [...table.tBodies[0].rows],
  }));
}

function arrange({ table, rows }, sort, words) {
  const sign = sort.startsWith("-") ? -1 : 1;
  let ordered = rows;
  for (const heading of table.querySelectorAll("[data-sort]")) {
    heading.ariaSort = null;
    if (heading.dataset.sort !== sort.replace("-", "")) continue;
    heading.ariaSort = sign < 0 ? "descending" : "ascending";
    ordered = sorted(rows, heading, sign);
  }
  for (const row of rows) row.hidden = !folded(nameOf(row)).includes(folded(words.trim()));
  table.tBodies[0].replaceChildren(...ordered);
  const shown = rows.filter((row) => !row.hidden).length;
  table.closest("section").hidden = !shown;
  if (words) table.closest("details")?.toggleAttribute("open", true);
  return shown;
}

function sorted(rows, heading, sign) {
  const key = heading.dataset.sort;
  if (key === "name") {
    const { compare } = new Intl.Collator(undefined, { numeric: true });
    return rows.toSorted((a, b) => sign * compare(nameOf(a), nameOf(b)));
  }
  const figure = (row) => {
    const { dataset, textContent } = row.cells[heading.cellIndex];
    return parseFloat(dataset.value ?? textContent.replace("−", "-").replace(/[$,]/g, ""));
  };
  const figures = new Map(rows.map((row, at) => [row, key === "rank" ? at : figure(row)]));
  // Missing figures go last, whichever way the rest are sorted.
  return rows.toSorted((a, b) => {
    const [x, y] = [figures.get(a), figures.get(b)];
    return isNaN(x) - isNaN(y) || sign * (x - y) || 0;
  });
}

function nameOf(row) {
  return row.querySelector("bdi").textContent;
}

function folded(text) {
  return text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
}
