// What a map shows at each place: a colour, and which side of a line the place is on.

import { BOUNDS } from "../model/activations.js";
import { range } from "../model/numbers.js";
import { voteOf } from "../model/votes.js";
import { hexAt, levelOf, ramp, washRamp } from "./colors.js";

/**
 * @import {Theme} from "../config.js"
 * @import {Dataset} from "../model/dataset.js"
 * @import {Network, Neuron} from "../model/network.js"
 * @import {Field} from "./field.js"
 * @typedef {object} Picture Each function takes a place's number in the field.
 * @property {(place: number, wash: number) => number} pixel
 *   `wash` goes from 0 for the palest wash to 1 for the strongest.
 * @property {(place: number) => number} [odds] The log odds that choose the wash, if it has washes.
 * @property {(place: number) => number} side Lines run between places whose sides differ.
 * @property {(place: number, side: number, other: number) => number} lead
 *   How far one side is ahead of another.
 */

const MOST_ODDS = 40; // For an answer or a neuron that jumps.
const UNDECIDED = Math.log(50.5 / 49.5); // With lower odds everywhere, no class has a region.

/**
 * @param {Picture["pixel"]} pixel
 * @returns {Picture}
 */
const withoutLines = (pixel) => ({ pixel, side: () => 0, lead: () => 0 });

/** @param {string} color */
const flat = (color) => ramp([color, color])[0];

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
 * A class's shade steps up with its odds against its closest rival. A regression has the colours of
 * its colour bar.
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
  const colors = range(classes).map((k) => washRamp(theme.swatches[k].tint, theme));
  const faint = flat(theme.colors.faint);
  // Sums change evenly where probabilities jump, so they place the line better.
  const z = sums[network.last];
  const isSingle = network.outputs === 1 && network.output !== "clip";
  const scores = network.output === "softmax" ? z : outputs;
  const odds = (/** @type {number} */ place) => {
    const best = winners[place];
    let second = 0;
    for (let k = 0; k < classes; k++)
      if (k !== best) second = Math.max(second, outputs[k * count + place]);
    return Math.min(Math.log(outputs[best * count + place] / second), MOST_ODDS);
  };
  const isDecided = winners.some((_, place) => odds(place) > UNDECIDED);
  return {
    odds,
    pixel: (place, wash) => (isDecided ? colors[winners[place]][levelOf(wash)] : faint),
    side: (place) => winners[place],
    lead: isSingle
      ? (place) => z[place]
      : (place, side, other) => scores[side * count + place] - scores[other * count + place],
  };
}

/**
 * For its negative side and the side where it fires. In the last hidden layer they are the tints
 * of what it votes for there.
 * @param {Network} network
 * @param {Neuron} neuron
 * @param {Theme} theme
 */
function tintsOf(network, neuron, { colors: { faint, neutral }, swatches, signTints }) {
  const vote = voteOf(network, neuron);
  if (!vote) return [faint, neutral];
  const tint = (/** @type {number} */ k) => (network.classes ? swatches[k].tint : signTints[k]);
  const isTwoSided =
    network.isLinear(neuron[0]) || BOUNDS[network.activations[neuron[0]]]?.[0] === -1;
  return [isTwoSided ? tint(vote.other) : faint, tint(vote.choice)];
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
  const { faint } = theme.colors;
  const tints = tintsOf(network, [layer, unit], theme);
  // Beside a plain side, the firing side starts darker, so that it stands out.
  const [far, near] =
    tints[0] === faint
      ? [ramp([faint, faint]), washRamp(tints[1], theme, hexAt(tints, 0.25))]
      : tints.map((tint) => washRamp(tint, theme));
  // A sigmoid or a tanh reaches each wash at that share of its range. Others go by their peak.
  const factor =
    { sigmoid: 1, tanh: 2, sine: 2, step: Infinity }[name] ??
    6 / firing.reduce((most, z) => Math.max(most, z), 1e-12);
  const sizeAt = (/** @type {number} */ place) =>
    Math.abs(name === "sine" ? Math.atanh(0.999 * firing[place]) : firing[place]);
  return {
    odds: (place) => Math.min(factor * (sizeAt(place) || Number.MIN_VALUE), MOST_ODDS),
    pixel: (place, wash) => (firing[place] < 0 ? far : near)[levelOf(wash)],
    side: (place) => (firing[place] >= 0 ? 1 : 0),
    lead: (place) => firing[place],
  };
}

/**
 * One of several outputs: the answer where its class wins.
 * @param {Field} field
 * @param {number} unit
 * @param {Dataset} data
 * @param {Theme} theme
 * @returns {Picture}
 */
function classPicture(field, unit, data, theme) {
  const { winners } = field.pass;
  const { lead, odds, pixel } = answerPicture(field, data, theme);
  const faint = flat(theme.colors.faint);
  const rivalAt = (/** @type {number} */ place) =>
    Math.max(
      ...range(field.network.classes).map((k) => (k === unit ? -Infinity : lead(place, k, unit))),
    );
  return {
    odds,
    pixel: (place, wash) => (winners[place] === unit ? pixel(place, wash) : faint),
    side: (place) => (winners[place] === unit ? 1 : 0),
    lead: rivalAt,
  };
}
