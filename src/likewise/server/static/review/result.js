// The result beside the review: how far it is, the downloads, and what is kept where.

import { make } from "../../web/dom.js";
import { download, post, send } from "../api.js";
import { downloadButton } from "../downloads.js";
import { counted } from "../screens.js";
import { standingParts } from "./standing.js";

function keeping({ decisions }, upload) {
  if (decisions) return `Each answer is saved at once in ${decisions}. A reload or a restart of the service loses none.`;
  const answers = "Your answers are kept in this browser, and a reload loses none.";
  if (upload) return `${answers} A restart of the service, or ${upload.idle} without use, removes your files and so the answers. To go on later, download the answers, and bring them back with the same files.`;
  return `${answers} Nor does a restart of the service at this address. Nobody else sees them, so download them to keep or share them.`;
}

function bringBack(base, answers, status, changed) {
  const input = make("input", { type: "file", accept: ".csv", hidden: true });
  input.onchange = async () => {
    const [file] = input.files;
    try {
      const found = (await send(`${base}review/read`, file, { "content-type": "text/csv" })).answers;
      await answers.add(found);
      await changed();
      status.textContent = `Read ${counted(found.length, "answer")} from ${file.name}.`;
    } catch (error) {
      status.textContent = `${file.name} was not read. ${error.message}`;
    }
    input.value = "";
  };
  return [make("button", { type: "button", onclick: () => input.click() }, "Bring answers back"), input];
}

/** Returns the element, and a function that brings it up to date with a state of the review. */
export function resultPanel({ base, facts, upload, signal }, first, answers, changed) {
  const standing = make("div", { className: "standing" }, make("p", { className: "hint" }, "Counting…"));
  const status = make("p", { className: "hint downloading", role: "status" });
  const stem = (upload?.name ?? facts.name).replace(/(\.\w+){1,2}$/, "");
  const button = (label, route, ending, className) =>
    downloadButton(label, status, (own) => download(`${base}review/${route}`, answers.sent(), `${stem}-${ending}`, own), { signal, className });
  const [label, ending] = first.job === "match" ? ["Download the joined table", "matched"] : ["Download the cleaned list", "cleaned"];
  const more = [button("Download the answers", "decisions", "answers"), answers.add && bringBack(base, answers, status, changed)];
  const terminal = first.decisions ? "This makes the result from the files and the answers:" : "To keep everyone's answers in one file, start the service like this, in the folder of its files:";
  const element = make(
    "section",
    { className: "result card", ariaLabel: "The result" },
    make("h2", {}, "The result so far"),
    standing,
    button(label, "result", ending, "primary"),
    make("div", { className: "buttons" }, more.flat()),
    status,
    make("p", { className: "hint keeping" }, keeping(first, upload)),
    first.command && make("details", { className: "hint" }, make("summary", {}, "From a terminal"), make("p", {}, terminal), make("code", {}, first.command)),
  );

  // Counting takes longer than a question, so one count is under way at a time, and then the latest is made.
  let [wanted, isCounting] = [null, false];
  async function update(state) {
    wanted = state;
    if (isCounting) return;
    standing.ariaBusy = String((isCounting = true));
    while (wanted && !signal.aborted) {
      const own = wanted;
      wanted = null;
      const parts = await post(`${base}review/standing`, answers.sent(), signal).then((found) => standingParts(found, own), (error) => [error.message]);
      standing.replaceChildren(...parts);
    }
    standing.ariaBusy = String((isCounting = false));
  }

  return [element, update];
}
