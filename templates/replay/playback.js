// Steps through a replay. The page already holds every step and board, as text or as an image.
import { draw } from "../parts/svg.js";
import { drawChess } from "../parts/chess.js";
import { drawFrame, frameIn, startMap } from "../parts/map.js";

const STEP_MS = 1000;

function startPlayback(section) {
  const find = (selector) => section.querySelector(selector);
  const [list, slider, speed, playButton, clock] = [".steps", "[type=range]", ".speed", ".play", ".clock"].map(find);
  const [stage, follow, hidePrivate] = [".position", ".follow", ".hide-private"].map(find);
  const steps = [...list.children];
  const rows = [...section.querySelectorAll(".players tbody tr")];
  let shown = steps; // those that the filters leave
  let at = 0; // an index into `steps`
  let timer = null;
  let unfolded = null; // the reasoning that was opened for the current step
  let drawn = null; // the board that is on the stage

  // The last that `read` finds, in the steps up to and including `index`.
  function latest(index, read) {
    for (; index >= 0; index--) {
      const isKeptSecret = steps[index].hidden && "to" in steps[index].dataset;
      const found = !isKeptSecret && read(steps[index]);
      if (found) return [found, index];
    }
    return [];
  }

  function drawBoard() {
    const boardOf = (step) => step.querySelector(":scope > .board");
    const [found, index] = latest(at, boardOf);
    const board = found ?? find(".steps > :not([hidden][data-to]) > .board");
    if (!board) return stage?.replaceChildren();
    if (board === drawn) return;
    drawn = board;
    if (board.dataset.frame) return drawFrame(Number(board.dataset.frame));
    stage.replaceChildren();
    if (!board.dataset.fen) return stage.append(board.cloneNode(true));
    const [before] = latest(index - 1, boardOf);
    drawChess(stage, board.dataset.fen, before?.dataset.fen, rows[follow.value]?.dataset.seat === "black");
  }

  // One size of letter for the whole game, at which its largest text board fits the stage.
  function fitTextBoards() {
    let [columns, lines] = [1, 1];
    for (const board of list.querySelectorAll("pre.board:not([data-fen])")) {
      const text = board.textContent.split("\n");
      lines = Math.max(lines, text.length);
      for (const line of text) columns = Math.max(columns, line.length);
    }
    const fitting = Math.min((stage.offsetWidth - 40) / (0.61 * columns), (stage.offsetHeight - 30) / (1.25 * lines));
    stage.style.setProperty("--letters", `${Math.min(Math.max(fitting, 10), 32)}px`);
  }

  function drawScores() {
    rows.forEach((row, seat) => {
      const cell = row.querySelector(".n");
      const scoreOf = (step) => step.dataset.scores?.split("|")[seat];
      if (cell) cell.textContent = latest(at, scoreOf)[0] ?? "–";
    });
    const chart = find("[data-first]");
    if (!chart) return;
    const { first, last } = chart.dataset;
    const x = `${100 * Math.min(Math.max((at + 1 - first) / (last - first), 0), 1)}%`;
    chart.querySelector(".guide")?.remove();
    draw(chart.querySelector("svg"), "line", { class: "guide", x1: x, x2: x, y1: 0, y2: "100%" });
  }

  // With `reveal`, the step's reasoning is unfolded, and the list scrolls to it.
  function show(step, reveal = true) {
    steps[at].removeAttribute("aria-current");
    at = steps.indexOf(step);
    step.setAttribute("aria-current", "step");
    const turn = latest(at, (one) => one.querySelector(":scope > .turn")?.textContent)[0];
    clock.textContent = [`Step ${at + 1} of ${steps.length}`, turn].filter(Boolean).join(" · ");
    slider.value = shown.indexOf(step);
    slider.setAttribute("aria-valuetext", clock.textContent);
    section.style.setProperty("--pace", `${(0.45 * STEP_MS) / speed.value}ms`);
    drawBoard();
    drawScores();
    if (!reveal) return;
    if (unfolded) unfolded.open = false;
    unfolded = step.querySelector(".thought:not([open])");
    if (unfolded) unfolded.open = true;
    // The step before stays in view, if both fit.
    const spare = Math.max(list.clientHeight - step.offsetHeight, 0);
    list.scrollTop = step.offsetTop - Math.min(spare, list.clientHeight / 4);
  }

  const stepAt = (position) => shown[Math.min(Math.max(position, 0), shown.length - 1)];
  const stepBy = (count) => stepAt(shown.indexOf(steps[at]) + count);

  function setPlaying(playing) {
    clearInterval(timer);
    timer = playing ? setInterval(advance, STEP_MS / speed.value) : null;
    playButton.textContent = playing ? "Pause" : "Play";
    clock.setAttribute("aria-live", playing ? "off" : "polite");
  }

  // Browsers limit how often the address may change, so it is updated only when playback stops.
  function restAt(step, reveal) {
    setPlaying(false);
    show(step, reveal);
    history.replaceState(null, "", `${location.pathname}#${step.id}`);
  }

  function advance() {
    const next = stepBy(1);
    if (next === shown.at(-1)) restAt(next);
    else show(next);
  }

  function toggle() {
    if (timer) return restAt(steps[at], false);
    setPlaying(true);
    if (steps[at] === shown.at(-1)) show(shown[0]);
    else advance();
  }

  // To follow a player is to see its own steps, those addressed to it, and the game's public ones.
  function passes(step) {
    const { by, to } = step.dataset;
    if (hidePrivate?.checked && step.classList.contains("private")) return false;
    if (!follow.value || by === follow.value) return true;
    return to === undefined ? by === undefined : to.split(" ").includes(follow.value);
  }

  function filter() {
    const passing = steps.filter(passes);
    // The controls need some step to stand on.
    shown = passing.length ? passing : [steps[at]];
    const kept = new Set(passing);
    for (const step of steps) step.hidden = !kept.has(step);
    list.classList.toggle("public", Boolean(hidePrivate?.checked));
    slider.max = shown.length - 1;
    drawn = null;
    show(steps.slice(at).find((step) => kept.has(step)) ?? shown.at(-1));
  }

  function onKey(event) {
    if (event.altKey || event.ctrlKey || event.metaKey || event.target.closest("select")) return;
    const count = { ArrowLeft: -1, ArrowRight: 1, Home: -Infinity, End: Infinity }[event.key];
    if (count) restAt(stepBy(count));
    else if (event.key === " " && !event.target.closest("button, summary, [type=checkbox]")) toggle();
    else return;
    event.preventDefault();
  }

  function onClick(event) {
    const button = event.target.closest("[data-by-steps]");
    const step = event.target.closest(".steps > li");
    if (button) restAt(stepBy(Number(button.dataset.bySteps)));
    if (!step || event.ctrlKey || event.metaKey || event.shiftKey) return;
    if (event.target.closest("a.number")) event.preventDefault();
    restAt(step, false);
  }

  function openLinkedStep() {
    const query = new URLSearchParams(location.search);
    let step = steps.find((one) => `#${one.id}` === location.hash);
    if (!step && query.has("turn") && find(".field")) step = find(`[data-frame="${frameIn(query)}"]`).parentNode;
    if (!step) return;
    if (step.hidden) {
      follow.value = "";
      if (hidePrivate) hidePrivate.checked = false;
      filter();
    }
    show(step);
    section.scrollIntoView();
    section.focus({ preventScroll: true });
  }

  if (find(".field")) {
    startMap(rows.map((row) => ({ letter: row.querySelector(".seat").textContent, name: row.querySelector("bdi").textContent })));
  }
  if (stage) new ResizeObserver(fitTextBoards).observe(stage);
  playButton.addEventListener("click", toggle);
  speed.addEventListener("change", () => setPlaying(timer !== null));
  slider.addEventListener("input", () => {
    setPlaying(false);
    show(stepAt(slider.valueAsNumber));
  });
  slider.addEventListener("change", () => restAt(steps[at], false));
  follow.addEventListener("change", filter);
  hidePrivate?.addEventListener("change", filter);
  section.addEventListener("keydown", onKey);
  section.addEventListener("click", onClick);
  addEventListener("hashchange", openLinkedStep);
  filter();
  openLinkedStep();
  // The browser scrolls to the step's anchor until the page has loaded, which would hide the board.
  if (document.readyState !== "complete") addEventListener("load", () => requestAnimationFrame(openLinkedStep));
}

// The engine's page is never a file of the site. It runs in a frame that has no origin.
function startOwnViewer(section) {
  const button = section.querySelector("button");
  button.addEventListener("click", async () => {
    try {
      const { viewer } = await (await fetch(section.dataset.replay)).json();
      const frame = Object.assign(document.createElement("iframe"), { title: "The engine’s own viewer" });
      frame.setAttribute("sandbox", "allow-scripts");
      frame.srcdoc = viewer;
      button.parentNode.replaceWith(frame);
    } catch {
      button.textContent = "It could not be loaded. Try again";
    }
  });
}

const [playback, ownViewer] = ["#playback", "#own-viewer"].map((selector) => document.querySelector(selector));
if (playback) startPlayback(playback);
if (ownViewer) startOwnViewer(ownViewer);
