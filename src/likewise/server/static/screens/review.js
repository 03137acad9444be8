// Two rows side by side, to be answered yes or no. The service keeps the answers. The tab keeps its own steps, for undo.

import { make } from "../../web/dom.js";
import { post } from "../api.js";

const MOST_SKIPPED = 1000; // as the service
const KEYS = { y: "yes", n: "no", s: "skip", u: "undo" };
const LABELS = { yes: "Yes", no: "No", skip: "Skip", undo: "Undo" };
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** Who answers in this tab, and their steps so far: [{ label, ids, digest }]. */
function remembered(name) {
  const key = `review ${name}`;
  const random = [...crypto.getRandomValues(new Uint32Array(2))].map((number) => number.toString(36)).join("");
  const own = JSON.parse(sessionStorage.getItem(key)) ?? { reviewer: `page-${random}`, steps: [] };
  const save = () => sessionStorage.setItem(key, JSON.stringify(own));
  save();
  return [own, save];
}

function cell(pieces, otherPieces) {
  if (!pieces.join("")) return make("td", { className: "empty" }, "(empty)");
  // A missing value says nothing against a pair, so the value beside it is not marked.
  const isMarked = (at) => at % 2 && otherPieces.join("");
  const text = make("div", { dir: "auto" }, pieces.map((piece, at) => (isMarked(at) ? make("mark", {}, piece) : piece)));
  return make("td", {}, text);
}

function table({ id, other_id, columns }, job) {
  const heading = (side, text) => make("th", { scope: "col" }, job === "match" && make("small", {}, `${side} `), text);
  const row = ({ name, value, other_value }) =>
    make("tr", {}, make("th", { scope: "row" }, name), cell(value, other_value), cell(other_value, value));
  const head = make("tr", {}, make("th", { scope: "col" }, "id"), heading("Left", id), heading("Right", other_id));
  return make("table", {}, make("thead", {}, head), make("tbody", {}, columns.map(row)));
}

function advice({ decisions, command }) {
  const [title, text] = decisions
    ? ["Use the answers", `Each answer is saved at once in ${decisions}, so you can stop at any time. Then run this, with the options that the service was given:`]
    : ["To answer", "This service writes nothing, so you can only look through the pairs. Stop it, and run this in the folder of its files:"];
  return [make("h2", {}, title), make("p", {}, text), make("code", {}, command)];
}

export async function show(main, { facts, signal }) {
  const [own, save] = remembered(facts.name);
  const skipped = () => own.steps.filter((step) => step.label === "skip").map((step) => step.ids).slice(-MOST_SKIPPED);
  let [state, isBusy] = [null, false];

  const heading = make("h1", {}, "Review");
  const progress = make("p", { className: "progress" });
  const said = make("p", { className: "hint said", role: "status" });
  const problem = make("p", { className: "notice error", role: "alert" });
  const pair = make("section", { className: "pair", ariaLabel: "The pair" });
  const help = make("section", { className: "help" });
  const buttons = Object.entries(KEYS).map(([key, name]) => {
    const properties = { type: "button", name, ariaKeyShortcuts: key, onclick: () => act(name) };
    return make("button", properties, LABELS[name], make("kbd", { ariaHidden: "true" }, key.toUpperCase()));
  });
  const bar = make("div", { className: "answers", hidden: true }, problem, make("div", {}, buttons), said);
  const waiting = make("p", { className: "notice" }, "Finding the pairs…");
  pair.append(waiting);
  main.append(heading, progress, pair, bar, help);

  const isPossible = (name) => (name === "undo" ? own.steps.length > 0 : Boolean(state.pair && (name === "skip" || state.decisions)));

  function ending() {
    const count = skipped().length;
    const again = make("button", { type: "button", onclick: () => act("unskip") }, "Ask them again");
    const text = count ? `No pair is left but the ${count} that you skipped. ` : "No pair is left to ask about.";
    return make("p", { className: "notice" }, text, count > 0 && again);
  }

  async function load(again) {
    state = await post("review", { skipped: skipped(), again }, signal);
    const { yes, no, doubts, job } = state;
    const asked = job === "match" ? "Do these two match?" : "Are these two the same?";
    heading.textContent = state.pair ? asked : "Review";
    const counts = [`${yes + no} answered: ${yes} yes, ${no} no`, skipped().length && `${skipped().length} skipped`];
    const meter = make("progress", { max: yes + no + doubts || 1, value: doubts ? yes + no : yes + no || 1, ariaLabel: "Pairs answered" });
    const parts = [...(state.decisions ? counts : ["Read-only: see below for how to answer"]), `${counted(doubts, "pair")} in doubt`].filter(Boolean);
    progress.replaceChildren(state.decisions ? meter : "", make("span", {}, parts.join(" · ")));
    if (state.pair) {
      const chance = Math.min(Math.max(Math.round(100 * state.pair.probability), 1), 99);
      const note = `Differences are marked. The model gives this pair ${chance}%.${doubts ? "" : " It is sure of all that are left, so you can stop."}`;
      pair.replaceChildren(table(state.pair, job), make("p", { className: "hint" }, note));
    } else pair.replaceChildren(ending());
    help.replaceChildren(...advice(state));
    for (const button of buttons) button.hidden = !state.decisions && ["yes", "no"].includes(button.name);
    bar.hidden = false;
  }

  const about = ([id, other_id], digest) => ({ id, other_id, digest, answered_by: own.reviewer });

  /** Returns what to say, and the pair to show next if that is not the service's choice. */
  async function change(name) {
    if (name === "unskip") {
      own.steps = own.steps.filter((step) => step.label !== "skip");
      main.focus();
      return ["The skipped pairs are back."];
    }
    if (name === "undo") {
      const { label, ids, digest } = own.steps.at(-1);
      // An answer that is gone from the file needs no undoing.
      if (label !== "skip") await post("review/undo", about(ids, digest)).catch((error) => error.status === 404 || Promise.reject(error));
      own.steps.pop();
      return [`Took back the ${label} for ${ids.join(" and ")}.`, ids];
    }
    const [ids, digest] = [[state.pair.id, state.pair.other_id], state.pair.digest];
    if (name !== "skip") await post("review/answer", { ...about(ids, digest), label: name });
    own.steps.push({ label: name, ids, digest });
    return [`${name === "skip" ? "Skipped" : `Saved ${name} for`} ${ids.join(" and ")}.`];
  }

  const enable = () => buttons.forEach((button) => (button.ariaDisabled = String(!isPossible(button.name))));

  async function act(name) {
    if (isBusy || !(name === "unskip" || isPossible(name))) return;
    pair.ariaBusy = String((isBusy = true));
    problem.textContent = said.textContent = "";
    let [text, again] = [];
    try {
      [text, again] = await change(name);
      save();
      await load(again);
      if (heading.getBoundingClientRect().top < 0) scrollTo(0, 0);
    } catch (error) {
      if (signal.aborted) return;
      problem.textContent = text ? error.message : `Not saved. ${error.message}`;
      // The pair on show has been dealt with, and must not be answered twice.
      if (text) state.pair = null;
      if (text) pair.replaceChildren(make("p", { className: "notice" }, "Reload the page to go on."));
    }
    said.textContent = text ?? "";
    enable();
    pair.ariaBusy = String((isBusy = false));
  }

  await load();
  enable();
  addEventListener("keydown", (event) => {
    const name = KEYS[event.key?.toLowerCase()];
    const isTyping = event.target.closest?.("input, textarea, select");
    if (name && !(isTyping || event.repeat || event.ctrlKey || event.metaKey || event.altKey)) act(name);
  }, { signal });
}
