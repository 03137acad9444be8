// Have the service make a job's preview or result, and show how far it is meanwhile.

import { make } from "../../web/dom.js";
import { get, post } from "../api.js";
import { beside, TASKS, visit } from "./tasks.js";

const BETWEEN_CHECKS = 150; // milliseconds
const STEPS = { Aligning: "Comparing the passages", Reading: "Reading the files", "Reading files": "Reading the files" };

/** Resolves to the job once it has `wanted`. If that fails, the screen says why, and this resolves to null. */
export async function made(main, job, wanted, step, signal) {
  if (job[wanted]) return job;
  const back = beside(job, step, -1);
  const [bar, text, time] = [make("progress", { ariaLabel: "Progress" }), make("span", { role: "status" }), make("small")];
  const leaving = new AbortController();
  async function cancel() {
    leaving.abort();
    await post(`jobs/${job.id}/cancel`).catch(() => {}); // the next screen reports a failure
    visit(back, { replace: true });
  }
  const heading = make("h1", {}, TASKS[job.task].label);
  main.append(heading, make("div", { className: "card working" }, bar, make("p", {}, text, " ", time), make("button", { type: "button", onclick: cancel }, "Cancel")));
  for (job = await post(`jobs/${job.id}/make/${wanted}`, {}, signal); job.step; job = await get(`jobs/${job.id}`, {}, signal)) {
    const said = `${STEPS[job.step] ?? job.step}…`;
    if (text.textContent !== said) text.textContent = said;
    time.textContent = job.seconds >= 2 ? `${Math.floor(job.seconds)} s` : "";
    if (job.done === null) bar.removeAttribute("value");
    else bar.value = job.done;
    await new Promise((done) => setTimeout(done, BETWEEN_CHECKS));
  }
  if (leaving.signal.aborted) return null;
  main.replaceChildren();
  main.focus({ preventScroll: true });
  if (job[wanted]) return job;
  const problem = make("p", { className: "notice error", role: "alert" }, job.problem ?? "The work was cancelled.");
  main.append(heading, problem, make("div", { className: "buttons" }, make("a", { className: "button primary", href: back }, "Go back")));
  return null;
}

/** What the readers have said of the files, such as which sheet was read. */
export const notices = (job) => job.notices.length > 0 && make("ul", { className: "notice notices", ariaLabel: "Notes" }, job.notices.map((text) => make("li", {}, text)));
