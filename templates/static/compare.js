// Two players side by side, from their files under api/players/. The choice lives in the URL.

const [first, second] = document.querySelectorAll(".pick select");
const table = document.querySelector(".duel");
// On a very large board, only the `leaders` have the files, and are listed.
const { noun = "player", first: leaders, ...traits } = document.getElementById("pair").dataset;
const hasTeams = "teams" in traits;
// Where one player can hold several seats of a game, a record counts pairs of them.
const pairs = "pairs" in traits && `pairs of ${hasTeams ? "sides" : "seats"}`;
const say = (id, text) => (document.getElementById(id).textContent = text);
// Round half to even, as the built pages do.
const whole = new Intl.NumberFormat("en", {
  maximumFractionDigits: 0,
  roundingMode: "halfEven",
  signDisplay: "negative",
  useGrouping: false,
});
const points = (value) => whole.format(value).replace("-", "−");
const inPoints = (gap) => `${points(gap)} ${points(gap) === "1" ? "point" : "points"}`;
const count = (value) => value.toLocaleString("en");
const money = (value) =>
  value === null ? "—" : `$${value > 0 && value < 0.1 ? value.toPrecision(2) : value.toFixed(2)}`;
// Isolated, so that a right-to-left name cannot reorder the sentence around it.
const named = (card) => `\u2068${find(card.standing.slug).name}\u2069`;

const ELO = { Elo: (s) => (s.elo === null ? "—" : points(s.elo)) };
const RATING = {
  ["elo" in traits ? "Refit rating" : "Rating"]: (s) => points(s.rating),
  "95% range": (s) => (s.low === s.high ? "fixed" : `${points(s.low)} to ${points(s.high)}`),
};
const ROWS = {
  Rank: (s) => s.rank ?? s.status,
  Version: (s) => s.version ?? "—",
  ...("elo" in traits && ELO),
  ...(!("noRating" in traits) && RATING),
  Games: (s) => count(s.games),
  Wins: (s) => count(s.wins),
  ...(!("noElo" in traits) && ELO),
  "Cost per game": (s) => money(s.cost_per_game),
  "Cost per win": (s) => money(s.cost_per_win),
};

import { folded } from "../parts/folded.js";

const players = [...first.options].map(({ value, text, dataset }) => ({
  slug: value,
  name: text,
  key: folded(text),
  model: folded([dataset.model, dataset.player].join("\n")),
}));
const query = new URLSearchParams(location.search);
// For each list: a player, or else the words that were asked for and name nobody.
const chosen = ["a", "b"].map((key) => query.get(key) && (find(query.get(key)) ?? query.get(key)));
const neighbour = (player) => players[players.indexOf(player) - 1] ?? players[1] ?? players[0];
chosen[0] ||= chosen[1] === players[0] ? neighbour(players[0]) : players[0];
chosen[1] ||= chosen[0].slug ? neighbour(chosen[0]) : players[0];
[first, second].forEach(enhance);
show();

// By its slug or its name, and then less strictly, as long as only one player fits.
function find(words) {
  const lower = words.trim().toLowerCase();
  const tests = [
    (player) => player.slug === words,
    (player) => player.name.toLowerCase() === lower,
    (player) => player.slug === lower,
    (player) => player.key && player.key === folded(words),
  ];
  return tests.map((test) => players.filter(test)).find((found) => found.length === 1)?.[0];
}

