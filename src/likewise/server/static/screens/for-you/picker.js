// Rating items one by one: the buttons that do it, and the box that finds a title.

import { make } from "../../../web/dom.js";
import { get } from "../../api.js";
import { dated } from "./ratings.js";

const LIKINGS = { Like: 1, Dislike: -1, Seen: 0 };

const labelOf = (view, item) => dated({ title: view.name(item), year: view.year(item) });
const pickOf = (view, item, liking) => ({ ref: item.ref, title: item.title || view.id(item), label: labelOf(view, item), liking });

/** A button for each of the `names`, which gives `onPick` a pick for likes.js. */
export function opinions(view, item, onPick, names = Object.keys(LIKINGS)) {
  return names.map((name) => {
    const onclick = () => onPick(pickOf(view, item, LIKINGS[name]));
    return make("button", { type: "button", onclick, ariaLabel: `${name} ${labelOf(view, item)}` }, name);
  });
}

/** The form, and its box. */
export function picker(view, { signal, onPick, onError }) {
  const box = make("input", { type: "search", id: "pick", autocomplete: "off", maxLength: 1000, placeholder: "A title that you like" });
  const found = make("ul", { className: "found", ariaLabel: "Titles found" });

  function choose(pick) {
    box.value = "";
    found.replaceChildren();
    box.focus({ preventScroll: true });
    onPick(pick);
  }

  async function look() {
    const q = box.value.trim();
    const { results } = q ? await get("items", { q, k: 6, show: view.columns }, signal) : { results: [] };
    if (q !== box.value.trim()) return [];
    const row = (item) => {
      const twin = results.some((other) => other !== item && labelOf(view, other) === labelOf(view, item));
      const name = make("span", {}, labelOf(view, item), twin && make("small", {}, ` id ${view.id(item)}`));
      return make("li", {}, name, opinions(view, item, choose, ["Like", "Dislike"]));
    };
    found.replaceChildren(...(q && !results.length ? [make("li", { className: "hint" }, "No title is like that.")] : results.map(row)));
    return results;
  }

  box.oninput = () => look().catch(onError);
  const onsubmit = (event) => {
    event.preventDefault();
    look().then(([first]) => first && choose(pickOf(view, first, LIKINGS.Like)), onError);
  };
  const label = make("h2", {}, make("label", { htmlFor: "pick" }, "Or pick titles"));
  return [make("form", { onsubmit }, label, box, make("p", { className: "hint" }, "Enter likes the first title that is found."), found), box];
}
