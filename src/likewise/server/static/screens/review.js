// Pairs of rows to be answered yes or no, beside the result. The tab keeps its own steps, for undo.
//
// For uploaded files, `base` is the address of their routes, and `upload` has their `name` and the `idle` time.

import { make } from "../../web/dom.js";
import { post, randomName } from "../api.js";
import { inBrowser, inFile } from "../review/answers.js";
import { earlierAnswers } from "../review/earlier.js";
import { pairTable } from "../review/pair.js";
import { resultPanel } from "../review/result.js";
import { entry } from "../storage.js";

const MOST_SKIPPED = 1000; // as the service
const KEYS = { y: "yes", n: "no", s: "skip", u: "undo" };
const LABELS = { yes: "Yes", no: "No", skip: "Skip", undo: "Undo" };
const PURPOSE = "The most doubtful pairs come first. Answer as many as you like: the result can be downloaded at any time.";
const idsOf = (pair) => [pair.id, pair.other_id];

export async function show(main, { facts, signal, base = "", upload }) {
  // Who answers in this tab, and their steps so far: [{ label, id, other_id, digest }].
  const tab = entry(sessionStorage, facts, "review");
  const own = tab.read({ reviewer: `page-${randomName().slice(0, 12)}`, steps: [] });
  const skipped = () => own.steps.filter((step) => step.label === "skip").map(idsOf).slice(-MOST_SKIPPED);
  const ask = (more) => post(`${base}review`, { skipped: skipped(), ...more }, signal);

  const heading = make("h1", {}, "Review");
  const pair = make("section", { className: "pair", ariaLabel: "The pair" }, make("p", { className: "notice" }, "Finding the pairs…"));
  const questions = make("div", { className: "questions" }, heading, make("p", { className: "hint" }, PURPOSE), pair);
  main.append(questions);
  let [state, isBusy] = [await ask(), false];
  const answers = state.decisions ? inFile(base, own.reviewer) : inBrowser(base, facts);
  if (answers.sent().answers) state = await ask(answers.sent());

  const progress = make("p", { className: "hint progress" });
  const said = make("p", { className: "hint said", role: "status" });
  const problem = make("p", { className: "notice error", role: "alert" });
  const buttons = Object.entries(KEYS).map(([key, name]) => {
    const properties = { type: "button", name, ariaKeyShortcuts: key, onclick: () => press(name) };
    return make("button", properties, LABELS[name], make("kbd", { ariaHidden: "true" }, key.toUpperCase()));
  });
  const listed = async () => (await post(`${base}review/answered`, answers.sent(), signal)).answers;
  const [earlier, drawEarlier] = earlierAnswers(listed, (answer, label) => act(() => amend(answer, label)));
  const [result, drawResult] = resultPanel({ base, facts, upload, signal }, state, answers, () => act(async () => [""]));
  // The buttons are above the pair, so that they stay in one place however long it is.
  pair.before(make("div", { className: "answers" }, make("div", {}, buttons), said, problem));
  questions.append(progress, earlier);
  main.append(result);

  const isPossible = (name) => (name === "undo" ? own.steps.length > 0 : Boolean(state.pair));

  function ending() {
    const count = skipped().length;
    const again = make("button", { type: "button", onclick: () => act(unskip) }, "Ask them again");
    const text = count ? `No pair is left but the ${count} that you skipped. ` : "No pair is left to ask about.";
    return make("p", { className: "notice" }, text, count > 0 && again);
  }

  function draw() {
    const { yes, no, doubts, job } = state;
    heading.textContent = !state.pair ? "Review" : job === "match" ? "Do these two match?" : "Are these two the same?";
    progress.textContent = [`${yes + no} answered: ${yes} yes, ${no} no`, skipped().length && `${skipped().length} skipped`].filter(Boolean).join(" · ");
    if (state.pair) {
      const chance = Math.min(Math.max(Math.round(100 * state.pair.probability), 1), 99);
      const note = `Differences are marked. likewise gives this pair ${chance}%.${doubts ? "" : " It is sure of all that are left."}`;
      pair.replaceChildren(pairTable(state.pair, job), make("p", { className: "hint" }, note));
    } else pair.replaceChildren(ending());
    drawResult(state);
    drawEarlier();
  }

  // Each change returns what to say, and the pair to show next if that is not the service's choice.
  async function unskip() {
    own.steps = own.steps.filter((step) => step.label !== "skip");
    main.focus();
    return ["The skipped pairs are back."];
  }

  async function undo() {
    const step = own.steps.at(-1);
    if (step.label !== "skip") await answers.takeBack(step);
    own.steps.pop();
    return [`Took back the ${step.label} for ${idsOf(step).join(" and ")}.`, idsOf(step)];
  }

  async function answer(label) {
    const { id, other_id, digest } = state.pair;
    if (label !== "skip") await answers.give(state.pair, label);
    own.steps.push({ label, id, other_id, digest });
    return [`${label === "skip" ? "Skipped" : `Saved ${label} for`} ${id} and ${other_id}.`];
  }

  async function amend(given, label) {
    await (label ? answers.give(given, label, true) : answers.takeBack(given, true));
    own.steps = own.steps.filter((step) => step.id !== given.id || step.other_id !== given.other_id);
    const about = idsOf(given).join(" and ");
    return label ? [`Changed to ${label} for ${about}.`, state.pair && idsOf(state.pair)] : [`Took back the ${given.label} for ${about}.`, idsOf(given)];
  }

  const enable = () => buttons.forEach((button) => (button.ariaDisabled = String(!isPossible(button.name))));

  async function act(change) {
    if (isBusy) return;
    pair.ariaBusy = String((isBusy = true));
    problem.textContent = said.textContent = "";
    let [text, again] = [];
    try {
      [text, again] = await change();
      tab.write(own);
      state = await ask({ ...answers.sent(), again });
      draw();
    } catch (error) {
      if (signal.aborted) return;
      const isSaved = text !== undefined;
      problem.textContent = isSaved ? error.message : `Not saved. ${error.message}`;
      // The pair on show has been dealt with, and must not be answered twice.
      if (isSaved) state.pair = null;
      if (isSaved) pair.replaceChildren(make("p", { className: "notice" }, "Reload the page to go on."));
    }
    said.textContent = text ?? "";
    enable();
    pair.ariaBusy = String((isBusy = false));
  }

  async function press(name) {
    if (isPossible(name)) await act(name === "undo" ? undo : () => answer(name));
    if (heading.getBoundingClientRect().top < 0) heading.scrollIntoView();
  }

  draw();
  enable();
  addEventListener("keydown", (event) => {
    const name = KEYS[event.key?.toLowerCase()];
    const isTyping = event.target.closest?.("input, textarea, select");
    if (name && !(isTyping || event.repeat || event.ctrlKey || event.metaKey || event.altKey)) press(name);
  }, { signal });
}
