// What the screen `explore` says about its results: how a search was read, and why there are none.

import { make } from "../web/dom.js";
import { get, post } from "./api.js";
import { allOf } from "./conditions.js";
import { counted } from "./screens.js";
import { address, only } from "./state.js";

const MOST_NAMED = 3;

const inQuotes = (word) => `“${word}”`;
const joined = (nodes, word) => nodes.flatMap((node) => [` ${word} `, node]).slice(1);
const link = (view, item) => make("a", { href: address(only({ to: [item.ref] })) }, view.name(item));
const sentences = (...all) => all.filter(Boolean).flatMap((sentence) => [" ", ...sentence]).slice(1);

/** The query with its corrected words in quotes, which keeps them as they were typed. */
const asTyped = (query, corrections) =>
  query.replace(/["“„«][^"“”„«»]*["”“»]|[\p{L}\p{M}\p{N}'’-]+/gu, (word) => (Object.hasOwn(corrections, word) ? `"${word}"` : word));

function howItWasRead(view, [query], { corrections = {}, unknown = [], filtered_out: hidden = [] }) {
  const replaced = Object.entries(corrections).map(([typed, used]) => `${inQuotes(used)} for ${inQuotes(typed)}`);
  const keep = replaced.length > 0 && make("a", { href: address({ query: [asTyped(query, corrections)] }) }, "Search as typed");
  return [
    keep && [`Searched ${replaced.join(", ")}. `, keep, "."],
    unknown.length > 0 && [`No item has ${unknown.map(inQuotes).join(" or ")}.`],
    hidden.length > 0 && ["The filter leaves out ", ...joined(hidden.slice(0, MOST_NAMED).map((item) => link(view, item)), "and"), "."],
  ];
}

/** The filter is blamed only if there are results without it. */
async function whyNone({ view, signal }, state, route, asked) {
  if (state.where.length && (await post(route, { ...asked, k: 1 }, signal)).results.length) {
    const { count, notices } = await post("filter", { where: allOf(state.where), k: 1 }, signal);
    if (!count) return [notices.join(" ") || "No item passes the filter. Remove or loosen it."];
    return [`Of the ${counted(count, "item")} that the filter leaves, none fits. Remove or loosen it.`];
  }
  if (route !== "search") return [route === "filter" ? "The collection is empty." : "Nothing is alike."];
  const { results } = await get("items", { q: state.query[0], k: MOST_NAMED, show: view.columns }, signal);
  const links = results.map((item) => link(view, item));
  return links.length ? ["Nothing matches these words. Did you mean ", ...joined(links, "or"), "?"] : ["Nothing matches. Try other words."];
}

/** The nodes to show above the results. `answer` is what `route` gave for `asked` under the filters. */
export async function notes(context, state, { route, asked }, answer, isEmpty) {
  const isExplained = !isEmpty || answer.filtered_out?.length;
  return sentences(...howItWasRead(context.view, state.query, answer), !isExplained && (await whyNone(context, state, route, asked)));
}
