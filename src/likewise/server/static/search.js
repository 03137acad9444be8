// The type-ahead box: titles that fit, and a search by words.

import { get } from "./api.js";
import { byId, make, shorten } from "../web/dom.js";
import { LIKINGS, record } from "./opinions.js";
import { address, currentScreen, only, read, visit } from "./state.js";

const LONGEST_NAME = 1000;

export function setUpSearch(view) {
  const [box, list] = [byId("q"), byId("suggestions")];
  let choices = [];
  let active = 0;
  let asking = null;
  let searched = "";
  box.placeholder = view.facts.title ? "Search by title, or describe what you want" : "Describe what you are looking for";

  function show(next, at = 0) {
    [choices, active] = [next, at];
    list.replaceChildren(
      ...choices.map((choice, place) =>
        make(
          "li",
          { id: `choice-${place}`, role: "option", ariaSelected: String(place === active), onclick: (event) => choose(choice, event.target.matches(".like")) },
          make("span", {}, choice.label),
          make("small", {}, choice.note),
          choice.item && make("span", { className: "like", ariaHidden: "true", title: "Shift+Enter" }, "Like"),
        ),
      ),
    );
    list.hidden = !choices.length;
    box.ariaExpanded = String(!list.hidden);
    box.setAttribute("aria-activedescendant", list.hidden ? "" : `choice-${active}`);
  }

  /** Search for words, open an item, or like it and show the list. */
  async function choose({ item, query }, isLiked = false) {
    show([]);
    if (item) box.value = "";
    if (!isLiked) return visit(address(only(item ? { to: [item.ref] } : { query: [query] })));
    await record(view, item, LIKINGS.like);
    visit(currentScreen() === "for-you" ? location.href : address(only({ mine: true })));
  }

  /** The box holds the search that is shown. What is being typed stays while that search does. */
  function followAddress() {
    const [query = ""] = read().query;
    if (query !== searched) box.value = searched = query;
  }

  async function suggest() {
    const text = box.value.trim();
    const words = { label: `“${shorten(text, 60)}”`, note: "search by these words", query: text };
    show(text ? [words] : []);
    asking?.abort();
    if (!text || text.length > LONGEST_NAME) return;
    const { signal } = (asking = new AbortController());
    const found = (route, question) => get(route, { ...question, k: 6, show: view.columns }, signal).then(({ results }) => results, () => []);
    let items = await found("items", { q: text });
    if (!view.facts.title) {
      const named = items.filter((item) => view.id(item).toLowerCase() === text.toLowerCase());
      items = named.length ? named : await found("search", { query: text });
    }
    const offers = await Promise.all(items.map(async (item) => ({ label: await view.named(item), note: view.note(item), item })));
    if (!signal.aborted && !list.hidden) show([words, ...offers]);
  }

  followAddress();
  addEventListener("popstate", followAddress);
  box.oninput = box.onfocus = suggest;
  box.onblur = () => show([]);
  list.onmousedown = (event) => event.preventDefault(); // or the box would lose focus before the click
  box.onkeydown = (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step && choices.length) {
      event.preventDefault();
      show(choices, (active + step + choices.length) % choices.length);
    }
    if (event.key === "Escape") show([]);
    if (event.key === "Enter" && event.shiftKey && choices[active]?.item) {
      event.preventDefault();
      choose(choices[active], true);
    }
  };
  byId("search").onsubmit = (event) => {
    event.preventDefault();
    choose(choices[active] ?? { query: box.value.trim() });
  };
  addEventListener("keydown", (event) => {
    if (event.key === "/" && !event.target.matches("input, textarea, select")) {
      event.preventDefault();
      box.focus();
      box.select();
    }
  });
}
