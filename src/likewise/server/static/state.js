// What the page shows follows from its address and the person's likes, so links and the back button work.

const LISTS = ["to", "query", "like", "unlike", "about", "weight", "where", "mark"];
export const PAGE = 12;
// A server refuses a long address, so a long text goes after the #, which is not sent.
const LONGEST_SENT = 2000;

const parameters = () => new URLSearchParams(`${location.search}&${location.hash.slice(1)}`);

export function currentScreen() {
  const given = parameters();
  return given.get("screen") ?? (LISTS.some((name) => given.has(name)) ? "explore" : "start");
}

/**
 * What the screen `explore` shows: the open item `to` with the words to `mark`, or else the search `query`, or else what
 * suits a list. A link's list is the items in `like` and `unlike`, and the texts in `about`. The person's own list is shown
 * under `mine`, which also holds if the address asks for nothing.
 */
export function read() {
  const isOpen = currentScreen() === "explore";
  const given = isOpen ? parameters() : new URLSearchParams();
  const state = {
    ...Object.fromEntries(LISTS.map((name) => [name, [...new Set(given.getAll(name))].filter(Boolean)])),
    mine: given.has("mine") || (isOpen && !LISTS.some((name) => given.has(name))),
    diversity: Number(given.get("diversity")) || 0,
    k: Number(given.get("k")) || PAGE,
  };
  // With no `screen`, several of `to`, `query` and `unlike` make a list, as they do in the API.
  const isList = !given.has("screen") && state.to.length + state.query.length + state.unlike.length > 1;
  return isList ? { ...state, like: [...state.to, ...state.like], about: [...state.query, ...state.about], to: [], query: [] } : state;
}

function spelled(state) {
  const pairs = Object.entries(state).flatMap(([name, value]) => [...new Set([value].flat())].filter(Boolean).map((each) => [name, each]));
  const text = String(new URLSearchParams(pairs));
  return `?${text.length > LONGEST_SENT ? "#" : ""}${text}`;
}

/** The address of `explore` after some changes. */
export function address(changes) {
  const { k, ...state } = { ...read(), k: PAGE, ...changes };
  return spelled({ screen: "explore", ...state, k: k === PAGE ? null : k });
}

export const itemAddress = (ref) => spelled({ to: ref });
export const screenAddress = (screen) => spelled({ screen });

/**
 * Go to an address of this page. With `stay`, the window is not scrolled to the top. Visits in a row that name the same
 * `step` are one step for Back.
 */
export function visit(href, { stay = false, step } = {}) {
  const goesOn = step !== undefined && history.state?.step === step;
  const isNew = !goesOn && new URL(href, location).href !== location.href;
  if (isNew) history.replaceState({ ...history.state, step: undefined, scroll: scrollY }, "");
  history[isNew ? "pushState" : "replaceState"](stay ? { step } : { scroll: 0 }, "", href);
  dispatchEvent(new PopStateEvent("popstate"));
}

export const go = (changes, { step } = {}) => visit(address(changes), { stay: true, step });

/** The changes that show something else, under the same filters and sliders. */
export const only = (changes) => ({ to: [], query: [], mark: [], like: [], unlike: [], about: [], mine: false, ...changes });
