// One item and those like it, a search, or what suits a list of likes.

import { make, shorten } from "../../web/dom.js";
import { get, post } from "../api.js";
import { allOf, conditionLabel, plainly } from "../conditions.js";
import { controls } from "../controls.js";
import { picks, removePick } from "../likes.js";
import { LIKINGS, opinionButton, record, showOpinions } from "../opinions.js";
import { counted } from "../screens.js";
import { notes } from "../search_notes.js";
import { address, go, only, PAGE, read, visit } from "../state.js";

// The service takes 50 likes and 50 dislikes, and explains at most 12,000 pairs of a result and one of them.
const MOST_COMPARED = 50;
const MOST_EXPLAINED = 12_000;
const MOST_SHOWN = 240;
const LONGEST_SEARCH = 1000; // a longer text is compared as a whole
const LONG_TEXT = 1200;
const LINK_LABELS = { like: "Like", about: "Like", unlike: "Unlike" };
const PICK_KINDS = { 1: ["like", "Liked"], 0: ["seen", "Seen"], "-1": ["unlike", "Disliked"] };

const textSeed = (list, value) => ({ list, value, name: `“${shorten(value, 60)}”`, text: value });

/** The look-up also gives near items, which must not stand in for one that was removed. */
async function itemSeed({ view, signal }, list, value) {
  const [item] = (await get("items", { q: value, k: 1, show: list === "to" ? view.allColumns : view.columns }, signal)).results;
  if (value.startsWith("id:") && item?.ref !== value) return { list, value, name: `id ${value.slice(3)}`, isGone: true };
  return item ? { list, value, item, name: await view.named(item), text: view.text(item) } : { list, value, name: value };
}

/** The person's latest likes and dislikes, as a link would name them. */
function ownList(own) {
  const refs = (name) => own.filter(({ liking }) => liking === LIKINGS[name]).map(({ ref }) => ref).slice(-MOST_COMPARED);
  return { like: refs("like"), unlike: refs("unlike") };
}

/** The heading, the seeds that the results are compared with, and the request. */
function question(state, seeds, isOwn) {
  const present = (...lists) => seeds.filter((seed) => lists.includes(seed.list) && !seed.isGone);
  const values = (list) => present(list).map((seed) => seed.value);
  const similar = (title, compared, asked) => ({ title, compared, route: "similar", asked: { ...asked, weight: state.weight, diversity: state.diversity, why: true } });
  const [query] = state.query;
  if (present("to").length) return similar("More like this", present("to"), { to: values("to") });
  if (query?.length > LONGEST_SEARCH) return similar("Like your text", [textSeed("query", query)], { query });
  if (query) return { title: "Results", route: "search", asked: { query, why: true } };
  const liked = present("like", "about");
  if (liked.length) return similar(isOwn ? "Like your list" : "Like these", liked, { to: values("like"), query: values("about"), unlike: values("unlike") });
  return { title: state.where.length ? "Items that pass the filter" : "Search above, or start from one of these", route: "filter", asked: {} };
}

/** The items whose title or id was typed come first, even if the search does not rank them. */
function inOrder({ results = [], named = [] }) {
  const first = named.map((item) => results.find(({ ref }) => ref === item.ref) ?? item);
  return [...first, ...results.filter((item) => !first.includes(item))];
}

function chip(className, label, name, onclick) {
  return make("li", { className }, make("small", {}, label), name, make("button", { ariaLabel: `Remove ${name}`, onclick }, "×"));
}

/** What the address asks for: a search, a link's list and the filters. */
function addressChips(view, state, linked) {
  const remove = (list, value) => () => go({ [list]: read()[list].filter((other) => other !== value), k: read().k });
  const isShared = (seed) => seed.item && linked.some((other) => other !== seed && other.name === seed.name);
  const nameOf = (seed) => shorten(seed.name, 60) + (isShared(seed) ? ` (${view.note(seed.item)})` : "");
  return [
    ...state.query.map((value) => chip("query", "Search", textSeed("query", value).name, remove("query", value))),
    ...linked.map((seed) => chip(seed.isGone ? "gone" : seed.list, seed.isGone ? "Gone" : LINK_LABELS[seed.list], nameOf(seed), remove(seed.list, seed.value))),
    ...state.where.map((value) => chip("where", "Filter", conditionLabel(view, value), remove("where", value))),
  ];
}

