// What this collection is, and what can be done with it.

import { make } from "../../web/dom.js";
import { get } from "../api.js";
import { counted, offered } from "../screens.js";
import { screenAddress } from "../state.js";

const EXAMPLES = 6;
const KINDS = { text: "similar wording", tags: "shared", number: "close together", embedding: "similar meaning" };

function comparedBy(view) {
  const field = ({ name, kind }) => make("li", { className: `dot ${view.colour(name)}` }, view.label(name), " ", make("small", {}, kind in KINDS && `(${KINDS[kind]})`));
  return view.facts.fields.length > 0 && make("div", { className: "compared" }, "What makes items alike:", make("ul", {}, view.facts.fields.map(field)));
}

export async function show(main, { facts, view, signal }) {
  const { results } = await get("items", { k: EXAMPLES, show: view.columns }, signal);
  const cards = results.map((item) => view.card(item));
  await view.settled();
  const job = ({ name, label, purpose }) => make("a", { className: "card", href: screenAddress(name) }, make("h2", {}, label), make("p", {}, purpose));
  const passages = facts.screens.includes("passages") ? " An item's page also shows the passages that it shares with others." : "";
  main.append(
    make("h1", {}, facts.name),
    make("p", {}, `${counted(facts.items, "item")}. Search above by ${facts.title ? "title, words" : "words"} or id.${passages}`),
    comparedBy(view) || "",
    make("nav", { className: "jobs", ariaLabel: "What you can do" }, offered(facts).map(job)),
    make("h2", {}, results.length ? "The first items" : "The collection is empty"),
    make("div", { id: "cards", className: "cards" }, cards),
  );
}
