// The parts of a score as lines that a reader can follow. A line has a `field`, `words`, a `note` and a `share`.

import { shorten } from "../web/dom.js";

const LISTED = 8;
const LEAST_LISTED = 0.001;
const NAMED_IN_A_SUM = 3;
const NAME_LENGTH = 40;
const BORROWED = / ?\(borrowed\)$/;
// The service's names for what is no field of the collection, and for what is no word or value.
const SOURCES = { ratings: "Liked by the same people", content: "Your other ratings" };
const PHRASES = { "(meaning)": "similar meaning", "(vector)": "similar vectors" };

const total = (parts) => parts.reduce((sum, part) => sum + part.share, 0);
const largestFirst = (parts) => parts.toSorted((a, b) => Math.abs(b.share) - Math.abs(a.share));
const isRest = (part) => part.term.startsWith("(other ");
const fieldOf = (view, name) => view.facts.fields.find((field) => field.name === name);

export const fieldLabel = (view, name) => (!fieldOf(view, name) && Object.hasOwn(SOURCES, name) ? SOURCES[name] : view.label(name));

function grouped(items, keyOf) {
  const groups = new Map();
  for (const item of items) groups.set(keyOf(item), [...(groups.get(keyOf(item)) ?? []), item]);
  return [...groups.values()];
}

/** One sum for each word or value of the result, however many of the liked items have it. Largest first. */
function sumsOf(why) {
  // What other ratings add through the same fans is no rest: it is more of that one reason.
  const parts = why.map((part) => (part.field === "ratings" && part.term === "(other items)" ? { ...part, term: "(same fans)", other_term: "(same fans)" } : part));
  const keyOf = ({ field, term, other_term: other }) => JSON.stringify([field, other === "(borrowed)" ? `${term} (borrowed)` : other]);
  const groups = grouped(largestFirst(parts), keyOf);
  return largestFirst(groups.map((own) => ({ ...own[0], share: total(own), parts: own })));
}

/** The sums that get a line of their own. */
export const largest = (why, sums = sumsOf(why)) => sums.filter((sum) => !isRest(sum) && Math.abs(sum.share) >= LEAST_LISTED).slice(0, LISTED);

/** A tag as the result spells it. The service gives it in lower case. */
function spelled(view, result, name, term) {
  const field = fieldOf(view, name);
  const tags = field.kind === "tags" ? field.columns.flatMap((column) => view.cell(result, column) ?? []) : [];
  return tags.map(String).find((tag) => tag.toLowerCase() === term) ?? term;
}

/** What the result has, and in `detail` how that meets what it was compared with. If it `isWhole`, it needs no field's name. */
function wordsOf(view, result, { field, term, other_term: other, parts }) {
  if (term === "(prior)") return { words: `${view.label(field)}: ${other ?? "unknown"}`, detail: "moves it up or down", isWhole: true };
  if (term === "(same fans)") return { words: SOURCES.ratings, isWhole: true };
  if (!fieldOf(view, field)) return { words: fieldLabel(view, field), isWhole: true };
  if (Object.hasOwn(PHRASES, term)) return { words: PHRASES[term] };
  const own = term.replace(BORROWED, "");
  if (BORROWED.test(term) || BORROWED.test(other ?? "")) return { words: own, detail: "through similar items" };
  if (!other || parts.every((part) => part.term === other)) return { words: spelled(view, result, field, own) };
  if (parts.length === 1) return { words: `${other}, close to ${own}` };
  return { words: fieldOf(view, field).kind === "number" ? `around ${other}` : `${other} and words close to it` };
}

/** The liked or disliked item that adds most to a sum. */
function origin({ parts, share }) {
  const same = parts.filter((part) => Math.sign(part.share) === Math.sign(share));
  const name = same.find((part) => part.because)?.because;
  if (!name) return share < 0 && "as in what you disliked";
  return `as in ${shorten(name, NAME_LENGTH)}${same.some((part) => part.because !== name) ? " and others" : ""}`;
}

/** The small sums of one field, named by the largest of them. */
function smallWords(view, result, sums) {
  const named = sums.filter((sum) => !isRest(sum) && Math.sign(sum.share) === Math.sign(total(sums)));
  const wordOf = ({ term, other_term: other }) => (Object.hasOwn(PHRASES, term) ? PHRASES[term] : other?.replace(BORROWED, "") || term);
  const words = [...new Set(named.map((sum) => spelled(view, result, sum.field, wordOf(sum))))];
  if (!words.length) return "other words";
  return words.slice(0, NAMED_IN_A_SUM).join(", ") + (words.length > NAMED_IN_A_SUM || sums.some(isRest) ? ", …" : "");
}

/** A line for each of the largest sums, and then one for each field's others. `withOrigin` names the items behind them. */
export function linesOf(view, result, withOrigin) {
  const sums = sumsOf(result.why);
  const listed = largest(result.why, sums);
  const named = (field, words) => (view.facts.fields.length > 1 ? `${view.label(field)}: ${words}` : words);
  const line = (sum) => {
    const { words, detail, isWhole } = wordsOf(view, result, sum);
    const notes = [detail, withOrigin && sum.term !== "(prior)" && !isRest(sum) && origin(sum)];
    return { field: sum.field, words: isWhole ? words : named(sum.field, words), note: notes.filter(Boolean).join(", "), share: sum.share };
  };
  const together = (own) => {
    const { field } = own[0];
    if (!fieldOf(view, field) || (own.length === 1 && !isRest(own[0]))) return { ...line(own[0]), share: total(own) };
    return { field, words: named(field, smallWords(view, result, own)), share: total(own) };
  };
  const small = grouped(sums.filter((sum) => !listed.includes(sum)), (sum) => sum.field);
  return [...listed.map(line), ...largestFirst(small.map(together))];
}
