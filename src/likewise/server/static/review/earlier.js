// The earlier answers, newest first, each of which can be changed or taken back.

import { make } from "../../web/dom.js";

const OTHER = { yes: "no", no: "yes" };

/** `load` gives the answers. `change` takes one, and its new label or null. Returns the element, and a function that redraws it. */
export function earlierAnswers(load, change) {
  const list = make("ul", { ariaLabel: "Earlier answers" });
  const summary = make("summary", {}, "Earlier answers");
  const details = make("details", { className: "earlier", ontoggle: () => draw() }, summary, list);
  const keyOf = (answer) => JSON.stringify([answer.id, answer.other_id]);
  let order = []; // a changed answer keeps its place while the list is open

  function entry(answer) {
    const about = `${answer.id} and ${answer.other_id}`;
    const button = (text, label) => make("button", { type: "button", ariaLabel: `${text}: ${about}`, onclick: () => change(answer, label) }, text);
    const row = (id, text) => make("p", { dir: "auto" }, make("small", {}, id), " ", text);
    return make(
      "li",
      {},
      make("b", {}, answer.label === "yes" ? "Yes" : "No"),
      make("div", {}, row(answer.id, answer.row), row(answer.other_id, answer.other_row)),
      make("div", { className: "actions" }, button(`Change to ${OTHER[answer.label]}`, OTHER[answer.label]), button("Take back", null)),
    );
  }

  async function draw() {
    if (!details.open) return;
    const answers = await load().then((found) => found.reverse(), (error) => error);
    if (answers instanceof Error) return list.replaceChildren(make("li", { className: "hint" }, answers.message));
    answers.sort((a, b) => order.indexOf(keyOf(a)) - order.indexOf(keyOf(b)));
    const [focused, before] = [[...list.children].findIndex((each) => each.contains(document.activeElement)), order];
    order = answers.map(keyOf);
    list.replaceChildren(...(answers.length ? answers.map(entry) : [make("li", { className: "hint" }, "There are none yet.")]));
    if (focused >= 0) (list.children[order.indexOf(before[focused])]?.querySelector("button") ?? summary).focus();
  }

  return [details, draw];
}
