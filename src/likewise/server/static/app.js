// Draws the page from its address.

import { get, post } from "./api.js";
import { columnName, View } from "./cards.js";
import { byId, make } from "../web/dom.js";
import { setUpSearch } from "./search.js";
import { go, PAGE, read, visit } from "./state.js";

const MOST_SHOWN = 240;
let view;
let latest = 0;

function say(message, isError = false) {
  Object.assign(byId("status"), { textContent: message, className: isError ? "error" : "" });
}

function slider(label, className, most, change) {
  const [input, output] = [make("input", { type: "range", min: 0, max: most, step: 0.01 }), make("output")];
  const set = (value) => ([input.value, output.value] = [value, Number(value).toFixed(2)]);
  input.oninput = () => set(input.value);
  input.onchange = () => go(change(Number(input.value)));
  byId("sliders").append(make("label", { className: `slider ${className}` }, make("span", {}, label), output, input));
  return set;
}

/** Returns a function that sets the controls to a state. They are made once, so that they keep the focus. */
function setUpControls() {
  const { fields, columns } = view.facts;
  const nameOf = (spec) => spec.slice(0, spec.lastIndexOf(":"));
  const setDiversity = slider("Diversity", "plain", 1, (diversity) => ({ diversity }));
  if (fields.length > 1) byId("sliders").append(make("h3", {}, "What counts"));
  const most = 2 * Math.max(...fields.map((field) => field.weight));
  const setWeights = (fields.length > 1 ? fields : []).map(({ name, weight }) => {
    const others = () => read().weight.filter((spec) => nameOf(spec) !== name);
    const set = slider(name, view.colour(name), most, (value) => ({ weight: [...others(), `${name}:${value}`] }));
    return (state) => set(state.weight.find((spec) => nameOf(spec) === name)?.slice(name.length + 1) ?? weight);
  });
  const example = fields.find((field) => field.kind === "number") ?? fields[0] ?? { kind: "text", columns };
  const test = { number: ">= 1990", tags: "has 'tag'", text: "contains 'word'" }[example.kind];
  byId("where").placeholder = `${columnName(example.columns[0])} ${test}`;
  byId("filter-hint").textContent = `${view.fields("tags").length ? "Or click a tag. " : ""}Columns: ${columns.join(", ")}`;
  byId("filter").onsubmit = (event) => {
    event.preventDefault();
    go({ where: byId("where").value.trim() });
  };
  byId("reset").onclick = () => go({ where: "", diversity: 0, weight: [] });
  byId("controls").open = matchMedia("(min-width: 800px)").matches;
  return (state) => {
    byId("where").value = state.where;
    setDiversity(state.diversity);
    setWeights.forEach((set) => set(state));
  };
}

/** The liked and disliked items and the queries, each with its name and text. */
function seedsOf(state) {
  const item = async (list, value) => {
    const [found] = (await get("items", { q: value, k: 1, show: view.columns })).results;
    return { list, value, item: found, name: found ? view.name(found) : value, text: found && view.text(found) };
  };
  return Promise.all([
    ...state.to.map((value) => item("to", value)),
    ...state.query.map((value) => ({ list: "query", value, name: `“${value}”`, text: value })),
    ...state.unlike.map((value) => item("unlike", value)),
  ]);
}

function chip({ list, value, name }, isSearch) {
  const remove = () => go({ [list]: read()[list].filter((other) => other !== value) });
  const button = make("button", { ariaLabel: `Remove ${name}`, onclick: remove }, "×");
  return make("li", { className: list }, make("small", {}, isSearch ? "Search" : list === "unlike" ? "Unlike" : "Like"), name, button);
}

async function draw(setControls) {
  const [state, turn] = [read(), ++latest];
  const { where, ...asked } = state;
  const isAsking = state.to.length + state.query.length > 0;
  // Words alone are a search. Beside liked or disliked items they are one more text to be like.
  const isSearch = state.query.length === 1 && !state.to.length && !state.unlike.length;
  byId("sliders").style.display = isSearch ? "none" : "";
  byId("controls").hidden = !isAsking;
  byId("cards").ariaBusy = "true";
  setControls(state);
  const [route, question] = isSearch ? ["search", { query: state.query[0], k: state.k }] : ["similar", asked];
  const request = isAsking
    ? post(route, { ...question, where: where || null, why: true, show: view.columns })
    : get("items", { k: state.k, show: view.columns });
  const [seeds, { results = [], error }] = await Promise.all([
    seedsOf(state).catch(() => []),
    request.catch((error) => ({ error })),
  ]);
  const liked = seeds.filter((seed) => seed.list !== "unlike");
  const best = Math.max(...results.map((result) => result.score));
  const cards = results.map((item) => view.card(item, { best, seeds: liked }));
  const subject = seeds.length === 1 && liked[0]?.item && !error ? [view.card(liked[0].item, { isSubject: true })] : [];
  await view.mark([...subject, ...cards].map(([, passage]) => passage)).catch(() => {}); // unmarked text will do
  if (turn !== latest) return;
  const hadFocus = byId("cards").parentNode.contains(document.activeElement);
  byId("list").replaceChildren(...(subject.length ? [] : seeds.map((seed) => chip(seed, isSearch))));
  byId("subject").replaceChildren(...subject.map(([card]) => card));
  byId("cards").replaceChildren(...cards.map(([card]) => card));
  byId("cards").ariaBusy = "false";
  byId("heading").textContent = isSearch ? "Results" : isAsking ? "More like this" : "Search, or start from one of these";
  byId("more").hidden = results.length < state.k || state.k >= MOST_SHOWN;
  document.title = [...liked.map((seed) => seed.name), view.facts.name, "likewise"].join(" · ");
  const verb = isSearch ? "matches" : "is alike";
  const nothing = where ? `Nothing that passes the filter ${verb}. Loosen it.` : `Nothing ${verb}. Try other words.`;
  say(error?.message ?? (results.length ? "" : isAsking ? nothing : "The collection is empty."), Boolean(error));
  if (hadFocus && document.activeElement === document.body) byId("heading").focus({ preventScroll: true });
}

try {
  view = new View(await get("collection"));
  byId("about").textContent = `${view.facts.name} · ${view.facts.items.toLocaleString("en")} items`;
  setUpSearch(view);
  const setControls = setUpControls();
  byId("more").onclick = () => go({ k: read().k + PAGE });
  byId("cards").onclick = (event) => {
    const link = event.target.closest("a");
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    visit(link.href);
    scrollTo(0, 0);
  };
  addEventListener("popstate", () => draw(setControls));
  await draw(setControls);
} catch (error) {
  say(error.message, true);
}
