// What a neuron of the last hidden layer does to the answer.

import { BOUNDS } from "./activations.js";
import { range, total } from "./numbers.js";

/** @import {Network, Neuron} from "./network.js" */

/**
 * The class that it favours where it fires, by how much, and the class that it favours least.
 * In a regression, 1 stands for a higher answer and 0 for a lower one.
 * @param {Network} network
 * @param {Neuron} neuron
 */
export function voteOf(network, [layer, unit]) {
  if (layer !== network.last - 1) return null;
  const onward = range(network.outputs).map((k) => network.weight([network.last, k], unit));
  const scores = onward.length === 1 ? [0, ...onward] : onward;
  const best = Math.max(...scores);
  const weight = best - (total(scores) - best) / (scores.length - 1);
  // With next to no weight, it favours no class.
  if (weight < (network.classes && BOUNDS[network.activations[layer]] ? 0.05 : 1e-12)) return null;
  return { weight, choice: scores.indexOf(best), other: scores.indexOf(Math.min(...scores)) };
}
