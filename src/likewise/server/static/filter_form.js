// The form that adds a filter: a column, and then the controls that suit what it holds.

import { make } from "../web/dom.js";
import { post } from "./api.js";
import { allOf, boundedColumn, contains, hasTag, isAmong, isBetween, plainly } from "./conditions.js";
import { go, read } from "./state.js";

const FEW_VALUES = 10;

const labelled = (text, input) => make("label", {}, text, input);
const describe = async ({ columns }, text = "") => (await post("filter", { facet: columns, facet_contains: text, k: 1 })).facet;

/** What can be filtered by. The columns of a field of tags count as one. */
function subjectsOf(view) {
  const unreadable = [view.facts.pictures, ...view.fields("embedding").flatMap((field) => field.columns)];
  const subjectOf = (name) => view.fields("tags").find((field) => field.columns.includes(name)) ?? { name, columns: [name] };
  return [...new Set(view.facts.columns.filter((name) => !unreadable.includes(name)).map(subjectOf))];
}

// Each kind of control gives its `nodes`, and `condition`, which throws a sentence if what was entered is no filter.
// Some also give `clear`.

function range({ columns: [column] }, { kind, low, high }) {
  const [from, to] = [low, high].map((end) => make("input", { type: kind, step: "any", placeholder: end ?? "" }));
  const areDates = kind === "date";
  function condition() {
    if (!from.value && !to.value) throw new Error("Fill in From, To or both.");
    if (from.valueAsNumber > to.valueAsNumber) throw new Error(`From must not be ${areDates ? "after" : "more than"} To.`);
    return isBetween(column, from.value, to.value, areDates);
  }
  const span = areDates && low && make("p", { className: "hint" }, `The items run from ${low} to ${high}.`);
  return { nodes: [make("div", { className: `range ${kind}` }, labelled("From", from), labelled("To", to)), span], condition };
}

function choice(subject, facet, fail) {
  const chosen = new Set();
  const [list, more] = [make("ul"), make("p", { className: "hint", role: "status" })];
  function row({ value, count }) {
    const onchange = () => (box.checked ? chosen.add(value) : chosen.delete(value));
    const box = make("input", { type: "checkbox", checked: chosen.has(value), onchange });
    return make("li", {}, make("label", {}, box, make("span", { dir: "auto" }, value), " ", make("small", {}, count?.toLocaleString("en"))));
  }
  function draw({ values, distinct }) {
    const kept = [...chosen].filter((value) => !values.some((each) => each.value === value)).map((value) => ({ value }));
    list.replaceChildren(...[...kept, ...values].map(row));
    more.textContent = distinct ? "" : "No value fits.";
    if (distinct > values.length) more.textContent = `These are the commonest of ${distinct.toLocaleString("en")}.`;
  }
  const finder = make("input", { type: "search", autocomplete: "off", maxLength: 200 });
  finder.oninput = () => {
    const text = finder.value;
    describe(subject, text).then((found) => text === finder.value && draw(found), fail);
  };
  function condition() {
    if (!chosen.size) throw new Error("Tick at least one value.");
    return facet.kind === "tags" ? hasTag(subject, ...chosen) : isAmong(subject.columns[0], [...chosen]);
  }
  function clear() {
    chosen.clear();
    for (const box of list.querySelectorAll("input")) box.checked = false;
  }
  draw(facet);
  const values = make("fieldset", {}, make("legend", {}, "Any of"), list);
  return { nodes: [facet.distinct > FEW_VALUES && labelled("Find a value", finder), values, more], condition, clear };
}

function words({ columns: [column] }) {
  const box = make("input", { autocomplete: "off", maxLength: 200 });
  function condition() {
    if (!box.value.trim()) throw new Error("Type the text to look for.");
    return contains(column, box.value.trim());
  }
  return { nodes: [labelled("Contains", box)], condition, clear: () => (box.value = "") };
}

const CONTROLS = { number: range, date: range, tags: choice, category: choice, text: words };

export function filterForm(view) {
  const subjects = subjectsOf(view);
  const options = subjects.map(({ name }, place) => make("option", { value: place }, view.label(name)));
  const select = make("select", { id: "filter-column" }, make("option", { value: "" }, "Choose a column"), options);
  const entry = make("div", { id: "filter-entry" });
  const problem = make("p", { id: "filter-problem", role: "alert" });
  const fail = (error) => (problem.textContent = plainly(error.message));
  let control = null;

  async function choose() {
    const subject = subjects[select.value];
    [control, problem.textContent] = [null, ""];
    entry.replaceChildren();
    const facet = subject && (await describe(subject));
    if (!facet || subject !== subjects[select.value]) return;
    control = CONTROLS[facet.kind](subject, facet, fail);
    entry.replaceChildren(...control.nodes.filter(Boolean), make("button", { className: "primary" }, "Add filter"));
  }

  /** A range stays to be adjusted, and takes the place of the column's earlier one. Other controls are emptied. */
  async function add() {
    if (!control) return;
    const condition = control.condition();
    const column = boundedColumn(condition);
    const where = [...read().where.filter((other) => !column || boundedColumn(other) !== column), condition];
    await post("filter", { where: allOf(where), k: 1 }); // a refusal is shown here, and leaves the results as they are
    problem.textContent = "";
    control.clear?.();
    go({ where });
  }

  select.onchange = () => choose().catch(fail);
  const onsubmit = (event) => {
    event.preventDefault();
    add().catch(fail);
  };
  return make("form", { onsubmit }, make("label", { htmlFor: select.id }, "Filter by"), select, entry, problem);
}
