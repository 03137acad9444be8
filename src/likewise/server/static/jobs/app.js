// The page of a service with no source. The address names the screen: nothing, ?task=TASK, or ?job=ID&step=STEP.
//
// A screen exports `async function show(main, { task, job, service, signal })`. `service` has the limits, and all the jobs.

import { byId, make } from "../../web/dom.js";
import { get } from "../api.js";
import "../double-click.js";
import { forget } from "../storage.js";
import { show as columns } from "./columns.js";
import { show as files } from "./files.js";
import { show as home } from "./home.js";
import { show as result } from "./result.js";
import { drawSteps, STEP_LABELS, TASKS, visit } from "./tasks.js";

const SCREENS = { home, files, columns, result };
let leaving = null;

async function draw() {
  leaving?.abort();
  const { signal } = (leaving = new AbortController());
  const given = new URLSearchParams(location.search);
  // A new element, so that a screen that was left cannot draw over this one.
  const main = make("main", { id: "main", tabIndex: -1 });
  byId("main").replaceWith(main);
  try {
    const service = await get("jobs", {}, signal);
    forget((key) => /\b[\da-f]{32}\b/.test(key) && !service.jobs.some(({ id }) => key.includes(id)));
    const job = given.has("job") ? await get(`jobs/${encodeURIComponent(given.get("job"))}`, {}, signal) : null;
    const task = job?.task ?? Object.keys(TASKS).find((name) => name === given.get("task"));
    const step = !task ? "home" : (job && TASKS[task].steps.find((name) => name === given.get("step"))) || "files";
    drawSteps(task, job, step, service);
    document.title = [STEP_LABELS[step], TASKS[task]?.label, "likewise"].filter(Boolean).join(" · ");
    main.className = `job job-${step}`;
    main.focus({ preventScroll: true });
    await SCREENS[step](main, { task, job, service, signal });
  } catch (error) {
    if (signal.aborted) return;
    main.className = "job";
    byId("screens").replaceChildren();
    const problem = make("p", { className: "notice error", role: "alert" }, error.message);
    main.replaceChildren(make("h1", {}, "This cannot be shown"), problem, make("a", { className: "button", href: "?" }, "Go to the first page"));
  }
}

addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='?']");
  if (!link || event.defaultPrevented || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  visit(link.href);
});
// A file that is dropped on a screen that takes none would otherwise replace the page.
for (const type of ["dragover", "drop"]) addEventListener(type, (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
addEventListener("popstate", draw);
addEventListener("pageshow", (event) => event.persisted && draw());
await draw();
