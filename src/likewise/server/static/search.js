// The type-ahead box: titles that fit, and a search by words.

import { get } from "./api.js";
import { byId, make } from "../web/dom.js";
import { go, only } from "./state.js";

export function setUpSearch(view) {
  const [box, list] = [byId("q"), byId("suggestions")];
  let choices = [];
  let active = 0;
  let pending = Promise.resolve();
  box.placeholder = view.facts.title ? "Search by title, or describe what you want" : "Describe what you are looking for";

  function show(next, at = 0) {
    [choices, active] = [next, at];
    list.replaceChildren(
      ...choices.map((choice, place) =>
        make(
          "li",
          { id: `choice-${place}`, role: "option", ariaSelected: String(place === active), onclick: () => choose(choice) },
          choice.label,
          make("small", {}, choice.note),
        ),
      ),
    );
    list.hidden = !choices.length;
    box.ariaExpanded = String(!list.hidden);
    box.setAttribute("aria-activedescendant", list.hidden ? "" : `choice-${active}`);
  }

  function choose(choice) {
    box.value = "";
    show([]);
    go(only(choice.changes));
  }

  async function suggest() {
    const text = box.value.trim();
    if (!text) return show([]);
    const asked = { k: 6, show: view.columns };
    const found = view.facts.title ? get("items", { q: text, ...asked }) : get("search", { query: text, ...asked });
    const { results } = await found.catch(() => ({ results: [] }));
    if (text !== box.value.trim()) return;
    const items = results.map((item) => ({ label: view.name(item), note: view.numbers(item), changes: { to: [item.ref] } }));
    const words = { label: `“${text}”`, note: "search by these words", changes: { query: [text] } };
    show(view.facts.title ? [...items, words] : [words, ...items]);
  }

  box.oninput = box.onfocus = () => (pending = suggest());
  box.onblur = () => show([]);
  list.onmousedown = (event) => event.preventDefault(); // or the box would lose focus before the click
  box.onkeydown = (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step && choices.length) {
      event.preventDefault();
      show(choices, (active + step + choices.length) % choices.length);
    }
    if (event.key === "Escape") show([]);
  };
  byId("search").onsubmit = async (event) => {
    event.preventDefault();
    await pending;
    if (choices.length) choose(choices[active]);
  };
  addEventListener("keydown", (event) => {
    if (event.key === "/" && !event.target.matches("input")) {
      event.preventDefault();
      box.focus();
    }
  });
}
