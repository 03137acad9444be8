// Two documents side by side, with the passages that they share marked, numbered and linked. Needs passages.css.

import { make } from "./dom.js";
import { sharedWords } from "./shared-words.js";

// Line breaks that a browser would not show. Each is one unit long, so replacing it moves no offset.
const OTHER_BREAKS = /\r(?!\n)|[\v\f\x85\u2028\u2029]/g;

export const nameOf = (item) => item.title || item.id;

// A long name loses its middle, since paths differ most at their ends.
export function drawName(name) {
  const letters = [...name];
  const shown = letters.length > 80 ? [...letters.slice(0, 30), "…", ...letters.slice(-45)].join("") : name;
  return make("bdi", { title: name }, shown);
}

// Only none is 0%, and only all is 100%.
export function percent(share) {
  if (share > 0 && share < 0.005) return "<1%";
  return `${Math.min(Math.round(share * 100), share < 1 ? 99 : 100)}%`;
}

// Fill `parent`, which must be on the page. Items and the pair are as `write_passage_report` describes them. Offsets
// count code points. Of a passage, only the text that has a counterpart is marked, since a share counts just that.
export function drawPassages(parent, item, other, pair) {
  const passages = pair.passages.toSorted((a, b) => a[0] - b[0] || a[2] - b[2]);
  const texts = [
    inUnits(item, passages.map((passage) => passage.slice(0, 2)), pair.matched),
    inUnits(other, passages.map((passage) => passage.slice(2, 4)), pair.other_matched),
  ];
  passages.forEach((_, index) => {
    const shared = sharedWords(...texts.map(({ compared, spans }) => compared.slice(...spans[index])));
    texts.forEach(({ spans, same }, side) => {
      for (const range of shared[side]) same.push(range.map((offset) => offset + spans[index][0]));
    });
  });
  const sides = [drawSide(item, texts[0], pair.share), drawSide(other, texts[1], pair.other_share)];
  const place = make("span", { className: "place", role: "status" });
  let current = 0;

  function select(index) {
    for (const side of sides) {
      for (const element of side.parts[current]) element.classList.remove("current");
      for (const element of side.parts[index]) element.classList.add("current");
    }
    current = index;
    place.textContent = `Passage ${index + 1} of ${passages.length}, score ${passages[index][4].toFixed(2)}`;
  }

  function step(by) {
    select((current + by + passages.length) % passages.length);
    for (const side of sides) side.reveal(current);
  }

  sides.forEach((side, position) => {
    const partner = sides[1 - position];
    function follow(target) {
      const covering = side.passagesAt.get(target);
      if (!covering) return;
      // Where passages overlap, each click goes on to the next of them.
      select(covering[(covering.indexOf(current) + 1) % covering.length]);
      partner.reveal(current, side.heightOf(current));
      partner.numbers[current].focus();
    }
    side.body.onclick = ({ target }) => {
      const selecting = target.matches("mark") && !getSelection().isCollapsed;
      if (!selecting) follow(target);
    };
    side.body.onkeydown = (event) => {
      if (event.ctrlKey || event.metaKey || event.altKey) return;
      const by = { n: 1, p: -1 }[event.key];
      if (by) {
        step(by);
        side.numbers[current].focus();
      } else if (["Enter", " "].includes(event.key) && event.target !== side.body) {
        event.preventDefault();
        follow(event.target);
      }
    };
  });

  const button = (word, key, by) =>
    make("button", { type: "button", ariaLabel: `${word} passage`, title: `Or press ${key} in a text`, onclick: () => step(by) }, word);
  const tools = [button("Previous", "p", -1), button("Next", "n", 1), place, legend(texts.some(({ common }) => common.length))];
  parent.replaceChildren(
    make("div", { className: "passages" },
      make("div", { className: "tools" }, tools),
      make("div", { className: "sides" }, sides.map((side) => side.element))));
  step(0);
}

function legend(hasCommon) {
  const entries = [
    make("mark", { className: "same" }, "Same words"),
    make("mark", {}, "Different words"),
    hasCommon && make("span", { className: "common" }, "Not counted: common text, template or references"),
  ];
  return make("ul", { className: "legend", ariaLabel: "Legend" }, entries.filter(Boolean).map((entry) => make("li", {}, entry)));
}

