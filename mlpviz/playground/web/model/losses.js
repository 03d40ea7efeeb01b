// The losses: their slope for training, and their value for the scores.

import { applySlope } from "./activations.js";

/**
 * @import {Pass} from "./backprop.js"
 * @import {Network} from "./network.js"
 * @typedef {Record<string, number>} Reading
 *   Each loss by its name, and `score`: the accuracy, or R².
 */

/**
 * Fill `delta` with each row's dLoss/dz in the output layer.
 * @param {string} loss
 * @param {Network} network
 * @param {Pass} pass
 * @param {Float64Array} y
 * @param {number} n
 * @param {Float64Array} delta
 */
export function outputDelta(loss, { last, outputs, output }, pass, y, n, delta) {
  const z = pass.sums[last];
  const a = pass.values[last];
  const end = outputs * n;
  if (loss === "mistakes") {
    // The perceptron's rule: a row on the wrong side, or on the line, pulls with its sign.
    for (let row = 0; row < n; row++)
      delta[row] = (2 * y[row] - 1) * z[row] <= 0 ? 1 - 2 * y[row] : 0;
    return;
  }
  const factor = loss === "squared" ? 2 : 1;
  const isSigned = output === "tanh";
  for (let unit = 0, i = 0; unit < outputs; unit++) {
    for (let row = 0; row < n; row++, i++) {
      const aim = outputs === 1 ? y[row] : y[row] === unit ? 1 : 0;
      delta[i] = factor * (a[i] - (isSigned ? 2 * aim - 1 : aim));
    }
  }
  if (loss === "cross-entropy") return; // The logarithm's slope cancels the activation's.
  if (output !== "softmax") return applySlope(output, z, a, delta, end);
  for (let row = 0; row < n; row++) {
    let shared = 0; // Every sum moves every output.
    for (let i = row; i < end; i += n) shared += delta[i] * a[i];
    for (let i = row; i < end; i += n) delta[i] = a[i] * (delta[i] - shared);
  }
}

/**
 * Every loss at once, so that a curve can be redrawn in another. With no rows, all are NaN.
 * @param {Network} network @param {Pass} pass @param {number[]} y Of all the rows in the pass.
 * @param {number[]} rows @param {number} variance
 * @returns {Reading}
 */
export function readLosses({ classes, output }, { outputs, winners }, y, rows, variance) {
  let entropy = 0;
  let squared = 0;
  let wrong = 0;
  for (const row of rows) {
    if (!classes) {
      squared += (outputs[row] - y[row]) ** 2;
      continue;
    }
    entropy -= Math.log(Math.max(outputs[y[row] * y.length + row], 1e-15));
    wrong += winners[row] === y[row] ? 0 : 1;
    // Of two classes, one neuron gives both probabilities.
    for (let k = classes === 2 ? 1 : 0; k < classes; k++)
      squared += (outputs[k * y.length + row] - (k === y[row] ? 1 : 0)) ** 2;
  }
  squared *= (output === "tanh" ? 4 : 1) / rows.length; // Tanh runs twice as far as a probability.
  return {
    "cross-entropy": entropy / rows.length,
    squared,
    "half-squared": squared / 2,
    mistakes: wrong / rows.length,
    score: classes ? (rows.length - wrong) / rows.length : 1 - squared / variance,
  };
}
