// The first rows, and what each column is taken to hold, which the person can correct.

import { make } from "../../web/dom.js";
import { post } from "../api.js";
import { counted } from "../screens.js";
import { beside, visit } from "./tasks.js";
import { made, notices } from "./waiting.js";

const KINDS = {
  person: "A person's name",
  name: "Other name, title",
  address: "Street address",
  phone: "Phone number",
  email: "E-mail address",
  date: "Date",
  amount: "Amount",
  code: "Code or number",
  coordinate: "Map coordinate",
  category: "Category",
  text: "Longer text",
  ignore: "Do not compare",
};
const ENTITIES = { person: "a person", thing: "a thing: a company, product, place…", event: "an event: an order, a payment…" };

function select(labels, value, properties) {
  const element = make("select", properties, labels.map(([name, label]) => make("option", { value: name }, label)));
  return Object.assign(element, { value });
}

export async function show(main, { job, signal }) {
  const { id, options: { sheet } } = job;
  job = await made(main, job, "tables", "columns", signal);
  if (!job) return sheet && post(`jobs/${id}/options`, {}); // or a sheet that cannot be read would stay chosen
  const kinds = new Map(job.options.kind.map((each) => [each.slice(0, each.lastIndexOf(":")), each.slice(each.lastIndexOf(":") + 1)]));
  let { entity } = job.options;
  const problem = make("p", { className: "notice error", role: "alert" });

  let saving = Promise.resolve(true);
  function save() {
    const options = { kind: [...kinds].map((each) => each.join(":")), entity, sheet };
    const failed = (error) => !(problem.textContent = error.message);
    saving = saving.then(() => post(`jobs/${job.id}/options`, options).then(() => !(problem.textContent = ""), failed));
  }

  /** A name has one kind in both tables. */
  function setKind(name, kind) {
    for (const other of main.querySelectorAll("table select")) if (other.name === name) other.value = kind;
    const isAsFound = job.tables.every(({ columns }) => columns.every((column) => column.name !== name || column.kind === kind));
    if (isAsFound) kinds.delete(name);
    else kinds.set(name, kind);
    save();
  }

  // A column is a row here, so that a wide table needs no scrolling sideways.
  function drawTable({ rows, sources, columns }, at) {
    const title = job.tables.length > 1 ? job.files[at][0] : job.files.map(([name]) => name).join(", ");
    const from = (source, place) => (job.tables.length === 1 && job.files.length > 1 ? job.files[source][0] : `Row ${place + 1}`);
    const head = make("tr", {}, ["Column", "Holds", ...sources.map(from)].map((text) => make("th", { scope: "col" }, text)));
    const row = ({ name, kind, cells, partners }) => {
      const chosen = select(Object.entries(KINDS), kinds.get(name) ?? kind, { name, ariaLabel: `What ${name} holds`, onchange: () => setKind(name, chosen.value) });
      const note = job.task === "match" && make("small", {}, partners.length ? `compared with ${partners.join(" + ")}` : "has no partner");
      return make("tr", {}, make("th", { scope: "row" }, name, note), make("td", {}, chosen), cells.map((cell) => make("td", { className: "cell", dir: "auto" }, cell)));
    };
    return make("section", {}, make("h2", {}, title, " ", make("small", {}, counted(rows, "row"))), make("table", { className: "listed" }, make("thead", {}, head), make("tbody", {}, columns.map(row))));
  }

  /** Another sheet has other columns, so the corrections start afresh. */
  function sheetChoice(names, at) {
    const chosen = sheet?.split("=") ?? job.files.map(() => "");
    const labels = [["", "The first table"], ...names.filter((name) => !name.includes("=")).map((name) => [name, name])];
    async function onchange(event) {
      const all = chosen.with(at, event.target.value);
      await saving;
      post(`jobs/${id}/options`, { sheet: all.some(Boolean) ? all.join("=") : null }).then(() => visit(location.href), (error) => (problem.textContent = error.message));
    }
    return names.length > 1 && make("label", {}, `Sheet of ${job.files[at][0]} `, select(labels, chosen[at], { onchange }));
  }

  const found = new Set(job.tables.map((table) => table.entity));
  const rowIs = select(Object.entries(ENTITIES), entity ?? (found.size === 1 ? [...found][0] : found.has("event") ? "event" : "thing"), { onchange: () => ((entity = rowIs.value), save()) });
  const start = async () => (await saving) && visit(beside(job, "columns", 1));
  main.append(
    make("h1", {}, "Check the columns"),
    make("p", {}, "This is how your files were read. What a column holds decides how it is compared, so correct any that is wrong. Every column stays in the result."),
    notices(job) || "",
    ...job.sheets.map(sheetChoice).filter(Boolean),
    make("label", {}, "Each row is ", rowIs),
    ...job.tables.map(drawTable),
    problem,
    make("div", { className: "buttons start" }, make("button", { type: "button", className: "primary", onclick: start }, job.task === "match" ? "Match the tables" : "Clean the list")),
  );
}
