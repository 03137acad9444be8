// Shows the screen that the address names.
//
// A screen exports `async function show(main, { facts, view, signal, onChange })`. `main` is empty, and `signal` is
// aborted on leaving. When the address changes within the screen, it is shown afresh, unless it has given `onChange` a
// function to call instead. What it throws is shown as a message. Links that start with ? are followed without a reload.

import { byId, make } from "../web/dom.js";
import { get } from "./api.js";
import { View } from "./cards.js";
import "./double-click.js";
import { counted, offered } from "./screens.js";
import { setUpSearch } from "./search.js";
import { currentScreen, screenAddress, visit } from "./state.js";
import { addStylesheet } from "./stylesheet.js";

const styles = new Map();
let shown = null;

function fail(error) {
  const back = /\/jobs\/\w+\/$/.test(location.pathname) && make("p", {}, make("a", { href: "../../" }, "Go to the first page"));
  byId("main").replaceChildren(make("h1", {}, "This cannot be shown"), make("p", { className: "notice error", role: "alert" }, error.message), back || "");
}

function styled(name) {
  if (!styles.has(name)) styles.set(name, addStylesheet(`static/screens/${name}.css`));
  return styles.get(name);
}

async function open(screen, view) {
  const { facts } = view;
  const { name, leaving: { signal } } = screen;
  const label = offered(facts).find((each) => each.name === name)?.label;
  for (const link of byId("screens").children) link.ariaCurrent = link.textContent === label ? "page" : null;
  if (!label && name !== "start") throw new Error(`This collection has no screen “${name}”.`);
  const [{ show }] = await Promise.all([import(`./screens/${name}.js`), styled(name)]);
  signal.throwIfAborted();
  document.title = [label, facts.name, "likewise"].filter(Boolean).join(" · ");
  // A new element, so that a screen that was left cannot draw over this one.
  const main = make("main", { id: "main", className: `screen-${name}`, tabIndex: -1 });
  const hadFocus = byId("main").contains(document.activeElement);
  byId("main").replaceWith(main);
  if (hadFocus) main.focus({ preventScroll: true });
  await show(main, { facts, view, signal, onChange: (update) => (screen.update = update) });
}

async function draw(view) {
  const [name, href, scroll] = [currentScreen(), location.href, history.state?.scroll];
  const stays = shown?.name === name && shown.update;
  if (!stays) {
    shown?.leaving.abort();
    shown = { name, leaving: new AbortController() };
  }
  const screen = shown;
  try {
    await (stays ? screen.update() : open(screen, view));
    if (scroll !== undefined && href === location.href) scrollTo(0, scroll);
  } catch (error) {
    if (screen !== shown || error.name === "AbortError") return;
    screen.update = null;
    fail(error);
  }
}

/** A saved index may change while the page is open. */
function count(facts, items) {
  facts.items = items;
  byId("about").textContent = `${facts.name} · ${counted(items, "item")}`;
}

function follow(event) {
  const link = event.target.closest("a[href^='?']");
  if (!link || link.target || event.defaultPrevented || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  visit(link.href);
}

try {
  const view = new View(await get("collection"));
  byId("screens").append(...offered(view.facts).map(({ name, label }) => make("a", { href: screenAddress(name) }, label)));
  const job = location.pathname.match(/\/jobs\/(\w+)\/$/)?.[1];
  if (job) byId("screens").append(make("a", { href: `../../?job=${job}&step=files` }, "Your file"));
  byId("skip").onclick = () => byId("main").focus();
  setUpSearch(view);
  addEventListener("click", follow);
  count(view.facts, view.facts.items);
  addEventListener("popstate", () => {
    draw(view);
    get("collection").then(({ items }) => count(view.facts, items), () => {}); // the screen reports a failure
  });
  addEventListener("pagehide", () => history.replaceState({ ...history.state, scroll: scrollY }, ""));
  await draw(view);
} catch (error) {
  fail(error);
}
