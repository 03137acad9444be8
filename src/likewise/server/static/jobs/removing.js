// The button that removes a job. It asks first, since the answers go too.

import { make } from "../../web/dom.js";
import { post } from "../api.js";
import { visit } from "./tasks.js";

export function removeButton(job, ariaLabel = null) {
  function ask() {
    const problem = make("p", { className: "notice error", role: "alert" });
    const remove = () =>
      post(`jobs/${job.id}/remove`)
        .catch((error) => error.status === 404 || Promise.reject(error))
        .then(() => visit("?", { replace: true }), (error) => (problem.textContent = error.message));
    const dialog = make(
      "dialog",
      { className: "asking", ariaLabel: "Remove the files?", onclose: () => dialog.remove() },
      make("p", {}, "Remove these files from the service, with the result and your answers? What you have downloaded stays."),
      problem,
      make("div", { className: "buttons" }, make("button", { onclick: () => dialog.close() }, "Keep them"), make("button", { className: "primary", onclick: remove }, "Remove them")),
    );
    document.getElementById("main").appendChild(dialog).showModal();
  }
  return make("button", { type: "button", ariaLabel, onclick: ask }, ariaLabel ? "Remove" : "Remove my files");
}
