// The theme switch, the site's own address, and the leaderboard's sorting and filtering.

import { folded } from "../parts/folded.js";
const page = document.documentElement;
const ROWS_AT_ONCE = 100; // of a fetched board: a phone takes seconds to lay out thousands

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

// Small tables, whose order is not kept.
for (const table of document.querySelectorAll(".sortable")) {
  const [rows] = view(table.parentElement).tables;
  let sort = "";
  table.addEventListener("click", ({ target }) => {
    const heading = target.closest("button")?.closest("[data-sort]");
    if (heading) arrange(rows, (sort = nextOrder(sort, heading)), () => true);
  });
}

// A heading sorts in its own direction first, and reverses when it is pressed again.
function nextOrder(sort, heading) {
  const { sort: key, first = "" } = heading.dataset;
  return sort.replace(/^-/, "") !== key ? first + key : sort === key ? `-${key}` : key;
}

// The order and the filters are kept in the URL.
function enhance(standings) {
  const search = document.querySelector(".find");
  const menus = [...document.querySelectorAll(".menu")].map(checklist);
  const status = document.querySelector("#matches");
  const query = new URLSearchParams(location.search);
  const own = view(standings);
  const orders = sortMenu(standings);
  let sort = query.get("sort") ?? "";
  let most = Math.max(parseInt(query.get("rows")) || 0, ROWS_AT_ONCE);
  let shown = own;
  let latest = 0;
  // A long board is paged. Sorting or filtering one page would mislead, so more is fetched.
  const { index } = standings.dataset;
  const fetchRows = index ? indexed(index) : own.whole && kept(() => fetched(own.whole).then(view));
  search.value = query.get("q") ?? "";
  for (const { key, boxes } of menus) {
    for (const box of boxes) box.checked = query.getAll(key).some((value) => value === box.value || value.toLowerCase() === box.value);
  }

  // `pressed` is the heading that the reader has pressed, if any.
  async function update(pressed) {
    const url = new URL(location);
    const chosen = menus.map((menu) => [menu.key, menu.ticked().map((box) => box.value)]);
    for (const [key, values] of [["q", [search.value]], ["sort", [sort]], ["rows", [most > ROWS_AT_ONCE && most]], ...chosen]) {
      values[0] ? url.searchParams.set(key, values[0]) : url.searchParams.delete(key);
      for (const value of values.slice(1)) url.searchParams.append(key, value);
    }
    for (const menu of menus) menu.count.textContent = menu.ticked().length ? ` · ${menu.ticked().length}` : "";
    history.replaceState(null, "", url);
    orders.value = sort.replace(/^-/, "");
    orders.value ||= "";
    const turn = ++latest;
    const words = search.value.split(" ").map(folded);
    const fits = (text, choiceIn) =>
      words.every((word) => text.includes(word)) &&
      chosen.every(([key, values]) => !values.length || values.includes(choiceIn(key)));
    const returnToHeading = pressed && bookmark(standings, pressed);
    const isTooLong = index && isChanged() && !isFiltered();
    let loaded = own;
    if (fetchRows && isChanged() && !isTooLong) {
      status.textContent = "Loading the whole board…";
      loaded = await fetchRows(fits, words.join(""), () => turn === latest).catch(() => null);
      if (turn !== latest) return;
    }
    if (!loaded) {
      const retry = Object.assign(document.createElement("button"), { onclick: () => update() });
      retry.append("Try again");
      status.replaceChildren("The whole board did not load, so it is not sorted or filtered.", retry);
      return;
    }
    show(loaded);
    const matches = (row) => fits(wordsOf(row), (key) => row.getAttribute(`data-${key}`));
    const order = isTooLong ? "" : sort;
    const limit = shown === own ? Infinity : most;
    let listed = 0;
    for (const table of shown.tables) {
      const fitting = arrange(table, order, matches, isFiltered(), limit);
      offerMore(table.table, fitting - limit, () => {
        most *= 2;
        update();
      });
      listed += fitting;
    }
    const count = loaded.count ?? listed;
    const wanted = menus.map((menu) => menu.ticked().map((box) => box.parentElement.textContent).join(" or ")).filter(Boolean);
    if (search.value.trim()) wanted.unshift(`“${search.value}”`);
    status.textContent = isFiltered()
      ? `${count ? count.toLocaleString("en") : "No"} ${count === 1 ? "name matches" : "names match"} ${wanted.join(", ")}.`
      : "";
    if (listed < count) status.append(` This shows ${listed.toLocaleString("en")} of them: type more to narrow them down.`);
    if (isTooLong) status.append("This board is too long to sort here. Filter it first, or download it from the data page.");
    returnToHeading?.();
    revealSortedColumn(standings);
  }

  function isFiltered() {
    return Boolean(search.value.trim() || menus.some((menu) => menu.ticked().length));
  }

  function isChanged() {
    return isFiltered() || (sort !== "" && sort !== "rank");
  }

  function show(next) {
    if (next === shown) return;
    standings.style.cssText = next.style;
    standings.replaceChildren(...next.parts);
    shown = next;
  }

  function sortBy(order, pressed) {
    sort = order;
    update(pressed);
  }

  standings.addEventListener("click", ({ target }) => {
    const heading = target.closest("button")?.closest("[data-sort]");
    if (heading) sortBy(nextOrder(sort, heading), heading);
  });
  orders.addEventListener("change", () => sortBy(orders.selectedOptions[0].dataset.order));
  for (const field of [search, ...menus.flatMap((menu) => menu.boxes)]) field.addEventListener("input", () => update());
  search.closest(".tools")?.append(orders);
  keepPlace(standings, sort || isFiltered() ? update() : undefined);
}

