import { make } from "../../web/dom.js";

export async function show(main, { facts }) {
  main.append(make("h1", {}, facts.name));
}
