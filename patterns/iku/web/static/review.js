// The Review tab: the course of the game, its costliest and most surprising moves, and what was better.

import { Task } from "./api.js";
import { at, disc, label } from "./board.js";
import { $, COLOURS, durations, html, offerOptions, percent, redraw, save, setText, signed, stone, svg } from "./dom.js";
import * as store from "./store.js";
import { hooks, keyOf, known, nameOf, prefer, settings, state } from "./store.js";

const reviewing = new Task("review");
const INSTANT = "pro";
const USUAL_SECONDS = 120;
const [WIDTH, HEIGHT] = [360, 140];
/** The latest review, as the server sent it, with the `subject` that it is of. */
let result = store.read("sessionStorage", "review");
/** The reviews still to be made of one subject. A search's is preceded by an instant one, to read in the meantime. */
let order = null;
let progress = 0;

const subject = () => JSON.stringify([keyOf(state.game), state.game.info]);
const findings = () => (result?.subject === subject() ? result.review : null);
const reviewers = () => known.offer.players.filter((p) => p.roles.includes("reviews") && p.kinds.includes(state.game.kind));
const reviewer = () => reviewers().find(({ id }) => id === settings.reviewer) ?? reviewers()[0];
const colourOf = (move) => (move.colour === "B" ? 1 : 2);
const mistakeAt = (number) => findings().mistakes.find((mistake) => mistake.number === number);
const cost = ({ loss, win_loss }) => (loss === null ? `${percent(win_loss, 0)} of win rate` : `${loss.toFixed(1)} points`);
/** The move of the game that the board shows, or that its variation replaces. */
const moveShown = () => findings()?.moves[state.branch ? state.branch.from : state.cursor - 1];

function chance(share) {
  if (share >= 0.001) return percent(share, share < 0.0995 ? 1 : 0);
  return `1 in ${Number((1 / Math.max(share, 1e-12)).toPrecision(2)).toLocaleString("en")}`;
}

function start() {
  const { id, timed } = reviewer();
  const players = timed && state.game.kind === "go" && !findings() ? [INSTANT, id] : [id];
  order = { subject: subject(), players, seconds: Number($("#review-seconds").value), at: performance.now(), stops: false };
  progress = 0;
  hooks.update();
}

export function startUnlessDone() {
  if (!findings() && !order) start();
}

function hear(answer) {
  progress = answer.progress;
  if (!answer.done) return;
  const isFirst = !findings();
  result = { ...answer, subject: order.subject };
  store.write("sessionStorage", "review", result);
  order.players.shift();
  progress = 0;
  if (!order.players.length || order.stops) order = null;
  const { mistakes, surprising } = result.review;
  const start = mistakes[0]?.number ?? surprising[0];
  if (isFirst && start && state.tab === "review" && store.atEnd()) store.goToGame(start);
  else hooks.update();
}

export function reconcile() {
  if (order && order.subject !== subject()) order = null;
  const fields = () => ({ game: state.game, player: order.players[0], seconds: order.seconds, pause: order.stops });
  reviewing.want(order && `${order.at} ${order.players.length}`, fields, hear);
}

function marksOf(move, view) {
  const [mistake, isFree] = [mistakeAt(move.number), (point) => point >= 0 && !view.stones[point]];
  const better = mistake?.line[0];
  const likely = move.likely.filter(({ point }) => isFree(point) && point !== better);
  return [
    ...likely.map(({ point, probability }) => at(point, {}, disc(0.92, "likely"), label(percent(probability, 0)))),
    ...(isFree(better) ? [at(better, {}, disc(0.95, "better"), label("✓"))] : []),
    ...(mistake && move.point >= 0 ? [at(move.point, {}, disc(1.06, "costly"))] : []),
  ];
}

export function scene(view) {
  const [move, ghost] = [moveShown(), !view.over && view.to_move];
  if (!move || state.branch) return { ghost };
  return { ghost, marks: [[result.review.judge, move, mistakeAt(move.number), known.viewKey], () => marksOf(move, view)] };
}

