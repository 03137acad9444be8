// Calls to the service. A token comes in the address as #token=…, which browsers never send, and is kept for the tab.

const WAIT_FOR_TABS = 1000; // milliseconds
const tabs = new BroadcastChannel("token");
const token = () => sessionStorage.getItem("token");

/** Move a token out of the address. A + in it is no space, and a % that starts no escape is itself. */
function takeToken() {
  const given = location.hash.match(/^#token=(.+)/)?.[1];
  if (!given) return false;
  const bytes = given.replace(/%([\da-f]{2})/gi, (_, code) => String.fromCharCode(parseInt(code, 16)));
  sessionStorage.setItem("token", bytes);
  history.replaceState(null, "", location.pathname + location.search);
  return true;
}
takeToken();
addEventListener("hashchange", () => takeToken() && location.reload());

// A link that is opened in a new tab gets the token from the tabs that are open, so it is never stored for longer.
tabs.onmessage = ({ data }) => data === null && token() && tabs.postMessage(token());
function askOtherTabs() {
  return new Promise((resolve) => {
    tabs.addEventListener("message", ({ data }) => data && !token() && resolve(sessionStorage.setItem("token", data)));
    tabs.postMessage(null);
    setTimeout(resolve, WAIT_FOR_TABS);
  });
}

/** The random secret by which the service tells this browser's uploads from those of others. */
function browserKey() {
  if (!localStorage.getItem("browser-key")) localStorage.setItem("browser-key", randomName());
  return localStorage.getItem("browser-key");
}

export const randomName = () => [...crypto.getRandomValues(new Uint8Array(16))].map((byte) => byte.toString(16).padStart(2, "0")).join("");

/** The answer as JSON, or with `asFile` as a Blob. An error has the service's message, and its `status`. */
async function call(path, options) {
  const [sent, address] = [token(), new URL(`api/${path}`, location)];
  const isUpload = address.pathname.includes("/jobs");
  const headers = { ...options.headers, ...(sent && { authorization: `Bearer ${sent}` }), ...(isUpload && { "likewise-key": browserKey() }) };
  const response = await fetch(address, { ...options, headers }).catch(() => {
    options.signal?.throwIfAborted();
    throw new Error("The service does not answer. Is it still running?");
  });
  if (response.status === 401) {
    if (!sent) await askOtherTabs();
    if (token() !== sent) return call(path, options);
    throw new Error(`${sent ? "The token is wrong" : "This needs a token"}. Add #token=YOUR_TOKEN to the address.`);
  }
  if (response.ok) return options.asFile ? response.blob() : response.json();
  const { detail } = await response.json().catch(() => ({ detail: `The service failed, with status ${response.status}.` }));
  throw Object.assign(new Error(detail), { status: response.status });
}

export function get(path, parameters = {}, signal = undefined) {
  const pairs = Object.entries(parameters).flatMap(([name, value]) => [value].flat().map((each) => [name, each]));
  return call(`${path}?${new URLSearchParams(pairs)}`, { signal });
}

export const send = (path, body, headers = {}, signal = undefined) => call(path, { method: "POST", headers, body, signal });

export const post = (path, body, signal) => send(path, JSON.stringify(body), { "content-type": "application/json" }, signal);

const SUFFIXES = { csv: "csv", html: "html", sheet: "xlsx" }; // by the end of the media type
const KEPT_FOR_SAVING = 60_000; // milliseconds

/** Have the browser save what a POST gives. A plain link could not carry the token. */
export async function download(path, body, stem, signal) {
  const file = await call(path, { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body), signal, asFile: true });
  const name = `${stem}.${SUFFIXES[file.type.match(/(\w+)(;|$)/)[1]]}`;
  const href = URL.createObjectURL(file);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEPT_FOR_SAVING);
  return name;
}
