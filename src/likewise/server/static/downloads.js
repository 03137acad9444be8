// A button that has the service make a file, and saves it. While it waits, it says so and can be cancelled.

import { make } from "../web/dom.js";

/** `fetchFile` takes a signal, and resolves to the name of the saved file. `status` is where the outcome is said. */
export function downloadButton(label, status, fetchFile, { signal, className = "" }) {
  let waiting = null;
  async function onclick() {
    if (waiting) return;
    waiting = new AbortController();
    const cancel = make("button", { type: "button", onclick: () => (waiting.abort(), button.focus()) }, "Cancel");
    status.replaceChildren(make("progress", { ariaLabel: "Making the file" }), " Making the file… ", cancel);
    button.ariaDisabled = "true";
    const said = await fetchFile(AbortSignal.any([signal, waiting.signal])).then(
      (name) => `Downloaded ${name}.`,
      (error) => (error.name === "AbortError" ? "Cancelled." : `Not downloaded. ${error.message}`),
    );
    status.replaceChildren(said);
    button.ariaDisabled = waiting = null;
  }
  const button = make("button", { type: "button", className, onclick }, label);
  return button;
}
