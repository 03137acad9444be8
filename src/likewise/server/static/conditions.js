// Filters as the service reads them, and as a person reads them.

const NAME = String.raw`[\p{L}_][\p{L}\p{N}_]*|\x60[^\x60]+\x60|"(?:[^"]|"")*"`;
const VALUE = String.raw`'(?:[^']|'')*'|"(?:[^"]|"")*"|[+-]?[\d.]+(?:e[+-]?\d+)?`;
const TEST = String.raw`\s*(${NAME})\s*(<=|>=|==?|<|>|has\b|contains\b|in\b)\s*(${VALUE}|\((?:\s*(?:${VALUE})\s*,?)+\))\s*(and\b|or\b|$)`;
const END_OF_DAY = " 23:59:59.999";
const BOUNDS = { ">=": "from", "<=": "up to", ">": "over", "<": "under" };
const DATE_BOUNDS = { ...BOUNDS, ">": "after", "<": "before" };

const quoted = (text, mark = "'") => mark + text.replaceAll(mark, mark + mark) + mark;
const unquoted = (text) => (/^['"`]/.test(text) ? text.slice(1, -1).replaceAll(text[0] + text[0], text[0]) : text);

function columnName(name) {
  if (/^(?!not$)[a-z_]\w*$/i.test(name)) return name;
  return quoted(name, name.includes("`") ? '"' : "`");
}

/** A field may have several columns, such as Star1 to Star4. Any of the tags may be in any of them. */
export const hasTag = ({ columns }, ...tags) => tags.flatMap((tag) => columns.map((column) => `${columnName(column)} has ${quoted(tag)}`)).join(" or ");

export const isAmong = (column, values) => `${columnName(column)} in (${values.map((value) => quoted(value)).join(", ")})`;

export const contains = (column, text) => `${columnName(column)} contains ${quoted(text)}`;

/** Both ends are included, and either may be empty. Dates are written as 1999-12-31. */
export function isBetween(column, from, to, areDates) {
  const [low, high] = areDates ? [quoted(from), quoted(to + END_OF_DAY)] : [from, to];
  return [from && `${columnName(column)} >= ${low}`, to && `${columnName(column)} <= ${high}`].filter(Boolean).join(" and ");
}

export const allOf = (conditions) => (conditions.length > 1 ? conditions.map((each) => `(${each})`).join(" and ") : (conditions[0] ?? null));

/** The tests of a condition that is a plain chain of them, each with the word that joins it to the next. Else none. */
function testsIn(condition) {
  const found = [...condition.matchAll(new RegExp(TEST, "giuy"))];
  if (found.map(([text]) => text).join("") !== condition || found.at(-1)?.[4]) return [];
  return found.map(([, column, sign, values, joint]) => ({
    column: unquoted(column),
    sign: sign.toLowerCase(),
    values: values.match(new RegExp(VALUE, "giu")).map((value) => unquoted(value).replace(END_OF_DAY, "")),
    joint: joint.toLowerCase(),
  }));
}

/** The column that a condition gives a lower or an upper end, if it does nothing else. */
export function boundedColumn(condition) {
  const tests = testsIn(condition);
  return tests.every(({ column, sign, joint }) => column === tests[0].column && sign in BOUNDS && joint !== "or") ? tests[0]?.column : undefined;
}

/** Such as "Genres: Comedy or Drama" and "Year: 1990 to 1999". A condition on several subjects is given as it is. */
export function conditionLabel(view, condition) {
  const tests = testsIn(condition);
  const fieldOf = ({ column }) => view.fields("tags").find(({ columns }) => columns.every((name) => tests.some((test) => test.column === name)) && columns.includes(column));
  const subjects = new Set(tests.map((test) => fieldOf(test)?.name ?? test.column));
  const joints = new Set(tests.slice(0, -1).map(({ joint }) => joint));
  if (subjects.size !== 1 || joints.size > 1) return condition;
  const subject = view.label([...subjects][0]);
  if (tests.map(({ sign, joint }) => sign + joint).join("") === ">=and<=") return `${subject}: ${tests[0].values} to ${tests[1].values}`;
  const phrase = ({ sign, values }) => {
    if (sign === "contains") return `contains “${values}”`;
    const bound = (Number.isNaN(Number(values[0])) ? DATE_BOUNDS : BOUNDS)[sign];
    return bound ? `${bound} ${values}` : values.join(" or ");
  };
  return `${subject}: ${[...new Set(tests.map(phrase))].join(` ${tests[0].joint} `)}`;
}

/** A message of the service in the page's own terms. */
export const plainly = (message) =>
  message
    .replace(/^where: String should have at most.*/, "The filters together are too long. Remove one, or choose fewer values.")
    .replace(/^(?:`where`|where:)/, "The filter")
    .replace("`where`", "the filter")
    .replace("use `query`", "use the search box")
    .replace(/^(There is no column .*[.?]) Choose from: .*/, "$1")
    .replace(/(Did you mean .*\?) Choose from: .*/, "$1");
