// Plays a replay over the map that the build has drawn. Players' text is only ever set as text.
const TURN_MS = 800;
const TILES_ACROSS = 24; // on a wider map, pieces grow to stay readable

const section = document.querySelector("#playback");
const find = (selector) => section.querySelector(selector);
const [field, slider, speed, playButton, clock] = [".field", "input", "select", ".play", ".clock"].map(find);
const badges = [...section.querySelectorAll("tbody .seat")];
const letters = badges.map((badge) => badge.textContent);
const names = badges.map((badge) => badge.nextElementSibling.textContent);
const colour = (seat) => `series-${(seat % 8) + 1}`;
const order = (a, b) => a.round - b.round || a.turn - b.turn;

const fullHealth = new Map(); // by unit
const logOf = new Map(); // by turn
let replay;
let pieces = new Map();
let at = 0;
let timer = null;

function draw(parent, tag, attributes = {}) {
  const node = document.createElementNS(field.namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  return parent.appendChild(node);
}

const unitsOf = (frame) => (frame?.units ?? []).map(([id, seat, x, y, hp, kind]) => ({ id, seat, x, y, hp, kind }));

const keyOf = (unit) => `${unit.seat} ${unit.id}`;
const turnOf = ({ round, turn }) => `${round} ${turn}`;
const logged = (frame, kind) => (logOf.get(turnOf(frame)) ?? []).filter((entry) => entry.kind === kind);

function newPiece({ id, seat }) {
  const piece = draw(find(".units"), "g", { class: `unit ${colour(seat)}`, "data-unit": id, "data-seat": seat });
  draw(piece, "title");
  const body = draw(piece, "g", { class: "piece" });
  draw(body, "circle", { class: "hull", r: 0.27 });
  draw(body, "circle", { class: "health", r: 0.335, pathLength: 1 });
  draw(body, "text", { y: 0.12 }).textContent = letters[seat];
  return piece;
}

function drawUnits(frame, glide) {
  const earlier = glide ? pieces : new Map();
  const next = new Map();
  for (const unit of unitsOf(frame)) {
    let key = keyOf(unit);
    while (next.has(key)) key += "+";
    const piece = earlier.get(key) ?? newPiece(unit);
    const health = unit.hp > 0 ? unit.hp / fullHealth.get(`${keyOf(unit)} ${unit.kind}`) : 0;
    const facts = [names[unit.seat], unit.kind, unit.id, unit.hp != null && `${unit.hp} hp`];
    piece.style.translate = `${unit.x}px ${unit.y}px`;
    piece.querySelector(".health").setAttribute("stroke-dasharray", health < 1 ? `${health} 1` : "none");
    piece.querySelector("title").textContent = facts.filter(Boolean).join(", ");
    next.set(key, piece);
  }
  for (const [key, piece] of pieces) if (next.get(key) !== piece) piece.remove();
  pieces = next;
}

function drawObjectives(frame) {
  section.querySelectorAll(".objective").forEach((node, index) => {
    const seat = frame.owners[index];
    const held = seat !== null;
    node.setAttribute("class", held ? `objective ${colour(seat)}` : "objective");
    node.querySelector("text").textContent = held ? letters[seat] : "";
    node.querySelector("title").textContent = `${node.dataset.objective}: ${held ? names[seat] : "neutral"}`;
  });
}

// Seats may share ids. A replay that does not say whose a shot was leaves that to the log.
function shotsOf(frame, units) {
  const withId = Map.groupBy(units, (unit) => unit.id);
  const attacks = logged(frame, "attack").map((entry) => [entry.seat, entry.target_seat]);
  return (frame.shots ?? []).flatMap((ids, index, all) => {
    const [shooters, targets] = ids.map((id) => withId.get(id) ?? []);
    const pairs = shooters.flatMap((from) => targets.map((to) => [from, to]));
    const stated = frame.shot_seats?.[index];
    if (!stated && pairs.length < 2) return pairs;
    const seats = stated ? [stated] : attacks;
    const fitting = pairs.filter(([from, to]) => seats.some(([a, b]) => a === from.seat && b === to.seat));
    const alike = all.filter(([from, to]) => from === ids[0] && to === ids[1]);
    return fitting.length <= alike.length ? fitting : [];
  });
}

// The units that the log names as destroyed, and those that vanished under fire or in an unnamed kill.
function lossesOf(frame, units, shots) {
  const alive = new Set(unitsOf(frame).map(keyOf));
  const kills = logged(frame, "kill");
  const targets = new Set(shots.map(([, to]) => to));
  return units.filter((unit) => {
    const own = kills.filter((kill) => kill.target_seat === unit.seat);
    if (own.some((kill) => kill.target === unit.id)) return true;
    return !alive.has(keyOf(unit)) && (targets.has(unit) || own.some((kill) => kill.target === undefined));
  });
}

// A destroyed unit is marked where it last stood, or at the corner if a unit is there now.
function drawFighting(frame, previous) {
  const [lines, crosses] = [".shots", ".losses"].map(find);
  const units = [...new Map([previous, frame].flatMap(unitsOf).map((unit) => [keyOf(unit), unit])).values()];
  const shots = shotsOf(frame, units);
  lines.replaceChildren();
  crosses.replaceChildren();
  for (const [from, to] of shots) draw(lines, "line", { class: colour(from.seat), x1: from.x, y1: from.y, x2: to.x, y2: to.y });
  const standing = unitsOf(frame);
  for (const { id, seat, x, y } of lossesOf(frame, units, shots)) {
    const crowded = standing.some((unit) => Math.hypot(unit.x - x, unit.y - y) < 0.5);
    const piece = draw(draw(crosses, "g", { transform: `translate(${x} ${y})` }), "g", { class: "piece" });
    const cross = draw(piece, "g", { class: `loss ${colour(seat)}${crowded ? " crowded" : ""}` });
    draw(cross, "title").textContent = `${names[seat]}, ${id}, destroyed`;
    draw(cross, "circle", { r: 0.3 });
    draw(cross, "path", { d: "M-.14-.14l.28.28m0-.28l-.28.28" });
  }
}

function describe(frame) {
  const rounds = replay.frames[0].round !== replay.frames.at(-1).round;
  clock.textContent = rounds ? `Round ${frame.round}, turn ${frame.turn}` : `Turn ${frame.turn}`;
  slider.setAttribute("aria-valuetext", clock.textContent);
  for (const cell of section.querySelectorAll("[data-series]")) {
    cell.textContent = replay.series[cell.dataset.series][cell.dataset.seat][at].toLocaleString("en");
  }
  const lines = document.querySelectorAll(`[data-round="${frame.round}"][data-turn="${frame.turn}"] li`);
  find(".happenings ul").replaceChildren(...[...lines].map((line) => line.cloneNode(true)));
}

function show(index) {
  const before = at;
  at = Math.min(Math.max(index, 0), replay.frames.length - 1);
  const frame = replay.frames[at];
  const inRound = (other) => (replay.frames[other]?.round === frame.round ? replay.frames[other] : null);
  slider.value = at;
  field.style.setProperty("--pace", `${(0.45 * TURN_MS) / speed.value}ms`);
  drawUnits(frame, Math.abs(at - before) === 1 && inRound(before));
  drawObjectives(frame);
  drawFighting(frame, inRound(at - 1));
  describe(frame);
}

// Browsers limit how often the address may change, so it is updated only when playback stops.
function remember() {
  const address = new URL(location);
  for (const key of ["round", "turn"]) address.searchParams.set(key, replay.frames[at][key]);
  address.hash = section.id;
  history.replaceState(null, "", address);
}

function setPlaying(playing) {
  clearInterval(timer);
  timer = playing ? setInterval(advance, TURN_MS / speed.value) : null;
  playButton.textContent = playing ? "Pause" : "Play";
  clock.setAttribute("aria-live", playing ? "off" : "polite");
}

function advance() {
  show(at + 1);
  if (at === replay.frames.length - 1) restAt(at);
}

function restAt(index) {
  setPlaying(false);
  if (index !== at) show(index);
  remember();
}

function toggle() {
  if (timer) return restAt(at);
  setPlaying(true);
  if (at === replay.frames.length - 1) show(0);
  else advance();
}

// The frame that an address names, or the first one after it.
function frameIn(address) {
  const query = new URL(address).searchParams;
  const wanted = { round: Number(query.get("round") ?? replay.frames[0].round), turn: Number(query.get("turn")) };
  const index = replay.frames.findIndex((frame) => !(order(frame, wanted) < 0));
  return index < 0 ? replay.frames.length - 1 : index;
}

function onKey(event) {
  if (event.altKey || event.ctrlKey || event.metaKey || event.target.closest("select, .happenings")) return;
  const target = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: Infinity }[event.key];
  if (target !== undefined) restAt(target);
  else if (event.key === " " && !event.target.closest("button")) toggle();
  else return;
  event.preventDefault();
}