/** White fills the graph from the top as far as its win rate, over a row of bars for surprise. */
function graphOf({ moves, mistakes, judge, predictor }) {
  const x = (number) => ((WIDTH * number) / moves.length).toFixed(1);
  const floor = judge ? (predictor ? 104 : HEIGHT) : 0;
  const shapes = [];
  const judged = moves.filter((move) => move.win_rate !== null);
  if (judged.length) {
    const y = (move) => (4 + (floor - 8) * (1 - move.win_rate)).toFixed(1);
    const trace = `M0 ${y(judged[0])}${judged.map((move) => `L${x(move.number)} ${y(move)}`).join("")}`;
    const flagged = judged.filter((move) => mistakes.some(({ number }) => number === move.number));
    shapes.push(
      svg("path", { class: "white", d: `${trace}V0H0Z` }),
      svg("path", { class: "black", d: `${trace}V${floor}H0Z` }),
      svg("path", { class: "even", d: `M0 ${floor / 2}H${WIDTH}` }),
      ...flagged.map((move) => svg("circle", { class: "mistake", cx: x(move.number), cy: y(move), r: 3 })),
    );
  }
  if (predictor) {
    const scale = (HEIGHT - floor - 4) / Math.max(10, ...moves.map((move) => move.surprise));
    const width = Math.min((0.8 * WIDTH) / moves.length, 6);
    const bar = ({ number, surprise }) => `M${x(number) - width / 2} ${HEIGHT}v${-scale * surprise}h${width}V${HEIGHT}Z`;
    shapes.push(svg("path", { class: "bars", d: moves.map(bar).join("") }));
  }
  return [...shapes, svg("path", { class: "cursor", d: `M0 0V${HEIGHT}` })];
}

function showLine(move, points) {
  const moves = points.map((point, index) => [index % 2 ? 3 - colourOf(move) : colourOf(move), point]);
  const cursor = move.number - 1 + moves.length;
  store.change({ branch: { from: move.number - 1, moves }, cursor, root: cursor });
}

function judgement(move, judge) {
  const mistake = mistakeAt(move.number);
  const line = mistake?.line ?? move.line;
  if (!line.length) return [];
  const best = html("b", {}, nameOf(line[0]));
  const words = mistake
    ? [html("span", { class: "loss" }, `Cost ${cost(mistake)}.`), " Better: ", best]
    : line[0] === move.point
      ? [`${judge} would play this too.`]
      : [`At a glance, ${judge} would play `, best];
  const button = state.branch
    ? html("button", { onclick: () => store.goToGame(move.number) }, "Hide line")
    : html("button", { onclick: () => showLine(move, line) }, "Show line");
  return [html("p", { class: "judgement" }, html("span", {}, ...words), button)];
}

function verdictOf(move, { judge, predictor }) {
  if (!move) return [html("p", { class: "faint" }, "Step through the game, or choose a move in the graph or below.")];
  const lead = move.lead === null ? "" : `, ${signed(move.lead)}`;
  const standing = move.win_rate === null ? "" : `Black ${percent(move.win_rate, 0)}${lead}`;
  const title = html("b", {}, stone(colourOf(move)), ` ${move.number}. ${COLOURS[colourOf(move)]} ${nameOf(move.point)}`);
  const guess = ({ point, probability, reasons }) =>
    html("p", { class: "guess", title: reasons.join("; ") }, html("b", {}, nameOf(point)), chance(probability), html("small", {}, reasons.join("; ")));
  const rank = move.rank ? `${predictor} gave it ${chance(move.probability)}, as choice ${move.rank}. It expected:` : `${predictor} expected:`;
  return [
    html("p", { class: "title" }, title, html("small", {}, standing)),
    ...judgement(move, judge),
    ...(move.likely.length ? [html("p", { class: "faint" }, rank), ...move.likely.map(guess)] : []),
  ];
}

