// One person's list, from an export or from titles that they pick. Their ratings are kept in this tab alone.

import { make } from "../../web/dom.js";
import { get, post, send } from "../api.js";
import { PAGE } from "../state.js";

const MOST_BYTES = 20_000_000;
const MOST_LISTED = 120;
const FORMATS = { csv: "csv", zip: "csv", tsv: "tsv", txt: "txt" };
const OPINIONS = { Like: 1, Dislike: -1, Seen: 0 };
// A liked item is named if it adds at least this share of what the strongest one adds.
const LEAST_NAMED = 0.25;

const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
const dated = ({ title, year }) => (year && !/\(\d{4}\)\s*$/.test(title) ? `${title} (${year})` : title);
const button = (label, onclick, more = {}) => make("button", { type: "button", onclick, ...more }, label);
/** `accepted` has the item that was chosen for a row of `account.unjoined`, by the row's place. */
const nothing = () => ({ file: null, account: null, accepted: {}, picked: [], k: PAGE });

/** Each item once. A pick replaces an accepted title, and that replaces the file's own rating. */
function ratingsOf({ account, accepted, picked }) {
  const chosen = Object.entries(accepted).map(([at, item]) => ({ ...item, liking: account.unjoined[at].liking }));
  const ratings = new Map();
  for (const each of [...(account?.rated ?? []), ...chosen]) {
    if (each.liking || !ratings.has(each.ref)) ratings.set(each.ref, each);
  }
  for (const each of picked) ratings.set(each.ref, each);
  return [...ratings.values()];
}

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
    Object.assign(this, { view, signal, key: `for-you ${facts.name}`, gone: [] });
    this.state = JSON.parse(sessionStorage.getItem(this.key)) ?? nothing();
    this.problem = make("p", { className: "notice error", role: "alert" });
    this.account = make("section", { className: "account", ariaLabel: "Your file", tabIndex: -1 });
    this.chips = make("ul", { className: "chips", ariaLabel: "Your picks" });
    this.heading = make("h2", { tabIndex: -1 }, "Your list");
    this.status = make("p", { className: "hint", role: "status" });
    this.cards = make("div", { className: "cards" });
    this.more = button("Show more", () => this.showMore(), { className: "more", hidden: true });
    this.forget = button("Forget my ratings", () => this.change(nothing(), this.box));
    main.append(
      make("h1", {}, "For you"),
      make("p", { className: "hint" }, "Your ratings stay in this tab. The service reads them to answer, and stores none."),
      make("div", { className: "ways" }, this.dropZone(), this.picker()),
      this.problem,
      this.account,
      this.chips,
      make("div", { className: "listing" }, this.heading, this.status, this.forget),
      this.cards,
      this.more,
    );
  }

  dropZone() {
    const input = make("input", { type: "file", accept: ".csv,.zip,.tsv,.txt", hidden: true });
    input.onchange = () => this.read(input.files[0]).then(() => (input.value = ""));
    const zone = make(
      "section",
      { className: "drop" },
      make("h2", {}, "Bring your ratings"),
      make("p", {}, "Drop an export from IMDb, Letterboxd (csv or zip) or Goodreads here, or a list of titles."),
      button("Choose a file", () => input.click(), { className: "primary" }),
      input,
    );
    // A file that misses the zone would otherwise replace the page.
    const onFiles = (type, handle) =>
      addEventListener(type, (event) => event.dataTransfer.types.includes("Files") && (event.preventDefault(), handle(event)), { signal: this.signal });
    onFiles("dragover", () => zone.classList.add("over"));
    onFiles("dragleave", () => zone.classList.remove("over"));
    onFiles("drop", (event) => {
      zone.classList.remove("over");
      this.read(event.dataTransfer.files[0]);
    });
    return zone;
  }

  picker() {
    const box = (this.box = make("input", { type: "search", id: "pick", autocomplete: "off", maxLength: 1000, placeholder: "A title that you like" }));
    const found = make("ul", { className: "found", ariaLabel: "Titles found" });
    const choose = (item, liking) => {
      box.value = "";
      found.replaceChildren();
      this.pick(item, liking, box);
    };
    const look = async () => {
      const q = box.value.trim();
      const { results } = q ? await get("items", { q, k: 6, show: this.view.columns }, this.signal) : { results: [] };
      if (q !== box.value.trim()) return [];
      const row = (item) => {
        const twin = results.some((other) => other !== item && this.label(other) === this.label(item));
        const name = make("span", {}, this.label(item), twin && make("small", {}, ` ${item.ref}`));
        return make("li", {}, name, this.opinions(item, ["Like", "Dislike"], choose));
      };
      found.replaceChildren(...(q && !results.length ? [make("li", { className: "hint" }, "No title is like that.")] : results.map(row)));
      return results;
    };
    box.oninput = () => look().catch((error) => this.fail(error));
    const onsubmit = (event) => {
      event.preventDefault();
      look().then(([first]) => first && choose(first, 1), (error) => this.fail(error));
    };
    const label = make("h2", {}, make("label", { htmlFor: "pick" }, "Or pick titles"));
    return make("form", { onsubmit }, label, box, make("p", { className: "hint" }, "Enter likes the first title that is found."), found);
  }

  label(item) {
    const column = this.view.columns.find((name) => /year|date/i.test(name));
    return dated({ title: this.view.name(item), year: column && String(this.view.cell(item, column)).match(/\d{4}/)?.[0] });
  }

  opinions(item, names, choose) {
    return names.map((name) => button(name, () => choose(item, OPINIONS[name]), { ariaLabel: `${name} ${this.label(item)}` }));
  }

  pick(item, liking, focus) {
    const others = this.state.picked.filter((each) => each.ref !== item.ref);
    const title = item.title || item.ref.slice(3);
    this.change({ picked: [...others, { ref: item.ref, title, label: this.label(item), liking }] }, focus);
  }

  async read(file) {
    if (!file) return;
    try {
      const format = FORMATS[file.name.split(".").pop().toLowerCase()];
      if (!format) throw new Error("Choose a csv, zip, tsv or txt file. Save a spreadsheet as CSV first.");
      if (file.size > MOST_BYTES) throw new Error(`It is past the limit of ${MOST_BYTES / 1e6} MB.`);
      this.status.textContent = `Reading ${file.name} …`;
      const account = await send(`ratings/join?format=${format}`, file, { "content-type": "application/octet-stream" }, this.signal);
      await this.change({ file: file.name, account, accepted: {}, k: PAGE }, this.account);
    } catch (error) {
      this.status.textContent = "";
      // The page has no place for the command's options.
      const cause = error.status === 400 && /`on\b/.test(error.message) ? "No column names the item. Call one “title”." : error.message;
      this.fail(error, `${file.name} was not read. ${cause}`);
    }
  }

  fail(error, message = error.message) {
    if (error.name !== "AbortError") this.problem.textContent = message;
  }

  async change(changes, focus) {
    Object.assign(this.state, changes);
    this.problem.textContent = "";
    try {
      sessionStorage.setItem(this.key, JSON.stringify(this.state));
    } catch {
      sessionStorage.removeItem(this.key);
      this.problem.textContent = "The browser has no room for these ratings. Open items in a new tab, or the list will be lost.";
    }
    const drawn = this.draw();
    (focus instanceof Function ? focus() : focus)?.focus({ preventScroll: true });
    await drawn;
  }

  async showMore() {
    const shown = this.cards.children.length;
    await this.change({ k: this.state.k + PAGE });
    (this.cards.children[shown]?.querySelector("h3 a") ?? this.heading).focus({ preventScroll: true });
  }

  drawAccount() {
    const { file, account } = this.state;
    const before = this.account.querySelector("details");
    const [open, scroll] = [before?.open, before?.querySelector("ul").scrollTop];
    this.account.hidden = !account;
    if (!account) return this.account.replaceChildren();
    const { rows, joined, ambiguous, missed, scale, unjoined } = account;
    const taken = Object.keys(this.state.accepted).length;
    const sentences = [
      `Found ${joined.toLocaleString("en")} of its ${counted(rows, "row")} in this collection.`,
      ambiguous && `${counted(ambiguous, "row")} could be more than one item.`,
      missed && `${counted(missed, "row")} had no match.`,
      taken && `You have matched ${counted(taken, "more title")}.`,
    ];
    const how = scale
      ? `Ratings are taken to run from ${scale[0]} to ${scale[1]}, so those under ${(scale[0] + scale[1]) / 2} are dislikes.`
      : "Each title counts as a like.";
    const list = make("ul", { className: "unjoined", tabIndex: 0, ariaLabel: "Titles that did not join" }, unjoined.map((row, at) => this.unjoined(row, at)));
    const cut = unjoined.length < ambiguous + missed && make("p", { className: "hint" }, "Only distinct titles are listed, and at most 500: those that you rated highest or lowest.");
    const parts = [
      make("div", { className: "listing" }, make("h2", {}, file), button("Remove file", () => this.change({ file: null, account: null, accepted: {} }, this.box))),
      make("p", {}, sentences.filter(Boolean).join(" ")),
      account.doubtful && joined > 0 && make("p", { className: "doubt" }, "That is under half. Is this the right file for this collection? The list uses only what was found."),
      make("p", { className: "hint" }, `${how} Joined by ${account.how}.`),
      unjoined.length > 0 && make("details", { open: open ?? unjoined.length <= 5 }, make("summary", {}, "What did not join"), list, cut),
    ];
    this.account.replaceChildren(...parts.filter(Boolean));
    list.scrollTop = scroll ?? 0;
  }

  unjoined({ name, nearest, ambiguous, by }, at) {
    const { [at]: chosen, ...others } = this.state.accepted;
    const set = (accepted) => this.change({ accepted }, () => this.account.querySelectorAll(".unjoined li")[at].querySelector("button"));
    const offer = (item) => {
      const twin = nearest.some((other) => other !== item && dated(other) === dated(item));
      const label = `Use ${dated(item)}${by ? `, by ${by}` : ""}${twin ? ` [${item.ref}]` : ""}`;
      return button(label, () => set({ ...others, [at]: item }), { ariaLabel: `${label} for ${name}` });
    };
    const cause = chosen ? `taken as ${dated(chosen)}` : ambiguous ? "fits several" : nearest.length ? "not found" : "not found, and no title is near";
    const choices = chosen ? button("Undo", () => set(others), { ariaLabel: `Undo ${name}` }) : nearest.map(offer);
    return make("li", {}, make("span", {}, name, " ", make("small", {}, cause)), choices);
  }

  drawPicks() {
    const chip = (pick) => {
      const remove = () => this.change({ picked: this.state.picked.filter((each) => each !== pick) }, this.box);
      const opinion = this.gone.includes(pick.ref) ? "gone" : ["disliked", "seen", "liked"][pick.liking + 1];
      return make("li", {}, make("small", {}, opinion), pick.label, button("×", remove, { ariaLabel: `Remove ${pick.label}` }));
    };
    this.chips.replaceChildren(...this.state.picked.map(chip));
  }

  async draw() {
    this.drawAccount();
    this.drawPicks();
    const ratings = ratingsOf(this.state);
    this.forget.hidden = this.heading.hidden = !ratings.length && !this.state.account;
    this.asking?.abort();
    const asking = (this.asking = new AbortController());
    this.cards.ariaBusy = "true";
    try {
      const likings = Object.fromEntries(ratings.map((each) => [each.ref, each.liking]));
      const asked = { likings, k: this.state.k, why: true, show: this.view.columns };
      const answer = ratings.length ? await post("ratings/recommend", asked, AbortSignal.any([this.signal, asking.signal])) : { results: [], gone: [] };
      this.drawList(answer, ratings);
    } catch (error) {
      this.fail(error);
    }
    if (asking === this.asking) this.cards.ariaBusy = "false";
  }

  drawList({ results, gone }, ratings) {
    this.gone = gone;
    if (gone.length) this.drawPicks();
    const likes = ratings.filter((each) => each.liking > 0);
    const liked = new Set(likes.map((each) => each.title));
    const card = (item) => {
      const actions = this.opinions(item, Object.keys(OPINIONS), (_, liking) => this.pick(item, liking, this.heading));
      return this.view.card(item, { best: results[0].score, note: because(item, liked), actions });
    };
    this.cards.replaceChildren(...results.map(card));
    this.more.hidden = results.length < this.state.k || this.state.k >= MOST_LISTED;
    const basis = `From ${counted(likes.length, "like")} and ${counted(ratings.filter((each) => each.liking < 0).length, "dislike")}.`;
    const empty = likes.length ? "Nothing else here is like what you liked." : "Like a title to get a list.";
    const lost = gone.length ? ` The collection no longer has ${gone.length.toLocaleString("en")} of your titles.` : "";
    this.status.textContent = this.heading.hidden ? "" : (results.length ? basis : empty) + lost;
  }
}

export async function show(main, context) {
  await new ForYou(main, context).draw();
}
