// In plain words: what the result is so far, how much of it is settled, and when one may stop.

import { make } from "../../web/dom.js";
import { counted } from "../screens.js";

const number = (count) => count.toLocaleString("en");

function outcome({ rows, result }, job) {
  if (job === "match") return `${number(result)} of ${counted(rows, "row")} ${result === 1 ? "has" : "have"} a match.`;
  return result === rows ? `No two of the ${counted(rows, "row")} are surely the same.` : `${counted(rows, "row")} become ${number(result)}.`;
}

function settledPart({ rows, settled }, job) {
  if (settled === rows) return "Every row is settled.";
  const rest = job === "match" ? "The others get the likelier verdict, unless you answer." : "The others are merged only where likewise is sure, or you say yes.";
  return `${number(settled)} of the ${number(rows)} are settled. ${rest}`;
}

function stopping({ rows, settled, recent, changed, may_stop }, answered) {
  if (settled === rows) return "You can stop: nothing is in doubt.";
  if (may_stop) return `You can stop: your last ${recent} answers changed ${changed ? `only ${counted(changed, "other pair")}` : "no other pair"}. More answers settle little but their own pair.`;
  if (changed !== null) return `Go on if you can: likewise is still learning, and your last ${recent} answers changed ${counted(changed, "other pair")}. Meanwhile, fewer rows may count as settled.`;
  if (rows - settled <= 2 * recent) return "Only a few pairs are in doubt. Answer them, and this says when you can stop.";
  return `Each answer also teaches likewise about the other pairs. Answer ${recent - answered} more, and this says whether you can stop.`;
}

export function standingParts(standing, { job, yes, no }) {
  const meter = make("meter", { max: standing.rows, value: standing.settled, ariaLabel: "Rows that are settled" });
  return [
    make("p", { className: "outcome" }, outcome(standing, job)),
    meter,
    make("p", {}, settledPart(standing, job)),
    make("p", { className: standing.may_stop ? "may-stop" : "" }, stopping(standing, yes + no)),
  ];
}
