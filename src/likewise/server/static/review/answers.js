// Where the answers are kept: in the service's file if it has one, and else in this browser, for all its tabs.
//
// A pair is { id, other_id, digest }. `sent()` is what a request must carry, so that the service knows the answers.

import { post } from "../api.js";
import { entry } from "../storage.js";

const isAbout = (pair) => (answer) => answer.id === pair.id && answer.other_id === pair.other_id;
const named = ({ id, other_id, digest }) => ({ id, other_id, digest });

export function inFile(base, reviewer) {
  const change = (route, pair, more) => post(`${base}review/${route}`, { ...named(pair), answered_by: reviewer, ...more });
  return {
    sent: () => ({}),
    give: (pair, label, replace) => change("answer", pair, { label, replace }),
    // An answer that is gone from the file needs no taking back.
    takeBack: (pair, replace) => change("undo", pair, { replace }).catch((error) => error.status === 404 || Promise.reject(error)),
  };
}

export function inBrowser(base, facts) {
  const kept = entry(localStorage, facts, "answers");
  const without = (pairs) => kept.read([]).filter((answer) => !pairs.some(isAbout(answer)));

  /** The service is asked first, since it knows whether they contradict the others. */
  async function add(given) {
    const all = () => [...without(given), ...given.map((each) => ({ ...named(each), label: each.label }))];
    await post(`${base}review`, { answers: all() });
    kept.write(all());
  }

  async function give(pair, label, replace) {
    const earlier = kept.read([]).find((answer) => isAbout(pair)(answer) && answer.digest === pair.digest);
    if (earlier && earlier.label !== label && !replace) {
      throw new Error(`That contradicts the answer ${earlier.label} that this pair was given in another tab. It can be changed among the earlier answers.`);
    }
    await add([{ ...pair, label }]);
  }

  return { sent: () => (kept.read([]).length ? { answers: kept.read([]) } : {}), give, add, takeBack: async (pair) => kept.write(without([pair])) };
}
