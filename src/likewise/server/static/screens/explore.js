// One item and those like it, a search, or what suits a list of likes.

import { make, shorten } from "../../web/dom.js";
import { get, post } from "../api.js";
import { allOf, conditionLabel, plainly } from "../conditions.js";
import { controls } from "../controls.js";
import { counted } from "../screens.js";
import { address, go, listing, only, PAGE, read, showsList } from "../state.js";

const MOST_SHOWN = 240;
const LONGEST_SEARCH = 1000; // a longer text is compared as a whole
const LONG_TEXT = 1200;
const LIST_LABELS = { like: "Like", about: "Like", unlike: "Unlike" };

const textSeed = (list, value) => ({ list, value, name: `“${shorten(value, 60)}”`, text: value });

/** The look-up also gives near items, which must not stand in for one that was removed. */
async function itemSeed({ view, signal }, list, value) {
  const [item] = (await get("items", { q: value, k: 1, show: list === "to" ? view.allColumns : view.columns }, signal)).results;
  if (value.startsWith("id:") && item?.ref !== value) return { list, value, name: `id ${value.slice(3)}`, isGone: true };
  return item ? { list, value, item, name: await view.named(item), text: view.text(item) } : { list, value, name: value };
}

/** The heading, the seeds that the results are compared with, and the request. */
function question(state, seeds) {
  const present = (...lists) => seeds.filter((seed) => lists.includes(seed.list) && !seed.isGone);
  const values = (list) => present(list).map((seed) => seed.value);
  const similar = (asked) => ["similar", { ...asked, weight: state.weight, diversity: state.diversity, why: true }];
  const [query] = state.query;
  if (present("to").length) return ["More like this", present("to"), ...similar({ to: values("to") })];
  if (query?.length > LONGEST_SEARCH) return ["Like your text", [textSeed("query", query)], ...similar({ query })];
  if (query) return ["Results", [], "search", { query, why: true }];
  const liked = present("like", "about");
  if (liked.length) return ["Like your list", liked, ...similar({ to: values("like"), query: values("about"), unlike: values("unlike") })];
  return [state.where.length ? "Items that pass the filter" : "Search above, or start from one of these", [], "filter", {}];
}

function chip(list, value, label, name, className = list) {
  const onclick = (event) => event.detail < 2 && go({ [list]: read()[list].filter((other) => other !== value), k: read().k });
  return make("li", { className }, make("small", {}, label), name, make("button", { ariaLabel: `Remove ${name}`, onclick }, "×"));
}

function chips(view, state, seeds) {
  const listed = seeds.filter((seed) => seed.list !== "to");
  const isShared = (seed) => seed.item && listed.some((other) => other !== seed && other.name === seed.name);
  const nameOf = (seed) => shorten(seed.name, 60) + (isShared(seed) ? ` (${view.note(seed.item)})` : "");
  return [
    ...state.query.map((value) => chip("query", value, "Search", textSeed("query", value).name)),
    ...listed.map((seed) =>
      seed.isGone ? chip(seed.list, seed.value, "Gone", seed.name, "gone") : chip(seed.list, seed.value, LIST_LABELS[seed.list], nameOf(seed)),
    ),
    ...state.where.map((value) => chip("where", value, "Filter", conditionLabel(view, value))),
  ];
}

/** Why there are no results, with the near names. */
async function advice({ view, signal }, state, route) {
  if (state.where.length) {
    const { count, notices } = await post("filter", { where: allOf(state.where), k: 1 }, signal);
    if (!count) return [notices.join(" ") || "No item passes the filter. Remove or loosen it."];
    return [`Of the ${counted(count, "item")} that the filter leaves, none fits. Remove or loosen it.`];
  }
  if (route !== "search") return [route === "filter" ? "The collection is empty." : "Nothing is alike."];
  const { results } = await get("items", { q: state.query[0], k: 3, show: view.columns }, signal);
  const links = results.flatMap((item) => [" or ", make("a", { href: address(only({ to: [item.ref] })) }, view.name(item))]).slice(1);
  return links.length ? ["Nothing matches these words. Did you mean ", ...links, "?"] : ["Nothing matches. Try other words."];
}

/** An address may name the listed items by title. Their refs take over, so that no item can be listed twice. */
function nameByRef(state, seeds) {
  if (seeds.every(({ list, value, item }) => list === "to" || !item || item.ref === value)) return;
  const refs = (list) => seeds.filter((seed) => seed.list === list).map((seed) => (seed.value = seed.item?.ref ?? seed.value));
  history.replaceState(history.state, "", address({ like: refs("like"), unlike: refs("unlike"), k: state.k }));
}

