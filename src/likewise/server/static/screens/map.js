// The map of the topics. A click on an item opens its page.

import { make } from "../../web/dom.js";
import { drawMap, numberOf } from "../../web/map.js";
import { get } from "../api.js";
import { itemAddress, visit } from "../state.js";
import { addStylesheet } from "../stylesheet.js";

const COUNTS = { Fewer: "coarser", Usual: null, More: "finer" };
const styled = addStylesheet("web/map.css");
// The map that was drawn last, so that the back button finds its topic, search and zoom as they were left.
let last = null;

function drawCounts(topics) {
  const link = ([label, value]) =>
    make("a", { href: `?screen=map${value ? `&topics=${value}` : ""}`, ariaCurrent: value === topics ? "true" : null }, label);
  return make("nav", { ariaLabel: "Number of topics" }, make("small", {}, "Topics:"), Object.entries(COUNTS).map(link));
}

export async function show(main, { facts, signal }) {
  const topics = new URLSearchParams(location.search).get("topics");
  const status = make("p", { className: "hint", role: "status" });
  const waiting = make("p", { className: "notice" }, `Finding the topics of ${numberOf(facts.items, "item")}. The first time, a large collection can take a minute.`);
  main.append(make("div", { className: "map-heading" }, make("h1", {}, "Map"), status, drawCounts(topics)), waiting);

  const [data] = await Promise.all([get("map", topics ? { topics } : {}, signal), styled]);
  const spelled = JSON.stringify(data);
  const frame = last?.spelled === spelled ? last.frame : make("div", { className: "map-frame" });
  waiting.replaceWith(frame);
  if (!frame.firstChild) drawMap(frame, data, { onOpen: (index) => visit(itemAddress(`id:${data.points.id[index]}`)) });
  frame.querySelector(".map-tip").hidden = true;
  last = { spelled, frame };
  const counts = `${numberOf(data.points.id.length, "item")} in ${numberOf(data.topics.topic.filter(Boolean).length, "topic")}`;
  status.textContent = `${counts}. Similar items lie close together. Choose one to open it.`;
}
