// Texts as a reader sees them, with the matching words marked. A marked text is { text, spans }.

import { make } from "../web/dom.js";
import { post } from "./api.js";

// These keep a request within the service's limits.
const PART_LENGTH = 50_000;
const PASSAGES_AT_ONCE = 100;
const MOST_TERMS = 100;
const MOST_REMEMBERED = 2000;
const remembered = new Map();
let batch = null;

/** The pieces of one passage. Those that are asked for together share a request. */
function piecesOf(passage) {
  const size = JSON.stringify(passage).length;
  if (!batch || batch.passages.length === PASSAGES_AT_ONCE || batch.size + size > 4 * PART_LENGTH) {
    const passages = [];
    const answer = Promise.resolve().then(() => {
      batch = null;
      return post("mark", { passages });
    });
    batch = { passages, answer, size: 0 };
  }
  batch.size += size;
  const place = batch.passages.push(passage) - 1;
  return batch.answer.then((answer) => answer.passages[place]);
}

export const unmarked = (text) => ({ text, spans: [] });

async function fetched(text, terms) {
  const parts = text.match(new RegExp(`.{1,${PART_LENGTH}}(?:\\s|$)|.{1,${PART_LENGTH}}`, "gsu")) ?? [];
  const result = unmarked("");
  for (const pieces of await Promise.all(parts.map((part) => piecesOf({ text: part, terms })))) {
    pieces.forEach((piece, place) => {
      if (place % 2) result.spans.push([result.text.length, result.text.length + piece.length]);
      result.text += piece;
    });
  }
  return result;
}

export function marked(text, terms = []) {
  if (!terms.length && !/[<&]/.test(text)) return Promise.resolve(unmarked(text));
  const key = JSON.stringify([text, terms]);
  if (remembered.size > MOST_REMEMBERED) remembered.clear();
  const asWritten = () => remembered.delete(key) && unmarked(text);
  if (!remembered.has(key)) remembered.set(key, fetched(text, terms.slice(0, MOST_TERMS)).catch(asWritten));
  return remembered.get(key);
}

/** As `marked`, for a text that the service has already taken the HTML out of. */
export async function markedPlain(text, terms) {
  const passage = terms.length > 0 && (await marked(text.replaceAll("&", "&amp;").replaceAll("<", "&lt;"), terms));
  return passage.text === text ? passage : unmarked(text);
}

/** The nodes for a part of a marked text. */
export function nodes({ text, spans }, from, to) {
  const inside = spans.filter(([start, end]) => end > from && start < to);
  const edges = [from, ...inside.flat().map((edge) => Math.min(Math.max(edge, from), to)), to];
  return edges.slice(1).map((end, place) => {
    const piece = text.slice(edges[place], end);
    return place % 2 ? make("mark", {}, piece) : piece;
  });
}

/** The last good place to cut, at or before `place`: a space if one is near, and never inside a character. */
function cut(text, place) {
  if (place >= text.length) return text.length;
  const space = text.lastIndexOf(" ", place);
  return space > Math.max(place - 20, 0) ? space : place - Number(/[\udc00-\udfff]/.test(text[place]));
}

/** Where the first line starts and ends, if it may have `length` characters, and whether that is all of it. */
export function firstLine(text, length) {
  const { 0: line, index: from } = text.match(/\S.*/) ?? { 0: "", index: 0 };
  const isWhole = line.trimEnd().length <= length;
  return { from, to: isWhole ? from + line.trimEnd().length : cut(text, from + length), isWhole };
}

/** About `length` characters. They start at `from`, unless no match is near there and one comes later. */
export function excerpt(passage, from, length) {
  const first = passage.spans.find(([start]) => start >= from)?.[0] ?? from;
  const start = first - from > length / 2 ? cut(passage.text, first - length / 8) : from;
  const end = cut(passage.text, start + length);
  return [start > from ? "…" : "", ...nodes(passage, start, end), end < passage.text.length ? "…" : ""];
}

/** All from `from` on. Blank lines part the paragraphs; in a text that has none, each line is one. */
export function paragraphs(passage, from = 0) {
  const rest = passage.text.slice(from);
  const paragraph = /\n[ \t\r]*\n/.test(rest.trim()) ? /\S.*(?:\r?\n[ \t]*\S.*)*/g : /\S.*/g;
  return [...rest.matchAll(paragraph)].map(({ 0: text, index }) =>
    make("p", { dir: "auto" }, nodes(passage, from + index, from + index + text.length)),
  );
}
