// Opening, dropping, pasting and downloading records, and the list of recent games.

import { ask, post } from "./api.js";
import { $, html, plural, save, toast } from "./dom.js";
import * as store from "./store.js";

function choose(title, remark, entries, take) {
  const buttons = entries.map((entry) => {
    const { kind, size, moves, info } = entry.game;
    const board = { go: `Go ${size}×${size}`, hex: `Hex ${size}×${size}`, havannah: `Havannah ${size}` }[kind];
    const facts = [board, plural(moves.length, "move"), info.RE && store.resultText(info.RE), info.DT].filter(Boolean);
    const names = html("b", {}, `${info.PB ?? "Black"} – ${info.PW ?? "White"}`);
    const onclick = () => {
      $("#chooser").close();
      take(entry);
    };
    return html("button", { onclick }, names, html("small", {}, facts.join(" · ")));
  });
  $("#chooser h2").textContent = title;
  $("#chooser p").textContent = remark;
  $("#choices").replaceChildren(...buttons);
  $("#chooser").showModal();
}

function showRecord({ game, remark }) {
  store.begin({ game });
  if (remark) toast(remark);
}

async function open(file) {
  const { bytes } = store.known.offer;
  try {
    if (file.size > bytes) throw new Error(`${file.name} is larger than ${bytes / 1e6} MB: save one game from it, and open that`);
    const content = await file.arrayBuffer().catch(() => Promise.reject(new Error(`${file.name} is no file that can be read`)));
    const { games, remark } = await post(`open?${new URLSearchParams({ name: file.name })}`, content);
    for (const dialog of document.querySelectorAll("dialog[open]")) dialog.close();
    if (games.length > 1) choose(`${plural(games.length, "game")} in ${file.name}`, remark, games, showRecord);
    else showRecord({ ...games[0], remark: [games[0].remark, remark].filter(Boolean).join("; ") });
  } catch (fault) {
    toast(`Not opened: ${fault.message}`);
  }
}

export function connect() {
  $("#open").onclick = () => $("#file").click();
  $("#file").onchange = async ({ target }) => {
    if (target.files.length) await open(target.files[0]);
    target.value = "";
  };
  $("#recent").onclick = () => {
    const remark = store.shelf().length ? "Kept in this browser." : "The games that you play or open will be listed here.";
    choose("Recent games", remark, store.shelf(), store.takeUp);
  };
  $("#download").onclick = () =>
    ask("record", { game: store.state.game }).then(
      ({ sgf }) => save(store.fileName(".sgf"), sgf, "application/x-go-sgf"),
      (fault) => toast(fault.message),
    );
  document.ondragover = (event) => {
    event.preventDefault();
    $("#drop").hidden = !event.dataTransfer.types.includes("Files");
  };
  $("#drop").ondragleave = () => ($("#drop").hidden = true);
  document.ondrop = (event) => {
    event.preventDefault();
    $("#drop").hidden = true;
    if (event.dataTransfer.files.length) open(event.dataTransfer.files[0]);
  };
  document.onpaste = ({ target, clipboardData }) => {
    const text = clipboardData.getData("text");
    // The text is decoded already, so its label of an encoding no longer holds.
    const pasted = text.includes("(") && new File([text.replace(/\bCA\s*\[[^\]]*\]/g, "CA[UTF-8]")], "the pasted text");
    const file = clipboardData.files[0] ?? pasted;
    if (file && !target.matches?.("input")) open(file);
  };
}
