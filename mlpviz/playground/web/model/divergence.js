// Notice a training that has gone wrong.

/**
 * @import {Pass} from "./backprop.js"
 * @import {Dataset, Scores} from "./dataset.js"
 * @import {Network} from "./network.js"
 */

const RUNAWAY = 1e8;
const EXPLODED = 5; // Times the loss at the start, or that of guessing if it is higher.

/** @param {Network} network */
const largestWeight = ({ parameters }) =>
  parameters.reduce((most, value) => Math.max(most, Math.abs(value)), 1);

/**
 * @param {Network} start
 * @param {Network} network
 */
export const hasRunAway = (start, network) =>
  !(largestWeight(network) < RUNAWAY * largestWeight(start));

/**
 * Whatever is minimised, it is cross-entropy that shows misplaced confidence.
 * @param {Dataset} data
 * @param {Scores} start
 * @param {Scores} now
 */
export function hasExploded(data, start, now) {
  const classes = data.classes.length;
  const loss = classes ? "cross-entropy" : "squared";
  const guess = classes ? Math.log(classes) : data.targetScaling().scale ** 2;
  return now.train[loss] > EXPLODED * Math.max(guess, start.train[loss]);
}

/**
 * Whether points with different targets all get the very same output.
 * @param {Dataset} data
 * @param {Pass} pass
 */
export function isBlank({ y, classes, fields }, { outputs }) {
  const tolerance = 1e-9 * (classes.length ? 1 : fields.targetRange[1] - fields.targetRange[0]);
  const isSame = outputs.every(
    (value, i) => Math.abs(value - outputs[i - (i % y.length)]) <= tolerance,
  );
  return isSame && y.some((target) => target !== y[0]);
}
