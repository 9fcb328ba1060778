// Searches all of a board's games. The address holds the search, and is the only state.
import { folded } from "../parts/folded.js";

const PER_PAGE = 25;
const SIDES_LISTED = 4;
const KEYS = ["player", "against", "with", "title", "from", "to", "map", "status", "game", "replay"];

const form = document.querySelector("#search");
const [listing, found] = ["#listing", "#found"].map((id) => document.querySelector(id));
const { Archive, bdi, count, make, reporter, versionTag } = await import(new URL(form.dataset.module, location));
const { base, duels, dates } = { ...form.dataset, duels: "duels" in form.dataset, dates: "dates" in form.dataset };

// The players with a name or display name that is the words, or else that holds them.
function meant(words, archive) {
  const wanted = folded(words);
  const tests = [(one) => one === words, (one) => folded(one) === wanted, (one) => folded(one).includes(wanted)];
  const passing = (test) => archive.index.names.filter((name) => test(name) || test(archive.nameOf(name)));
  return tests.map(passing).find((fitting) => fitting.length) ?? [];
}

// A label as the archive spells it.
function spelling(words, labels) {
  return labels.includes(words) ? words : (labels.find((label) => folded(label) === folded(words)) ?? words);
}

async function matches(archive, query) {
  const { games } = archive.index;
  const without = (others) => {
    const left = new Set(others);
    return Array.from({ length: games }, (_, game) => game).filter((game) => !left.has(game));
  };
  const numbered = Number(query.game.replace(/^game|[#,]/gi, "")) - 1;
  const byNumber = Number.isInteger(numbered) && numbered >= 0 && numbered < games ? [numbered] : [];
  const lists = await Promise.all([
    query.player && archive.gamesOf(query.player, { rival: query.against, partner: query.with }),
    query.title && archive.having("title", query.title),
    query.map && archive.having("map", query.map),
    (query.from || query.to) && archive.between(query.from, query.to),
    query.status === "rated" ? archive.having("status", "unrated").then(without) : query.status && archive.having("status", query.status),
    query.replay && archive.having("status", "replay"),
    query.game && archive.having("id", query.game).then((byId) => [...new Set([...byId, ...byNumber])]),
  ].filter(Boolean));
  const hits = new Uint8Array(games);
  for (const list of lists) for (const game of list) hits[game]++;
  const newestFirst = [];
  for (let game = games - 1; game >= 0; game--) if (hits[game] === lists.length) newestFirst.push(game);
  return newestFirst;
}

function result({ draw, sides, seats }, marked) {
  const bySide = sides.some((side) => side.length > 1 || side[0].side_name);
  const name = (seat) => [
    marked.includes(seat.name) ? make("mark", {}, bdi(seat.shown)) : bdi(seat.shown),
    seats.some((other) => other.name === seat.name && other.version !== seat.version) && versionTag(seat),
  ];
  const members = (side) => [
    side[0].side_name && [make("bdi", { class: "label" }, side[0].side_name), " "],
    bySide
      ? side.map((seat, at) => [make("span", {}, name(seat), at < side.length - 1 && (side.length === 2 ? "\u00a0&" : ",")), " "])
      : name(side[0]),
    side[0].forfeited && [" ", make("small", {}, "forfeit")],
    side[0].dnf && duels && [" ", make("small", {}, "DNF")],
  ];
  const [tag, kind] = bySide ? ["div", " sides"] : ["span", ""];
  const score = ([seat]) => !seat.forfeited && (seat.side_score ?? seat.score);
  const entry = (side, ...content) => make(tag, { class: side[0].won && "won" }, content);
  if (duels && sides.length === 2) {
    const [ours, theirs] = sides.map(score);
    const between = ours && theirs && (ours === theirs) === Boolean(draw)
      ? make("b", { class: "n" }, `${ours} – ${theirs}`)
      : make("small", {}, seats[0].won ? "beat" : draw ? "drew with" : "against");
    const large = sides.some((side) => side.length > 2) ? " large" : "";
    return make("div", { class: `order versus${kind}${large}` }, entry(sides[0], members(sides[0])), between, entry(sides[1], members(sides[1])));
  }
  // The players that were searched for are shown, however low they finished.
  const markedSides = marked.map((name) => sides.find((side) => side.some((seat) => seat.name === name)));
  const kept = [...new Set([...markedSides, ...sides])].slice(0, SIDES_LISTED);
  const shown = sides.filter((side) => kept.includes(side));
  const entries = shown.map((side) => {
    const place = side[0].dnf
      ? make("i", { class: "place dnf" }, "DNF")
      : make(side[0].won ? "b" : "i", { class: "place" }, draw && sides[1] ? "D" : side[0].place || "–");
    const content = [members(side), sides.length === 2 && score(side) && [" ", make("small", {}, score(side))]];
    return entry(side, place, " ", bySide ? make("div", {}, content) : content);
  });
  const more = sides.length > shown.length && make("small", {}, `+${sides.length - shown.length} more`);
  return make("div", { class: `order${kind && `${kind} placed`}` }, entries, more);
}

function table(games, marked) {
  const anyExcluded = games.some((game) => game.excluded);
  const row = (game) => {
    const href = base + (game.page ? `games/${game.page}/` : `game/?id=${encodeURIComponent(game.id)}`);
    return make("tr", {},
      make("th", { scope: "row", class: "id" },
        game.replay && [form.querySelector("template").content.cloneNode(true), " "],
        make("a", { href }, game.id_is_readable ? game.id : `Game ${count(game.number)}`),
        game.title && [" ", make("bdi", { class: "played" }, game.title)]),
      dates && make("td", { class: "when" }, game.day ?? "—"),
      make("td", { class: "seats" }, result(game, marked)),
      anyExcluded && make("td", { class: "n" }, game.excluded && make("span", { class: "tag loud" }, game.excluded)));
  };
  const node = make("table", { class: "results" },
    make("thead", {}, make("tr", {},
      make("th", {}, "Game"),
      dates && make("th", {}, "Finished"),
      make("th", { class: duels && "centre" }, duels ? "Result" : "Finishing order"),
      anyExcluded && make("th", { class: "n" }, "Not rated"))),
    make("tbody", {}, games.map(row)));
  node.style.setProperty("--seats", Math.min(SIDES_LISTED, Math.max(...games.map((game) => game.sides.length))));
  return node;
}

function pager(current, last) {
  const near = [1, current - 2, current - 1, current, current + 1, current + 2, last];
  const links = [...new Set(near.filter((page) => page >= 1 && page <= last))].map((page, at, pages) => {
    const query = new URLSearchParams(location.search);
    query.set("page", page);
    return [page - pages[at - 1] > 1 && make("span", {}, "…"), make("a", { href: `?${query}`, "aria-current": page === current && "page" }, count(page))];
  });
  return make("nav", { class: "pager", "aria-label": "Pages of results" }, links);
}

const search = reporter(form.dataset.archive, async (archive, isLatest) => {
  if (!isLatest() || !listing.hidden) return;
  const address = new URLSearchParams(location.search);
  const query = Object.fromEntries(KEYS.map((key) => [key, address.get(key)?.trim() ?? ""]));
  const { names, slugs, maps, titles } = archive.index;
  const people = ["player", "against", "with"].filter((key) => query[key]);
  if (people.length && !query.player) return "Give the first name too, to see the games of two.";
  for (const key of people) {
    const words = query[key];
    const fitting = slugs.includes(words) ? [names[slugs.indexOf(words)]] : meant(words, archive);
    if (!fitting.length) return `Nobody here is called “${words}”.`;
    const shown = fitting.slice(0, 5).map((name) => archive.nameOf(name));
    if (fitting[1]) return `“${words}” could be ${shown.join(", ")}${fitting[5] ? " or others" : ""}. Choose one.`;
    query[key] = fitting[0];
    if (form.elements[key]) form.elements[key].value = shown[0];
  }
  query.map &&= spelling(query.map, maps);
  query.title &&= spelling(query.title, titles);
  const numbers = await matches(archive, query);
  const last = Math.ceil(numbers.length / PER_PAGE);
  const page = Math.max(1, Math.min(parseInt(address.get("page")) || 1, last));
  const games = await Promise.all(numbers.slice((page - 1) * PER_PAGE, page * PER_PAGE).map((number) => archive.game(number)));
  if (!games.length) return "No game matches.";
  if (isLatest()) found.replaceChildren(table(games, people.map((key) => query[key])), last > 1 ? pager(page, last) : "");
  return `${count(numbers.length)} ${numbers.length === 1 ? "game matches" : "games match"}${last > 1 ? `. Page ${count(page)} of ${count(last)}` : ""}.`;
});

function follow(onLoad) {
  const query = new URLSearchParams(location.search);
  for (const field of KEYS.map((key) => form.elements[key]).filter(Boolean)) {
    if (onLoad && !query.has(field.name)) continue; // keeps what was typed while this script loaded
    if (field.type === "checkbox") field.checked = Boolean(query.get(field.name));
    else field.value = query.get(field.name) ?? "";
  }
  listing.hidden = [...KEYS, "page"].some((key) => query.get(key));
  found.replaceChildren();
  if (listing.hidden || !onLoad) search();
}

function go(query) {
  if (query !== location.search) history.pushState(null, "", location.pathname + query);
  follow();
}

function submit(event) {
  event.preventDefault();
  go(`?${new URLSearchParams([...new FormData(form)].filter(([, value]) => value.trim()))}`.replace(/^\?$/, "?page=1"));
}

// The names are fetched only for a reader who starts to search. Without them, typing still works.
async function offerChoices() {
  const archive = await Archive.open(form.dataset.archive).catch(() => null);
  if (!archive) return form.addEventListener("focusin", offerChoices, { once: true });
  const players = archive.index.names.map((name) => archive.nameOf(name));
  for (const [id, choices] of [["#known-players", players], ["#known-maps", archive.index.maps], ["#known-titles", archive.index.titles]]) {
    form.querySelector(id).replaceChildren(...choices.slice(0, 10_000).map((value) => make("option", { value })));
  }
}

form.addEventListener("focusin", offerChoices, { once: true });
form.addEventListener("submit", submit);
form.addEventListener("change", (event) => event.target.matches("select, [type=checkbox]") && submit(event));
form.addEventListener("reset", (event) => {
  event.preventDefault();
  go("");
});
found.addEventListener("click", (event) => {
  const link = event.target.closest(".pager a");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  go(link.search);
  form.scrollIntoView();
  found.focus({ preventScroll: true });
});
addEventListener("popstate", () => follow());
follow(true);
