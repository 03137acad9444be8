// How items look: their names, texts and tags, the bar of a score, and the words that match.

import { post } from "./api.js";
import { make, shorten } from "../web/dom.js";
import { address, go, only, read } from "./state.js";

const TEXT_LENGTH = 3000;
// Words that add less than this share of a score, such as "the", are not marked.
const LEAST_MARKED = 0.01;

const quoted = (text) => `'${text.replaceAll("'", "''")}'`;
export const columnName = (name) => (/^[a-z_]\w*$/i.test(name) ? name : `\`${name}\``);

export class View {
  constructor(facts) {
    this.facts = facts;
    this.columns = [...new Set(facts.fields.flatMap((field) => field.columns))].slice(0, 50);
  }

  cell(item, column) {
    return item[`shown_${column}`] ?? item[column] ?? (column === this.facts.title ? item.title : null);
  }

  fields(kind) {
    return this.facts.fields.filter((field) => field.kind === kind);
  }

  text(item) {
    const columns = this.fields("text").flatMap((field) => field.columns);
    const cells = columns.filter((column) => column !== this.facts.title).map((column) => this.cell(item, column));
    return shorten(cells.filter(Boolean).join("\n"), TEXT_LENGTH);
  }

  name(item) {
    return item.title || shorten(this.text(item).replace(/<br\s*\/?>|\s+/g, " "), 60) || item.ref.slice(3);
  }

  numbers(item) {
    return this.fields("number").map((field) => this.cell(item, field.name)).filter(Boolean).join(" · ");
  }

  colour(name) {
    return `colour-${this.facts.fields.findIndex((field) => field.name === name) % 8}`;
  }

  /** Fill in the texts of some elements, each given as [element, text, terms], with the matching words marked. */
  async mark(passages) {
    for (let start = 0; start < passages.length; start += 50) {
      const some = passages.slice(start, start + 50);
      const answer = await post("mark", { passages: some.map(([, text, terms]) => ({ text, terms })) });
      answer.passages.forEach((pieces, at) =>
        some[at][0].replaceChildren(...pieces.map((piece, place) => (place % 2 ? make("mark", {}, piece) : piece))),
      );
    }
  }

  terms(result, side) {
    const texts = this.fields("text").map((field) => field.name);
    const parts = (result.why ?? []).filter((part) => texts.includes(part.field) && !part.term.startsWith("("));
    return [...new Set(parts.filter((part) => part.share >= LEAST_MARKED * result.score).map((part) => part[side]))];
  }

  tags(item, most) {
    const shared = new Set((item.why ?? []).filter((part) => part.share > 0).map((part) => part.other_term));
    const chips = this.fields("tags").flatMap((field) => {
      const tags = field.columns.flatMap((column) => (this.cell(item, column) ?? []).map((tag) => [column, tag]));
      return tags.flatMap(([column, tag], place) => {
        const matches = shared.has(tag.toLowerCase());
        const where = `${columnName(column)} has ${quoted(tag)}`;
        const className = `tag ${this.colour(field.name)} ${matches ? "shared" : ""}`;
        const onclick = () => go({ where, ...(read().to.length || read().query.length ? {} : { to: [item.ref] }) });
        return place < most || matches ? [make("button", { className, title: `Only: ${where}`, onclick }, tag)] : [];
      });
    });
    return chips.length ? make("div", { className: "tags" }, chips) : null;
  }

  bar(result, best) {
    const shares = this.facts.fields.map(({ name }) => [
      name,
      result.why.reduce((sum, part) => sum + (part.field === name ? part.share : 0), 0),
    ]);
    const shown = shares.filter(([, share]) => share > 0);
    const total = shown.reduce((sum, [, share]) => sum + share, 0);
    const label = ([name, share]) => `${name} ${share.toFixed(2)}`;
    const pieces = shown.map((entry) => {
      const piece = make("span", { className: this.colour(entry[0]), title: label(entry) });
      piece.style.width = `${(100 * entry[1] * result.score) / total / best}%`;
      return piece;
    });
    const bar = make("div", { className: "bar", role: "img", ariaLabel: shown.map(label).join(", ") }, pieces);
    return make("div", { className: "scored" }, bar, make("b", {}, result.score.toFixed(2)));
  }

  /** The parts of a score, and the texts that it was compared with, marked too. */
  reasons(result, seeds) {
    const rows = result.why.slice(0, 8).map((part) =>
      make(
        "li",
        { className: this.colour(part.field), title: part.field },
        make("span", {}, part.term === part.other_term ? part.term : `${part.term} ~ ${part.other_term}`),
        part.because && make("small", {}, shorten(part.because, 24)),
        make("b", {}, part.share.toFixed(3)),
      ),
    );
    const quotes = seeds.filter((seed) => seed.text).map((seed) => [make("p", {}, seed.text), seed]);
    const details = make(
      "details",
      { className: "why" },
      make("summary", {}, "Why"),
      make("ul", {}, rows),
      quotes.map(([text, seed]) => make("blockquote", {}, make("cite", {}, seed.name), text)),
    );
    details.ontoggle = () => details.open && this.mark(quotes.map(([p, seed]) => [p, seed.text, this.terms(result, "term")]));
    return details;
  }

  /**
   * A result as a card, for a grid of the class `cards`. Ask for it with `show: view.columns`. `best` is the score that
   * fills the bar, `note` a node or text under the heading, and `actions` are buttons. The heading is an h3.
   */
  card(item, { best = 1, seeds = [], isSubject, note, actions = [] } = {}) {
    const name = item.title || `Item ${item.ref.slice(3)}`;
    const text = make("p", { className: "text" }, this.text(item));
    const link = isSubject ? name : make("a", { href: address(only({ to: [item.ref] })) }, name);
    const card = make(
      "article",
      { className: isSubject ? "card subject" : "card" },
      make(isSubject ? "h1" : "h3", {}, link, " ", make("small", {}, this.numbers(item))),
      note && make("p", { className: "hint" }, note),
      item.why && this.bar(item, best),
      this.text(item) && text,
      this.tags(item, isSubject ? 12 : 3),
      item.why && this.reasons(item, seeds),
      make("div", { className: "actions" }, actions),
    );
    return card;
  }
}
