/**
 * Parses JSON, keeping the digits of any number that JavaScript would round or respell.
 * @type {(text: string) => unknown}
 */
export const parse = (text) =>
  JSON.parse(text, (_key, value, { source }) =>
    typeof value === "number" && source !== undefined && source !== String(value) ? JSON.rawJSON(source) : value,
  );

/** @type {(value: unknown) => string} */
export const pretty = (value) => JSON.stringify(value, null, 2) ?? "";

/**
 * What a user typed into a field that takes JSON.
 * @type {(label: string, text: string) => unknown}
 */
export function typed(label, text) {
  try {
    return parse(text);
  } catch (error) {
    throw new Error(`${label} is not JSON: ${/** @type {Error} */ (error).message}`);
  }
}
