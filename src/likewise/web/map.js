// The map of a collection, beside a list of its topics, of one topic's items, or of the matches of a search.

import { make, shorten } from "./dom.js";
import { MapCanvas } from "./map-canvas.js";
import { watchGestures, ZOOM_STEP } from "./map-gestures.js";

const PAGE = 50;

export const numberOf = (count, noun, plural = `${noun}s`) => `${count.toLocaleString("en")} ${count === 1 ? noun : plural}`;
const searchable = (text) => text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase();

function drawSwatch({ colour }) {
  const swatch = make("span", { className: "map-swatch" });
  swatch.style.background = colour;
  return swatch;
}

// A list is one stop for the Tab key, however long it is. The arrow keys move within it.
function drawButtonList(className) {
  const list = make("ul", { className });
  const buttons = () => [...list.querySelectorAll("button")];
  list.addEventListener("focusin", ({ target }) => buttons().forEach((button) => (button.tabIndex = button === target ? 0 : -1)));
  list.onkeydown = (event) => {
    const at = buttons().indexOf(event.target);
    const next = buttons()[{ ArrowUp: at - 1, ArrowDown: at + 1, Home: 0, End: buttons().length - 1 }[event.key]];
    if (next) event.preventDefault();
    next?.focus();
  };
  const add = (properties, ...children) => {
    const button = make("button", { type: "button", tabIndex: list.firstChild ? -1 : 0, ...properties }, ...children);
    list.append(make("li", {}, button));
    return button;
  };
  return [list, add];
}

