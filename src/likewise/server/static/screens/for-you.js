// One person's list, from an export or from titles that they pick. The address holds only the list's filters.

import { make } from "../../web/dom.js";
import { post } from "../api.js";
import { allOf, conditionLabel, plainly } from "../conditions.js";
import { counted } from "../screens.js";
import { PAGE, visit } from "../state.js";
import { entry } from "../storage.js";
import { drawAccount, dropZone, readFile } from "./for-you/file.js";
import { opinions, picker } from "./for-you/picker.js";
import { Ratings } from "./for-you/ratings.js";

const MOST_LISTED = 120;
// A liked item is named if it adds at least this share of what the strongest one adds.
const LEAST_NAMED = 0.25;
// What was removed last: a `message`, a `file` and `picks`. It is never stored, so a reload ends the offer to undo.
let removed = null;

const button = (label, onclick, more = {}) => make("button", { type: "button", onclick, ...more }, label);
const filters = () => [...new Set(new URLSearchParams(location.search).getAll("where"))].filter(Boolean);
const filterBy = (conditions) => visit(`?${new URLSearchParams([["screen", "for-you"], ...conditions.map((each) => ["where", each])])}`, { stay: true });

function because(result, liked) {
  const shares = new Map();
  for (const part of result.why) shares.set(part.because, (shares.get(part.because) ?? 0) + part.share);
  const best = [...shares].filter(([name, share]) => share > 0 && liked.has(name)).sort((a, b) => b[1] - a[1]);
  const names = best.filter(([, share]) => share >= LEAST_NAMED * best[0][1]).map(([name]) => name);
  const pieces = new Intl.ListFormat("en-GB").formatToParts(names);
  const named = pieces.map(({ type, value }) => (type === "element" ? make("b", {}, value) : value));
  return make("span", { className: "because" }, names.length ? ["Because you liked ", ...named] : "From your ratings as a whole");
}

class ForYou {
  constructor(main, { facts, view, signal }) {
    Object.assign(this, { view, signal, ratings: new Ratings(facts), gone: [] });
    this.keptLength = entry(sessionStorage, facts, "for-you-length");
    this.length = this.keptLength.read(PAGE);
    const [form, box] = picker(view, { signal, onPick: (pick) => this.pick(pick), onError: (error) => this.fail(error) });
    this.box = box;
    this.problem = make("p", { className: "notice error", role: "alert" });
    this.undo = make("p", { className: "notice undo", role: "status" });
    this.account = make("section", { className: "account", ariaLabel: "Your file", tabIndex: -1 });
    this.picks = make("ul", { className: "chips picks", ariaLabel: "Your picks" });
    this.heading = make("h2", { tabIndex: -1 }, "Your list");
    this.status = make("p", { className: "hint", role: "status" });
    this.forget = button("Forget my ratings", () => this.remove("Your ratings are forgotten.", { file: null, picks: [] }));
    this.filters = make("ul", { className: "chips filters", ariaLabel: "Filters" });
    this.cards = make("div", { className: "cards" });
    this.more = button("Show more", () => this.showMore(), { className: "more", hidden: true });
    main.append(
      make("h1", {}, "For you"),
      make("p", { className: "hint" }, "Your ratings stay in this tab. The service reads them to answer, and stores none."),
      make("div", { className: "ways" }, dropZone((file) => this.read(file), signal), form),
      this.problem,
      this.undo,
      this.account,
      this.picks,
      make("div", { className: "listing" }, this.heading, this.status, this.forget),
      this.filters,
      this.cards,
      this.more,
    );
  }

  fail(error, message = error.message) {
    if (error.name !== "AbortError") this.problem.textContent = message;
  }

  /** All but the cards is drawn before this returns. */
  change(changes) {
    return this.draw(this.ratings.change(changes));
  }

  pick(pick) {
    return this.change({ picks: this.ratings.picksWith([pick]) });
  }

  setLength(length) {
    this.length = length;
    try {
      this.keptLength.write(length);
    } catch {} // with no room, the list is only shorter after a reload
  }

  async read(chosen) {
    this.status.textContent = `Reading ${chosen.name} …`;
    try {
      const [file, earlier] = [await readFile(chosen, this.signal), this.ratings.file];
      if (earlier) removed = { message: `${file.name} took the place of ${earlier.name}.`, file: earlier, picks: [] };
      else if (removed) removed = removed.picks.length ? { ...removed, file: null } : null;
      this.setLength(PAGE);
      this.change({ file });
      this.account.focus({ preventScroll: true });
    } catch (error) {
      this.status.textContent = "";
      this.fail(error, `${chosen.name} was not read. ${error.message}`);
    }
  }

  /** Make a change that empties the file or the picks too, and offer to undo it. */
  remove(message, changes) {
    removed = { message, file: this.ratings.file, picks: changes.picks ? this.ratings.picks : [] };
    this.setLength(PAGE);
    this.change(changes);
    this.undo.querySelector("button").focus();
  }

