// Drop or choose a job's files. The job is made when the first one comes.

import { make } from "../../web/dom.js";
import { post, send } from "../api.js";
import { counted } from "../screens.js";
import { removeButton } from "./removing.js";
import { beside, drawSteps, privacy, stepAddress, TASKS } from "./tasks.js";

const SIDES = ["Your table: all its rows stay", "The table to look in"];
const NEXT = { clean: "Check the columns", match: "Check the columns", passages: "Look for copied passages", explore: "Explore it" };
const sized = (bytes) => (bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} KB` : `${(bytes / 1e6).toFixed(1)} MB`);

/** The files of a drop, with those in its folders but for hidden ones. */
async function dropped(transfer) {
  async function within(entry) {
    if (/^(\.|~\$)/.test(entry.name)) return [];
    if (entry.isFile) return [await new Promise((done, fail) => entry.file(done, fail))];
    const [reader, found] = [entry.createReader(), []];
    for (let batch; (batch = await new Promise((done, fail) => reader.readEntries(done, fail))).length; ) found.push(...batch);
    return (await Promise.all(found.map(within))).flat();
  }
  const items = [...transfer.items].filter((item) => item.kind === "file").map((item) => [item.webkitGetAsEntry(), item.getAsFile()]);
  return (await Promise.all(items.map(([entry, file]) => (entry?.isDirectory ? within(entry) : [file])))).flat();
}

export async function show(main, { task, job, service, signal }) {
  const { fewest, most, suffixes } = service.tasks[task];
  const input = make("input", { type: "file", multiple: most > 1, accept: [...suffixes, ".gz"].join(), hidden: true });
  const choose = make("button", { type: "button", className: "primary", onclick: () => input.click() }, most > 1 ? "Choose files" : "Choose a file");
  const example = make("button", { type: "button", onclick: () => queue(tryExample) }, "Try an example");
  const limit = make("p", { className: "hint" }, `Up to ${service.limits.size} MB${most > 2 ? ` and ${counted(most, "file")}` : ""} in all.`);
  const zone = make("section", { className: "drop", ariaLabel: "Add files" }, make("p", {}, `Drop here ${TASKS[task].wanted}.`), make("div", { className: "buttons" }, choose, example), limit, input);
  const status = make("p", { className: "hint", role: "status" });
  const problem = make("p", { className: "notice error", role: "alert" });
  const list = make("ul", { className: "rows", ariaLabel: "Your files" });
  const actions = make("div", { className: "buttons" });
  main.append(make("h1", {}, TASKS[task].label), make("p", {}, TASKS[task].purpose), zone, status, problem, list, actions, make("p", { className: "hint" }, privacy(service.limits)));

  function draw(isBusy = false) {
    const files = job?.files ?? [];
    const row = ([name, bytes], at) => {
      const remove = () => queue(() => change(`remove-file?${new URLSearchParams({ name })}`));
      const note = make("small", {}, [task === "match" && SIDES[at], sized(bytes)].filter(Boolean).join(" · "));
      return make("li", {}, make("span", {}, name, " ", note), make("button", { type: "button", ariaLabel: `Remove ${name}`, onclick: remove }, "Remove"));
    };
    list.replaceChildren(...files.map(row));
    example.hidden = files.length > 0;
    const next = files.length >= fewest && make("a", { className: "button primary", href: beside(job, "files", 1) }, NEXT[task]);
    const more = files.length > 0 && !next && make("span", {}, `Add ${counted(fewest - files.length, "more file")}.`);
    const swap = task === "match" && next && make("button", { type: "button", onclick: () => queue(() => change("reverse")) }, "Swap the tables");
    actions.replaceChildren(...(isBusy ? [] : [next, more, swap, job && removeButton(job)].filter(Boolean)));
    choose.className = next ? "" : "primary";
    if (!isBusy && (!main.contains(document.activeElement) || document.activeElement.hidden)) (next || choose).focus();
  }

  const change = async (route) => (job = await post(`jobs/${job.id}/${route}`));

  async function begin() {
    if (job) return;
    job = await post("jobs", { task });
    if (!signal.aborted) history.replaceState(null, "", stepAddress(job, "files"));
  }

  async function tryExample() {
    await begin();
    await change("example");
  }

  /** A file that is refused does not stop the others. Its size is checked here too, to spare the wait. */
  async function upload(files) {
    const [stopping, refusals] = [new AbortController(), []];
    const bar = make("progress", { max: files.reduce((sum, file) => sum + file.size, 0), value: 0, ariaLabel: "Sent" });
    const [text, cancel] = [make("span"), make("button", { type: "button", onclick: () => stopping.abort() }, "Cancel")];
    status.replaceChildren(bar, text, cancel);
    await begin();
    for (const file of files) {
      text.textContent = ` Sending ${file.name}… `;
      try {
        if (job.files.reduce((sum, [, bytes]) => sum + bytes, file.size) > service.limits.size * 1e6) {
          throw new Error(`With ${file.name}, the files are past the limit of ${service.limits.size} MB for one job.`);
        }
        job = await send(`jobs/${job.id}/files?${new URLSearchParams({ name: file.name })}`, file, {}, stopping.signal);
      } catch (error) {
        if (stopping.signal.aborted) break;
        refusals.push(error.message);
      }
      bar.value += file.size;
    }
    if (refusals.length) throw new Error([...new Set(refusals)].join("\n"));
  }

  // One change at a time, so that two drops make one job.
  let last = Promise.resolve();
  function queue(work) {
    last = last.then(async () => {
      problem.textContent = "";
      draw(true);
      await work().catch((error) => (problem.textContent = error.message));
      status.replaceChildren();
      if (signal.aborted) return;
      draw();
      drawSteps(task, job, "files", service);
    });
  }

  input.onchange = () => {
    const files = [...input.files];
    input.value = "";
    if (files.length) queue(() => upload(files));
  };
  const onFiles = (type, handle) => addEventListener(type, (event) => event.dataTransfer.types.includes("Files") && handle(event), { signal });
  onFiles("dragover", () => zone.classList.add("over"));
  onFiles("dragleave", () => zone.classList.remove("over"));
  onFiles("drop", (event) => {
    zone.classList.remove("over");
    const files = dropped(event.dataTransfer);
    queue(async () => upload(await files));
  });
  draw();
}
