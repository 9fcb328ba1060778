// Shows a game that has no page of its own, as a plain table of its result.
const viewer = document.querySelector("#viewer");
const { bdi, count, make, reporter, versionTag } = await import(new URL(viewer.dataset.module, location));
const { base, noun, site } = viewer.dataset;

// A row for each side, in finishing order.
function resultTable({ sides, seats, timed }) {
  const scoreOf = ([seat]) => seat.side_score ?? seat.score;
  const isScored = sides.some(scoreOf);
  const headings = [make("th", {}, "Place"), make("th", {}, sides.length < seats.length ? "Side" : noun)];
  if (isScored) headings.push(make("th", { class: "n" }, timed ? "Time" : "Score"));
  headings.push(make("th", {}, make("span", { class: "sr" }, "Outcome")));
  const rows = sides.map((side) => {
    const [{ place, side_name: name, forfeited, won, dnf }] = side;
    const outcome = forfeited ? make("span", { class: "tag loud" }, "Forfeit") : won && make("span", { class: "tag" }, "Winner");
    return make("tr", {},
      make("td", { class: "rank" }, dnf ? make("small", {}, "DNF") : make("b", {}, place || "–")),
      make("th", { scope: "row" },
        name && make("div", { class: "label" }, bdi(name)),
        side.map((seat) => make("div", {}, seat.link, versionTag(seat)))),
      isScored && make("td", { class: "n" }, scoreOf(side) ?? "—"),
      make("td", { class: "n" }, outcome));
  });
  return make("table", { class: "finish plain" }, make("thead", {}, make("tr", {}, headings)), make("tbody", {}, rows));
}

function draw(game, gameCount) {
  const { number } = game;
  const title = [`Game ${count(number)}`, game.title, game.day].filter(Boolean).join(", ");
  document.title = `${title}${game.id_is_given ? ` (${game.id})` : ""} · ${site}`;
  viewer.replaceChildren(
    make("header", { class: "lede" },
      make("p", { class: "label" }, "From the archive", game.id_is_given && [" · id ", make("bdi", { class: "as-is" }, game.id)]),
      make("h1", {}, title),
      make("p", {},
        game.excluded && `Not rated: ${game.excluded.toLowerCase()}. `,
        "The full record is in ", make("a", { href: `${base}api/games.jsonl` }, "games.jsonl"), ".")),
    resultTable(game),
    make("nav", { class: "onward more", "aria-label": "More games" },
      number > 1 && make("a", { href: `?n=${number - 1}`, rel: "prev" }, "← Previous game"),
      number < gameCount && make("a", { href: `?n=${number + 1}`, rel: "next" }, "Next game →")));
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
  draw(game, archive.index.games);
})();
