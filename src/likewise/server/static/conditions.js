// Filters as the service reads them, and its messages in the page's own terms.

const TAG_TEST = /^(\w+|`[^`]+`) has '((?:[^']|'')*)'/;

export const columnName = (name) => (/^[a-z_]\w*$/i.test(name) ? name : `\`${name}\``);

/** A field may have several columns, such as Star1 to Star4. The tag may be in any of them. */
export const hasTag = (field, tag) => field.columns.map((column) => `${columnName(column)} has '${tag.replaceAll("'", "''")}'`).join(" or ");

export const allOf = (conditions) => (conditions.length > 1 ? conditions.map((each) => `(${each})`).join(" and ") : (conditions[0] ?? null));

/** "genres: Comedy" for what `hasTag` made, and any other condition as it is. */
export function conditionLabel(view, condition) {
  const tag = condition.match(TAG_TEST)?.[2].replaceAll("''", "'");
  const field = tag && view.fields("tags").find((each) => hasTag(each, tag) === condition);
  return field ? `${view.label(field.name)}: ${tag}` : condition;
}

export const plainly = (message) =>
  message
    .replace(/^(?:`where`|where:)/, "The filter")
    .replace("`where`", "the filter")
    .replace("use `query`", "use the search box")
    .replace(/(Did you mean .*\?) Choose from: .*/, "$1")
    .replace(/^(There is no column .*\.) Choose from: .*/, "$1 See “Columns and tests”.");
