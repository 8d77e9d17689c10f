/**
 * @param {unknown} value
 * @returns {value is Record<string, unknown>}
 */
const isObject = (value) =>
  typeof value === "object" && value !== null && !Array.isArray(value) && !JSON.isRawJSON(value);

/** A field may be named like one that every object inherits. @type {(object: Record<string, unknown>, name: string) => unknown} */
const own = (object, name) => (Object.hasOwn(object, name) ? object[name] : undefined);

/**
 * Where two values from `parse` differ. Lists of one length are compared by position, and other lists whole.
 * @type {(before: unknown, after: unknown, pointer?: string) => Difference[]}
 */
export function differences(before, after, pointer = "") {
  if (isObject(before) && isObject(after)) {
    return [...new Set([...Object.keys(after), ...Object.keys(before)])].flatMap((name) =>
      differences(
        own(before, name),
        own(after, name),
        `${pointer}/${name.replaceAll("~", "~0").replaceAll("/", "~1")}`,
      ),
    );
  }
  if (Array.isArray(before) && Array.isArray(after) && before.length === after.length) {
    return after.flatMap((item, index) => differences(before[index], item, `${pointer}/${index}`));
  }
  const [was, is] = [JSON.stringify(before), JSON.stringify(after)];
  return was === is ? [] : [{ pointer, before: was, after: is }];
}
