// The filter form and the sliders of the screen `explore`. They are made once, so that they keep the focus and what was typed.

import { make } from "../web/dom.js";
import { filterForm } from "./filter_form.js";
import { go, read } from "./state.js";

const nameOf = (weight) => weight.slice(0, weight.lastIndexOf(":"));
const percent = (share) => (share > 0 ? `${Math.max(Math.round(100 * share), 1)}%` : "off");

/** `change` gives the changes of state for a value. All moves of one slider in a row are one step for Back. */
function slider(label, className, most, change) {
  const [input, output] = [make("input", { type: "range", min: 0, max: most, step: "any", ariaLabel: label }), make("span", { className: "amount" })];
  input.onchange = () => go({ ...change(Number(input.valueAsNumber.toFixed(3))), k: read().k }, { step: label });
  const name = make("span", { className: className && "dot" }, label);
  const say = (share) => (output.textContent = input.ariaValueText = percent(share));
  return { element: make("div", { className: `slider ${className}` }, name, output, input), input, say };
}

function weightSliders(view) {
  const { fields } = view.facts;
  const most = 2 * Math.max(...fields.map((field) => field.weight));
  return (fields.length > 1 ? fields : []).map(({ name, weight }) => {
    const valueIn = (state) => state.weight.find((each) => nameOf(each) === name)?.slice(name.length + 1) ?? weight;
    const change = (value) => ({ weight: [...read().weight.filter((each) => nameOf(each) !== name), `${name}:${value}`] });
    return { ...slider(view.label(name), view.colour(name), most, change), valueIn, most };
  });
}

/** Returns the element, and a function that sets it to a state. */
export function controls(view) {
  const diversity = slider("Diversity", "", 1, (value) => ({ diversity: value }));
  const weights = weightSliders(view);
  const reset = make("button", { onclick: () => go({ diversity: 0, weight: [] }) }, "Reset the sliders");
  function sayShares() {
    const total = weights.reduce((sum, { input }) => sum + input.valueAsNumber, 0);
    for (const { input, say } of weights) say(input.valueAsNumber / total);
    diversity.say(diversity.input.valueAsNumber);
  }
  const sliders = make(
    "div",
    { id: "sliders", oninput: sayShares },
    diversity.element,
    make("p", { className: "hint" }, "More gives results that differ from each other."),
    weights.length > 0 && make("h2", {}, "How much each counts"),
    weights.map(({ element }) => element),
    reset,
  );
  function set(state, canBeTuned) {
    sliders.hidden = !canBeTuned;
    diversity.input.value = state.diversity;
    for (const { input, valueIn, most } of weights) Object.assign(input, { max: Math.max(most, valueIn(state)), value: valueIn(state) });
    sayShares();
  }
  const open = matchMedia("(min-width: 800px)").matches;
  return [make("details", { id: "controls", open }, make("summary", {}, "Filter and tune"), filterForm(view), sliders), set];
}
