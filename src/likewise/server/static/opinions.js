// The Like and Dislike buttons of the screen `explore`. They change the list in likes.js, and nothing else does there.

import { make } from "../web/dom.js";
import { addPick, picks, removePick } from "./likes.js";

export const LIKINGS = { like: 1, unlike: -1 };
const LABELS = { like: "Like", unlike: "Dislike" };

const likingOf = (facts, ref) => picks(facts).find((pick) => pick.ref === ref)?.liking;

/** Put an item on the person's list. */
export async function record(view, item, liking) {
  const [name, year] = [await view.named(item), view.year(item)];
  const label = year && !name.endsWith(`(${year})`) ? `${name} (${year})` : name;
  try {
    addPick(view.facts, { ref: item.ref, title: item.title || view.id(item), label, liking });
  } catch {
    throw new Error("The browser has no room to keep your list.");
  }
}

/** A button that gives the opinion `name`, or takes it back. `onChange` gets the button and the promise of the change. */
export function opinionButton(view, item, name, onChange) {
  const isGiven = () => likingOf(view.facts, item.ref) === LIKINGS[name];
  const toggle = async () => (isGiven() ? removePick(view.facts, item.ref) : record(view, item, LIKINGS[name]));
  const button = make("button", { name, value: item.ref, ariaLabel: `${LABELS[name]} ${view.name(item)}`, ariaPressed: String(isGiven()) }, LABELS[name]);
  button.onclick = () => onChange(button, toggle());
  // While Enter is held down, the focus may move on to the next card.
  button.addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && event.preventDefault());
  return button;
}

/** Set the buttons inside `parent` to what the list says now. */
export function showOpinions(facts, parent) {
  const likings = new Map(picks(facts).map(({ ref, liking }) => [ref, liking]));
  for (const button of parent.querySelectorAll("button[name=like], button[name=unlike]")) {
    button.ariaPressed = String(likings.get(button.value) === LIKINGS[button.name]);
  }
}