// Fill `parent`, which needs a height. `data` comes from `map_data` in Python.
// A click on an item calls `onOpen` with its index in `data.points`, or else shows the item on a card.
// It returns the `MapCanvas`, with two more methods: `place()` says where the reader is, as JSON, and `returnTo(place)` goes there.
export function drawMap(parent, data, { onOpen } = {}) {
  const { points } = data;
  const topics = data.topics.topic.map((_, at) => Object.fromEntries(Object.entries(data.topics).map(([key, column]) => [key, column[at]])));
  const byNumber = new Map(topics.map((topic) => [topic.topic, topic]));
  const view = new MapCanvas(points, topics);
  const byFit = [...points.id.keys()].sort((a, b) => points.fit[b] - points.fit[a]);
  let texts; // for search; made on first use
  let chosenTopic = null;
  let chosenItem = -1;
  let listed = [];

  const search = make("input", { type: "search", placeholder: "Search the items", ariaLabel: "Search the items" });
  const back = make("button", { type: "button", className: "map-back" }, "← All topics");
  const heading = make("h2", { tabIndex: -1 });
  const status = make("small", { role: "status" });
  const [topicList, addTopic] = drawButtonList("map-topics");
  const [itemList, addItem] = drawButtonList("map-items");
  const more = make("button", { type: "button" }, "Show more");
  const tip = make("div", { className: "map-tip", hidden: true });
  const card = make("div", { className: "map-card", role: "status" });

  const topicOf = (index) => byNumber.get(points.topic[index]);
  const drawItem = (index, withTopic = true) => [
    make("b", { dir: "auto" }, shorten(points.title[index] || points.id[index], 120)),
    points.text[index] && make("span", { className: "map-text", dir: "auto" }, shorten(points.text[index], 190)),
    make("small", {}, withTopic && [drawSwatch(topicOf(index)), make("bdi", {}, topicOf(index).name), " · "], `fit\u00a0${points.fit[index].toFixed(2)}`),
  ];

  function chooseItem(index) {
    chosenItem = index;
    view.ring(index);
    card.replaceChildren();
    if (index < 0) return;
    if (onOpen) return onOpen(index);
    view.reveal(points.x[index], points.y[index]);
    const close = make("button", { type: "button", ariaLabel: "Close", onclick: () => (chooseItem(-1), view.canvas.focus()) }, "×");
    card.append(make("div", {}, drawItem(index), points.title[index] && make("small", {}, `id ${points.id[index]}`)), close);
    card.classList.toggle("map-above", view.placeOf(index)[1] > view.canvas.clientHeight / 2);
    view.canvas.scrollIntoView({ block: "nearest" });
  }

  function listMore(indexes) {
    const buttons = indexes.slice(itemList.children.length, itemList.children.length + PAGE).map((index) => {
      const [point, leave] = [() => view.ring(chosenItem, index), () => view.ring(chosenItem)];
      return addItem({ onclick: () => chooseItem(index), onfocus: point, onpointerenter: point, onblur: leave, onpointerleave: leave }, drawItem(index, !chosenTopic));
    });
    more.hidden = itemList.children.length === indexes.length;
    more.onclick = () => listMore(indexes)[0].focus();
    return buttons;
  }

  function update() {
    const words = searchable(search.value).split(/\s+/).filter(Boolean);
    listed = chosenTopic ? byFit.filter((index) => topicOf(index) === chosenTopic) : byFit;
    const outliers = chosenTopic?.topic === 0;
    if (outliers) listed.sort((a, b) => points.fit[a] - points.fit[b]);
    if (words.length) {
      texts ??= points.id.map((id, index) => searchable(`${points.title[index] ?? ""}\n${id}\n${points.text[index] ?? ""}`));
      listed = listed.filter((index) => words.every((word) => texts[index].includes(word)));
      const inTitle = (index) => words.every((word) => texts[index].indexOf(word) < texts[index].indexOf("\n"));
      listed = [...listed.filter(inTitle), ...listed.filter((index) => !inTitle(index))];
    }
    const narrowed = Boolean(chosenTopic || words.length);
    heading.replaceChildren(...(chosenTopic ? [drawSwatch(chosenTopic), chosenTopic.name] : [narrowed ? "Matches" : "Topics"]));
    if (words.length) status.textContent = `${numberOf(listed.length, "match", "matches")} in ids, titles and the start of each text`;
    else if (chosenTopic) status.textContent = `${numberOf(listed.length, "item")}, ${outliers ? "the worst fit" : "the most typical"} first`;
    else status.textContent = "Choose one to see its most typical items";
    [topicList.hidden, itemList.hidden, back.hidden] = [narrowed, !narrowed || !listed.length, !narrowed];
    itemList.replaceChildren();
    listMore(narrowed ? listed : []);
    itemList.scrollTop = 0;
    view.light(narrowed ? listed : null);
  }

  function chooseTopic(topic) {
    [chosenTopic, search.value] = [topic, ""];
    chooseItem(-1);
    update();
    if (topic) view.reveal(topic.x, topic.y);
  }

  function goBack() {
    const left = chosenTopic ?? topics[0];
    chooseTopic(null);
    left.button.focus();
  }

  // Topics are numbered afresh when the items change, so a place names items: those of the topic, and the top one in view.
  function place() {
    const ids = (indexes) => indexes.map((index) => points.id[index]);
    const rows = [...itemList.children];
    const offset = (row) => row.getBoundingClientRect().top - itemList.getBoundingClientRect().top;
    const top = itemList.hidden ? -1 : rows.findIndex((row) => offset(row) + row.offsetHeight > 1);
    return {
      members: chosenTopic ? ids(byFit.filter((index) => topicOf(index) === chosenTopic).slice(0, PAGE)) : [],
      search: search.value,
      rows: rows.length,
      top: top < 0 ? null : { id: points.id[listed[top]], row: top, offset: offset(rows[top]) },
      chosen: points.id[chosenItem],
      topicsScroll: topicList.scrollTop,
      outlook: view.outlook,
    };
  }

  // `withFocus` gives the focus to the item that was chosen, if it is in the list.
  function returnTo({ members, search: words, rows, top, chosen, topicsScroll, outlook }, withFocus = false) {
    const held = new Map();
    for (const index of members.map((id) => points.id.indexOf(id))) {
      if (index >= 0) held.set(topicOf(index), (held.get(topicOf(index)) ?? 0) + 1);
    }
    chosenTopic = [...held].sort((a, b) => b[1] - a[1])[0]?.[0] ?? null;
    [search.value, chosenItem, view.outlook] = [words, points.id.indexOf(chosen), outlook];
    update();
    view.ring(chosenItem);
    topicList.scrollTop = topicsScroll;
    if (itemList.hidden || !top) return;
    const found = listed.indexOf(points.id.indexOf(top.id));
    const at = found >= 0 ? found : Math.min(top.row, listed.length - 1);
    while (itemList.children.length < Math.min(Math.max(rows, at + 1), listed.length)) listMore(listed);
    itemList.scrollTop = itemList.children[at].getBoundingClientRect().top - itemList.getBoundingClientRect().top - top.offset;
    if (withFocus) itemList.children[listed.indexOf(chosenItem)]?.firstChild.focus({ preventScroll: true });
  }

  const pointUnder = (event) => view.pointAt(event.offsetX, event.offsetY, event.pointerType === "touch" ? 20 : 10);
  watchGestures(view, {
    onHover(event) {
      const label = event && view.labelAt(event.offsetX, event.offsetY);
      const index = event && !label ? pointUnder(event) : -1;
      view.canvas.classList.toggle("map-pointing", Boolean(label) || index >= 0);
      view.ring(chosenItem, index);
      tip.hidden = index < 0;
      if (tip.hidden) return;
      tip.replaceChildren(make("div", {}, drawItem(index)));
      const beside = (at, size, room) => `${Math.max(0, at + 14 + size > room ? at - 14 - size : at + 14)}px`;
      tip.style.left = beside(event.offsetX, tip.offsetWidth, view.canvas.clientWidth);
      tip.style.top = beside(event.offsetY, tip.offsetHeight, view.canvas.clientHeight);
    },
    onClick(event) {
      const label = view.labelAt(event.offsetX, event.offsetY);
      tip.hidden = true;
      if (label) chooseTopic(label === chosenTopic ? null : label);
      else chooseItem(pointUnder(event));
    },
  });

  for (const topic of topics) {
    const onclick = () => (chooseTopic(topic), heading.focus({ preventScroll: true }));
    topic.button = addTopic({ onclick }, drawSwatch(topic), make("bdi", {}, topic.name), make("small", {}, topic.size.toLocaleString("en")));
  }
  search.oninput = update;
  back.onclick = goBack;
  Object.assign(view.canvas, { tabIndex: 0, role: "application", ariaLabel: "Map of the items. Arrow keys move it, plus and minus zoom, and 0 shows it all." });
  // Each of several quick clicks zooms, even on a page that ignores the second click of a double click.
  const zoomButton = (ariaLabel, text, act) =>
    make("button", { type: "button", ariaLabel, title: ariaLabel, onmouseup: ({ button }) => button || act(), onclick: ({ detail }) => detail || act() }, text);
  const root = make("div", { className: "map" },
    make("div", { className: "map-side" }, search, back, make("div", {}, heading, status), topicList, itemList, more),
    make("div", { className: "map-view" },
      view.canvas,
      make("div", { className: "map-zoom" },
        zoomButton("Zoom in", "+", () => view.zoom(ZOOM_STEP)),
        zoomButton("Zoom out", "−", () => view.zoom(1 / ZOOM_STEP)),
        zoomButton("Show all", "All", () => view.reset())),
      card,
      tip));
  root.onkeydown = ({ key, target }) => {
    if (key !== "Escape" || (target === search && search.value)) return;
    if (card.contains(target)) view.canvas.focus();
    if (card.firstChild) chooseItem(-1);
    else if (!back.hidden) goBack();
  };
  parent.replaceChildren(root);
  update();
  return Object.assign(view, { place, returnTo });
}
