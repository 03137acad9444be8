// The filter box and the sliders of the screen `explore`. They are made once, so that they keep the focus and what was typed.

import { make } from "../web/dom.js";
import { post } from "./api.js";
import { columnName, plainly } from "./conditions.js";
import { go, read } from "./state.js";

const nameOf = (weight) => weight.slice(0, weight.lastIndexOf(":"));

function slider(label, className, most, valueIn, change) {
  const [input, output] = [make("input", { type: "range", min: 0, max: most, step: 0.01, ariaLabel: label }), make("output")];
  const set = (value) => ([input.value, output.value] = [value, Number(value).toFixed(2)]);
  input.oninput = () => set(input.value);
  input.onchange = () => go({ ...change(Number(input.value)), k: read().k });
  const name = make("span", { className: className && "dot" }, label);
  return { element: make("div", { className: `slider ${className}` }, name, output, input), set: (state) => set(valueIn(state)) };
}

function weightSliders(view) {
  const { fields } = view.facts;
  const most = 2 * Math.max(...fields.map((field) => field.weight));
  return (fields.length > 1 ? fields : []).map(({ name, weight }) => {
    const valueIn = (state) => state.weight.find((each) => nameOf(each) === name)?.slice(name.length + 1) ?? weight;
    const change = (value) => ({ weight: [...read().weight.filter((each) => nameOf(each) !== name), `${name}:${value}`] });
    return slider(view.label(name), view.colour(name), most, valueIn, change);
  });
}

function filterForm(view) {
  const { fields, columns } = view.facts;
  const example = view.fields("tags")[0] ?? fields[0] ?? { columns };
  const test = { number: ">= 10", tags: "has 'tag'" }[example.kind] ?? "contains 'word'";
  const box = make("input", { id: "where", autocomplete: "off", spellcheck: false, placeholder: `${columnName(example.columns[0] ?? "id")} ${test}` });
  const problem = make("p", { id: "filter-problem", role: "alert" });
  async function onsubmit(event) {
    event.preventDefault();
    const where = box.value.trim();
    if (!where) return;
    const { count, notices } = await post("filter", { where, k: 1 }).catch((error) => ({ notices: [error.message] }));
    problem.textContent = plainly(notices.join(" "));
    if (!count && notices.length) return;
    if (box.value.trim() === where) box.value = "";
    go({ where: [...read().where, where] });
  }
  const tests = "Test with =, <, >, has, contains or is empty. Join tests with and, or and not.";
  return make(
    "form",
    { onsubmit },
    make("label", { htmlFor: "where" }, view.fields("tags").length ? "Add a filter, or click a tag" : "Add a filter"),
    make("div", { className: "joined" }, box, make("button", {}, "Add")),
    problem,
    make("details", { className: "hint" }, make("summary", {}, "Columns and tests"), make("p", {}, columns.map(columnName).join(", ")), make("p", {}, tests)),
  );
}

/** Returns the element, and a function that sets it to a state. */
export function controls(view) {
  const diversity = slider("Diversity", "", 1, (state) => state.diversity, (value) => ({ diversity: value }));
  const weights = weightSliders(view);
  const reset = make("button", { onclick: () => go({ diversity: 0, weight: [] }) }, "Reset the sliders");
  const sliders = make("div", { id: "sliders" }, diversity.element, weights.length > 0 && make("h2", {}, "What counts"), weights.map(({ element }) => element), reset);
  const open = matchMedia("(min-width: 800px)").matches;
  function set(state, canBeTuned) {
    sliders.hidden = !canBeTuned;
    for (const each of [diversity, ...weights]) each.set(state);
  }
  return [make("details", { id: "controls", open }, make("summary", {}, "Filter and tune"), filterForm(view), sliders), set];
}
