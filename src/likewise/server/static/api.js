// Calls to the service. A token comes in the address as #token=…, which browsers never send, and is kept for the tab.

const given = new URLSearchParams(location.hash.slice(1)).get("token");
if (given) {
  sessionStorage.setItem("token", given);
  history.replaceState(null, "", location.pathname + location.search);
}

async function call(path, options = {}) {
  const token = sessionStorage.getItem("token");
  const headers = { ...options.headers, ...(token && { authorization: `Bearer ${token}` }) };
  const response = await fetch(`api/${path}`, { ...options, headers }).catch(() => {
    throw new Error("The service does not answer. Is it still running?");
  });
  if (response.status === 401) throw new Error("This needs a token. Add #token=… to the address, and reload.");
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.detail);
  return answer;
}

export function get(path, parameters = {}) {
  const pairs = Object.entries(parameters).flatMap(([name, value]) => [value].flat().map((each) => [name, each]));
  return call(`${path}?${new URLSearchParams(pairs)}`);
}

export function post(path, body) {
  return call(path, { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) });
}