function enhance(select, side) {
  const search = Object.assign(document.createElement("input"), {
    type: "search",
    placeholder: "Search by name",
    ariaLabel: `Search list ${side + 1} by name`,
  });
  const matches = Object.assign(document.createElement("small"), { ariaLive: "polite" });
  const column = document.createElement("div");
  const label = select.closest("label");
  label.replaceWith(column);
  column.append(label, search, matches);

  function list(shown) {
    select.replaceChildren(...shown.map(({ name, slug }) => new Option(name, slug)));
    select.value = chosen[side].slug;
  }
  function choose(player) {
    chosen[side] = player;
    const [a, b] = chosen.map((one) => one.slug ?? one);
    history.replaceState(null, "", `?${new URLSearchParams({ a, b })}`);
    show();
  }

  list(players);
  select.addEventListener("change", () => choose(find(select.value)));
  search.addEventListener("input", () => {
    const [words, part] = [search.value.trim(), folded(search.value)];
    const found = players.filter(({ key, model }) => key.includes(part) || model.includes(part));
    const verb = found.length === 1 ? "name matches" : "names match";
    matches.textContent = words && `${found.length ? count(found.length) : "No"} ${verb}${leaders ? ` among the first ${leaders}` : ""}.`;
    if (words && found.length) {
      choose(find(words) ?? found.find((player) => player !== chosen[1 - side]) ?? found[0]);
    }
    const kept = new Set(found);
    list(players.filter((p) => !found.length || kept.has(p) || p === chosen[side]));
  });
}

async function show() {
  const pair = [...chosen];
  const unknown = pair.filter((one) => !one.slug).map((words) => `“\u2068${words}\u2069”`);
  const cards = unknown.length
    ? null
    : await Promise.all(pair.map(({ slug }) => load(slug))).catch(() => null);
  if (pair.some((one, side) => one !== chosen[side])) return;
  const comparable = cards && pair[0] !== pair[1];
  table.hidden = !comparable;
  const missing = leaders
    ? `There is no card to compare for ${unknown.join(" or ")}: only the first ${leaders} have one.`
    : `No rated ${noun} on this board is called ${unknown.join(" or ")}.`;
  const problem = unknown.length
    ? `${missing} Pick from the list.`
    : cards
      ? "Pick two different names."
      : "The figures could not be loaded. Try again.";
  const [verdict, figures] = comparable ? comparison(...cards) : [problem, []];
  document.getElementById("test").replaceChildren(...figures.map(figure));
  say("verdict", verdict);
  const notes = comparable ? [fill(...cards), together(...cards), ...cards.map(absence)] : [];
  say("record", notes.filter(Boolean).join(" "));
  document.getElementById("their-games").replaceChildren(...(comparable ? searches(...pair) : []));
}

// Links to the games that they played against each other, and on one side.
function searches(a, b) {
  const link = (relation, textContent) =>
    Object.assign(document.createElement("a"), { textContent, href: `../games/?player=${a.slug}&${relation}=${b.slug}` });
  const against = link("against", "Their games against each other");
  return hasTeams ? [against, " · ", link("with", "Their games as partners")] : [against];
}

async function load(slug) {
  return (await fetch(`../api/players/${slug}.json`)).json();
}

// The verdict, and the figures behind it. The build has worked them out, on the later one's card.
function comparison(a, b) {
  if (a.standing.group !== b.standing.group) {
    return ["No chain of games links these two, so their ratings cannot be compared.", []];
  }
  const [high, low] = a.standing.rating >= b.standing.rating ? [a, b] : [b, a];
  const [earlier, later] = a.position < b.position ? [a, b] : [b, a];
  const [margin, p, chance, games] = ["margin", "p", "chance", "games_needed"].map((key) => later.comparisons[key][earlier.position]);
  const gap = high.standing.rating - low.standing.rating;
  const lead = (note) => ["lead", points(gap) === "0" ? "Gap" : `Lead of ${named(high)}`, inPoints(gap), note];
  if (p === undefined) {
    const most = 1.96 * largestError(a, b);
    const verdict = `${named(high)} is rated higher. This far down a large board, only the command placings compare has the p-value.`;
    return [verdict, [lead(most < Infinity ? `95% confidence interval within ± ${points(most)}` : "")]];
  }
  // A match-up can make the lower-rated one the favourite.
  const highsChance = high === later ? chance : 1 - chance;
  const [favourite, underdog] = highsChance < 0.5 ? [low, high] : [high, low];
  const outcome = hasTeams ? `that a side as strong as ${named(favourite)} finishes above one as strong as ${named(underdog)}` : `that ${named(favourite)} finishes higher`;
  const figures = [
    lead(`95% confidence interval: ${points(gap - margin)} to ${points(gap + margin)}`),
    ["p", "p-value", p < 0.001 ? "<0.001" : p.toFixed(3), games === 0 ? "statistically significant" : "not statistically significant"],
    ["chance", "Next game", percent(Math.max(chance, 1 - chance)), outcome],
  ];
  // More games between them would then narrow the gap, and not confirm it.
  const isReversed = favourite === low;
  if (games && !isReversed) figures.push(["needed", "To settle it", `${count(games)} more`, "games between them: enough four times in five, if the gap is as it seems"]);
  const verdict = games === 0 ? `${named(high)} is rated clearly above ${named(low)}.` : `The games do not settle whether ${named(a)} or ${named(b)} is stronger.`;
  return [isReversed ? `${verdict} When they meet, ${named(low)} is the favourite.` : verdict, figures];
}

