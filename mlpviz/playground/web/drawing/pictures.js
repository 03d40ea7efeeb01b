// What a map shows at each place: a colour, and which side of a line the place is on.

import { BOUNDS } from "../model/activations.js";
import { range, total } from "../model/numbers.js";
import { levelOf, ramp } from "./colors.js";

/**
 * @import {Theme} from "../config.js"
 * @import {Dataset} from "../model/dataset.js"
 * @import {Network, Neuron} from "../model/network.js"
 * @import {Field} from "./field.js"
 * @typedef {object} Picture Each function takes a place's number in the field.
 * @property {(place: number) => number} pixel
 * @property {(place: number) => number} side Lines run between places whose sides differ.
 * @property {(place: number, side: number, other: number) => number} lead
 *   How far one side is ahead of another.
 */

/**
 * @param {Picture["pixel"]} pixel
 * @returns {Picture}
 */
const withoutLines = (pixel) => ({ pixel, side: () => 0, lead: () => 0 });

/**
 * A hidden neuron's value, one of several outputs, or else the answer.
 * @param {Field} field
 * @param {Neuron | null} neuron
 * @param {Dataset} data
 * @param {Theme} theme
 */
export function pictureOf(field, neuron, data, theme) {
  const { last, outputs } = field.network;
  if (neuron && field.network.isLinear(neuron[0])) return linearPicture(field, neuron, theme);
  if (neuron && neuron[0] < last) return firingPicture(field, neuron, theme);
  if (neuron && outputs > 1) return classPicture(field, neuron[1], data, theme);
  return answerPicture(field, data, theme);
}

/**
 * Among classes, pale means undecided. A regression has the colours of its colour bar.
 * @param {Field} field
 * @param {Dataset} data
 * @param {Theme} theme
 * @returns {Picture}
 */
function answerPicture({ count, network, pass: { outputs, winners, sums } }, data, theme) {
  const { classes } = network;
  const [low, high] = data.fields.targetRange;
  if (!classes) {
    const colors = ramp(theme.scale);
    return withoutLines((place) => colors[levelOf((outputs[place] - low) / (high - low))]);
  }
  const colors = range(classes).map((k) => ramp([theme.colors.background, theme.swatches[k].tint]));
  // Sums change evenly where probabilities jump, so they place the line better.
  const z = sums[network.last];
  const isSingle = network.outputs === 1 && network.output !== "clip";
  const scores = network.output === "softmax" ? z : outputs;
  return {
    pixel(place) {
      const best = winners[place];
      let second = 0;
      for (let k = 0; k < classes; k++)
        if (k !== best) second = Math.max(second, outputs[k * count + place]);
      return colors[best][levelOf(outputs[best * count + place] - second)];
    },
    side: (place) => winners[place],
    lead: isSingle
      ? (place) => z[place]
      : (place, side, other) => scores[side * count + place] - scores[other * count + place],
  };
}

/**
 * For its negative side and the side where it fires. In the last hidden layer they are the tints
 * of the classes that it favours there.
 * @param {Network} network
 * @param {Neuron} neuron
 * @param {Theme} theme
 */
function tintsOf(network, [layer, unit], theme) {
  const { background, faint, neutral } = theme.colors;
  const greys = [network.isLinear(layer) ? background : faint, neutral];
  if (layer !== network.last - 1 || !network.classes) return greys;
  const onward = range(network.outputs).map((k) => network.weight([network.last, k], unit));
  const scores = onward.length === 1 ? [0, ...onward] : onward;
  const best = Math.max(...scores);
  const lead = best - (total(scores) - best) / (scores.length - 1);
  return lead >= (BOUNDS[network.activations[layer]] ? 0.05 : 1e-12)
    ? [Math.min(...scores), best].map((score) => theme.swatches[scores.indexOf(score)].tint)
    : greys;
}

/**
 * A linear neuron has no threshold. So its shade changes evenly through zero, and it has no line.
 * @param {Field} field
 * @param {Neuron} neuron
 * @param {Theme} theme
 * @returns {Picture}
 */
function linearPicture({ count, network, pass }, [layer, unit], theme) {
  const sums = pass.sums[layer].subarray(unit * count, (unit + 1) * count);
  const colors = ramp(tintsOf(network, [layer, unit], theme));
  const peak = sums.reduce((most, z) => Math.max(most, Math.abs(z)), 1e-12);
  return withoutLines((place) => colors[levelOf(0.5 + (0.5 * sums[place]) / peak)]);
}

/**
 * Shaded where it fires, and for tanh and sine also where it is negative. A sine fires in stripes.
 * @param {Field} field
 * @param {Neuron} neuron
 * @param {Theme} theme
 * @returns {Picture}
 */
function firingPicture({ count, network, pass }, [layer, unit], theme) {
  const name = network.activations[layer];
  const sums = pass.sums[layer].subarray(unit * count, (unit + 1) * count);
  const firing = name === "sine" ? sums.map(Math.sin) : sums;
  const [far, near] = tintsOf(network, [layer, unit], theme).map((tint) =>
    ramp([theme.colors.background, tint], name !== "sine"),
  );
  const isTwoSided = BOUNDS[name]?.[0] === -1;
  // The sum that gets the full tint. For a neuron without bounds, it is its peak.
  const full =
    { sigmoid: 6, tanh: 3, sine: 1, step: 1e-12 }[name] ??
    firing.reduce((most, z) => Math.max(most, z), 1e-12);
  return {
    pixel: (place) =>
      isTwoSided && firing[place] < 0
        ? far[levelOf(-firing[place] / full)]
        : near[levelOf(firing[place] / full)],
    side: (place) => (firing[place] >= 0 ? 1 : 0),
    lead: (place) => firing[place],
  };
}

/**
 * One of several outputs: its class's probability, and where that class wins.
 * @param {Field} field
 * @param {number} unit
 * @param {Dataset} data
 * @param {Theme} theme
 * @returns {Picture}
 */
function classPicture(field, unit, data, theme) {
  const {
    count,
    pass: { outputs, winners },
  } = field;
  const { lead } = answerPicture(field, data, theme);
  const colors = ramp([theme.colors.background, theme.swatches[unit].tint]);
  const rivalAt = (/** @type {number} */ place) =>
    Math.max(
      ...range(field.network.classes).map((k) => (k === unit ? -Infinity : lead(place, k, unit))),
    );
  return {
    pixel: (place) => colors[levelOf(outputs[unit * count + place])],
    side: (place) => (winners[place] === unit ? 1 : 0),
    lead: rivalAt,
  };
}