// A menu of boxes to tick. It closes at a click elsewhere, or at Escape.
function checklist(menu) {
  const boxes = [...menu.querySelectorAll("input")];
  addEventListener("click", ({ target }) => (menu.open &&= menu.contains(target)));
  menu.addEventListener("keydown", ({ key }) => {
    if (key !== "Escape") return;
    menu.open = false;
    menu.querySelector("summary").focus();
  });
  return { key: menu.dataset.key, boxes, count: menu.querySelector("summary span"), ticked: () => boxes.filter((box) => box.checked) };
}

// Sorting may put the whole board in place of this page's part. The function that this returns
// finds the same heading of the same table, unfolds it, and puts it back where it was on screen.
function bookmark(standings, heading) {
  const [{ id }, { top }] = [heading.closest("section"), heading.getBoundingClientRect()];
  return () => {
    const section = [...standings.querySelectorAll("section")].find((one) => one.id === id);
    const same = section?.querySelector(`[data-sort="${CSS.escape(heading.dataset.sort)}"]`);
    if (!same || same === heading) return;
    section.querySelector("details")?.toggleAttribute("open", true);
    same.querySelector("button").focus({ preventScroll: true });
    scrollBy(0, same.closest("table").getBoundingClientRect().top - top);
  };
}

// A wide table scrolls sideways, so the column that it is sorted by may be out of sight.
function revealSortedColumn(standings) {
  const heading = standings.querySelector(".scroll [aria-sort]");
  if (!heading) return;
  const frame = heading.closest(".scroll");
  const [column, names, edges] = [heading, heading.parentElement.cells[0], frame].map((one) => one.getBoundingClientRect());
  if (heading.cellIndex && (column.right > edges.right || column.left < names.right)) frame.scrollLeft += column.right - edges.right;
}

// A page's tables, with their rows in the order in which they came.
function view(standings) {
  for (const heading of standings.querySelectorAll("[data-sort]")) {
    const button = document.createElement("button");
    button.append(...heading.childNodes);
    heading.append(button);
  }
  const tables = [...standings.querySelectorAll("table")];
  return {
    parts: [...standings.children],
    style: standings.style.cssText,
    whole: standings.querySelector(".whole")?.href,
    tables: tables.map((table) => ({ table, rows: [...table.tBodies[0].rows] })),
  };
}

// Rejects on an error page too, since that has no standings.
async function fetched(address) {
  const html = await (await fetch(address)).text();
  const found = new DOMParser().parseFromString(html, "text/html").querySelector("#standings");
  if (!found) throw new Error(`${address} has no standings`);
  return found;
}

// Loads once, or again after a failure.
function kept(load) {
  let promise;
  return () =>
    (promise ??= load().catch((error) => {
      promise = undefined;
      throw error;
    }));
}

// A table too long for one page has an index of each page's rows. This gives the rows that fit
// from a few of the pages, first those with the very name, and the count on all of them.
function indexed(address) {
  const load = kept(async () => {
    const pages = await (await fetch(address)).json();
    return pages.map((rows) => rows.map(([words, marks = {}]) => [`\n${folded(words)}\n`, (key) => marks[key]]));
  });
  return async (fits, name, isWanted) => {
    const [pages] = await Promise.all([load(), new Promise((typed) => setTimeout(typed, 150))]);
    if (!isWanted()) return null;
    const hits = pages.map((rows) => rows.filter((row) => fits(...row)));
    const having = (test) => [...hits.keys()].filter((at) => hits[at].some(test));
    const best = new Set([...having(([words]) => words.includes(`\n${name}\n`)), ...having(Boolean), 0]);
    const chosen = [...best].slice(0, 10).sort((a, b) => a - b);
    const [first, ...rest] = await Promise.all(chosen.map((at) => fetched(at ? `page-${at + 1}.html` : "./")));
    for (const section of rest.flatMap((page) => [...page.querySelectorAll("section")])) {
      const same = [...first.querySelectorAll("section")].find(({ id }) => id === section.id);
      same ? same.querySelector("tbody").append(...section.querySelector("tbody").rows) : first.append(section);
    }
    for (const part of first.querySelectorAll(".pager, summary")) part.remove();
    for (const fold of first.querySelectorAll("details")) fold.replaceWith(...fold.children);
    return { ...view(first), count: hits.flat().length };
  };
}