// The most that a unit ever has. One that is hit as it first appears goes by others of its kind.
function findFullHealth() {
  const ofKind = new Map();
  for (const { kind, hp } of replay.frames.flatMap(unitsOf)) ofKind.set(kind, Math.max(hp ?? 0, ofKind.get(kind) ?? 0));
  for (const frame of replay.frames) {
    const hit = new Set(frame.shots?.map(([, target]) => target));
    for (const unit of unitsOf(frame)) {
      const key = `${keyOf(unit)} ${unit.kind}`;
      const known = fullHealth.get(key) ?? (hit.has(unit.id) ? ofKind.get(unit.kind) : 0);
      fullHealth.set(key, Math.max(unit.hp ?? 0, known));
    }
  }
}

function start() {
  draw(find(".units").parentNode, "g", { class: "losses" });
  for (const entry of replay.log ?? []) {
    if (!logOf.has(turnOf(entry))) logOf.set(turnOf(entry), []);
    logOf.get(turnOf(entry)).push(entry);
  }
  findFullHealth();
  field.style.setProperty("--piece", Math.max(1, Math.max(replay.map.width, replay.map.height) / TILES_ACROSS));
  playButton.addEventListener("click", toggle);
  speed.addEventListener("change", () => setPlaying(timer !== null));
  slider.addEventListener("input", () => {
    setPlaying(false);
    show(slider.valueAsNumber);
  });
  slider.addEventListener("change", remember);
  section.addEventListener("keydown", onKey);
  document.addEventListener("click", (event) => {
    const step = event.target.closest("#playback [data-step]");
    const link = event.target.closest(".rounds a.turn");
    if (step) restAt(at + Number(step.dataset.step));
    if (link && !event.ctrlKey && !event.metaKey && !event.shiftKey) {
      event.preventDefault();
      restAt(frameIn(link.href));
      section.scrollIntoView();
      field.focus({ preventScroll: true });
    }
  });
  show(frameIn(location));
}

async function load() {
  try {
    replay = await (await fetch(section.dataset.replay)).json();
  } catch {
    clock.textContent = "The replay could not be loaded.";
    const retry = Object.assign(document.createElement("button"), { className: "retry", textContent: "Try again" });
    retry.addEventListener("click", () => {
      retry.remove();
      load();
    });
    clock.after(retry);
    return;
  }
  start();
}

load();
