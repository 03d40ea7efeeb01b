// The training loop: forward, loss, backward, step. It can stop at any block of rows and go on
// later, so that the page answers however large the batch is.

import { Pass, backward, forward, layerArrays } from "./backprop.js";
import { outputDelta } from "./losses.js";

/**
 * @import {Dataset} from "./dataset.js"
 * @import {Network} from "./network.js"
 * @import {Optimizer} from "./optimizer.js"
 * @typedef {object} Settings Named as in Python.
 * @property {string} optimizer
 * @property {number} lr
 * @property {number | string} batch_size A number, or "full".
 * @property {string} loss
 * @property {number} weight_decay
 * @property {number} l1
 * @property {number} dropout
 * @property {string} class_weight
 * @property {boolean} shuffle
 * @property {string} speed
 */

const BLOCK_ROWS = 64;
const WORK_BETWEEN_CLOCK_READINGS = 20_000; // Rows × parameters.

export class Trainer {
  /**
   * @param {Network} start
   * @param {Dataset} data
   * @param {Settings} settings
   * @param {Optimizer} optimizer
   * @param {() => number} random
   */
  constructor(start, data, settings, optimizer, random) {
    // A loss sees plain scores for classes through a softmax.
    const output = start.classes && start.output === "linear" ? "softmax" : start.output;
    this.network = start.with({ activations: [...start.activations.slice(0, -1), output] });
    this.settings = settings;
    this.optimizer = optimizer;
    this.random = random;
    this.inputs = data.encoded(start.inputs);
    this.targets = Float64Array.from(data.y, (y) => (y - start.target.center) / start.target.scale);
    this.rowWeights = data.rowWeights(settings.class_weight === "balanced");
    this.order = Int32Array.from(data.training);
    this.batchSize = Math.min(Number(settings.batch_size) || Infinity, this.order.length);
    this.stepsPerEpoch = Math.ceil(this.order.length / this.batchSize);
    /** Counted from the start of the run. */
    this.steps = 0;
    this.rowsDone = 0;

    this.x = new Float64Array(start.sizes[0] * BLOCK_ROWS);
    this.y = new Float64Array(BLOCK_ROWS);
    this.pass = new Pass(start, BLOCK_ROWS);
    this.deltas = layerArrays(start, BLOCK_ROWS);
    this.masks = settings.dropout ? layerArrays(start, BLOCK_ROWS) : undefined;
    this.gradient = new Float64Array(start.parameters.length);
    this.#shuffle();
  }

  /**
   * Train until `steps` reaches `goal`, or the clock passes `deadline`.
   * @param {number} goal
   * @param {number} deadline
   */
  run(goal, deadline) {
    for (let work = 0; this.steps < goal;) {
      const first = (this.steps % this.stepsPerEpoch) * this.batchSize;
      const size = Math.min(this.batchSize, this.order.length - first);
      const n = Math.min(size - this.rowsDone, BLOCK_ROWS);
      this.#addGradient(first + this.rowsDone, n, size);
      this.rowsDone += n;
      if (this.rowsDone === size) this.#step();
      work += n * this.gradient.length;
      if (work > WORK_BETWEEN_CLOCK_READINGS) {
        if (performance.now() > deadline) return;
        work = 0;
      }
    }
  }

  /**
   * Of n rows in a batch of `size`.
   * @param {number} first
   * @param {number} n
   * @param {number} size
   */
  #addGradient(first, n, size) {
    const { network, x, y, pass, deltas, masks, order, inputs, targets, rowWeights, settings } =
      this;
    for (let row = 0; row < n; row++) {
      const source = order[first + row];
      y[row] = targets[source];
      for (let i = 0; i < network.sizes[0]; i++)
        x[i * n + row] = inputs[i * targets.length + source];
    }
    if (masks) this.#drawMasks(masks, n);
    forward(network, x, n, pass, masks);
    const delta = deltas[network.last];
    outputDelta(settings.loss, network, pass, y, n, delta);
    for (let unit = 0, i = 0; unit < network.outputs; unit++) {
      for (let row = 0; row < n; row++) delta[i++] *= rowWeights[order[first + row]] / size;
    }
    backward(network, x, n, pass, deltas, this.gradient, masks);
  }

  #step() {
    const { gradient } = this;
    const { parameters } = this.network;
    const { weight_decay: decay, l1, lr } = this.settings;
    if (decay || l1)
      for (let i = 0; i < gradient.length; i++)
        gradient[i] += decay * parameters[i] + l1 * Math.sign(parameters[i]);
    this.optimizer.step(parameters, gradient, lr);
    for (let i = 0; i < gradient.length; i++) gradient[i] = 0;
    this.rowsDone = 0;
    if (++this.steps % this.stepsPerEpoch === 0) this.#shuffle();
  }

  /**
   * 0 for a neuron that is dropped. The rest grow, so that the mean stays.
   * @param {Float64Array[]} masks
   * @param {number} n
   */
  #drawMasks(masks, n) {
    const { dropout } = this.settings;
    this.network.hidden.forEach((units, layer) => {
      for (let i = 0; i < units * n; i++)
        masks[layer][i] = this.random() < dropout ? 0 : 1 / (1 - dropout);
    });
  }

  #shuffle() {
    const { order } = this;
    for (let i = this.settings.shuffle ? order.length - 1 : 0; i > 0; i--) {
      const j = Math.floor(this.random() * (i + 1));
      const row = order[i];
      order[i] = order[j];
      order[j] = row;
    }
  }
}