export async function show(main, context) {
  const { facts, view } = context;
  const [panel, setControls] = controls(view);
  const list = make("ul", { id: "list", className: "chips", ariaLabel: "Your list and filters" });
  const toList = make("a", { id: "to-list", hidden: true }, "See what is like your list");
  const subject = make("div", { id: "subject" });
  const heading = make("h2", { id: "heading", tabIndex: -1 });
  const status = make("p", { id: "status", className: "notice", role: "status" });
  const cards = make("div", { id: "cards", className: "cards" });
  const more = make("button", { id: "more", hidden: true, onclick: () => go({ k: read().k + PAGE }) }, "Show more");
  main.append(panel, make("div", { id: "found" }, list, toList, subject, heading, status, cards, more));
  let drawing = null;
  let pressed = null; // where the card was whose button changed the list
  let subjectKey = null;

  function listButton(name, label, item, state, opened) {
    const isOn = state[name].includes(item.ref);
    function onclick(event) {
      if (event.detail > 1) return; // by now, another card may be under the pointer
      const card = event.target.closest("#cards .card");
      pressed = card && { place: [...cards.children].indexOf(card), top: card.getBoundingClientRect().top, name };
      const changes = isOn ? { [name]: read()[name].filter((ref) => ref !== item.ref) } : listing(name, item.ref);
      // A first verdict on a neighbour starts the list from the open item.
      const starts = card && opened && !isOn && !state.like.length;
      go({ ...changes, ...(starts && only({ like: [opened.ref, ...changes.like] })), k: state.k });
    }
    return make("button", { name, ariaLabel: `${label} ${view.name(item)}`, ariaPressed: String(isOn), onclick }, label);
  }

  function skipToResults() {
    heading.scrollIntoView();
    heading.focus();
  }

  function drawSubject(state, seed) {
    const key = JSON.stringify([seed?.item, state.mark]);
    const like = seed?.item && listButton("like", "Like", seed.item, state);
    if (key === subjectKey && like) {
      const old = subject.querySelector("[name=like]");
      return () => Object.assign(old, { ariaPressed: like.ariaPressed, onclick: like.onclick });
    }
    const gone = seed?.isGone && make("p", { className: "notice error" }, `The item with ${seed.name} is gone from the collection.`);
    const skip = like && seed.text.length > LONG_TEXT && make("button", { onclick: skipToResults }, "More like this ↓");
    const page = like && view.page(seed.item, { words: state.mark, actions: [skip, like] });
    return () => {
      subjectKey = key;
      subject.replaceChildren(...[page || gone].filter(Boolean));
      if (!page || !facts.screens.includes("passages")) return;
      const parent = subject.appendChild(make("div", { id: "shared" }));
      import("../shared_passages.js").then(({ showSharedPassages }) => showSharedPassages(parent, seed.item.ref, context));
    };
  }

  function keepPlace(focused, earlier) {
    const card = pressed && cards.children[Math.min(pressed.place, cards.children.length - 1)];
    if (card) {
      scrollBy(0, card.getBoundingClientRect().top - pressed.top);
      if (!focused.isConnected) card.querySelector(`[name=${pressed.name}]`)?.focus({ preventScroll: true });
    } else if (focused === more) cards.children[earlier]?.querySelector("a").focus({ preventScroll: true });
    else if (!focused.isConnected) Object.assign(subject.querySelector("h1") ?? heading, { tabIndex: -1 }).focus({ preventScroll: true });
    pressed = null;
  }

  async function draw() {
    drawing?.abort();
    drawing = new AbortController();
    const [state, signal] = [read(), AbortSignal.any([drawing.signal, context.signal])];
    cards.ariaBusy = "true";
    const items = (name) => state[name].map((value) => itemSeed({ view, signal }, name, value));
    const seeds = await Promise.all([...items("to"), ...items("like"), ...state.about.map((value) => textSeed("about", value)), ...items("unlike")]);
    const [title, compared, route, asked] = question(state, seeds);
    const { results = [], count, error } = await post(route, { ...asked, where: allOf(state.where), k: state.k, show: view.columns }, signal).catch(
      (error) => ({ error }),
    );
    const said = error ? [plainly(error.message)] : results.length ? [] : await advice({ view, signal }, state, route);
    // An unknown or ambiguous name has found a near item, which is not the one that was meant.
    const opened = [404, 409].includes(error?.status) ? null : seeds.find((seed) => seed.list === "to");
    const best = Math.max(...results.map((result) => result.score));
    const actions = (item) => [["like", "Like"], ...(route === "filter" ? [] : [["unlike", "Dislike"]])].map((each) => listButton(...each, item, state, opened?.item));
    const drawn = results.map((item) => view.card(item, { best, seeds: compared, actions: actions(item), isSearch: route === "search" }));
    const placeSubject = drawSubject(state, opened);
    await view.settled();
    signal.throwIfAborted();

    if (!error) nameByRef(state, seeds);
    const [focused, earlier] = [document.activeElement, cards.children.length];
    setControls(state, route === "similar");
    list.replaceChildren(...chips(view, state, seeds));
    Object.assign(toList, { href: address(only({})), hidden: showsList(state) || !state.like.length });
    placeSubject();
    heading.replaceChildren(title, " ", make("small", {}, state.where.length && count ? counted(count, "item") : ""));
    heading.ariaLevel = opened?.item ? "2" : "1";
    status.replaceChildren(...said);
    status.classList.toggle("error", Boolean(error));
    cards.replaceChildren(...drawn);
    cards.ariaBusy = "false";
    more.hidden = results.length < state.k || state.k >= MOST_SHOWN;
    document.title = [shorten(opened?.name ?? state.query[0] ?? "Explore", 60), facts.name, "likewise"].join(" · ");
    keepPlace(focused, earlier);
  }

  context.onChange(draw);
  await draw();
}