function pickChips(own, seeds, onRemove) {
  return own.map((pick) => {
    const isGone = seeds.some((seed) => seed.isGone && seed.value === pick.ref);
    const isShared = own.some((other) => other !== pick && other.label === pick.label);
    const name = shorten(pick.label, 60) + (isShared ? ` · ${pick.ref.replace(":", " ")}` : "");
    return chip(...(isGone ? ["gone", "Gone"] : PICK_KINDS[pick.liking]), name, () => onRemove(pick));
  });
}

/** An address may name the listed items by title. Their refs take over, so that no item can be listed twice. */
function nameByRef(state, linked) {
  if (linked.every(({ value, item }) => !item || item.ref === value)) return;
  const refs = (list) => linked.filter((seed) => seed.list === list).map((seed) => (seed.value = seed.item?.ref ?? seed.value));
  history.replaceState(history.state, "", address({ like: refs("like"), unlike: refs("unlike"), k: state.k }));
}

export async function show(main, context) {
  const { facts, view } = context;
  const [panel, setControls] = controls(view);
  const likes = make("ul", { id: "likes", className: "chips", ariaLabel: "Your list" });
  const list = make("ul", { id: "list", className: "chips", ariaLabel: "What is shown" });
  const toList = make("a", { id: "to-list", hidden: true });
  const adoption = make("button", { id: "adopt", hidden: true }, "Add these to your list");
  const subject = make("div", { id: "subject" });
  const heading = make("h2", { id: "heading", tabIndex: -1 });
  const status = make("p", { id: "status", className: "notice", role: "status" });
  const cards = make("div", { id: "cards", className: "cards" });
  const more = make("button", { id: "more", hidden: true, onclick: () => go({ k: read().k + PAGE }) }, "Show more");
  const yours = make("div", { id: "yours" }, make("span", {}, "Your list"), likes, toList);
  main.append(panel, make("div", { id: "found" }, yours, list, adoption, subject, heading, status, cards, more));
  let drawing = null;
  let pressed = null; // where the card was whose button changed the results
  let subjectKey = null;
  let redrawOwnList = null;

  function fail(error) {
    if (error.name === "AbortError") return;
    status.replaceChildren(plainly(error.message));
    status.classList.add("error");
  }

  /** Only the results for the person's own list follow a change of it. Others stay as they are, and where they are. */
  async function afterChange(button, change) {
    const card = button?.closest("#cards .card");
    const top = button?.getBoundingClientRect().top;
    await change;
    showOpinions(facts, main);
    if (read().mine) {
      pressed = card && { place: [...cards.children].indexOf(card), top: card.getBoundingClientRect().top, name: button.name };
      return draw();
    }
    redrawOwnList();
    if (button) scrollBy(0, button.getBoundingClientRect().top - top);
    else heading.focus({ preventScroll: true });
  }

  const onChange = (button, change) => afterChange(button, change).catch(fail);
  const opinions = (item) => Object.keys(LIKINGS).map((name) => opinionButton(view, item, name, onChange));

  /** A link's list joins the person's own only when they ask for that. */
  async function adopt(items) {
    for (const { item, list: name } of items) await record(view, item, LIKINGS[name]);
    visit(address(only({ mine: true })));
  }

  function drawOwnList(seeds, isOwn) {
    const own = picks(facts);
    likes.replaceChildren(...pickChips(own, seeds, ({ ref }) => onChange(null, removePick(facts, ref))));
    const [textContent, changes] = isOwn ? ["Link to this list", ownList(own)] : ["See what is like your list", { mine: true }];
    Object.assign(toList, { textContent, href: address(only(changes)), hidden: !ownList(own).like.length });
  }

  function skipToResults() {
    heading.scrollIntoView();
    heading.focus();
  }

  function drawSubject(state, seed) {
    const key = JSON.stringify([seed?.item, seed?.isGone && seed.name, state.mark]);
    if (key === subjectKey) return () => {};
    const gone = seed?.isGone && make("p", { className: "notice error" }, `The item with ${seed.name} is gone from the collection.`);
    const skip = seed?.text?.length > LONG_TEXT && make("button", { onclick: skipToResults }, "More like this ↓");
    const page = seed?.item && view.page(seed.item, { words: state.mark, actions: [skip, ...opinions(seed.item)] });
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
    else if (!focused.isConnected || focused === toList || focused === adoption) Object.assign(subject.querySelector("h1") ?? heading, { tabIndex: -1 }).focus({ preventScroll: true });
    pressed = null;
  }

  async function draw() {
    drawing?.abort();
    drawing = new AbortController();
    const [state, signal] = [read(), AbortSignal.any([drawing.signal, context.signal])];
    cards.ariaBusy = "true";
    const own = picks(facts);
    const isOwn = state.mine && ownList(own).like.length > 0;
    const lists = isOwn ? { ...state, ...ownList(own) } : state;
    const items = (name) => lists[name].map((value) => itemSeed({ view, signal }, name, value));
    const seeds = await Promise.all([...items("to"), ...items("like"), ...state.about.map((value) => textSeed("about", value)), ...items("unlike")]);
    const linked = isOwn ? [] : seeds.filter((seed) => seed.list !== "to");
    const { title, compared = [], route, asked } = question(state, seeds, isOwn);
    // What the person has seen is left out of their own list, so more must be asked for.
    const leftOut = new Set(isOwn ? own.map(({ ref }) => ref) : []);
    const most = Math.floor(MOST_EXPLAINED / Math.max(seeds.length, MOST_EXPLAINED / MOST_SHOWN));
    const k = isOwn ? Math.min(state.k + leftOut.size - seeds.length, most) : state.k;
    const answer = await post(route, { ...asked, where: allOf(state.where), k, show: view.columns }, signal).catch((error) => ({ error }));
    const { count, error } = answer;
    const results = inOrder(answer).filter(({ ref }) => !leftOut.has(ref)).slice(0, state.k);
    const said = error ? [plainly(error.message)] : await notes({ view, signal }, state, { route, asked }, answer, !results.length);
    // An unknown or ambiguous name has found a near item, which is not the one that was meant.
    const isUnsure = [404, 409].includes(error?.status);
    const opened = isUnsure ? null : seeds.find((seed) => seed.list === "to");
    const best = Math.max(...results.map((result) => result.score ?? 0));
    const note = (item) => route === "search" && !("score" in item) && "This is the title or id that you typed.";
    const drawn = results.map((item) => view.card(item, { best, seeds: compared, note: note(item), actions: opinions(item), isSearch: route === "search" }));
    const placeSubject = drawSubject(state, opened);
    await view.settled();
    signal.throwIfAborted();

    if (!error) nameByRef(state, linked);
    const [focused, earlier] = [document.activeElement, cards.children.length];
    setControls(state, route === "similar");
    list.replaceChildren(...addressChips(view, state, linked));
    const adoptable = isUnsure ? [] : linked.filter((seed) => seed.item);
    Object.assign(adoption, { hidden: !adoptable.length, onclick: () => adopt(adoptable).catch(fail) });
    redrawOwnList = () => drawOwnList(seeds, isOwn);
    redrawOwnList();
    placeSubject();
    heading.replaceChildren(title, " ", make("small", {}, state.where.length && count ? counted(count, "item") : ""));
    heading.ariaLevel = opened?.item ? "2" : "1";
    status.replaceChildren(...said);
    status.classList.toggle("error", Boolean(error));
    cards.replaceChildren(...drawn);
    cards.ariaBusy = "false";
    showOpinions(facts, main);
    more.hidden = results.length < state.k || state.k >= most;
    document.title = [shorten(opened?.name ?? state.query[0] ?? "Explore", 60), facts.name, "likewise"].join(" · ");
    keepPlace(focused, earlier);
  }

  context.onChange(draw);
  await draw();
}
