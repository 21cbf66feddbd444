// What the page knows, and how it outlives a reload: this tab's game in session storage, all tabs' in local storage.

import { toast } from "./dom.js";

export const [PASS, RESIGN, SWAP] = [-1, -2, -3];
const SHELF_GAMES = 20;

/**
 * game      the record, as messages.py writes it
 * playing   whether it is played here; opponent is then {id, colour, seconds}, or null between two people
 * branch    null, or a variation {from, moves} that leaves the game after `from` moves
 * cursor    how many moves of the line are on the board
 * root      how many lead to the position that the search starts from
 * dead      null, or the stones that were last shown as dead in the count
 */
export const state = {};
export const settings = { style: "visits", palette: "classic", analysts: {}, setup: {}, ...read("localStorage", "settings") };
/** What the server offers; and its `view` and `grid` of the position whose key is `viewKey`. */
export const known = { offer: null, view: null, viewKey: null, grid: null };
export const hooks = { update() {}, render() {} };

export function read(storage, name) {
  try {
    return JSON.parse(window[storage].getItem(`iku-1-${name}`));
  } catch {
    return null;
  }
}

let warned = false;
export function write(storage, name, value) {
  try {
    window[storage].setItem(`iku-1-${name}`, JSON.stringify(value));
  } catch {
    if (!warned) toast("The browser's storage is full or switched off, so download the game before you reload.");
    warned = true;
  }
}

export function change(changes = {}) {
  Object.assign(state, changes);
  write("sessionStorage", "state", state);
  hooks.update();
}

export function prefer(changes) {
  write("localStorage", "settings", Object.assign(settings, changes));
  hooks.update();
}

export const shelf = () => read("localStorage", "shelf") ?? [];
const newId = () => Math.random().toString(36).slice(2);

/** Changes the game itself, and goes to its end. */
export function amend(game, changes = {}) {
  const [others, end] = [shelf(), game.moves.length];
  Object.assign(state, { game, dead: null, ...changes });
  // If another tab has played on in this game, the two become separate games.
  if (others.some((entry) => entry.id === state.id && entry.stamp !== state.stamp)) state.id = newId();
  state.stamp = newId();
  const { id, stamp, playing, opponent, dead } = state;
  const own = end || game.setup.length > game.handicap ? [{ id, stamp, game, playing, opponent, dead }] : [];
  write("localStorage", "shelf", [...own, ...others.filter((entry) => entry.id !== id)].slice(0, SHELF_GAMES));
  change({ branch: null, cursor: end, root: end });
}

/** Puts another game on the board. */
export function begin({ game, ...rest }) {
  amend(game, { id: newId(), playing: false, opponent: null, tab: "play", ...rest });
}

/** Puts a game of the shelf on the board. */
export function takeUp(entry) {
  const end = entry.game.moves.length;
  change({ ...entry, tab: "play", branch: null, cursor: end, root: end });
}

export function line() {
  const { game, branch } = state;
  return branch ? [...game.moves.slice(0, branch.from), ...branch.moves] : game.moves;
}

/** The game as far as the board shows it. */
export const shown = () => ({ ...state.game, moves: line().slice(0, state.cursor) });
export const keyOf = (game) => JSON.stringify({ ...game, info: game.info.RU });
export const currentView = () => (known.viewKey === keyOf(shown()) ? known.view : null);
export const atEnd = () => !state.branch && state.cursor === state.game.moves.length;
export const isLive = () => state.playing && !state.game.info.RE;
export const nameOf = (point) => known.grid.names[point]?.replace("-pieces", "") ?? "";

/** A step back keeps the root of the search, so that it climbs the tree. */
export function goTo(number, root = null) {
  const cursor = Math.max(0, Math.min(number, line().length));
  const branch = state.branch && cursor > state.branch.from ? state.branch : null;
  change({ cursor, branch, root: root ?? (cursor <= state.cursor ? Math.min(state.root, cursor) : cursor) });
}

export function goToGame(cursor) {
  change({ cursor, branch: null, root: cursor });
}

/** Follows a move without changing the game. */
export function tryOut(move, root) {
  const [moves, cursor] = [line(), state.cursor + 1];
  if (String(moves[state.cursor]) === String(move)) return goTo(cursor, root ?? cursor);
  const from = state.branch?.from ?? state.cursor;
  change({ branch: { from, moves: [...moves.slice(from, state.cursor), move] }, cursor, root: root ?? cursor });
}

export function fileName(suffix) {
  const { kind, info } = state.game;
  const words = [info.DT?.slice(0, 10), info.PB, info.PW].filter(Boolean).join(" ") || kind;
  return words.replace(/[^\p{L}\p{N}]+/gu, "-").replace(/^-|-$/g, "").slice(0, 70) + suffix;
}

export function resultText(result) {
  const [, letter, how] = /^([BW])\+(.*)/i.exec(result) ?? [];
  if (!letter) return /^(0|draw|jigo)$/i.test(result) ? "A draw" : result;
  const ending = { R: " by resignation", T: " on time", F: " by forfeit" }[how[0]?.toUpperCase()];
  return `${letter.toUpperCase() === "B" ? "Black" : "White"} wins${ending ?? (how && ` by ${how}`)}`;
}
