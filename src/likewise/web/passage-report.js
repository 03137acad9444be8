// The report of `passages`: a list of pairs, and the pair that the address names.

import { byId, make } from "./dom.js";
import { drawName, drawPassages, nameOf, percent } from "./passages.js";

const { documents, pairs, searched, omitted, notes } = JSON.parse(byId("data").textContent);

const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const folded = (text) => text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase();

function drawHeader() {
  const found = `${counted(pairs.length + omitted, "pair")} with shared passages.`;
  const shown = omitted ? ` This report holds the first ${pairs.length.toLocaleString("en")}.` : "";
  const caution = "Overlap does not show who wrote a passage first, or why it is shared.";
  return make("header", {},
    make("h1", {}, document.title),
    make("p", { id: "summary" }, `${counted(searched, "document")} searched. ${found}${shown}`),
    pairs.length > 0 && make("p", { id: "caution" }, caution),
    notes.length > 0 && make("ul", { id: "notes", tabIndex: 0, ariaLabel: "Notes" }, notes.map((note) => make("li", {}, note))));
}

function entryOf(pair) {
  const items = [documents[pair.document], documents[pair.other]];
  const fragment = `#${new URLSearchParams({ id: items[0].id, other_id: items[1].id })}`;
  const line = (item, share) => [make("span", {}, drawName(nameOf(item))), make("b", {}, percent(share))];
  const link = make("a", { href: fragment, tabIndex: -1 },
    line(items[0], pair.share),
    line(items[1], pair.other_share),
    make("small", {}, `${counted(pair.passages.length, "passage")}, longest ${counted(pair.longest, "character")}`));
  const names = folded(items.flatMap((item) => [item.id, item.title]).join("\n"));
  return { pair, items, fragment, link, names, row: make("li", {}, link) };
}

function drawPairs() {
  const entries = pairs.map(entryOf);
  const filter = make("input", { id: "filter", type: "search", placeholder: "Filter pairs by name", ariaLabel: "Filter pairs by name" });
  const matching = make("small", { id: "matching", role: "status" });
  const list = make("ul", { id: "pairs" });
  const [heading, main] = [make("h2", { className: "unseen" }), make("main", { tabIndex: -1 })];
  let listed = entries;
  let chosen;

  // The list is one stop for the Tab key, however long it is. The arrow keys move within it.
  function setTabStop(wanted) {
    const stop = listed.includes(wanted) ? wanted : listed[0];
    for (const entry of listed) entry.link.tabIndex = entry === stop ? 0 : -1;
  }

  function choose(entry) {
    if (entry === chosen) return;
    chosen?.link.removeAttribute("aria-current");
    chosen = entry;
    entry.link.ariaCurrent = "true";
    setTabStop(entry);
    entry.link.scrollIntoView({ block: "nearest" });
    drawPassages(main, ...entry.items, entry.pair);
    heading.textContent = entry.items.map(nameOf).join(" and ");
    main.prepend(heading);
  }

  filter.oninput = () => {
    const words = folded(filter.value).split(/\s+/);
    listed = entries.filter(({ names }) => words.every((word) => names.includes(word)));
    list.replaceChildren(...listed.map(({ row }) => row));
    matching.textContent = filter.value ? `${listed.length.toLocaleString("en")} of ${counted(entries.length, "pair")}` : "";
    setTabStop(chosen);
  };
  list.onkeydown = (event) => {
    const at = listed.findIndex(({ link }) => link === event.target);
    const entry = listed[{ ArrowUp: at - 1, ArrowDown: at + 1, Home: 0, End: listed.length - 1 }[event.key]];
    if (!entry) return;
    event.preventDefault();
    setTabStop(entry);
    entry.link.focus();
  };
  for (const entry of entries) {
    entry.link.onclick = () => {
      choose(entry);
      main.focus({ preventScroll: true });
      main.scrollIntoView({ block: "nearest" });
    };
  }
  window.onhashchange = () => choose(entries.find(({ fragment }) => fragment === location.hash) ?? entries[0]);

  document.body.append(make("nav", { ariaLabel: "Pairs" }, filter, matching, list), main);
  filter.oninput();
  window.onhashchange();
}

document.body.append(drawHeader());
if (pairs.length) drawPairs();
else document.body.append(make("main", { id: "nothing" }, "No shared passages were found."));
