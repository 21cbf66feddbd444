// The dialog that starts a game, or plays on from the position on the board.

import { ask } from "./api.js";
import { $, durations, offerOptions } from "./dom.js";
import { begin, known, prefer, settings, shown, state } from "./store.js";

const form = $("#setup form");
const fields = form.elements;
const DEFAULTS = { kind: "go", rules: "chinese", handicap: 0, komi: 7.5, swap: true, opponent: "level 3", seconds: 3, colour: "1" };
const SIZES = { go: 19, hex: 11, havannah: 6 };
const GOALS = {
  go: "Surround more of the board than your opponent.",
  hex: "Join your two sides of the board. Black moves first.",
  havannah: "Make a ring, or join two corners or three sides. White moves first.",
};
const NOBODY = "person";
let playsOn = false;

const range = (least, most) => Array.from({ length: most - least + 1 }, (_, index) => least + index);
const playerOf = (id) => known.offer.players.find((player) => player.id === id);

function remembered() {
  const choice = { ...DEFAULTS, ...(playerOf("own") && { opponent: "own" }), ...settings.setup };
  const isOffered = choice.opponent === NOBODY || playerOf(choice.opponent);
  return { ...choice, opponent: isOffered ? choice.opponent : DEFAULTS.opponent, sizes: { ...SIZES, ...choice.sizes } };
}

function chosen() {
  const values = Object.fromEntries(new FormData(form));
  const [handicap, komi, seconds] = [values.handicap, values.komi, values.seconds].map(Number);
  return { ...values, handicap, komi, seconds, swap: fields.swap.checked, sizes: { ...remembered().sizes, [values.kind]: Number(values.size) } };
}

/** Shows the fields and options that suit what is chosen so far. */
function arrange(choice) {
  const { kind } = choice;
  const sizeName = (size) => (kind === "havannah" ? `side ${size}` : `${size}×${size}`);
  const size = offerOptions(fields.size, range(...known.offer.sizes[kind]).map((n) => [n, sizeName(n)]), choice.sizes[kind]);
  const most = size < 7 ? 1 : size == 7 || size % 2 === 0 ? 4 : 9;
  offerOptions(fields.handicap, [[0, "None"], ...range(2, most).map((n) => [n, `${n} stones`])], Math.min(choice.handicap, most));
  offerOptions(fields.rules, Object.entries(known.offer.rules), choice.rules);
  const players = known.offer.players.filter((p) => p.roles.includes("plays") && p.kinds.includes(kind));
  const opponent = offerOptions(fields.opponent, [...players.map((p) => [p.id, p.label]), [NOBODY, "Another person"]], choice.opponent);
  const times = durations([1, 3, 10], known.offer.seconds);
  offerOptions(fields.seconds, times.map(([seconds, text]) => [seconds, `${text} a move`]), choice.seconds);
  for (const field of form.querySelectorAll("[data-go]")) field.hidden = kind !== "go";
  $("#swap-rule").hidden = kind === "go";
  $("#goal").textContent = GOALS[kind];
  $("#thinking").hidden = !playerOf(opponent)?.timed;
  $("#colours").hidden = opponent === NOBODY;
  $("#setup-fault").textContent = "";
}

export function openSetup(fromHere) {
  playsOn = fromHere;
  const choice = remembered();
  if (playsOn) Object.assign(choice, { kind: state.game.kind, colour: String(known.view.to_move) });
  for (const name of ["kind", "colour", "komi"]) fields[name].value = choice[name];
  fields.swap.checked = choice.swap;
  arrange(choice);
  $("#setup-title").textContent = playsOn ? `Play on after move ${state.cursor}` : "New game";
  $("#setup-board").hidden = playsOn;
  $("#setup").showModal();
  form.querySelector(".primary").focus();
}

function seat(game, choice) {
  const [player, own] = [playerOf(choice.opponent), Number(choice.colour) || 1 + Math.round(Math.random())];
  const names = player ? (own === 1 ? ["Human", player.name] : [player.name, "Human"]) : ["Black", "White"];
  const opponent = player ? { id: player.id, colour: 3 - own, seconds: player.timed ? choice.seconds : null } : null;
  begin({ game: { ...game, info: { ...game.info, PB: names[0], PW: names[1] } }, playing: true, opponent });
}

export async function startGame(choice = remembered()) {
  seat(await ask("new", { ...choice, size: choice.sizes[choice.kind] }), choice);
}

form.onchange = ({ target }) => {
  const choice = chosen();
  if (target.name === "kind") choice.sizes = remembered().sizes;
  arrange(choice);
  const handicap = Number(fields.handicap.value);
  if (target.name === "handicap" || target.name === "rules" || handicap !== choice.handicap) {
    fields.komi.value = handicap ? 0.5 : choice.rules === "japanese" ? 6.5 : 7.5;
  }
};

form.onsubmit = async (event) => {
  event.preventDefault();
  const choice = chosen();
  try {
    if (playsOn) seat({ ...shown(), info: { RU: state.game.info.RU, DT: new Date().toLocaleDateString("sv") } }, choice);
    else await startGame(choice);
    prefer({ setup: playsOn ? { ...settings.setup, opponent: choice.opponent, seconds: choice.seconds } : choice });
    $("#setup").close();
  } catch (fault) {
    $("#setup-fault").textContent = fault.message;
  }
};
