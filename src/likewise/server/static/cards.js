// How items look: their names, texts, tags and other values, as a card or as a page.

import { make, shorten } from "../web/dom.js";
import { hasTag } from "./conditions.js";
import { bar, reasons, terms } from "./reasons.js";
import { address, go, only, read } from "./state.js";
import { excerpt, firstLine, marked, markedPlain, nodes, paragraphs, unmarked } from "./texts.js";

const MOST_COLUMNS = 50; // in one request
const FEW_COLUMNS = 4;
const NAME_LENGTH = 100;
const EXCERPT_LENGTH = 280;
const SEARCHED_FOR_EXCERPT = 50_000;
const TIME_COLUMN = /year|date/i;
// The service's names for parts of a score that no shown field gives.
const OTHER_PARTS = new Map([["(exact)", "Exact title or id"], ["(hidden)", "Columns that are not shown"]]);

const isFilled = (value) => value !== null && value !== undefined && value !== "";
const spelled = (value) => (Array.isArray(value) ? value.map(spelled).join(", ") : typeof value === "object" ? JSON.stringify(value) : String(value));

/** A column's name as words: Released_Year and releasedYear are "Released year". Abbreviations keep their capitals. */
function inWords(column) {
  const words = column.replace(/(\p{Ll}{2})(\p{Lu})/gu, "$1 $2").split(/[_\s]+/).filter(Boolean);
  const text = words.map((word) => (/^\p{Lu}\p{Ll}+$/u.test(word) ? word.toLowerCase() : word)).join(" ");
  return text.replace(/^\p{Ll}(?!\p{Lu})/u, (letter) => letter.toUpperCase()) || column;
}

const filterExplore = (condition) => go({ where: [...read().where, condition] });

export class View {
  #marking = new Set();

  constructor(facts) {
    this.facts = facts;
    const drawn = facts.fields.filter((field) => ["text", "tags", "number"].includes(field.kind)).flatMap((field) => field.columns);
    const placed = [...new Set([facts.pictures, ...drawn].filter(Boolean))];
    this.others = facts.columns.filter((column) => column !== facts.title && !placed.includes(column));
    // A card has room for the other columns if they are few. It also has those that the owner chose to show.
    this.othersOnCards = facts.show?.length || this.others.length <= FEW_COLUMNS ? this.others : [];
    this.columns = [...placed, ...this.othersOnCards].slice(0, MOST_COLUMNS);
    this.allColumns = [...placed, ...this.others].slice(0, MOST_COLUMNS);
  }

  cell(item, column) {
    if (`shown_${column}` in item) return item[`shown_${column}`];
    return item[column] ?? (column === this.facts.title ? item.title : null);
  }

  fields(kind) {
    return this.facts.fields.filter((field) => field.kind === kind);
  }

  id(item) {
    return item.ref.slice("id:".length);
  }

  text(item) {
    const columns = new Set(this.fields("text").flatMap((field) => field.columns));
    columns.delete(this.facts.title);
    return [...columns].map((column) => this.cell(item, column)).filter(isFilled).map(spelled).join("\n\n");
  }

  /** The title, or else the first line, or else the id. */
  name(item, text = this.text(item)) {
    const { from, to, isWhole } = firstLine(text, NAME_LENGTH);
    return item.title || text.slice(from, to) + (isWhole ? "" : "…") || `Item ${this.id(item)}`;
  }

  /** The same, once the service has taken any HTML out of the first line. */
  async named(item) {
    return item.title || this.name(item, (await marked(shorten(this.text(item), SEARCHED_FOR_EXCERPT))).text);
  }

  /** The numbers that are compared. A year or a date needs no name. */
  numbers(item) {
    const columns = this.fields("number").flatMap((field) => field.columns).filter((column) => isFilled(this.cell(item, column)));
    const times = columns.filter((column) => TIME_COLUMN.test(column));
    const value = (column) => String(this.cell(item, column)).replace(/^(-?\d+)\.0$/, "$1");
    return columns.map((column) => (times.length === 1 && times[0] === column ? value(column) : `${this.label(column)} ${value(column)}`)).join(" · ");
  }

  year(item) {
    const column = this.columns.find((name) => TIME_COLUMN.test(name));
    return column && String(this.cell(item, column)).match(/\d{4}/)?.[0];
  }

  /** What tells two items of one name apart. */
  note(item) {
    return [this.numbers(item), `id ${shorten(this.id(item), 40)}`].filter(Boolean).join(" · ");
  }

  /** A field's or a column's name for people: release_year is "Release year", and Star1+Star2 is "Star". */
  label(name) {
    if (OTHER_PARTS.has(name)) return OTHER_PARTS.get(name);
    if (this.facts.columns.includes(name) || !name.includes("+")) return inWords(name);
    const stems = new Set(name.split("+").map((column) => inWords(column.replace(/(?<=\D)[ _]?\d+$/, ""))));
    return new Intl.ListFormat("en-GB").format(stems);
  }

  colour(name) {
    return `colour-${this.facts.fields.findIndex((field) => field.name === name) % 8}`;
  }

