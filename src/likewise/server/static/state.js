// All that the page shows follows from its address, so links and the back button work.

const LISTS = ["to", "query", "unlike", "weight"];
export const PAGE = 12;

export function read() {
  const parameters = new URLSearchParams(location.search);
  return {
    ...Object.fromEntries(LISTS.map((name) => [name, parameters.getAll(name)])),
    where: parameters.get("where") ?? "",
    diversity: Number(parameters.get("diversity")) || 0,
    k: Number(parameters.get("k")) || PAGE,
  };
}

export function address(changes) {
  const { k, ...state } = { ...read(), k: PAGE, ...changes };
  const pairs = Object.entries(state).flatMap(([name, value]) => [value].flat().filter(Boolean).map((each) => [name, each]));
  return `?${new URLSearchParams(k === PAGE ? pairs : [...pairs, ["k", k]])}`;
}

export function visit(href) {
  history.pushState(null, "", href);
  dispatchEvent(new PopStateEvent("popstate"));
}

export const go = (changes) => visit(address(changes));
export const only = (changes) => ({ to: [], query: [], unlike: [], ...changes });
