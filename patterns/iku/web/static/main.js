// Joins the parts. Every change to the state leads to `update`, which asks for what is now missing and redraws.

import * as analyse from "./analyse.js";
import { Task, ask } from "./api.js";
import { drawBoard, pointer, stoneAt } from "./board.js";
import { $, COLOURS, plural, setText, toast } from "./dom.js";
import * as play from "./play.js";
import * as records from "./records.js";
import * as review from "./review.js";
import { openSetup, startGame } from "./setup.js";
import * as store from "./store.js";
import { atEnd, currentView, goTo, isLive, keyOf, known, shown, state } from "./store.js";

const TABS = { play, analyse, review };
const grids = new Map();
let [isLoading, loadFault] = [false, null];

/** One request at a time, so that a held arrow key skips positions instead of queueing them. */
async function loadView() {
  const [game, name] = [shown(), `${state.game.kind} ${state.game.size}`];
  [isLoading, loadFault] = [true, null];
  try {
    if (!grids.has(name)) grids.set(name, { kind: game.kind, ...(await ask("grid", { kind: game.kind, size: game.size })) });
    const view = await ask("position", { game });
    if (!currentView()) Object.assign(known, { view, viewKey: keyOf(game), grid: grids.get(name) });
    isLoading = false;
    update();
  } catch (fault) {
    [isLoading, loadFault] = [false, fault.message];
    render();
  }
}

function update() {
  if (!currentView() && !isLoading) loadView();
  for (const tab of Object.values(TABS)) tab.reconcile();
  render();
}

function renderSeats(view) {
  const { info } = state.game;
  for (const [colour, name, rank] of [[1, info.PB, info.BR], [2, info.PW, info.WR]]) {
    const [seat, isYou] = [$(`#seat-${colour}`), state.opponent?.colour === 3 - colour];
    const captures = view.prisoners?.[colour - 1];
    const side = { 1: "top to bottom", 2: "left to right" }[colour];
    const detail = [rank, captures !== undefined ? plural(captures, "capture") : state.game.kind === "hex" ? side : COLOURS[colour]];
    setText(seat.querySelector("b"), (seat.title = isYou ? "You" : (name ?? COLOURS[colour])));
    setText(seat.querySelector("small"), detail.filter(Boolean).join(" · "));
    seat.classList.toggle("turn", view.to_move === colour && !view.over && !(atEnd() && info.RE));
    seat.classList.toggle("thinking", play.thinker() === colour);
  }
  document.title = `${info.PB ?? "Black"} – ${info.PW ?? "White"} · iku`;
}

function renderNavigation(view) {
  const [length, { cursor, branch }] = [store.line().length, state];
  Object.assign($("#slider"), { max: length, value: cursor });
  setText($("#number"), `${cursor} / ${length}`);
  $("#first").disabled = $("#back").disabled = cursor === 0;
  $("#last").disabled = $("#forward").disabled = cursor === length;
  $("#elsewhere").hidden = atEnd() && ((isLive() && !play.isStuck()) || view.over);
  setText($("#elsewhere span"), branch ? `A variation after move ${branch.from}` : "");
  $("#return").hidden = atEnd() || (!branch && !isLive());
  $("#play-on").disabled = view.over;
}

/** The stones of a variation carry their numbers, except where the search's own figures need the room. */
function variationMarks(view) {
  if (!state.branch || state.tab === "analyse") return undefined;
  const moves = store.line().slice(state.branch.from, state.cursor);
  const stands = ([colour, point], index) => view.stones[point] === colour && moves.findLastIndex(([, p]) => p === point) === index;
  return [[moves, known.viewKey], () => moves.flatMap((move, index) => (stands(move, index) ? stoneAt(move[1], move[0], index + 1) : []))];
}

function render() {
  const fault = loadFault ?? Task.all.find((task) => task.fault)?.fault;
  $("#trouble").hidden = !fault;
  setText($("#trouble span"), fault ?? "");
  document.body.setAttribute("aria-busy", !currentView() || Boolean(play.thinker()));
  const { view, grid } = known;
  if (!view) return;
  for (const button of $("#tabs").children) {
    button.setAttribute("aria-selected", button.dataset.tab === state.tab);
    $(`#${button.dataset.tab}`).hidden = button.dataset.tab !== state.tab;
  }
  renderNavigation(view);
  if (!currentView()) return drawBoard(grid, view, { style: $("#board").dataset.style });
  drawBoard(grid, view, { marks: variationMarks(view), ...TABS[state.tab].scene(view) });
  renderSeats(view);
  TABS[state.tab].render(view);
}

