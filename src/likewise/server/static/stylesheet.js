// Adds a style sheet to the page. The promise is kept once it has loaded, or has failed to.

import { make } from "../web/dom.js";

export const addStylesheet = (href) =>
  new Promise((done) => document.head.append(make("link", { rel: "stylesheet", href, onload: done, onerror: done })));
