// All that the page shows follows from its address, so links and the back button work.

const LISTS = ["to", "query", "unlike", "weight", "where"];
export const PAGE = 12;
// A server refuses a long address, so a long text goes after the #, which is not sent.
const LONGEST_SENT = 2000;

const parameters = () => new URLSearchParams(`${location.search}&${location.hash.slice(1)}`);

export function currentScreen() {
  const given = parameters();
  return given.get("screen") ?? (LISTS.some((name) => given.has(name)) ? "explore" : "start");
}

/** What the screen `explore` shows. */
export function read() {
  const given = parameters();
  return {
    ...Object.fromEntries(LISTS.map((name) => [name, [...new Set(given.getAll(name))].filter(Boolean)])),
    diversity: Number(given.get("diversity")) || 0,
    k: Number(given.get("k")) || PAGE,
  };
}

function spelled(state) {
  const pairs = Object.entries(state).flatMap(([name, value]) => [value].flat().filter(Boolean).map((each) => [name, each]));
  const text = String(new URLSearchParams(pairs));
  return `?${text.length > LONGEST_SENT ? "#" : ""}${text}`;
}

/** The address of `explore` after some changes. */
export function address(changes) {
  const { k, ...state } = { ...(currentScreen() === "explore" && read()), k: PAGE, ...changes };
  const screen = LISTS.some((name) => state[name]?.length) ? null : "explore";
  return spelled({ screen, ...state, k: k === PAGE ? null : k });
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
export const only = (changes) => ({ to: [], query: [], unlike: [], ...changes });
