// Draws a game that has no page of its own, as game.html would. The build has worded its result.
const viewer = document.querySelector("#viewer");
const { bdi, count, make, reporter, versionTag } = await import(new URL(viewer.dataset.module, location));
const { base, noun, since } = viewer.dataset;
const ownHeadings = JSON.parse(viewer.dataset.headings);
const worded = (label) => ownHeadings[label] ?? label;

const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
const minus = (text) => String(text).replace("-", "−");
const percent = ({ percents }) => (!percents ? "<1%" : percents === 100 ? ">99%" : `${percents}%`);
const rating = (seat) => minus(seat.whole_ratings ?? 0);
const bar = (seat) => make("i", { style: `--x:${Number(seat.percents ?? 0)}%` });
const tag = (text, loud) => [" ", make("span", { class: loud ? "tag loud" : "tag" }, text)];
const figure = (cell, ...content) => make(cell, { class: "n" }, content);
const note = (id) => document.querySelector(id).content.cloneNode(true);
const table = (kind, headings, rows) =>
  make("table", { class: kind }, make("thead", {}, make("tr", {}, headings)), make("tbody", {}, rows.map((cells) => make("tr", {}, cells))));

function subject(game, position, opening) {
  const seat = game.seats[position ?? 0];
  if (!game.story.by_side) return [bdi(seat.shown), seat.version && [" ", bdi(seat.version)]];
  if (seat.subject) return bdi(opening && seat.subject === seat.subject.toLowerCase() ? capital(seat.subject) : seat.subject);
  const names = [...new Set(game.sides.find((side) => side.includes(seat)).map(({ shown }) => shown))];
  if (names.length > 3) names.splice(2, Infinity, `${names.length - 2} others`);
  return names.map((name, at) => [at && (at === names.length - 1 ? " & " : ", "), bdi(name)]);
}

function told(game, sentence) {
  const blanks = () => ({
    ...game,
    noun,
    since,
    reason: bdi(game.reason),
    share: game.share ?? "100%",
    first: subject(game, 0),
    First: subject(game, 0, true),
    Winner: subject(game, game.winner, true),
    favourite: subject(game, game.favourite),
    chance: percent(game.seats[0]),
    best: percent(game.seats[game.favourite ?? 0]),
    forfeit: make("a", { href: `${base}method/results/#forfeits` }, "forfeit"),
  });
  return sentence.split(/\{(\w+)\}/).map((part, at) => (at % 2 ? blanks()[part] : part));
}

function elo({ elo_before: before = 0, elo_after: after = 0 }, kind) {
  const change = after - before;
  const moved = make("b", { class: change > 0 ? "up" : change < 0 ? "down" : "still" }, change > 0 && "+", minus(change.toFixed(1)));
  return [make("small", { class: kind }, `${minus(before.toFixed(1))} → ${minus(after.toFixed(1))}`), " ", moved];
}

const nameCell = (seat, ...more) => make("th", { scope: "row" }, seat.link.cloneNode(true), versionTag(seat), more);
const exit = (seat, word) => (seat.quit ? tag(`${word} on turn ${seat.quit}`, true) : seat.out && tag(`Out on turn ${seat.out}`));

function finishingOrder({ seats, rated, scored, withElo, measure }) {
  const chance = { class: scored ? "n roomy" : "n" };
  const headings = [
    make("th", {}, "Place"),
    make("th", {}, capital(noun)),
    scored && figure("th", measure),
    rated && [make("th", { class: "n roomy" }, viewer.dataset.rating), make("th", chance, "Chance of first")],
    rated && make("th", { class: "bar roomy" }, make("span", { class: "sr" }, "Chance, as a bar")),
    withElo && figure("th", "Elo"),
  ];
  return table("finish", headings, seats.map((seat) => [
    make("td", { class: "rank" }, make("b", {}, seat.place || "–")),
    nameCell(seat, exit(seat, "Forfeit") || (seat.won && tag("Winner"))),
    scored && figure("td", seat.score ?? "—"),
    rated && [make("td", { class: "n roomy" }, rating(seat)), make("td", chance, percent(seat)), make("td", { class: "bar roomy" }, bar(seat))],
    withElo && figure("td", elo(seat)),
  ]));
}

