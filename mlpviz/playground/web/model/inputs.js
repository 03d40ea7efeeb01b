// What happens to a point before the first layer: derived inputs or categories, then scaling.

/**
 * @typedef {{name: string, label: string, categories: string[], fill: number}} Feature
 * @typedef {{terms: string[], center: number[], scale: number[]}} InputMap
 *   With no terms, the features are the inputs.
 */

/** @type {Record<string, (x1: number, x2: number) => number>} */
const TERMS = {
  x1: (x1) => x1,
  x2: (_, x2) => x2,
  "x1^2": (x1) => x1 * x1,
  "x2^2": (_, x2) => x2 * x2,
  "x1*x2": (x1, x2) => x1 * x2,
  "sin(x1)": (x1) => Math.sin(x1),
  "sin(x2)": (_, x2) => Math.sin(x2),
  radius: (x1, x2) => Math.hypot(x1, x2),
  angle: (x1, x2) => Math.atan2(x2, x1),
};
export const PLAIN_TERMS = ["x1", "x2"];

/**
 * A point's inputs before scaling. A gap is filled, and of three or more categories each has an
 * input.
 * @param {string[]} terms @param {Feature[]} features @param {(number | null)[]} x
 */
export function derive(terms, features, x) {
  if (terms.length)
    return terms.map((term) => TERMS[term](x[0] ?? features[0].fill, x[1] ?? features[1].fill));
  const inputs = [];
  for (let column = 0; column < x.length; column++) {
    const { categories, fill } = features[column];
    const value = x[column] ?? fill;
    if (categories.length <= 2) inputs.push(value);
    else
      for (let code = 0; code < categories.length; code++)
        inputs.push(Math.round(value) === code ? 1 : 0);
  }
  return inputs;
}

/**
 * The first layer's inputs for these rows: all of the first input, then all of the second, and so
 * on.
 * @param {InputMap} map @param {Feature[]} features @param {(number | null)[][]} rows
 */
export function encode({ terms, center, scale }, features, rows) {
  const encoded = new Float64Array(center.length * rows.length);
  rows.forEach((x, row) => {
    const inputs = derive(terms, features, x);
    for (let i = 0; i < inputs.length; i++)
      encoded[i * rows.length + row] = (inputs[i] - center[i]) / scale[i];
  });
  return encoded;
}