// JavaScript counts UTF-16 units, and a code point such as an emoji takes two.
function inUnits({ text, compared, common }, spans, matched = spans) {
  const units = [0];
  for (const character of text) units.push(units.at(-1) + character.length);
  const convert = (ranges) => ranges.map((range) => range.map((offset) => units[offset]));
  const ranges = { spans: convert(spans), matched: convert(matched), common: convert(common), same: [] };
  const shown = text.replace(OTHER_BREAKS, "\n");
  return { text: shown, compared: onlyWithin(compared ?? shown, ranges.matched), ...ranges };
}

// The text with spaces for all that lies outside the ranges.
function onlyWithin(text, ranges) {
  const units = Array(text.length).fill(" ");
  for (const [start, end] of ranges) for (let at = start; at < end; at++) units[at] = text[at];
  return units.join("");
}

function drawSide(item, marked, share) {
  const { text, spans } = marked;
  const name = nameOf(item);
  // An empty `lang` says that the language is unknown, and need not be that of the page.
  const body = make("div", { className: "document", role: "group", ariaLabel: `Text of ${name}`, tabIndex: 0, lang: "" });
  const numbers = spans.map((_, index) => drawNumber(index + 1));
  const ticks = marked.matched.map(([start, end]) => drawTick(start / text.length, (end - start) / text.length));
  const ticksWithin = ([start, end]) => ticks.filter((_, at) => start <= marked.matched[at][0] && marked.matched[at][1] <= end);
  const parts = spans.map((span, index) => [numbers[index], ...ticksWithin(span)]);
  const passagesAt = new Map(numbers.map((number, index) => [number, [index]]));

  for (const { start, end, covering, matched, same, common } of pieces(marked)) {
    body.append(...covering.filter((index) => spans[index][0] === start).map((index) => numbers[index]));
    const content = text.slice(start, end);
    if (common) {
      body.append(make("span", { className: "common" }, content));
    } else if (matched) {
      const mark = body.appendChild(make("mark", { className: same ? "same" : "" }, content));
      passagesAt.set(mark, covering);
      for (const index of covering) parts[index].push(mark);
    } else {
      body.append(content);
    }
  }

  const about = make("div", { className: "about" },
    make("h3", {}, drawName(name), " ", name !== item.id && make("small", {}, drawName(item.id))),
    make("p", {}, make("b", {}, percent(share)), " of this text is also in the other"),
    make("div", { className: "overview", ariaHidden: "true" }, ticks));

  // How far down the visible part a passage starts, in pixels.
  const heightOf = (index) => numbers[index].offsetTop - body.scrollTop;
  // Scroll until a passage starts at this height, or near the top if little of it would be seen there.
  function reveal(index, height = -1) {
    const fits = height >= 0 && height < body.clientHeight * 0.8;
    body.scrollTop = numbers[index].offsetTop - (fits ? height : body.clientHeight * 0.15);
  }
  return { element: make("section", { className: "side" }, about, body), body, numbers, parts, passagesAt, heightOf, reveal };
}

function drawNumber(number) {
  const ariaLabel = `Passage ${number}: go to it in the other text`;
  const element = make("span", { className: "number", role: "button", tabIndex: 0, ariaLabel });
  element.dataset.number = number;
  return element;
}

function drawTick(left, width) {
  const element = make("span");
  Object.assign(element.style, { left: `${left * 100}%`, width: `${width * 100}%` });
  return element;
}

// Cut the text wherever a range starts or ends. Ranges may overlap, so each piece says which ones cover it.
function* pieces({ text, spans, matched, same, common }) {
  const open = { spans: new Set(), matched: new Set(), same: new Set(), common: new Set() };
  const edges = Object.entries({ spans, matched, same, common }).flatMap(([kind, ranges]) =>
    ranges.flatMap(([start, end], index) => [[start, () => open[kind].add(index)], [end, () => open[kind].delete(index)]]));
  let start = 0;
  for (const [end, cross] of [...edges.sort((a, b) => a[0] - b[0]), [text.length, () => {}]]) {
    const within = { matched: open.matched.size > 0, same: open.same.size > 0, common: open.common.size > 0 };
    if (end > start) yield { start, end, covering: [...open.spans], ...within };
    cross();
    start = end;
  }
}
