// The one list of what a person likes, which Explore and For you share. It is kept for the tab.
//
// A pick is { ref, title, label, liking }. The liking is 1 for a like, -1 for a dislike and 0 for an item that was seen.

import { entry } from "./storage.js";

const kept = (facts) => entry(sessionStorage, facts, "picks");

export const picks = (facts) => kept(facts).read([]);
export const setPicks = (facts, all) => kept(facts).write(all);

/** Put an item on the list, in place of any earlier opinion of it. */
export const addPick = (facts, pick) => setPicks(facts, [...picks(facts).filter(({ ref }) => ref !== pick.ref), pick]);
export const removePick = (facts, ref) => setPicks(facts, picks(facts).filter((pick) => pick.ref !== ref));
