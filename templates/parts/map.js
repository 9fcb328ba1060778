// Draws a battle's pieces over the map that the build has drawn.
// `draw` comes from svg.js, which the same script imports.

const TILES_ACROSS = 24; // on a wider map, pieces grow to stay readable
const fullHealth = new Map(); // by unit
const logOf = new Map(); // by turn
let battle;
let pieces = new Map();
let shownFrame = 0;
let seats; // each with its `letter` and `name`

const onMap = (selector) => document.querySelector(`.field ${selector}`);
const colour = (seat) => `series-${(seat % 8) + 1}`;
const unitsOf = (frame) => (frame?.units ?? []).map(([id, seat, x, y, hp, kind]) => ({ id, seat, x, y, hp, kind }));

const keyOf = (unit) => `${unit.seat} ${unit.id}`;
const turnOf = ({ round, turn }) => `${round} ${turn}`;
const logged = (frame, kind) => (logOf.get(turnOf(frame)) ?? []).filter((entry) => entry.kind === kind);

function newPiece({ id, seat }) {
  const piece = draw(onMap(".units"), "g", { class: `unit ${colour(seat)}`, "data-unit": id, "data-seat": seat });
  draw(piece, "title");
  const body = draw(piece, "g", { class: "piece" });
  draw(body, "circle", { class: "hull", r: 0.27 });
  draw(body, "circle", { class: "health", r: 0.335, pathLength: 1 });
  draw(body, "text", { y: 0.12 }).textContent = seats[seat].letter;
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
    const facts = [seats[unit.seat].name, unit.kind, unit.id, unit.hp != null && `${unit.hp} hp`];
    piece.style.translate = `${unit.x}px ${unit.y}px`;
    piece.querySelector(".health").setAttribute("stroke-dasharray", health < 1 ? `${health} 1` : "none");
    piece.querySelector("title").textContent = facts.filter(Boolean).join(", ");
    next.set(key, piece);
  }
  for (const [key, piece] of pieces) if (next.get(key) !== piece) piece.remove();
  pieces = next;
}

function drawObjectives(frame) {
  document.querySelectorAll(".objective").forEach((node, index) => {
    const seat = frame.owners[index];
    const held = seat !== null;
    node.setAttribute("class", held ? `objective ${colour(seat)}` : "objective");
    node.querySelector("text").textContent = held ? seats[seat].letter : "";
    node.querySelector("title").textContent = `${node.dataset.objective}: ${held ? seats[seat].name : "neutral"}`;
  });
}

// Seats may share ids. A replay that does not say whose a shot was leaves that to the log.
function shotsOf(frame, units) {
  const withId = new Map(units.map((unit) => [unit.id, []]));
  for (const unit of units) withId.get(unit.id).push(unit);
  const attacks = logged(frame, "attack").map((entry) => [entry.seat, entry.target_seat]);
  return (frame.shots ?? []).flatMap((ids, index, all) => {
    const [shooters, targets] = ids.map((id) => withId.get(id) ?? []);
    const pairs = shooters.flatMap((from) => targets.map((to) => [from, to]));
    const stated = frame.shot_seats?.[index];
    if (!stated && pairs.length < 2) return pairs;
    const between = stated ? [stated] : attacks;
    const fitting = pairs.filter(([from, to]) => between.some(([a, b]) => a === from.seat && b === to.seat));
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
    const ofSeat = kills.filter((kill) => kill.target_seat === unit.seat);
    if (ofSeat.some((kill) => kill.target === unit.id)) return true;
    return !alive.has(keyOf(unit)) && (targets.has(unit) || ofSeat.some((kill) => kill.target === undefined));
  });
}

// A destroyed unit is marked where it last stood, or at the corner if a unit is there now.
function drawFighting(frame, previous) {
  const [lines, crosses] = [".shots", ".losses"].map(onMap);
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
    draw(cross, "title").textContent = `${seats[seat].name}, ${id}, destroyed`;
    draw(cross, "circle", { r: 0.3 });
    draw(cross, "path", { d: "M-.14-.14l.28.28m0-.28l-.28.28" });
  }
}

// The most that a unit ever has. One that is hit as it first appears goes by others of its kind.
function findFullHealth() {
  const ofKind = new Map();
  for (const { kind, hp } of battle.frames.flatMap(unitsOf)) ofKind.set(kind, Math.max(hp ?? 0, ofKind.get(kind) ?? 0));
  for (const frame of battle.frames) {
    const hit = new Set(frame.shots?.map(([, target]) => target));
    for (const unit of unitsOf(frame)) {
      const key = `${keyOf(unit)} ${unit.kind}`;
      const known = fullHealth.get(key) ?? (hit.has(unit.id) ? ofKind.get(unit.kind) : 0);
      fullHealth.set(key, Math.max(unit.hp ?? 0, known));
    }
  }
}

export function startMap(players) {
  seats = players;
  battle = JSON.parse(document.querySelector("#battle").textContent);
  for (const entry of battle.log) {
    if (!logOf.has(turnOf(entry))) logOf.set(turnOf(entry), []);
    logOf.get(turnOf(entry)).push(entry);
  }
  findFullHealth();
  const across = Math.max(battle.map.width, battle.map.height);
  document.querySelector(".field").style.setProperty("--piece", Math.max(1, across / TILES_ACROSS));
}

export function drawFrame(index) {
  const frame = battle.frames[index];
  const inRound = (other) => (battle.frames[other]?.round === frame.round ? battle.frames[other] : null);
  drawUnits(frame, Math.abs(index - shownFrame) === 1 && inRound(shownFrame));
  drawObjectives(frame);
  drawFighting(frame, inRound(index - 1));
  shownFrame = index;
}

// The frame that `?round=2&turn=7` names, or the first one after it.
export function frameIn(query) {
  const round = Number(query.get("round") ?? battle.frames[0].round);
  const turn = Number(query.get("turn"));
  const index = battle.frames.findIndex((frame) => !((frame.round - round || frame.turn - turn) < 0));
  return index < 0 ? battle.frames.length - 1 : index;
}
