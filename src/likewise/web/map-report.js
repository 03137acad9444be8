// The report of `topics`: a heading and the map.

import { byId, make } from "./dom.js";
import { drawMap, numberOf } from "./map.js";

const data = JSON.parse(byId("data").textContent);
const summary = `${numberOf(data.points.id.length, "item")} in ${numberOf(data.topics.topic.filter(Boolean).length, "topic")}.`;
const main = make("main");

document.body.append(
  make("header", {},
    make("h1", {}, document.title),
    make("p", { id: "summary" }, summary),
    make("small", {}, "Similar items lie close together. Long distances mean little.")),
  main);
drawMap(main, data);