function lineup({ story, sides, rated, scored, withElo, measure }, side, places) {
  const [first] = side;
  const totalOf = (seat) => ("side_score" in seat ? seat.side_score : seat.score);
  const ownScores = sides.flat().some((seat) => seat.score && seat.score !== totalOf(seat));
  const place = sides[1] && !(story.draw && rated) && places[first.place - 1];
  const several = side.some((seat) => seat.name !== first.name) ? "s" : "";
  const unnamed = story.decided ? (first.won ? "Winner" : "Loser") + several : place ? `${place} place` : sides[1] ? `Side ${sides.indexOf(side) + 1}` : "The only side";
  const name = first.side_name;
  const headings = [make("th", {}, capital(noun)), ownScores && figure("th", `Own ${measure.toLowerCase()}`), withElo && make("th", { class: "n elo" }, "Elo")];
  return make("section", { class: first.won && rated ? "lineup won" : "lineup" },
    make("header", {},
      make("h2", {}, name ? bdi(name === name.toLowerCase() ? capital(name) : name) : unnamed),
      name && place && tag(story.decided ? (first.won ? "Won" : "Lost") : place),
      first.forfeited ? tag("Forfeit", true) : first.won && place && !story.decided && tag("Winner"),
      scored && make("b", { class: "total n" }, make("span", { class: "sr" }, `${measure} `), totalOf(first) ?? "—")),
    rated && make("dl", { class: "figures" },
      make("div", {}, make("dt", {}, "Side’s rating"), make("dd", {}, rating(first))),
      make("div", {}, make("dt", {}, `Chance of ${story.decided ? "winning" : "first"}`), make("dd", { class: "bar" }, percent(first), bar(first)))),
    table("compact", headings, side.map((seat) => [
      nameCell(seat, exit(seat, "Quit")),
      ownScores && figure("td", seat.score ?? "—"),
      withElo && figure("td", side.find((other) => other.name === seat.name) === seat && elo(seat, "wide")),
    ])));
}

function about({ facts, tags }) {
  const all = [...facts.map(([label, value]) => [worded(label), value]), ...Object.entries(tags ?? {}).map(([key, value]) => [capital(key).replaceAll("_", " "), String(value)])];
  return all[0] && make("dl", { class: "figures about" }, all.map(([label, value]) => make("div", {}, make("dt", {}, label), make("dd", {}, value))));
}

function seatBySeat({ seats, columns }) {
  const used = [...columns.keys()].filter((at) => seats.some((seat) => seat.details[at] !== null));
  const cell = (kind, at, text) => make(kind, { class: columns[at][1] !== "words" && "n" }, text);
  const title = ([label, kind]) => (kind === "words" ? worded(label) : label);
  const headings = [make("th", {}, capital(noun)), used.map((at) => cell("th", at, title(columns[at])))];
  const rows = seats.map((seat) => [nameCell(seat), used.map((at) => cell("td", at, seat.details[at] ?? "—"))]);
  return used.length && make("section", { class: "block", id: "seats" },
    make("header", {}, make("h2", {}, "Seat by seat")),
    make("div", { class: "scroll", tabindex: "0", role: "group", "aria-label": "Figures for each seat" }, table("compact details", headings, rows)));
}

function draw(game, index) {
  const { story, seats, number } = game;
  const rated = !story.excluded;
  Object.assign(game, {
    rated,
    scored: seats.some((seat) => seat.score),
    withElo: "elo" in viewer.dataset && seats.some((seat) => seat.elo_before || seat.elo_after),
    measure: game.timed ? "Time" : "Score",
  });
  const title = [`Game ${count(number)}`, game.day].filter(Boolean);
  document.title = `${title.join(", ")}${game.id_is_own ? ` (${game.id})` : ""} · ${viewer.dataset.site}`;
  viewer.replaceChildren(make("div", {},
    make("header", { class: "lede" },
      make("p", { class: "label" }, title.join(" · "), game.id_is_own && [" · id ", make("bdi", { class: "as-is" }, game.id)]),
      make("h1", {}, told(game, story.headline)),
      make("p", {}, told(game, `${story.account} ${story.remark}`))),
    story.notices.map((notice) => make("p", { class: "notice" }, told(game, notice))),
    story.by_side ? make("div", { class: "lineups" }, game.sides.map((side) => lineup(game, side, index.places))) : finishingOrder(game),
    rated && note("#effects-note"),
    game.scored && note("#score-note"),
    about(game),
    seatBySeat(game),
    make("nav", { class: "onward more", "aria-label": "More games" },
      number > 1 && make("a", { href: `?n=${number - 1}`, rel: "prev" }, "← Previous game"),
      game.url && make("a", { href: game.url, rel: "nofollow noopener ugc" }, "Source"),
      number < index.games && make("a", { href: `?n=${number + 1}`, rel: "next" }, "Next game →"))));
}

reporter(viewer.dataset.archive, async (archive) => {
  const query = new URLSearchParams(location.search);
  const [id, wanted] = [query.get("id"), query.get("n")];
  const [number] = id === null ? [Number(wanted) - 1] : await archive.having("id", id);
  if (!(Number.isInteger(number) && number >= 0 && number < archive.index.games)) {
    return id ?? wanted ? `This board has no game “${id ?? wanted}”.` : "The address does not say which game.";
  }
  const game = await archive.game(number);
  if (game.page) return location.replace(`${base}games/${game.page}/`);
  await Promise.all(game.seats.map(async (seat) => (seat.link = await archive.link(seat.player))));
  // A game's number moves if an earlier one is added, and its id does not.
  history.replaceState(null, "", `?id=${encodeURIComponent(game.id)}`);
  draw(game, archive.index);
})();
