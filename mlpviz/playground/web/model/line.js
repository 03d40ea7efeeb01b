// The straight line along which a first-layer neuron's sum is zero, in the shares (s, t) of a spot.

import { withWeights } from "./edits.js";
import { PLAIN_TERMS, encode } from "./inputs.js";
import { dot, range } from "./numbers.js";
import { lift, placeAt } from "./plane.js";

/**
 * @import {Dataset} from "./dataset.js"
 * @import {Network, Neuron} from "./network.js"
 * @import {Spot} from "./plane.js"
 */

/**
 * Derived inputs bend the line, and categories break it. A linear neuron has none.
 * @param {Network} network
 * @param {Dataset} data
 * @param {Neuron} neuron
 */
export function hasLine(network, data, [layer]) {
  const isAffine = network.inputs.terms.every((term) => PLAIN_TERMS.includes(term));
  const hasThreshold = network.last
    ? !network.isLinear(0)
    : network.classes > 0 && network.outputs === 1;
  return !layer && isAffine && hasThreshold && !data.plane.categories.flat().length;
}

/**
 * The inputs at the corner (0, 0), and what a step in s and in t adds to them.
 * @param {Network} network
 * @param {Dataset} data
 */
function inputsAcross(network, { plane, features }) {
  const at = (/** @type {Spot} */ spot) => [
    ...encode(network.inputs, features, [lift(plane, placeAt(plane, spot))]),
  ];
  const corner = at([0, 0]);
  return {
    corner,
    steps: [at([1, 0]), at([0, 1])].map((far) => far.map((value, i) => value - corner[i])),
  };
}

/**
 * @param {Network} network
 * @param {Neuron} neuron
 */
const weightsOf = (network, neuron) =>
  range(network.sizes[0]).map((from) => network.weight(neuron, from));

/**
 * The neuron's sum at a spot is slope · spot + offset.
 * @param {Network} network
 * @param {Dataset} data
 * @param {Neuron} neuron
 */
export function lineOf(network, data, neuron) {
  const { corner, steps } = inputsAcross(network, data);
  const weights = weightsOf(network, neuron);
  return {
    slope: steps.map((step) => dot(step, weights)),
    offset: dot(corner, weights) + network.weight(neuron, weights.length),
  };
}

/**
 * The least change of weights that gives the line this slope, and a bias that puts it through a
 * spot.
 * @param {Network} network
 * @param {Dataset} data
 * @param {Neuron} neuron
 * @param {number[]} slope
 * @param {Spot} through
 */
export function withLine(network, data, neuron, slope, through) {
  const {
    corner,
    steps: [across, down],
  } = inputsAcross(network, data);
  let weights = weightsOf(network, neuron);
  // The second direction is made square to the first, so that setting its slope leaves the first's
  // alone.
  const overlap = dot(down, across) / dot(across, across) || 0;
  const square = down.map((value, i) => value - overlap * across[i]);
  [
    [across, across],
    [square, down],
  ].forEach(([direction, step], axis) => {
    const amount = (slope[axis] - dot(step, weights)) / dot(step, direction);
    if (Number.isFinite(amount))
      weights = weights.map((weight, i) => weight + amount * direction[i]);
  });
  const bias = -dot(corner, weights) - dot([dot(across, weights), dot(down, weights)], through);
  return withWeights(network, neuron, [...weights, bias].entries());
}
