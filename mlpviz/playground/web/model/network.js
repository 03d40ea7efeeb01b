// A multilayer perceptron. Layer l turns the values a of the layer before into sums z = aW + b and
// values f(z). Layers and units count from 0. A change makes a new network.

/**
 * @import {InputMap} from "./inputs.js"
 * @typedef {[layer: number, unit: number]} Neuron
 * @typedef {object} NetworkFields
 * @property {number[]} sizes From the inputs to the outputs.
 * @property {string[]} activations One for each layer.
 * @property {ArrayLike<number>} parameters
 *   For each layer, a row of weights for each input, then the biases.
 * @property {InputMap} inputs
 * @property {{center: number, scale: number}} target A regression answers output × scale + center.
 * @property {Neuron[]} off Hidden neurons that pass on nothing.
 */

const TRAINABLE_OUTPUTS = ["sigmoid", "softmax", "tanh", "linear"];

/** @param {number[]} sizes */
export const parameterCount = (sizes) =>
  sizes.slice(1).reduce((sum, size, l) => sum + (sizes[l] + 1) * size, 0);

export class Network {
  /** @param {NetworkFields} fields */
  constructor({ sizes, activations, parameters, inputs, target, off }) {
    this.sizes = sizes;
    this.activations = activations;
    this.parameters = Float64Array.from(parameters);
    this.inputs = inputs;
    this.target = target;
    this.off = off;
    this.starts = activations.map((_, layer) => parameterCount(sizes.slice(0, layer + 1)));
    this.last = activations.length - 1;
    this.hidden = sizes.slice(1, -1);
    this.outputs = sizes[this.last + 1];
    this.output = activations[this.last];
    /** 0 for a regression. One output that is not linear scores the second of two classes. */
    this.classes = this.outputs > 1 ? this.outputs : this.output === "linear" ? 0 : 2;
    this.isPerceptron = this.output === "step" && !this.last && this.outputs === 1;
    /** Networks of one shape can stand in for each other in a film or an optimiser. */
    this.shape = `${sizes} ${inputs.terms}`;
  }

  /** @param {Partial<NetworkFields>} changes */
  with(changes) {
    return new Network({ ...this, ...changes });
  }

  /**
   * Where a weight is kept. One past the layer's last input is the bias.
   * @param {Neuron} neuron
   * @param {number} from
   */
  index([layer, unit], from) {
    return this.starts[layer] + from * this.sizes[layer + 1] + unit;
  }

  /**
   * @param {Neuron} neuron
   * @param {number} from
   */
  weight(neuron, from) {
    return this.parameters[this.index(neuron, from)];
  }

  /** @param {Neuron} neuron */
  isOff([layer, unit]) {
    return this.off.some((other) => other[0] === layer && other[1] === unit);
  }

  /**
   * Whether this is a hidden layer with no activation, so that its neurons have no threshold.
   * @param {number} layer
   */
  isLinear(layer) {
    return layer < this.last && this.activations[layer] === "linear";
  }

  get hasTrainableOutput() {
    return TRAINABLE_OUTPUTS.includes(this.output);
  }

  get isTrainable() {
    return this.isPerceptron || (this.hasTrainableOutput && !this.activations.includes("step"));
  }

  /**
   * The same function, with neither scaling of its answers nor switches: what Python calls a
   * Network.
   */
  plain() {
    const { center, scale } = this.target;
    const plain = this.with({ target: { center: 0, scale: 1 }, off: [] });
    for (const [layer, unit] of this.off) {
      plain.parameters.fill(
        0,
        this.index([layer + 1, 0], unit),
        this.index([layer + 1, 0], unit + 1),
      );
    }
    if (!this.classes) {
      for (let i = this.starts[this.last]; i < plain.parameters.length; i++)
        plain.parameters[i] *= scale;
      plain.parameters[plain.parameters.length - 1] += center;
    }
    return plain;
  }
}
