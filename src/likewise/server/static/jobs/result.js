// A job's last step: the review with its downloads, the copied passages, or the way to the explored table.

import { make } from "../../web/dom.js";
import { download } from "../api.js";
import { downloadButton } from "../downloads.js";
import { counted } from "../screens.js";
import { show as review } from "../screens/review.js";
import { removeButton } from "./removing.js";
import { minutes, privacy } from "./tasks.js";
import { made, notices } from "./waiting.js";

const percent = (share) => `${Math.max(Math.round(100 * share), 1)}%`;

function passages(main, job, service, signal) {
  const { count, pairs } = job.result;
  const status = make("p", { className: "hint", role: "status" });
  const save = downloadButton("Download the report", status, (own) => download(`jobs/${job.id}/report`, {}, "copied-passages", own), { signal, className: "primary" });
  const side = (name, share) => make("td", {}, name, make("small", {}, `${percent(share)} is in the other`));
  const row = (pair) => make("tr", {}, side(pair.id, pair.share), side(pair.other_id, pair.other_share), make("td", { className: "cell", dir: "auto" }, `${pair.longest_passage}…`));
  const head = make("tr", {}, ["Document", "Other document", "Their longest passage"].map((text) => make("th", { scope: "col" }, text)));
  const parts = [
    make("h1", {}, count ? `${counted(count, "pair")} of documents ${count === 1 ? "shares" : "share"} passages` : "No copied passages were found"),
    make("p", {}, count ? "The report has each pair side by side, and opens in any browser. A shared passage does not say who copied, or whether both quote a third text." : "Your documents were compared with each other, and not with the internet."),
    notices(job),
    make("div", { className: "buttons" }, save, removeButton(job)),
    status,
    count > 0 && make("table", { className: "listed" }, make("thead", {}, head), make("tbody", {}, pairs.map(row))),
    count > pairs.length && make("p", { className: "hint" }, `These are the ${pairs.length} pairs that share most.`),
    make("p", { className: "hint" }, privacy(service.limits)),
  ];
  main.append(...parts.filter(Boolean));
}

export async function show(main, { job, service, signal }) {
  if (!(job = await made(main, job, "result", "result", signal))) return;
  if (job.task === "explore") return location.replace(`jobs/${job.id}/`);
  if (job.task === "passages") return passages(main, job, service, signal);
  main.className = "screen-review";
  const upload = { name: job.files[0][0], idle: minutes(service.limits.idle) };
  await review(main, { facts: { name: job.id }, signal, base: `../jobs/${job.id}/api/`, upload });
  main.querySelector(".result").append(make("div", { className: "buttons" }, removeButton(job)));
}
