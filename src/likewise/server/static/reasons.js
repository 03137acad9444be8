// Why a result has its score: a bar by field, parts that add up, and both texts with the matching words marked.

import { make } from "../web/dom.js";
import { fieldLabel, largest, linesOf } from "./reason-lines.js";
import { excerpt, marked, paragraphs } from "./texts.js";

// Words that add less than this share of a score, such as "the", are not marked unless they are listed.
const LEAST_MARKED = 0.01;

/** The words to mark: `side` is "other_term" for the result's own text, and "term" for what it was compared with. */
export function terms(view, result, side) {
  if (!result.why) return [];
  const texts = view.fields("text").map((field) => field.name);
  const parts = [...largest(result.why).flatMap((sum) => sum.parts), ...result.why.filter((part) => part.share >= LEAST_MARKED * result.score)];
  const words = parts.filter((part) => part.share > 0 && texts.includes(part.field) && !part.term.startsWith("("));
  return [...new Set(words.map((part) => part[side]).filter(Boolean))];
}

export function bar(view, result, best) {
  const shares = new Map(view.facts.fields.map(({ name }) => [name, 0]));
  for (const { field, share } of result.why ?? []) shares.set(field, (shares.get(field) ?? 0) + share);
  const positive = [...shares].filter(([, share]) => share > 0);
  const shown = positive.length ? positive : [["score", result.score]];
  const total = shown.reduce((sum, [, share]) => sum + share, 0);
  const label = ([name, share]) => `${fieldLabel(view, name)} ${share.toFixed(2)}`;
  const pieces = shown.map((entry) => {
    const piece = make("span", { className: view.colour(entry[0]), title: label(entry) });
    piece.style.width = `${(100 * entry[1] * result.score) / total / best}%`;
    return piece;
  });
  const picture = make("div", { className: "bar", role: "img", ariaLabel: shown.map(label).join(", ") }, pieces);
  return make("div", { className: "scored" }, picture, make("b", {}, result.score.toFixed(2)));
}

/** Whole thousandths that add up to the rounded total. Those with the largest remainders are rounded up. */
function thousandths(shares, total) {
  const rounded = shares.map((share) => Math.floor(share * 1000));
  const missing = rounded.reduce((left, each) => left - each, Math.round(total * 1000));
  const remainder = (place) => shares[place] * 1000 - rounded[place];
  for (const place of [...shares.keys()].sort((a, b) => remainder(b) - remainder(a)).slice(0, missing)) rounded[place] += 1;
  return rounded;
}

function rows(view, result, seeds) {
  const row = (properties, words, note, share) =>
    make("li", properties, make("div", { dir: "auto" }, make("p", {}, words), note && make("small", {}, note)), make("b", {}, (share / 1000).toFixed(3)));
  const lines = linesOf(view, result, seeds.length !== 1);
  const shares = thousandths(lines.map((line) => line.share), result.score);
  return [
    ...lines.map(({ field, words, note }, place) => shares[place] !== 0 && row({ className: view.colour(field) }, words, note, shares[place])),
    row({ className: "total" }, "Score", null, Math.round(result.score * 1000)),
  ];
}

async function showSideBySide(view, result, seeds) {
  async function side(name, text, words) {
    const lines = paragraphs(await marked(text, words));
    const heading = make("h2", {}, lines[0]?.textContent.trim() === name ? [...lines.shift().childNodes] : name);
    return make("section", { className: "prose", tabIndex: 0, ariaLabel: name }, heading, lines);
  }
  const sides = await Promise.all([
    side(await view.named(result), view.text(result), terms(view, result, "other_term")),
    ...seeds.map((seed) => side(seed.name, seed.text, terms(view, result, "term"))),
  ]);
  const close = make("button", { onclick: () => dialog.close() }, "Close");
  const dialog = make("dialog", { className: "sides", ariaLabel: "The texts side by side" }, close, make("div", {}, sides));
  dialog.onclose = () => dialog.remove();
  addEventListener("popstate", () => dialog.close(), { once: true });
  document.body.appendChild(dialog).showModal();
}

/** `seeds` are what the result was compared with, each with a `name` and a `text`. */
export function reasons(view, result, seeds) {
  const details = make("details", { className: "why" }, make("summary", {}, "Why"), make("ul", {}, rows(view, result, seeds)));
  const [written, words, more] = [seeds.filter((seed) => seed.text), terms(view, result, "term"), make("div")];
  const quote = async ({ name, text }) => {
    const passage = await marked(text, words);
    return passage.spans.length > 0 && make("blockquote", {}, make("cite", {}, name), make("p", { dir: "auto" }, excerpt(passage, 0, 200)));
  };
  details.append(more);
  details.ontoggle = async () => {
    if (!details.open) return;
    const quotes = (await Promise.all(written.map(quote))).filter(Boolean).slice(0, 3);
    const read = make("button", { onclick: () => showSideBySide(view, result, written) }, "Read side by side");
    if (!more.hasChildNodes() && quotes.length) more.append(...quotes, read);
    details.scrollIntoView({ block: "nearest" });
  };
  return details;
}
