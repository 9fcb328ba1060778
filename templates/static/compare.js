// Two players side by side, from their files under api/players/. The choice lives in the URL.

const [first, second] = document.querySelectorAll(".pick select");
const table = document.querySelector(".duel");
const hasTeams = "teams" in document.getElementById("pair").dataset;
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
const named = (card) => `\u2068${card.standing.player}\u2069`;

const ROWS = {
  Rank: (s) => s.rank ?? s.status,
  Version: (s) => s.version ?? "—",
  Rating: (s) => points(s.rating),
  "95% range": (s) => (s.low === s.high ? "fixed" : `${points(s.low)} to ${points(s.high)}`),
  Games: (s) => count(s.games),
  Wins: (s) => count(s.wins),
  Elo: (s) => (s.elo === null ? "—" : points(s.elo)),
  "Cost per game": (s) => money(s.cost_per_game),
  "Cost per win": (s) => money(s.cost_per_win),
};

second.append(...[...first.options].map((option) => option.cloneNode(true)));
const query = new URLSearchParams(location.search);
first.value = query.get("a");
if (!first.value) first.selectedIndex = 0;
second.value = query.get("b");
if (!second.value) second.selectedIndex = first.selectedIndex ? first.selectedIndex - 1 : 1;
for (const select of [first, second]) {
  select.addEventListener("change", () => {
    history.replaceState(null, "", `?${new URLSearchParams({ a: first.value, b: second.value })}`);
    show();
  });
}
show();

async function show() {
  const slugs = [first.value, second.value];
  const cards = await Promise.all(slugs.map(load)).catch(() => null);
  if (slugs[0] !== first.value || slugs[1] !== second.value) return;
  const comparable = cards && slugs[0] !== slugs[1];
  table.hidden = !comparable;
  const [chance, verdict] = comparable
    ? odds(...cards)
    : ["", cards ? "Pick two different names." : "The figures could not be loaded. Try again."];
  say("chance", chance);
  say("verdict", verdict);
  const notes = comparable ? [fill(...cards), together(...cards), ...cards.map(absence)] : [];
  say("record", notes.filter(Boolean).join(" "));
}

async function load(slug) {
  return (await fetch(`../api/players/${slug}.json`)).json();
}

function odds(a, b) {
  if (a.standing.group !== b.standing.group) {
    return ["", "No chain of games links these two, so their ratings cannot be compared."];
  }
  const [high, low] = a.standing.rating >= b.standing.rating ? [a, b] : [b, a];
  const gap = high.standing.rating - low.standing.rating;
  const exact = a.gap_errors[b.position] ?? b.gap_errors[a.position];
  const error = exact ?? largestError(a, b);
  if (error === Infinity) return ["", `${named(high)} is rated ${inPoints(gap)} higher.`];
  const chance = normal(gap && gap / error);
  const bound = exact == null ? "or more " : "";
  const outcome = hasTeams
    ? `a side as strong as ${named(high)} should finish above one as strong as ${named(low)}`
    : `${named(high)} should finish higher`;
  const lead = `With a lead of ${inPoints(gap)}, ${outcome}`;
  return [
    bound ? `${Math.min(99, Math.floor(chance * 100))}%` : percent(chance),
    `${bound}is the chance that ${named(high)} is stronger than ${named(low)}. ` +
      `${lead} in ${percent(1 / (1 + 10 ** (-gap / 400)))} of their games.`,
  ];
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
  if (met) rows.unshift(["Finished above the other", count(met.above), count(met.below)]);
  table.tBodies[0].replaceChildren(...rows.filter(([, x, y]) => x !== "—" || y !== "—").map(row));
  if (met) {
    const level = met.drawn + met.tied;
    return level ? `They tied ${level === 1 ? "once" : `${count(level)} times`}.` : "";
  }
  return [a, b].some((card) => card.opponents.length === card.opponents_met)
    ? `They have not ${hasTeams ? "been opponents" : "met"} in a rated game.`
    : "Neither is among the other’s most frequent opponents: any meetings are in games.jsonl.";
}

function together(a, b) {
  const find = (card, other) => card.partners.find((p) => p.partner === other.standing.player);
  const record = find(a, b) ?? find(b, a);
  return record ? `On the same side, they won ${count(record.wins)} of ${count(record.games)}.` : "";
}

function absence(card) {
  if (card.standing.status !== "inactive") return "";
  return `${named(card)} is inactive, so this rests on its past games.`;
}

function meeting(a, b) {
  const find = (card, other) => card.opponents.find((m) => m.opponent === other.standing.player);
  const mirrored = find(b, a);
  return find(a, b) ?? (mirrored && { ...mirrored, above: mirrored.below, below: mirrored.above });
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
  return share >= 0.995 ? ">99%" : `${Math.round(share * 100)}%`;
}

// The standard normal distribution function for z ≥ 0, by its Taylor series.
function normal(z) {
  if (z > 6) return 1;
  let sum = 0;
  for (let term = z, odd = 1; term > 1e-12; term *= (z * z) / (odd += 2)) sum += term;
  return 0.5 + (sum * Math.exp((-z * z) / 2)) / Math.sqrt(2 * Math.PI);
}
