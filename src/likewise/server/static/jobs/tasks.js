// The jobs that the page offers, and their steps.

import { byId, make } from "../../web/dom.js";

export const TASKS = {
  clean: {
    label: "Clean a list",
    purpose: "Find the same person, company or product in one table or several, and get one complete row for each.",
    wanted: "one table or several: Excel, CSV and the like",
    steps: ["files", "columns", "result"],
  },
  match: {
    label: "Match two tables",
    purpose: "For each row of your table, find its row in another, and get the two joined.",
    wanted: "two tables: Excel, CSV and the like",
    steps: ["files", "columns", "result"],
  },
  passages: {
    label: "Check for copied passages",
    purpose: "Find the passages that your documents share, even reworded, and get a report with both side by side.",
    wanted: "two documents or more: Word, PDF or text",
    steps: ["files", "result"],
  },
  explore: {
    label: "Explore a table",
    purpose: "Search it, see what is like each item and why, get recommendations, and see its topics.",
    wanted: "one table: Excel, CSV and the like",
    steps: ["files", "result"],
  },
};

export const STEP_LABELS = { files: "Files", columns: "Columns", result: "Result" };

export const stepAddress = (job, step) => `?job=${job.id}&step=${step}`;

/** The address of the step that comes `by` steps after this one. */
export const beside = (job, step, by) => stepAddress(job, TASKS[job.task].steps[TASKS[job.task].steps.indexOf(step) + by]);

export function drawSteps(task, job, step, service) {
  const link = (name, at) => {
    const isOpen = job && job.files.length >= (at ? service.tasks[task].fewest : 0);
    return make(isOpen ? "a" : "span", { href: job && stepAddress(job, name), ariaCurrent: name === step ? "step" : null }, `${at + 1}. ${STEP_LABELS[name]}`);
  };
  byId("screens").replaceChildren(...(TASKS[task]?.steps.map(link) ?? []));
}

export function visit(href, { replace = false } = {}) {
  history[replace || new URL(href, location).href === location.href ? "replaceState" : "pushState"](null, "", href);
  dispatchEvent(new PopStateEvent("popstate"));
}

export const minutes = (count) => (count === 60 ? "an hour" : `${count} minute${count === 1 ? "" : "s"}`);

export const privacy = (limits) =>
  `Your files go only to this service, and only this browser can see them. They are removed when you ask, after ${minutes(limits.idle)} without use, and when the service stops or restarts. A reload loses nothing.`;