/** Asks whether a move is legal, and hands on the view after it unless the board has changed meanwhile. */
async function tryMove(point, take) {
  const before = state.id + keyOf(shown());
  const view = await ask("position", { game: shown(), play: point }).catch((fault) => toast(fault.message));
  if (view && before === state.id + keyOf(shown())) take(view);
}

function playAt(point) {
  const view = currentView();
  if (!view || play.click(point, (where, take) => view.stones[where] || tryMove(where, take)) || view.stones[point]) return;
  const root = analyse.rootAfter(point);
  tryMove(point, (next) => {
    const game = shown();
    Object.assign(known, { view: next, viewKey: keyOf({ ...game, moves: [...game.moves, next.last] }) });
    store.tryOut(next.last, root);
  });
}

function backToGame() {
  store.goToGame(isLive() ? state.game.moves.length : (state.branch?.from ?? state.cursor));
}

function openTab(tab) {
  const end = state.game.moves.length;
  store.change(tab === "play" && isLive() ? { tab, branch: null, cursor: end, root: end } : { tab, root: state.cursor });
}

const KEYS = {
  ArrowLeft: () => goTo(state.cursor - 1),
  ArrowRight: () => goTo(state.cursor + 1),
  PageUp: () => goTo(state.cursor - 10),
  PageDown: () => goTo(state.cursor + 10),
  Home: () => goTo(0),
  End: () => goTo(Infinity),
  Escape: backToGame,
  u: play.undo,
  p: () => openTab("play"),
  a: () => openTab("analyse"),
  r: () => openTab("review"),
  m: review.nextFinding,
  n: () => openSetup(false),
  o: () => $("#file").click(),
  "?": () => $("#keys").showModal(),
};

function onKey(event) {
  const isTyping = event.target.matches("select, input:not([type=range], [type=checkbox])");
  if (event.ctrlKey || event.metaKey || event.altKey || isTyping || $("dialog[open]")) return;
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  let action = KEYS[key];
  if (state.tab === "analyse") {
    const style = Object.keys(known.offer.styles)[key - 1];
    if (style) action = () => analyse.restyle({ style });
    if (key === " " && !event.target.matches("button, input")) action = analyse.togglePause;
  }
  if (!action) return;
  event.preventDefault();
  action();
}

let wheeled = 0;
function onWheel(event) {
  // Where the page itself scrolls, or is being zoomed, the wheel keeps that job.
  if (event.ctrlKey || document.documentElement.scrollHeight > innerHeight + 1) return;
  event.preventDefault();
  wheeled += event.deltaMode ? 50 * event.deltaY : event.deltaY;
  if (Math.abs(wheeled) < 50) return;
  goTo(state.cursor + Math.sign(wheeled));
  wheeled = 0;
}

function connect() {
  Object.assign(store.hooks, { update, render });
  Task.onchange = render;
  pointer.onclick = playAt;
  for (const part of [...Object.values(TABS), records]) part.connect(playAt);
  for (const [id, key] of Object.entries({ first: "Home", back: "ArrowLeft", forward: "ArrowRight", last: "End" })) {
    $(`#${id}`).onclick = KEYS[key];
  }
  for (const button of $("#tabs").children) button.onclick = () => openTab(button.dataset.tab);
  for (const button of document.querySelectorAll("[data-close]")) button.onclick = () => button.closest("dialog").close();
  $("#slider").oninput = ({ target }) => goTo(Number(target.value));
  $("#new").onclick = KEYS.n;
  $("#help").onclick = KEYS["?"];
  $("#return").onclick = backToGame;
  $("#play-on").onclick = () => openSetup(true);
  $("#to-review").onclick = () => {
    openTab("review");
    review.startUnlessDone();
  };
  $("#retry").onclick = () => {
    for (const task of Task.all) if (task.fault) task.again();
    update();
  };
  $("#board").addEventListener("wheel", onWheel, { passive: false });
  document.onkeydown = onKey;
  // A button that the mouse has pressed gives the keys back to the board, also once a dialog that it opens has closed.
  document.addEventListener("click", (event) => event.detail && event.target.closest("button")?.blur(), { capture: true });
}

async function start() {
  known.offer = await ask("offer");
  connect();
  const [own, latest] = [store.read("sessionStorage", "state"), store.shelf()[0]];
  if (own) store.change(own);
  else if (latest) store.takeUp(latest);
  else await startGame();
}

start().catch((fault) => {
  $("#trouble").hidden = false;
  $("#trouble span").textContent = fault.message;
  $("#retry").onclick = () => location.reload();
});
