// The forward and backward passes over n rows. A layer's arrays hold all the rows of its first
// unit, then all of the second, so that a unit's values over a grid are a picture.

import { BOUNDS, activate, applySlope, sigmoid, softmax } from "./activations.js";

/** @import {Network} from "./network.js" */

/**
 * Add the product of A (rows × inner) and B (inner × columns) to C. The steps say how far apart
 * neighbours lie, so that either can be read transposed. Four columns at once are twice as fast.
 * @param {Float64Array} C @param {number} cStart
 * @param {Float64Array} A @param {number} aStart @param {number} aRow @param {number} aInner
 * @param {Float64Array} B @param {number} bInner @param {number} bColumn
 * @param {number} rows @param {number} inner @param {number} columns
 */
function addProduct(C, cStart, A, aStart, aRow, aInner, B, bInner, bColumn, rows, inner, columns) {
  for (let row = 0, c = cStart; row < rows; row++) {
    let column = 0;
    for (; column + 3 < columns; column += 4) {
      let s0 = 0;
      let s1 = 0;
      let s2 = 0;
      let s3 = 0;
      for (
        let k = 0, a = aStart + row * aRow, b = column * bColumn;
        k < inner;
        k++, a += aInner, b += bInner
      ) {
        const factor = A[a];
        s0 += factor * B[b];
        s1 += factor * B[b + bColumn];
        s2 += factor * B[b + 2 * bColumn];
        s3 += factor * B[b + 3 * bColumn];
      }
      C[c++] += s0;
      C[c++] += s1;
      C[c++] += s2;
      C[c++] += s3;
    }
    for (; column < columns; column++) {
      let sum = 0;
      for (
        let k = 0, a = aStart + row * aRow, b = column * bColumn;
        k < inner;
        k++, a += aInner, b += bInner
      ) {
        sum += A[a] * B[b];
      }
      C[c++] += sum;
    }
  }
}

/** Every layer's sums and values, with room for `most` rows. */
export class Pass {
  /**
   * @param {Network} network
   * @param {number} most
   */
  constructor(network, most) {
    this.sums = layerArrays(network, most);
    this.values = layerArrays(network, most);
    /** Each class's probability, or a regression's answer. */
    this.outputs = new Float64Array((network.classes || 1) * most);
    /** The class that wins. */
    this.winners = new Uint8Array(most);
  }
}

/**
 * @param {Network} network
 * @param {number} rows
 */
export const layerArrays = (network, rows) =>
  network.sizes.slice(1).map((size) => new Float64Array(size * rows));

/**
 * With dropout, each hidden layer's values are multiplied by its mask.
 * @param {Network} network
 * @param {Float64Array} x
 * @param {number} n
 * @param {Pass} pass
 * @param {Float64Array[]} [masks]
 */
export function forward(network, x, n, pass, masks) {
  const { sizes, parameters, starts, last, off } = network;
  for (let layer = 0; layer <= last; layer++) {
    const inputs = sizes[layer];
    const units = sizes[layer + 1];
    const z = pass.sums[layer];
    const a = pass.values[layer];
    for (let unit = 0, i = 0; unit < units; unit++) {
      const bias = parameters[starts[layer] + inputs * units + unit];
      for (let row = 0; row < n; row++) z[i++] = bias;
    }
    addProduct(
      z,
      0,
      parameters,
      starts[layer],
      1,
      units,
      layer ? pass.values[layer - 1] : x,
      n,
      1,
      units,
      inputs,
      n,
    );
    activate(network.activations[layer], z, a, units, n);
    if (masks && layer < last) for (let i = 0; i < units * n; i++) a[i] *= masks[layer][i];
    if (off.length) silence(network, layer, a, n);
  }
}

/**
 * Add to `gradient` what follows from the output layer's dLoss/dz, which is the last of `deltas`.
 * @param {Network} network @param {Float64Array} x @param {number} n @param {Pass} pass
 * @param {Float64Array[]} deltas @param {Float64Array} gradient @param {Float64Array[]} [masks]
 */
export function backward(network, x, n, pass, deltas, gradient, masks) {
  const { sizes, parameters, starts } = network;
  for (let layer = network.last; layer >= 0; layer--) {
    const inputs = sizes[layer];
    const units = sizes[layer + 1];
    const delta = deltas[layer];
    const a = layer ? pass.values[layer - 1] : x;
    addProduct(gradient, starts[layer], a, 0, n, 1, delta, 1, n, inputs, n, units);
    for (let unit = 0, i = 0; unit < units; unit++) {
      let sum = 0;
      for (let row = 0; row < n; row++) sum += delta[i++];
      gradient[starts[layer] + inputs * units + unit] += sum;
    }
    if (!layer) return;

    const before = deltas[layer - 1];
    const name = network.activations[layer - 1];
    const z = pass.sums[layer - 1];
    for (let i = 0; i < inputs * n; i++) before[i] = 0;
    addProduct(before, 0, parameters, starts[layer], units, 1, delta, n, 1, inputs, units, n);
    if (masks) {
      activate(name, z, a, inputs, n); // The slope needs the values as they were before the mask.
      for (let i = 0; i < inputs * n; i++) before[i] *= masks[layer - 1][i];
    }
    applySlope(name, z, a, before, inputs * n);
    if (network.off.length) silence(network, layer - 1, before, n);
  }
}

/**
 * @param {Network} network
 * @param {number} layer
 * @param {Float64Array} values
 * @param {number} n
 */
function silence(network, layer, values, n) {
  for (const [own, unit] of network.off)
    if (own === layer) values.fill(0, unit * n, (unit + 1) * n);
}

/**
 * A forward pass, with its outputs and winners.
 * @param {Network} network
 * @param {Float64Array} x
 * @param {number} n
 */
export function predict(network, x, n, pass = new Pass(network, n)) {
  forward(network, x, n, pass);
  const { classes, target, last } = network;
  const { outputs, winners } = pass;
  const z = pass.sums[last];
  const a = pass.values[last];
  const bounds = BOUNDS[network.output];
  const [low, high] = bounds ?? [0, 1];
  if (!classes) {
    for (let row = 0; row < n; row++) outputs[row] = a[row] * target.scale + target.center;
  } else if (network.outputs === 1) {
    for (let row = 0; row < n; row++) {
      const share = bounds ? (a[row] - low) / (high - low) : sigmoid(z[row]);
      outputs[row] = 1 - share;
      outputs[n + row] = share;
      winners[row] = share >= 0.5 ? 1 : 0;
    }
  } else {
    // Bounded outputs get a hair more, so that they tie if none fires.
    if (bounds) for (let i = 0; i < classes * n; i++) outputs[i] = a[i] - low + 1e-300;
    else softmax(a, outputs, classes, n);
    for (let row = 0; row < n; row++) {
      let sum = 0;
      let best = 0;
      for (let k = 0; k < classes; k++) {
        sum += outputs[k * n + row];
        if (outputs[k * n + row] > outputs[best * n + row]) best = k;
      }
      for (let k = 0; k < classes; k++) outputs[k * n + row] /= sum;
      winners[row] = best;
    }
  }
  return pass;
}
