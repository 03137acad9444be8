// All that the page shows follows from its address, so links and the back button work.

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
 * suits the list. The list is the items in `like` and `unlike`, and the texts in `about`.
 */
export function read() {
  const given = currentScreen() === "explore" ? parameters() : new URLSearchParams();
  const state = {
    ...Object.fromEntries(LISTS.map((name) => [name, [...new Set(given.getAll(name))].filter(Boolean)])),
    diversity: Number(given.get("diversity")) || 0,
    k: Number(given.get("k")) || PAGE,
  };
  // With no `screen`, several of `to`, `query` and `unlike` make a list, as they do in the API.
  const isList = !given.has("screen") && state.to.length + state.query.length + state.unlike.length > 1;
  return isList ? { ...state, like: state.to, about: state.query, to: [], query: [] } : state;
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

/** Go to an address of this page. With `stay`, the window is not scrolled to the top. */
export function visit(href, { stay = false } = {}) {
  history.replaceState({ ...history.state, scroll: scrollY }, "");
  const isNew = new URL(href, location).href !== location.href;
  history[isNew ? "pushState" : "replaceState"](stay ? null : { scroll: 0 }, "", href);
  dispatchEvent(new PopStateEvent("popstate"));
}

export const go = (changes) => visit(address(changes), { stay: true });
export const only = (changes) => ({ to: [], query: [], mark: [], ...changes });

export const showsList = ({ to, query, like, about }) => !to.length && !query.length && like.length + about.length > 0;

/** The changes that put an item on the list `like` or `unlike`, and take it off the other. */
export function listing(list, ref) {
  const state = read();
  const [like, unlike] = [state.like, state.unlike].map((refs) => refs.filter((other) => other !== ref));
  return { like, unlike, [list]: [...state[list], ref] };
}
