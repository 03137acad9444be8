// A person's export: the place to drop it, and the account of what became of its rows.

import { make } from "../../../web/dom.js";
import { send } from "../../api.js";
import { counted } from "../../screens.js";
import { dated } from "./ratings.js";

const MOST_BYTES = 20_000_000;
const FORMATS = { csv: "csv", zip: "csv", tsv: "tsv", txt: "txt" };

const button = (label, onclick, more = {}) => make("button", { type: "button", onclick, ...more }, label);

/** The file as `Ratings` keeps it. The message of an error is for the reader. */
export async function readFile(file, signal) {
  const format = FORMATS[file.name.split(".").pop().toLowerCase()];
  if (!format) throw new Error("Choose a csv, zip, tsv or txt file. Save a spreadsheet as CSV first.");
  if (file.size > MOST_BYTES) throw new Error(`It is past the limit of ${MOST_BYTES / 1e6} MB.`);
  try {
    const account = await send(`ratings/join?format=${format}`, file, { "content-type": "application/octet-stream" }, signal);
    return { name: file.name, account, accepted: {} };
  } catch (error) {
    // The page has no place for the command's options.
    throw error.status === 400 && /`on\b/.test(error.message) ? new Error("No column names the item. Call one “title”.") : error;
  }
}

export function dropZone(onFile, signal) {
  const input = make("input", { type: "file", accept: ".csv,.zip,.tsv,.txt", hidden: true });
  input.onchange = () => input.files[0] && onFile(input.files[0]).then(() => (input.value = ""));
  const zone = make(
    "section",
    { className: "drop" },
    make("h2", {}, "Bring your ratings"),
    make("p", {}, "Drop an export from IMDb, Letterboxd (csv or zip) or Goodreads here, or a list of titles."),
    button("Choose a file", () => input.click(), { className: "primary" }),
    input,
  );
  // A file that misses the zone would otherwise replace the page.
  const onFiles = (type, handle) =>
    addEventListener(type, (event) => event.dataTransfer.types.includes("Files") && (event.preventDefault(), handle(event)), { signal });
  onFiles("dragover", () => zone.classList.add("over"));
  onFiles("dragleave", () => zone.classList.remove("over"));
  onFiles("drop", ({ dataTransfer: { files } }) => {
    zone.classList.remove("over");
    if (files[0]) onFile(files[0]);
  });
  return zone;
}

/** A row that did not join. `onChoose` gets the item that it is to mean, or nothing. */
function drawRow({ name, nearest, ambiguous, by, namesake }, chosen, onChoose) {
  const offer = (item) => {
    const twin = nearest.some((other) => other !== item && dated(other) === dated(item));
    const label = `Use ${dated(item)}${by ? `, by ${by}` : ""}${twin ? ` [${item.ref}]` : ""}`;
    return button(label, () => onChoose(item), { ariaLabel: `${label} for ${name}` });
  };
  let cause = nearest.length ? "not found; is it this one?" : "not in this collection";
  if (by) cause = "here only by someone else";
  if (namesake) cause = `not in this collection, which has only ${dated(namesake)}`;
  if (ambiguous) cause = "fits several";
  if (chosen) cause = `taken as ${dated(chosen)}`;
  // A series may be listed under the year of its last season.
  const anyway = namesake && button("It is the same", () => onChoose(namesake), { ariaLabel: `It is the same: ${name} and ${dated(namesake)}` });
  const choices = chosen ? button("Undo", () => onChoose(), { ariaLabel: `Undo ${name}` }) : anyway || nearest.map(offer);
  return make("li", {}, make("span", {}, name, " ", make("small", {}, cause)), choices);
}

/** Fill `section`, or hide it if there is no file. `onChange` gets the file after a change, and must draw it again. */
export function drawAccount(section, file, { onChange, onRemove }) {
  const before = section.querySelector("details");
  const [open, scroll] = [before?.open, before?.querySelector("ul").scrollTop];
  section.hidden = !file;
  if (!file) return section.replaceChildren();
  const { rows, joined, ambiguous, missed, scale, unjoined, doubtful, how } = file.account;
  const taken = Object.keys(file.accepted).length;
  const sentences = [
    `Found ${joined.toLocaleString("en")} of its ${counted(rows, "row")} in this collection.`,
    ambiguous && `${counted(ambiguous, "row")} could be more than one item.`,
    missed && `${counted(missed, "row")} had no match.`,
    taken && `You have matched ${counted(taken, "more title")}.`,
  ];
  const likes = scale
    ? `Ratings are taken to run from ${scale[0]} to ${scale[1]}, so those under ${(scale[0] + scale[1]) / 2} are dislikes.`
    : "Each title counts as a like.";
  const row = (own, at) => {
    const { [at]: chosen, ...others } = file.accepted;
    return drawRow(own, chosen, (item) => {
      onChange({ ...file, accepted: item ? { ...others, [at]: item } : others });
      section.querySelectorAll(".unjoined li")[at].querySelector("button").focus({ preventScroll: true });
    });
  };
  const list = make("ul", { className: "unjoined", tabIndex: 0, ariaLabel: "Titles that did not join" }, unjoined.map(row));
  const cut = unjoined.length < ambiguous + missed && make("p", { className: "hint" }, "Only distinct titles are listed, and at most 500: those that you rated highest or lowest.");
  const parts = [
    make("div", { className: "listing" }, make("h2", {}, file.name), button("Remove file", onRemove)),
    make("p", {}, sentences.filter(Boolean).join(" ")),
    doubtful && joined > 0 && make("p", { className: "doubt" }, "That is under half. Is this the right file for this collection? The list uses only what was found."),
    make("p", { className: "hint" }, `${likes} Joined by ${how}.`),
    unjoined.length > 0 && make("details", { open: open ?? unjoined.length <= 5 }, make("summary", {}, "What did not join"), list, cut),
  ];
  section.replaceChildren(...parts.filter(Boolean));
  list.scrollTop = scroll ?? 0;
}
