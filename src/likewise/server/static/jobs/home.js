// What do you want to do? Below that, the jobs that this browser has begun.

import { make, shorten } from "../../web/dom.js";
import { removeButton } from "./removing.js";
import { privacy, stepAddress, TASKS } from "./tasks.js";

function begun(job) {
  const names = shorten(job.files.map(([name]) => name).join(", "), 80) || "no files yet";
  const step = job.result || job.step ? "result" : "files";
  return make("li", {}, make("a", { href: stepAddress(job, step) }, make("b", {}, TASKS[job.task].label), `: ${names}`), removeButton(job, `Remove ${names}`));
}

export async function show(main, { service }) {
  const offer = ([name, { label, purpose }]) => make("a", { className: "card", href: `?task=${name}` }, make("h2", {}, label), make("p", {}, purpose));
  main.append(make("h1", {}, "What do you want to do?"), make("nav", { className: "tasks", ariaLabel: "What you can do" }, Object.entries(TASKS).map(offer)));
  if (service.jobs.length) main.append(make("h2", {}, "Go on with"), make("ul", { className: "rows" }, service.jobs.map(begun)));
  main.append(make("p", { className: "hint" }, privacy(service.limits)));
}