  /** Picks that were made since the removal stay. */
  restore() {
    const { file, picks } = removed;
    removed = null;
    this.change({ file: file ?? this.ratings.file, picks: this.ratings.picksWith(this.ratings.picks, picks) });
    this.heading.focus({ preventScroll: true });
  }

  /** The card at this place, or the last one. Its heading is read out, and one more Enter rates nothing unseen. */
  focusCard(place, options) {
    const card = this.cards.children[place] ?? this.cards.lastChild;
    (card?.querySelector("h3 a") ?? this.heading).focus(options);
  }

  async showMore() {
    const shown = this.cards.children.length;
    this.setLength(this.length + PAGE);
    await this.draw();
    this.focusCard(shown, { preventScroll: true });
  }

  drawPicks() {
    const chip = (pick, place) => {
      const remove = () => {
        this.change({ picks: this.ratings.picks.filter((each) => each !== pick) });
        ((this.picks.children[place] ?? this.picks.lastChild)?.querySelector("button") ?? this.box).focus({ preventScroll: true });
      };
      const opinion = this.gone.includes(pick.ref) ? "gone" : ["disliked", "seen", "liked"][pick.liking + 1];
      return make("li", {}, make("small", {}, opinion), pick.label, button("×", remove, { ariaLabel: `Remove ${pick.label}` }));
    };
    this.picks.replaceChildren(...this.ratings.picks.map(chip));
  }

  drawFilters() {
    const chip = (condition) => {
      const label = conditionLabel(this.view, condition);
      const remove = () => {
        filterBy(filters().filter((each) => each !== condition));
        (this.heading.hidden ? this.box : this.heading).focus({ preventScroll: true });
      };
      return make("li", {}, make("small", {}, "only"), label, button("×", remove, { ariaLabel: `Remove the filter ${label}` }));
    };
    this.filters.replaceChildren(...filters().map(chip));
  }

  async draw(isStored = true) {
    const [ratings, { file }] = [this.ratings.all(), this.ratings];
    this.problem.textContent = isStored ? "" : "The browser has no room for these ratings. Open items in a new tab, or the list will be lost.";
    this.undo.replaceChildren(...(removed ? [make("span", {}, removed.message), button("Undo", () => this.restore())] : []));
    const onRemove = () => this.remove(`${file.name} is removed.`, { file: null });
    drawAccount(this.account, file, { onChange: (changed) => this.change({ file: changed }), onRemove });
    this.drawPicks();
    this.drawFilters();
    this.forget.hidden = this.heading.hidden = !ratings.length && !file;
    this.asking?.abort();
    const asking = (this.asking = new AbortController());
    this.cards.ariaBusy = "true";
    try {
      const likings = Object.fromEntries(ratings.map((each) => [each.ref, each.liking]));
      const asked = { likings, k: this.length, where: allOf(filters()), why: true, by_term: true, show: this.view.columns };
      const answer = ratings.length ? await post("ratings/recommend", asked, AbortSignal.any([this.signal, asking.signal])) : { results: [], gone: [] };
      this.drawList(answer, ratings);
    } catch (error) {
      this.fail(error, plainly(error.message));
    }
    if (asking === this.asking) this.cards.ariaBusy = "false";
  }

  drawList({ results, gone }, ratings) {
    const isNews = String(gone) !== String(this.gone);
    this.gone = gone;
    if (isNews) this.drawPicks();
    const likes = ratings.filter((each) => each.liking > 0);
    const liked = new Set(likes.map((each) => each.title));
    const onTag = (condition) => {
      filterBy([...new Set([...filters(), condition])]);
      this.filters.lastChild.querySelector("button").focus();
    };
    const card = (item) => {
      const actions = opinions(this.view, item, (pick) => this.pick(pick));
      return this.view.card(item, { best: results[0].score, note: because(item, liked), actions, onTag });
    };
    const focused = [...this.cards.children].findIndex((each) => each.contains(document.activeElement));
    const isByKeyboard = document.activeElement.matches(":focus-visible");
    this.cards.replaceChildren(...results.map(card));
    if (focused >= 0) this.focusCard(focused, { preventScroll: !isByKeyboard });
    this.more.hidden = results.length < this.length || this.length >= MOST_LISTED;
    this.status.textContent = this.heading.hidden ? "" : this.summary(results, ratings);
  }

  summary(results, ratings) {
    const [likes, dislikes] = [1, -1].map((sign) => ratings.filter((each) => Math.sign(each.liking) === sign).length);
    let said = `From ${counted(likes, "like")} and ${counted(dislikes, "dislike")}.`;
    if (!results.length) said = `Nothing else ${filters().length ? "that passes the filters" : "here"} is like what you liked.`;
    if (!likes) said = "Like a title to get a list.";
    return this.gone.length ? `${said} The collection no longer has ${this.gone.length.toLocaleString("en")} of your titles.` : said;
  }
}

export async function show(main, context) {
  const screen = new ForYou(main, context);
  context.onChange(() => {
    screen.ratings.readPicks(); // the search box may have added one
    return screen.draw();
  });
  await screen.draw();
}
