// What the browser remembers. Each collection and each job has its own entries, so that a job's go when it is removed.

/** An entry of `store`, which is `sessionStorage` or `localStorage`. `write` throws if the browser has no room. */
export function entry(store, facts, name) {
  const key = `${location.pathname} ${facts.name} ${name}`;
  return {
    read: (otherwise) => JSON.parse(store.getItem(key)) ?? otherwise,
    write: (value) => store.setItem(key, JSON.stringify(value)),
    remove: () => store.removeItem(key),
  };
}

/** Remove the entries whose key fits. A job's keys hold its id. */
export function forget(fits) {
  for (const store of [sessionStorage, localStorage]) {
    for (const key of Object.keys(store).filter(fits)) store.removeItem(key);
  }
}
