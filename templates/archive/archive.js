// Reads the files under archive/, which site/archive.py writes. The arena's text is only ever set as text.

class Outdated extends Error {}

// An element, with attributes and children. Children that are false or missing are left out.
export function make(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) if (value) node.setAttribute(name, value);
  node.append(...children.flat(Infinity).filter(Boolean));
  return node;
}

export const bdi = (text) => make("bdi", {}, text);
export const count = (number) => number.toLocaleString("en");
export const versionTag = (seat) => seat.version && [" ", make("bdi", { class: "version" }, seat.version)];

// A function that runs `task`, and reports its message or a failure, with a button to try again.
// `task` is given the archive, and a test of whether it is still the latest run.
export function reporter(folder, task) {
  const [status, retry] = document.querySelector(".progress").children;
  let archive;
  let latest = 0;
  async function run() {
    const thisRun = ++latest;
    retry.hidden = true;
    status.textContent = "Loading…";
    try {
      archive ??= await Archive.open(folder);
      const message = await task(archive, () => thisRun === latest);
      if (thisRun === latest) status.textContent = message ?? "";
    } catch (error) {
      if (thisRun !== latest) return;
      archive = undefined;
      status.textContent = error instanceof Outdated ? "The site is being updated." : "The games could not be loaded.";
      retry.hidden = false;
    }
  }
  retry.addEventListener("click", run);
  return run;
}

async function fetched(address, cache) {
  const response = await fetch(address, { cache });
  if (!response.ok) throw new Error(`${address}: ${response.status}`);
  return response.json();
}

function crc32(text) {
  let sum = ~0;
  for (const byte of new TextEncoder().encode(text)) {
    sum ^= byte;
    for (let bit = 0; bit < 8; bit++) sum = (sum >>> 1) ^ (sum & 1 ? 0xedb88320 : 0);
  }
  return ~sum >>> 0;
}

const rowOf = (columns, at) => Object.fromEntries(Object.entries(columns).map(([name, values]) => [name, values[at]]));
const total = (numbers) => numbers.reduce((sum, number) => sum + number, 0);

export class Archive {
  #files = new Map();

  static async open(folder) {
    const index = await fetched(`${folder}index.json`, "no-cache");
    return Object.assign(new Archive(), { folder, index, displayNames: new Map(index.display_names) });
  }

  nameOf(player) {
    return this.displayNames.get(player) ?? player;
  }

  file(name) {
    if (!this.#files.has(name)) this.#files.set(name, this.#fetch(name));
    return this.#files.get(name);
  }

  // The build is in the address, so that a cache does not answer with an earlier one's file.
  async #fetch(name) {
    const address = `${this.folder}${name}.json?run=${encodeURIComponent(this.index.run)}`;
    for (const cache of ["default", "reload"]) {
      const file = await fetched(address, cache);
      if (file.run === this.index.run) return file;
    }
    throw new Outdated();
  }

  // The games in which a player was against a rival, or beside a partner. With neither, all its games.
  async gamesOf(player, { rival, partner } = {}) {
    const sidesByGame = async (name) => {
      const sides = new Map();
      for (const side of await this.having("player", name)) {
        const game = Math.floor(side / this.index.sides_per_game);
        sides.set(game, [...(sides.get(game) ?? []), side]);
      }
      return sides;
    };
    const [own, rivals, partners] = await Promise.all([player, rival, partner].map((name) => name && sidesByGame(name)));
    const fits = (game, side) =>
      (!rival || rivals.get(game)?.some((other) => other !== side)) && (!partner || partners.get(game)?.includes(side));
    return [...own].filter(([game, sides]) => sides.some((side) => fits(game, side))).map(([game]) => game);
  }

  // The games that have a title, map, id or status, or the sides that have a player; oldest first.
  async having(facet, key) {
    const buckets = this.index.buckets[facet];
    if (!buckets) return [];
    const { keys, sizes, gaps } = (await this.file(`${facet}-${crc32(key) % buckets}`)).lists;
    const at = keys.indexOf(key);
    if (at < 0) return [];
    const start = total(sizes.slice(0, at));
    let game = 0;
    return gaps.slice(start, start + sizes[at]).map((gap) => (game += gap));
  }

  // The games of the days from one ISO date to another. Either may be empty.
  async between(from, to) {
    const { days, starts } = await this.file("days");
    return days.flatMap((day, at) => {
      if (!day || day < from || (to && day > to)) return [];
      return Array.from({ length: (starts[at + 1] ?? this.index.games) - starts[at] }, (_, step) => starts[at] + step);
    });
  }

  // Its seats and its sides are in finishing order. A side is a list of seats.
  async game(number) {
    const { per_shard: size, names } = this.index;
    const { shard } = await this.file(`games-${Math.floor(number / size)}`);
    const at = number % size;
    const game = rowOf(shard.games, at);
    const start = total(shard.games.seats.slice(0, at));
    const sides = [];
    const seats = Array.from({ length: game.seats }, (_, offset) => {
      const seat = { player: 0, ...rowOf(shard.seats, start + offset) };
      seat.name = names[seat.player];
      seat.shown = this.nameOf(seat.name);
      if (!seat.joins_side) sides.push([]);
      sides.at(-1).push(seat);
      return seat;
    });
    return { ...game, number: number + 1, seats, sides };
  }

  // A player's picture and name, linked to its card. The build has escaped this markup.
  async link(player) {
    const size = this.index.links_per_file;
    const { links } = await this.file(`links-${Math.floor(player / size)}`);
    return Object.assign(document.createElement("template"), { innerHTML: links[player % size] }).content.firstChild;
  }
}
