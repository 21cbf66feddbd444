// The Play tab: the opponent's replies, undo, resignation and the count.

import { Task } from "./api.js";
import { $, COLOURS, html, plural, redraw, setText, stone, toast } from "./dom.js";
import * as store from "./store.js";
import { PASS, RESIGN, SWAP, amend, atEnd, currentView, isLive, known, nameOf, state } from "./store.js";

const [preparing, replying, counting] = ["prepare", "reply", "count"].map((route) => new Task(route));
const GOALS = { hex: "Black joins top and bottom, and White left and right.", havannah: "Make a ring, a bridge or a fork." };
const FACTS = { EV: "Event", RO: "Round", GN: "Name", DT: "Date", PC: "Place", RU: "Rules" };
let count = null;
let toggled = null;
let prepared = null;

const isOpponents = (colour) => state.opponent?.colour === colour;
const isAtBoard = () => state.tab === "play" && atEnd();
const isCounted = () => isAtBoard() && state.game.kind === "go" && Boolean(currentView()?.over);
const isPersonsTurn = (view) => Boolean(isAtBoard() && isLive() && view && !view.over && !isOpponents(view.to_move));
const withResult = (game, RE) => ({ ...game, info: { ...game.info, RE } });
const fixture = () => `${state.opponent?.id} ${state.game.kind} ${state.game.size}`;
const isPrepared = () => prepared === fixture();
export const isStuck = () => Boolean(replying.fault || preparing.fault);
export const thinker = () => (replying.age ? state.opponent.colour : null);

/** Adds the move that led to a view. */
function addMove(view) {
  let game = { ...state.game, moves: [...state.game.moves, view.last] };
  if (view.over && game.kind !== "go") game = withResult(game, view.winner ? `${COLOURS[view.winner][0]}+` : "0");
  Object.assign(known, { view, viewKey: store.keyOf(game) });
  amend(game);
}

function resign(colour) {
  amend(withResult(state.game, `${COLOURS[3 - colour][0]}+R`));
}

/** How long the game is once the person's last move is taken back; -1 if there is none. */
function lengthAfterUndo() {
  const { moves, info } = state.game;
  const resigned = info.RE?.endsWith("+R") && !isOpponents(info.RE[0] === "B" ? 2 : 1);
  return resigned ? moves.length : moves.findLastIndex(([colour]) => !isOpponents(colour));
}

export function undo() {
  if (!state.playing || lengthAfterUndo() < 0) return;
  amend({ ...withResult(state.game, undefined), moves: state.game.moves.slice(0, lengthAfterUndo()) });
}

/** Takes a click that is about the game itself, and says whether it did. */
export function click(point, tryMove) {
  const view = currentView();
  if (isCounted()) {
    if (isLive() && view.stones[point] && count && toggled === null) {
      toggled = point;
      counting.again();
    }
  } else if (isPersonsTurn(view)) tryMove(point, addMove);
  return isCounted() || (isAtBoard() && isLive());
}

function hearReply({ done, resigns, view }) {
  if (done) prepared = fixture();
  if (done && resigns) resign(state.opponent.colour);
  else if (done) addMove(view);
}

function hearCount(answer) {
  const corrects = toggled !== null;
  [count, toggled] = [answer, null];
  if (corrects) amend(state.game, { dead: answer.dead });
}

export function reconcile() {
  const [view, { opponent }] = [currentView(), state];
  const wantsReply = isAtBoard() && isLive() && view && !view.over && isOpponents(view.to_move);
  const request = () => ({ game: state.game, player: opponent.id, seconds: opponent.seconds });
  replying.want(wantsReply ? state.id + known.viewKey : null, request, hearReply);
  const isIdle = state.tab === "play" && isLive() && opponent && !wantsReply;
  if (view) preparing.want(isIdle && !isPrepared() ? fixture() : null, request, ({ done }) => done && (prepared = fixture()));
  const key = isCounted() ? state.id + known.viewKey : null;
  if (key !== counting.key) [count, toggled] = [null, null];
  counting.want(key, () => ({ game: state.game, dead: state.dead ?? (count && count.dead), toggle: toggled }), hearCount);
}

export function scene(view) {
  if (isCounted()) return count ? { picture: count.svg, dead: count.dead } : {};
  return { ghost: isAtBoard() && isLive() ? isPersonsTurn(view) && view.to_move : !view.over && view.to_move };
}

function lastMoveText(view) {
  if (!view.last) return GOALS[state.game.kind] ?? "Click a point to play.";
  const [colour, point] = view.last;
  const deed = { [PASS]: "passed", [RESIGN]: "resigned" }[point] ?? (point < 0 ? "swapped" : `played ${nameOf(point)}`);
  return `${COLOURS[colour]} ${deed}.`;
}

