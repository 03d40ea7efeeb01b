// Whether a slice is true enough to the network for its answers to be drawn behind the rows.

import { predict } from "./backprop.js";
import { range } from "./numbers.js";

/** @import {Session} from "./session.js" */

const NEAR = 0.1; // Numbers agree within this share of the targets' range.
const SLACK = 0.1; // So that the shading does not flicker while the weights move.

/**
 * The share of points whose place on a slice gets their own answer, in the worst class.
 * @param {Session} session
 */
function agreement({ data, network, measured: { pass } }) {
  const count = data.points.length;
  const onPlane = predict(network, data.encoded(network.inputs, true), count);
  const [low, high] = data.fields.targetRange;
  const agrees = (/** @type {number} */ row) =>
    network.classes
      ? onPlane.winners[row] === pass.winners[row]
      : Math.abs(onPlane.outputs[row] - pass.outputs[row]) <= NEAR * (high - low);
  const groups = range(network.classes || 1).map((k) =>
    range(count).filter((row) => pass.winners[row] === k),
  );
  return Math.min(
    1,
    ...groups
      .filter(({ length }) => length)
      .map((rows) => rows.filter(agrees).length / rows.length),
  );
}

/**
 * Measure the present plane against the present network, and note the result in the data.
 * @param {Session} session
 * @param {boolean} isResting
 */
export function judgeSlice(session, isResting) {
  const { data, config } = session;
  if (data.showsRows) return;
  const slack = data.isFaithful && !isResting ? SLACK : 0;
  data.agreement = data.plane.description ? agreement(session) : 1;
  data.isFaithful = data.agreement >= config.faithful - slack;
}