function renderLists(review) {
  const isWanted = (move) => $("#side").value.includes(move.colour);
  const choice = (move, ...content) =>
    html("button", { "data-number": move.number, onclick: () => store.goToGame(move.number) }, html("small", {}, move.number), stone(colourOf(move)), ...content);
  const orElse = (buttons, text) => (buttons.length ? buttons : [html("p", { class: "faint" }, text)]);
  const mistakes = review.mistakes.filter(isWanted).slice(0, 5);
  const mistakeRow = (m) => choice(m, html("b", {}, nameOf(m.point)), html("span", { class: "loss" }, cost(m)), html("small", {}, `better ${m.better}`));
  redraw($("#mistakes"), mistakes, () => orElse(mistakes.map(mistakeRow), "No costly move was found."));
  const surprises = review.surprising.map((number) => review.moves[number - 1]).filter(isWanted);
  const chip = (move) => choice(move, nameOf(move.point), html("small", {}, chance(move.probability)));
  redraw($("#surprises"), surprises, () => orElse(surprises.map(chip), "None was a surprise."));
  $("#mistakes").hidden = !review.judge;
  setText($("#mistakes-title"), review.judge ? "Costliest moves" : "Most surprising");
  $("#surprises-title").hidden = !review.judge || !review.predictor;
  $("#surprises").hidden = $("#caveat").hidden = !review.predictor;
  for (const button of document.querySelectorAll("#findings [data-number]")) {
    button.classList.toggle("current", Number(button.dataset.number) === moveShown()?.number);
  }
}

function renderForm(review) {
  const [{ id, timed }, hasMoves, runs] = [reviewer(), state.game.moves.length > 0, Boolean(order && !reviewing.fault)];
  const most = known.offer.review_seconds;
  const times = durations([30, 60, USUAL_SECONDS], most).map(([seconds, text]) => [seconds, text.replace(/ second.*/, " s").replace(/ minute.*/, " min")]);
  offerOptions($("#judge"), reviewers().map((player) => [player.id, player.label]), id);
  offerOptions($("#review-seconds"), times, settings.reviewSeconds ?? Math.min(USUAL_SECONDS, most));
  $("#review-seconds").hidden = !timed;
  $("#review-form").hidden = runs;
  $("#start-review").disabled = !hasMoves;
  $("#start-review").classList.toggle("primary", !review);
  $("#reviewing").hidden = !runs;
  $("#stop-review").disabled = Boolean(order?.stops);
  if (progress) $("#reviewing progress").value = progress;
  else $("#reviewing progress").removeAttribute("value");
  $("#status-review").hidden = Boolean(review);
  $("#unfinished").hidden = runs || review?.complete !== false;
  const promise = timed ? "The search finds each side's costliest moves, and what was better." : "See at once which moves were expected, and why.";
  setText($("#status-review p"), hasMoves ? promise : "Play some moves, or open a record.");
}

export function render() {
  const review = findings();
  renderForm(review);
  $("#findings").hidden = $("#review-files").hidden = !review;
  if (!review) return;
  if ($("#graph").review !== review) $("#graph").replaceChildren(...graphOf(($("#graph").review = review)));
  const keys = [review.judge && "Black's win rate, from below", review.predictor && "Bars: surprise"];
  redraw($("#graph-key"), keys, () => keys.filter(Boolean).map((text) => html("span", {}, text)));
  const move = moveShown();
  $("#graph .cursor").setAttribute("transform", `translate(${(WIDTH * (move?.number ?? 0)) / review.moves.length})`);
  redraw($("#verdict"), [move, move && mistakeAt(move.number), Boolean(state.branch)], () => verdictOf(move, review));
  renderLists(review);
}

/** Goes to the next costly move, or in a review that has none to the next surprising one. */
export function nextFinding() {
  const { mistakes = [], surprising = [] } = findings() ?? {};
  const numbers = mistakes.length ? mistakes.map(({ number }) => number) : surprising;
  const later = numbers.filter((number) => number > (moveShown()?.number ?? 0));
  if (numbers.length) store.goToGame(Math.min(...(later.length ? later : numbers)));
}

export function connect() {
  $("#start-review").onclick = start;
  $("#stop-review").onclick = () => {
    order.stops = true;
    hooks.render();
  };
  $("#judge").onchange = ({ target }) => prefer({ reviewer: target.value });
  $("#review-seconds").onchange = ({ target }) => prefer({ reviewSeconds: Number(target.value) });
  $("#side").onchange = () => hooks.render();
  $("#save-page").onclick = () => save(store.fileName("-review.html"), result.html, "text/html");
  $("#save-notes").onclick = () => save(store.fileName("-review.sgf"), result.sgf, "application/x-go-sgf");
  $("#graph").onpointerdown = $("#graph").onpointermove = ({ buttons, clientX }) => {
    const { left, width } = $("#graph").getBoundingClientRect();
    const share = Math.max(0, Math.min((clientX - left) / width, 1));
    if (buttons === 1) store.goToGame(Math.round(share * state.game.moves.length));
  };
}