function status(view) {
  const { RE } = state.game.info;
  if (isCounted() && isLive()) {
    if (!count) return ["Counting…", "Playouts decide which stones are dead."];
    return [store.resultText(count.result), "Dead stones are faded. If that is wrong for a chain, click it."];
  }
  if (atEnd() && RE) {
    const shape = view.shape && `With a ${view.shape}, after ${plural(state.cursor, "move")}.`;
    return [store.resultText(RE), shape || `After ${plural(state.cursor, "move")}.`];
  }
  if (view.over) return [view.winner ? `${COLOURS[view.winner]} wins` : "The game is over", lastMoveText(view)];
  if (!(atEnd() && isLive())) {
    return [`${COLOURS[view.to_move]} to play`, view.last ? lastMoveText(view) : "Step through the game with the arrow keys."];
  }
  const compiling = !isPrepared() && Math.max(preparing.age, replying.age - (state.opponent?.seconds ?? 0)) > 3 ? " The opponent is loading; its first use compiles it, which can take a minute." : "";
  if (isOpponents(view.to_move)) return [`${COLOURS[view.to_move]} is thinking…`, lastMoveText(view) + compiling];
  const offer = view.last?.[1] === PASS ? " Pass too to count the game." : view.can_swap ? " You may swap." : "";
  return [state.opponent ? "Your move" : `${COLOURS[view.to_move]} to play`, lastMoveText(view) + offer + compiling];
}

function renderSheet() {
  $("#sheet").hidden = !(isCounted() && count);
  if ($("#sheet").hidden) return;
  const row = (name, points) => html("tr", {}, html("th", {}, name), ...points.map((p) => html("td", {}, p || "–")));
  const total = (side) => count.rows.reduce((sum, { points }) => sum + points[side], 0);
  $("#sheet thead th").textContent = `${count.rules} rules`;
  $("#sheet tbody").replaceChildren(...count.rows.map(({ name, points }) => row(name, points)));
  $("#sheet tfoot").replaceChildren(row("Total", [total(0), total(1)]));
}

function renderFacts() {
  const { kind, size, komi, handicap, swap, info } = state.game;
  const board = kind === "havannah" ? `Havannah, side ${size}` : `${kind === "go" ? "Go" : "Hex"}, ${size}×${size}`;
  const terms = [board, komi !== null && kind === "go" && `komi ${komi}`, handicap > 1 && `handicap ${handicap}`, swap && "swap rule"];
  const facts = [
    ["Game", terms.filter(Boolean).join(", ")],
    ...Object.entries(FACTS).map(([name, title]) => [title, info[name]]),
    ["Result", !atEnd() && info.RE && store.resultText(info.RE)],
  ].filter(([, text]) => text);
  redraw($("#facts"), facts, () => facts.flatMap(([title, text]) => [html("dt", {}, title), html("dd", {}, text)]));
}

/** Buttons are kept from one move to the next, so that a long game costs no more than a short one. */
function renderMoves() {
  const [list, moves] = [$("#moves"), store.line()];
  $("#moves-title").hidden = !moves.length;
  while (list.children.length > moves.length) list.lastChild.remove();
  moves.forEach(([colour, point], index) => {
    const button = list.children[index] ?? list.appendChild(html("button", { onclick: () => store.goTo(index + 1) }));
    redraw(button, [colour, nameOf(point)], () => [html("small", {}, index + 1), stone(colour), nameOf(point)]);
    button.classList.toggle("tried", index >= (state.branch?.from ?? Infinity));
    button.classList.toggle("current", index + 1 === state.cursor);
  });
  const current = list.children[Math.max(state.cursor - 1, 0)];
  if (current && list.scrolledFor !== `${state.cursor} ${moves.length}`) {
    list.scrolledFor = `${state.cursor} ${moves.length}`;
    list.scrollTop = current.offsetTop - list.clientHeight / 2;
  }
}

export function render(view) {
  const [title, detail] = status(view);
  setText($("#status h2"), title);
  setText($("#status p"), detail);
  const [settling, going] = [isCounted() && isLive(), atEnd() && isLive() && !view.over];
  const visible = {
    accept: settling,
    resume: settling,
    "to-review": !isLive() && state.game.moves.length > 0,
    swap: isPersonsTurn(view) && view.can_swap,
    undo: state.playing && atEnd() && !settling,
    pass: going && state.game.kind === "go",
    resign: going,
    typed: going,
  };
  for (const [id, shows] of Object.entries(visible)) $(`#${id}`).hidden = !shows;
  $("#accept").disabled = !count;
  $("#undo").disabled = lengthAfterUndo() < 0;
  $("#pass").disabled = !isPersonsTurn(view);
  const points = Object.keys(known.grid.centres);
  $("#typed input").placeholder = `Or type a move, such as ${nameOf(points[points.length >> 1])}`;
  renderSheet();
  renderFacts();
  renderMoves();
}

export function connect(play) {
  $("#undo").onclick = $("#resume").onclick = undo;
  $("#pass").onclick = () => play(PASS);
  $("#swap").onclick = () => play(SWAP);
  $("#resign").onclick = () => resign(state.opponent ? 3 - state.opponent.colour : known.view.to_move);
  $("#accept").onclick = () => amend(withResult(state.game, count.result), { dead: state.dead });
  $("#typed").onsubmit = (event) => {
    event.preventDefault();
    const word = $("#typed input").value.replace(/\s/g, "").toLowerCase();
    const point = Object.keys(known.grid.names).find((point) => nameOf(point).toLowerCase() === word);
    if (word === "resign") $("#resign").click();
    else if (point === undefined) return word && toast(`There is no point ${word} on this board.`);
    else play(Number(point));
    $("#typed input").value = "";
  };
}
