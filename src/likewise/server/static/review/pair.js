// Two rows side by side, with their differences marked.

import { make } from "../../web/dom.js";

function cell(pieces, otherPieces) {
  if (!pieces.join("")) return make("td", { className: "empty" }, "(empty)");
  // A missing value says nothing against a pair, so the value beside it is not marked.
  const isMarked = (at) => at % 2 && otherPieces.join("");
  const text = make("div", { dir: "auto" }, pieces.map((piece, at) => (isMarked(at) ? make("mark", {}, piece) : piece)));
  return make("td", {}, text);
}

export function pairTable({ id, other_id, columns }, job) {
  const heading = (side, text) => make("th", { scope: "col" }, job === "match" && make("small", {}, `${side} `), text);
  const row = ({ name, value, other_value }) =>
    make("tr", {}, make("th", { scope: "row" }, name), cell(value, other_value), cell(other_value, value));
  const head = make("tr", {}, make("th", { scope: "col" }, "id"), heading("Left", id), heading("Right", other_id));
  return make("table", {}, make("thead", {}, head), make("tbody", {}, columns.map(row)));
}