  /** Resolves when the cards made so far have their final text. */
  settled() {
    return Promise.all(this.#marking);
  }

  /** A search matches the words of a tag, and any other result whole tags. */
  tags(item, most, { isSearch = false, onTag = filterExplore } = {}) {
    const shared = new Set((item.why ?? []).filter((part) => part.share > 0).map((part) => part.other_term));
    const chips = this.fields("tags").flatMap((field) => {
      const tags = [...new Set(field.columns.flatMap((column) => this.cell(item, column) ?? []).map(String))];
      return tags.flatMap((tag, place) => {
        const matches = [tag, ...(isSearch ? tag.split(/[\s-]/) : [])].some((each) => shared.has(each.toLowerCase()));
        const className = `tag ${this.colour(field.name)} ${matches ? "shared" : ""}`;
        const onclick = () => onTag(hasTag(field, tag));
        return place < most || matches ? [make("button", { className, title: `Filter by ${this.label(field.name)}: ${tag}`, onclick }, tag)] : [];
      });
    });
    return chips.length ? make("div", { className: "tags" }, chips) : null;
  }

  picture(item) {
    const src = this.facts.pictures && this.cell(item, this.facts.pictures);
    if (!/^https?:\/\//i.test(src)) return null;
    return make("img", { className: "picture", loading: "lazy", alt: "", src, onerror: (event) => event.target.remove() });
  }

  #values(item, columns, length) {
    const cells = columns.map((column) => [column, this.cell(item, column)]);
    const shown = cells.filter(([, value]) => isFilled(value) && value !== item.id);
    const pair = ([column, value]) => make("div", {}, make("dt", {}, this.label(column)), make("dd", { dir: "auto" }, shorten(spelled(value), length)));
    return shown.length > 0 && make("dl", { className: "values" }, shown.map(pair));
  }

  /** Fill a heading and a body now, and again once the words are marked. With no title, the first line is the heading. */
  #write(item, text, words, heading, body, content) {
    const draw = (passage) => {
      const { from, to, isWhole } = firstLine(passage.text, NAME_LENGTH);
      const isHeaded = !item.title && to > from;
      heading.replaceChildren(...(isHeaded ? [...nodes(passage, from, to), isWhole ? "" : "…"] : [this.name(item, "")]));
      const start = isHeaded && isWhole ? to : 0;
      body.replaceChildren(...content(passage, start));
      body.hidden = !passage.text.slice(start).trim();
    };
    draw(unmarked(text));
    return this.#await(marked(text, words).then((passage) => (draw(passage), passage)));
  }

  #await(work) {
    const marking = work.finally(() => this.#marking.delete(marking));
    this.#marking.add(marking);
    return marking;
  }

  /** What a search has added to an item. A column of the same name is not that. */
  #found(item, key) {
    return this.columns.includes(key) && !(`shown_${key}` in item) ? null : item[key];
  }

  /** A search's best place in an item. It does not repeat a first line that is the card's heading. */
  #snippet(item, words, heading, written) {
    const [snippet, section, page] = ["snippet", "heading", "page"].map((key) => this.#found(item, key));
    if (!snippet) return null;
    const place = [section, page && `page ${page}`].filter(Boolean).join(" · ");
    const body = make("p", { className: "text snippet", dir: "auto" }, snippet);
    const draw = ([passage]) => {
      const from = !item.title && snippet.startsWith(heading.textContent) ? heading.textContent.length : 0;
      body.replaceChildren(...nodes(passage, from, snippet.length));
      body.hidden = !snippet.slice(from).trim();
    };
    this.#await(Promise.all([markedPlain(snippet, words), written]).then(draw));
    return make("div", {}, place && make("p", { className: "place", dir: "auto" }, place), body);
  }

  /**
   * A result as a card, for a grid of the class `cards`. Ask for it with `show: view.columns`. `best` is the score that
   * fills the bar, `note` a node or text under the heading, and `actions` are buttons. The heading is an h3.
   * `onTag` gets the condition of a tag that is clicked. Without it, the tag filters the screen `explore`.
   */
  card(item, { best = 1, seeds = [], note, actions = [], isSearch, onTag } = {}) {
    const words = terms(this, item, "other_term");
    const link = make("a", { href: address(only({ to: [item.ref], mark: words })) });
    const body = make("p", { className: "text", dir: "auto" });
    const text = shorten(this.text(item), SEARCHED_FOR_EXCERPT);
    const written = this.#write(item, text, words, link, body, (passage, from) => excerpt(passage, from, EXCERPT_LENGTH));
    return make(
      "article",
      { className: "card" },
      make("div", { className: "head" }, this.picture(item), make("div", {}, make("h3", { dir: "auto" }, link), make("small", {}, this.note(item)))),
      note && make("p", { className: "hint" }, note),
      "score" in item && bar(this, item, best),
      (isSearch && this.#snippet(item, words, link, written)) || body,
      this.#values(item, this.othersOnCards, 60),
      this.tags(item, 3, { isSearch, onTag }),
      item.why && reasons(this, item, seeds),
      make("div", { className: "actions" }, actions),
    );
  }

  /** All of an item. Ask for it with `show: view.allColumns`. */
  page(item, { words = [], actions = [] } = {}) {
    const [heading, body] = [make("h1", { dir: "auto" }), make("div", { className: "prose" })];
    const text = this.text(item);
    // No rule tells all HTML from text about HTML, so what was taken out can always be read.
    const source = make("details", { className: "source", hidden: true }, make("summary", {}, "The text with its HTML"));
    source.addEventListener("toggle", () => source.append(make("pre", {}, text)), { once: true });
    this.#await(this.#write(item, text, words, heading, body, paragraphs).then((passage) => (source.hidden = passage.text === text)));
    const values = this.#values(item, this.others, Infinity);
    const isFolded = values && !this.othersOnCards.length;
    return make(
      "article",
      { className: "card subject" },
      make("div", { className: "head" }, this.picture(item), make("div", {}, heading, make("small", {}, this.note(item))), make("div", { className: "actions" }, actions)),
      body,
      source,
      this.tags(item, 30),
      isFolded ? make("details", {}, make("summary", {}, "Other columns"), values) : values,
    );
  }
}
