// One person's ratings: their file, and the picks that they share with Explore. They are kept in this tab alone.

import { picks, setPicks } from "../../likes.js";
import { entry } from "../../storage.js";

/** A title with its year. */
export const dated = ({ title, year }) => (year && !/\(\d{4}\)\s*$/.test(title) ? `${title} (${year})` : title);

export class Ratings {
  #facts;
  #kept;

  constructor(facts) {
    this.#facts = facts;
    this.#kept = entry(sessionStorage, facts, "ratings-file");
    /** Null, or its `name`, its `account`, and in `accepted` the item chosen for a row of `account.unjoined`, by the row's place. */
    this.file = this.#kept.read(null);
    this.readPicks();
  }

  readPicks() {
    this.picks = picks(this.#facts);
  }

  /** Replace `file` or `picks`. Returns false if the browser has no room, so that the change lasts only on this screen. */
  change(changes) {
    Object.assign(this, changes);
    try {
      this.#kept.remove();
      setPicks(this.#facts, this.picks); // first, since a file may take all the room
      if (this.file) this.#kept.write(this.file);
      return true;
    } catch {
      return false;
    }
  }

  /** Each item once. A pick replaces an accepted title, and that replaces the file's own rating. */
  all() {
    const { account, accepted = {} } = this.file ?? {};
    const chosen = Object.entries(accepted).map(([at, item]) => ({ ...item, liking: account.unjoined[at].liking }));
    const ratings = new Map();
    for (const each of [...(account?.rated ?? []), ...chosen]) {
      if (each.liking || !ratings.has(each.ref)) ratings.set(each.ref, each);
    }
    for (const each of this.picks) ratings.set(each.ref, each);
    return [...ratings.values()];
  }

  /** The picks with some more, which replace any earlier opinion of their items. */
  picksWith(more, earlier = this.picks) {
    return [...earlier.filter(({ ref }) => !more.some((pick) => pick.ref === ref)), ...more];
  }
}
