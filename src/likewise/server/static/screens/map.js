// The map of the topics. A click on an item opens its page.

import { make } from "../../web/dom.js";
import { drawMap, numberOf } from "../../web/map.js";
import { get } from "../api.js";
import { itemAddress, visit } from "../state.js";
import { entry } from "../storage.js";
import { addStylesheet } from "../stylesheet.js";

const COUNTS = { Fewer: "coarser", Usual: null, More: "finer" };
const PLACES_KEPT = 20;
const styled = addStylesheet("web/map.css");

function drawCounts(topics) {
  const link = ([label, value]) =>
    make("a", { href: `?screen=map${value ? `&topics=${value}` : ""}`, ariaCurrent: value === topics ? "true" : null }, label);
  return make("nav", { ariaLabel: "Number of topics" }, make("small", {}, "Topics:"), Object.entries(COUNTS).map(link));
}

/** The reader's place on the map, for this step of the history. A new step starts where the same map was left last. */
function placeKeeper(facts, topics) {
  const kept = entry(sessionStorage, facts, "map-places");
  const step = history.state?.mapStep ?? Date.now();
  history.replaceState({ ...history.state, mapStep: step }, "");
  return {
    read() {
      const all = kept.read([]).filter((each) => each.topics === topics);
      return (all.find((each) => each.step === step) ?? all.at(-1))?.place;
    },
    write(place) {
      try {
        kept.write([...kept.read([]).filter((each) => each.step !== step), { step, topics, place }].slice(-PLACES_KEPT));
      } catch {} // with no room, the map starts afresh
    },
  };
}

export async function show(main, { facts, signal }) {
  const topics = new URLSearchParams(location.search).get("topics");
  const places = placeKeeper(facts, topics);
  const status = make("p", { className: "hint", role: "status" });
  const waiting = make("p", { className: "notice" }, `Finding the topics of ${numberOf(facts.items, "item")}. The first time, a large collection can take a minute.`);
  const frame = make("div", { className: "map-frame" }, waiting);
  main.append(make("div", { className: "map-heading" }, make("h1", {}, "Map"), status, drawCounts(topics)), frame);
  let [map, drawn, isAsking] = [null, null, false];

  /** Draw the map, unless it is the one that is drawn. */
  async function refresh() {
    if (isAsking) return;
    isAsking = true;
    const [data] = await Promise.all([get("map", topics ? { topics } : {}, signal), styled]).finally(() => (isAsking = false));
    signal.throwIfAborted();
    const counts = `${numberOf(data.points.id.length, "item")} in ${numberOf(data.topics.topic.filter(Boolean).length, "topic")}`;
    status.textContent = `${counts}. Similar items lie close together. Choose one to open it.`;
    const spelled = JSON.stringify(data);
    if (spelled === drawn) return;
    const place = map ? map.place() : places.read();
    const takesFocus = [document.body, main].includes(document.activeElement) || frame.contains(document.activeElement);
    map = drawMap(frame, data, { onOpen: (index) => visit(itemAddress(`id:${data.points.id[index]}`)) });
    drawn = spelled;
    if (place) map.returnTo(place, takesFocus);
  }

  await refresh();
  const keep = () => places.write(map.place());
  signal.addEventListener("abort", keep);
  addEventListener("pagehide", keep, { signal });
  // A saved index may have changed while the reader was in another window.
  const onReturn = () => document.hidden || refresh().catch((error) => (status.textContent = `This map may be out of date. ${error.message}`));
  for (const type of ["focus", "pageshow", "visibilitychange"]) addEventListener(type, onReturn, { signal });
}