function figure([id, label, value, note]) {
  const made = (tag, textContent) => Object.assign(document.createElement(tag), { textContent });
  const [item, description] = [made("div"), made("dd")];
  description.append(Object.assign(made("span", value), { id }), made("small", note));
  item.append(made("dt", label), description);
  return item;
}

// A large board publishes standard errors only for gaps to its leaders. By the triangle inequality,
// a gap's error is at most the sum of both players' errors against any third player.
function largestError(a, b) {
  const ways = a.gap_errors.map((error, at) => (error ?? Infinity) + b.gap_errors[at]);
  return Math.min(...ways);
}

function fill(a, b) {
  table.querySelectorAll("thead a").forEach((link, at) => {
    const card = [a, b][at];
    link.textContent = named(card);
    link.href = `../players/${card.standing.slug}/`;
  });
  const rows = Object.entries(ROWS).map(([label, of]) => [label, of(a.standing), of(b.standing)]);
  const met = meeting(a, b);
  const counted = `Finished above the other (${pairs || "games"})`;
  if (met) rows.unshift([counted, count(met.above), count(met.below)]);
  table.tBodies[0].replaceChildren(...rows.filter(([, x, y]) => x !== "—" || y !== "—").map(row));
  if (met) {
    const level = met.drawn + met.tied;
    const times = level === 1 ? "once" : `${count(level)} times`;
    return level ? `They tied ${times}${pairs ? `, counting ${pairs}` : ""}.` : "";
  }
  return [a, b].some((card) => card.opponents.length === card.opponents_met)
    ? `They have not ${hasTeams ? "been opponents" : "met"} in a rated game.`
    : "Neither is among the other’s most frequent opponents: any meetings are in games.jsonl.";
}

function together(a, b) {
  const own = (card, other) => card.partners.find((p) => p.partner === other.standing.player);
  const record = own(a, b) ?? own(b, a);
  return record ? `On the same side, they won ${count(record.wins)} of ${count(record.games)}.` : "";
}

function absence(card) {
  if (card.standing.status !== "inactive") return "";
  return `${named(card)} is inactive, so this rests on its past games.`;
}

function meeting(a, b) {
  const own = (card, other) => card.opponents.find((m) => m.opponent === other.standing.player);
  const mirrored = own(b, a);
  return own(a, b) ?? (mirrored && { ...mirrored, above: mirrored.below, below: mirrored.above });
}

function row(cells) {
  const line = document.createElement("tr");
  for (const [at, text] of cells.entries()) {
    const cell = line.appendChild(document.createElement(at ? "td" : "th"));
    Object.assign(cell, { textContent: text }, at ? { className: "n" } : { scope: "row" });
  }
  return line;
}

function percent(share) {
  return share >= 0.995 ? ">99%" : share < 0.005 ? "<1%" : `${Math.round(share * 100)}%`;
}