// A narrow screen hides some columns, so their headings cannot be pressed.
function sortMenu(standings) {
  const menu = Object.assign(document.createElement("select"), { className: "order-by" });
  menu.ariaLabel = "Sort by";
  menu.append(new Option("Sort by…", ""));
  menu.options[0].dataset.order = "";
  for (const { dataset, textContent } of standings.querySelector("tr").cells) {
    if (!dataset.sort) continue;
    menu.append(new Option(textContent, dataset.sort));
    menu.lastChild.dataset.order = (dataset.first ?? "") + dataset.sort;
  }
  return menu;
}

// The browser restores the scroll before the whole board is there, or a folded table is open.
async function keepPlace(standings, ready) {
  addEventListener("pagehide", () => {
    const place = [location.href, scrollY, standings.querySelector("details")?.open];
    try {
      sessionStorage.setItem("placings-place", JSON.stringify(place));
    } catch {
      // Storage is blocked: the browser's own guess stands.
    }
  });
  if (performance.getEntriesByType("navigation")[0]?.type === "navigate") return;
  await ready;
  try {
    const [address, top, open] = JSON.parse(sessionStorage.getItem("placings-place"));
    if (address !== location.href) return;
    if (open) standings.querySelector("details").open = true;
    scrollTo(0, top);
  } catch {
    // Nothing was stored.
  }
}

// A button under a table that has more rows than it shows.
function offerMore(table, left, onclick) {
  let button = table.parentElement.querySelector(".more-rows");
  if (left <= 0) return button?.remove();
  if (!button) table.after((button = Object.assign(document.createElement("button"), { className: "more-rows" })));
  Object.assign(button, { textContent: `Show more (${left.toLocaleString("en")} left)`, onclick });
}

// Shows up to `limit` of the rows that match, in order, and gives the number that match.
function arrange({ table, rows }, sort, matches, unfold, limit = Infinity) {
  const sign = sort.startsWith("-") ? -1 : 1;
  const headings = [...table.querySelectorAll("[data-sort]")];
  const heading = headings.find((one) => one.dataset.sort === sort.replace(/^-/, ""));
  for (const one of headings) one.ariaSort = null;
  const fitting = (heading ? sorted(rows, heading, sign) : rows).filter(matches);
  table.tBodies[0].replaceChildren(...fitting.slice(0, limit));
  for (const cell of table.querySelectorAll(".chosen")) cell.classList.remove("chosen");
  if (heading) heading.ariaSort = sign < 0 ? "descending" : "ascending";
  if (heading?.matches(".roomy, .wide")) {
    for (const row of table.rows) row.cells[heading.cellIndex].classList.add("chosen");
  }
  table.closest("section").hidden = !fitting.length;
  if (unfold) table.closest("details")?.toggleAttribute("open", true);
  return fitting.length;
}

function sorted(rows, heading, sign) {
  const key = heading.dataset.sort;
  if (key === "name") {
    const { compare } = new Intl.Collator(undefined, { numeric: true });
    const names = new Map(rows.map((row) => [row, row.querySelector("bdi").textContent]));
    return rows.toSorted((a, b) => sign * compare(names.get(a), names.get(b)));
  }
  const figure = (row) => {
    const { dataset, textContent } = row.cells[heading.cellIndex];
    return parseFloat(dataset.v ?? textContent.replace("−", "-").replace(/[$,]/g, ""));
  };
  const figures = new Map(rows.map((row, at) => [row, key === "rank" ? at : figure(row)]));
  // Missing figures go last, whichever way the rest are sorted.
  return rows.toSorted((a, b) => {
    const [x, y] = [figures.get(a), figures.get(b)];
    return isNaN(x) - isNaN(y) || sign * (x - y) || 0;
  });
}

// Its names, version, model and organisation, with whatever was shortened.
function wordsOf(row) {
  const parts = [...row.querySelectorAll("th bdi, .model")];
  return (row.words ??= folded(parts.map((part) => `${part.textContent}\n${part.title}\n`).join("")));
}
