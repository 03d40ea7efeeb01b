// The weights as mlpviz's JSON, and the points as CSV.

import { range, total } from "../model/numbers.js";
import { say } from "../words.js";

/**
 * @import {Dataset} from "../model/dataset.js"
 * @import {Network} from "../model/network.js"
 */

/**
 * How a network reads a table, as Python writes it.
 * @param {Dataset} data
 */
export function codingOf({ fields, features }) {
  return fields.hasCoding
    ? features.map(({ name, categories, fill }) => ({ name, categories, fill }))
    : [];
}

/**
 * The weights act on the data as it is, so the scaling goes into the first layer.
 * @param {Network} scaled
 * @param {Dataset} data
 */
export function weightsFile(scaled, data) {
  const network = scaled.plain();
  const {
    sizes,
    activations,
    inputs: { terms, center, scale },
  } = network;
  const rowOf = (/** @type {number} */ layer, /** @type {number} */ from) =>
    range(sizes[layer + 1]).map((unit) => network.weight([layer, unit], from));
  const weights = activations.map((_, layer) =>
    range(sizes[layer]).map((from) => rowOf(layer, from)),
  );
  const biases = activations.map((_, layer) => rowOf(layer, sizes[layer]));
  weights[0] = weights[0].map((row, from) => row.map((weight) => weight / scale[from]));
  biases[0] = biases[0].map(
    (bias, unit) => bias - total(weights[0].map((row, from) => row[unit] * center[from])),
  );
  const fields = Object.entries({
    weights,
    biases,
    activations,
    inputs: terms,
    features: codingOf(data),
    classes: data.classes.map(({ value }) => value),
  });
  return `{\n${fields
    .filter(([, list]) => list.length)
    .map(([key, list]) => `  "${key}": ${JSON.stringify(list)}`)
    .join(",\n")}\n}\n`;
}

/**
 * Text that a spreadsheet would run as a formula gets an apostrophe.
 * @param {string | number | boolean} value
 */
function csvCell(value) {
  const text = String(value);
  const isFormula = /^\s*[=+\-@]|^[\t\r]/.test(text) && !Number.isFinite(Number(text));
  const safe = isFormula ? `'${text}` : text;
  return /[",;\t\r\n]/.test(safe) ? `"${safe.replaceAll('"', '""')}"` : safe;
}

/**
 * Gaps stay empty. If there are test rows, a first column tells them apart.
 * @param {Dataset} data
 */
export function pointsFile({ points, features, classes, fields, testing }) {
  const rows = points.map(({ x, y, isTest }) => [
    say(isTest ? "test" : "train"),
    ...x.map((value, i) => (value === null ? "" : (features[i].categories[value] ?? value))),
    classes.length ? classes[y].value : y,
  ]);
  const lines = [[say("split"), ...features.map(({ name }) => name), fields.label], ...rows];
  // Without the byte order mark, Excel misreads letters beyond ASCII.
  const text = lines
    .map(
      (line) =>
        `${line
          .slice(testing.length ? 0 : 1)
          .map(csvCell)
          .join(",")}\n`,
    )
    .join("");
  return /[^\n -~]/.test(text) ? `\ufeff${text}` : text;
}

/**
 * A name that is one plain word to any shell and file system.
 * @param {Dataset} data
 */
export const fileStem = ({ fields }) =>
  fields.name
    .match(/[a-z0-9]+/gi)
    ?.join("-")
    .slice(0, 40) ?? "playground";
