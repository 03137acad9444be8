// The part of an item's page with the passages that it shares with others. Where there are none, nothing is drawn.

import { make } from "../web/dom.js";
import { drawName, drawPassages, nameOf, percent } from "../web/passages.js";
import { get } from "./api.js";
import { counted } from "./screens.js";
import { itemAddress } from "./state.js";
import { addStylesheet } from "./stylesheet.js";

const styled = Promise.all(["web/passages.css", "static/shared_passages.css"].map(addStylesheet));

// One line, which opens into the two texts side by side.
function drawPair(item, pair) {
  const { other, passages, share } = pair;
  const frame = make("div", { className: "shared-frame" });
  const opening = !other.title && make("span", { className: "shared-opening", dir: "auto" }, other.text.slice(0, 200));
  const amount = make("small", {}, `${counted(passages.length, "passage")}, ${percent(share)} of this text`);
  const details = make("details", { name: "shared-passages" },
    make("summary", {}, make("span", {}, make("b", {}, drawName(nameOf(other))), opening, amount)),
    frame,
    make("a", { href: itemAddress(other.ref) }, "Open ", drawName(nameOf(other))));
  details.ontoggle = () => frame.firstChild || drawPassages(frame, item, other, pair);
  return details;
}

export async function showSharedPassages(parent, ref, { signal }) {
  try {
    const [{ item, results, omitted }] = await Promise.all([get("passages", { to: ref }, signal), styled]);
    if (!results.length) return;
    parent.append(make("section", { className: "shared-passages", ariaLabel: "Shared passages" },
      make("h2", {}, `Shares passages with ${counted(results.length + omitted, "other item")}`),
      results.map((pair) => drawPair(item, pair)),
      omitted > 0 && make("p", { className: "hint" }, `These are the ${results.length} that share most.`)));
  } catch (error) {
    if (error.name !== "AbortError") parent.append(make("p", { className: "hint" }, `Shared passages cannot be shown. ${error.message}`));
  }
}
