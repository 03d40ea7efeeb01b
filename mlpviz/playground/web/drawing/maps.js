// The map of one neuron, or of the answer: shading, and a line where the sign or the class changes.

import { BOUNDS } from "../model/activations.js";
import { range, total } from "../model/numbers.js";
import { contextOf, stroke } from "./canvas.js";
import { levelOf, ramp } from "./colors.js";

/**
 * @import {Theme} from "../config.js"
 * @import {Dataset} from "../model/dataset.js"
 * @import {Network, Neuron} from "../model/network.js"
 * @import {Box} from "./canvas.js"
 * @import {Field} from "./field.js"
 * @typedef {object} Picture Each function takes a place's number in the field.
 * @property {(place: number) => number} pixel
 * @property {(place: number) => number} side Lines run between places whose sides differ.
 * @property {(place: number, side: number, other: number) => number} lead How far one side is ahead of another.
 */

/** Pale means undecided. @param {Field} field @param {Dataset} data @param {Theme} theme @returns {Picture} */
function answerPicture({ count, network, pass: { outputs, winners, sums } }, data, theme) {
  const { classes } = network, [low, high] = data.fields.targetRange;
  if (!classes) {
    const colors = ramp(theme.paleScale);
    return { pixel: (place) => colors[levelOf((outputs[place] - low) / (high - low))], side: () => 0, lead: () => 0 };
  }
  const colors = range(classes).map((k) => ramp([theme.colors.background, theme.swatches[k].tint]));
  // Sums change evenly where probabilities jump, so they place the line better.
  const z = sums[network.last], isSingle = network.outputs === 1 && network.output !== "clip";
  const scores = network.output === "softmax" ? z : outputs;
  return {
    pixel(place) {
      const best = winners[place];
      let second = 0;
      for (let k = 0; k < classes; k++) if (k !== best) second = Math.max(second, outputs[k * count + place]);
      return colors[best][levelOf(outputs[best * count + place] - second)];
    },
    side: (place) => winners[place],
    lead: isSingle ? (place) => z[place] : (place, side, other) => scores[side * count + place] - scores[other * count + place],
  };
}

/** A neuron of the last hidden layer has the tint of the class that it favours. @param {Network} network @param {Neuron} neuron @param {Theme} theme */
function tintOf(network, [layer, unit], theme) {
  if (layer !== network.last - 1 || !network.classes) return theme.colors.neutral;
  const onward = range(network.outputs).map((k) => network.weight([network.last, k], unit));
  const scores = onward.length === 1 ? [0, ...onward] : onward, best = Math.max(...scores);
  const lead = best - (total(scores) - best) / (scores.length - 1);
  return lead >= (BOUNDS[network.activations[layer]] ? 0.05 : 1e-12) ? theme.swatches[scores.indexOf(best)].tint : theme.colors.neutral;
}

/** Shaded where it fires. A sine fires in stripes. @param {Field} field @param {Neuron} neuron @param {Theme} theme @returns {Picture} */
function firingPicture({ count, network, pass }, [layer, unit], theme) {
  const name = network.activations[layer], sums = pass.sums[layer].subarray(unit * count, (unit + 1) * count);
  const firing = name === "sine" ? sums.map(Math.sin) : sums;
  const colors = ramp([theme.colors.background, tintOf(network, [layer, unit], theme)], name !== "sine");
  // The sum that gets the full tint. For a neuron without bounds, it is its peak.
  const full = { sigmoid: 6, tanh: 3, sine: 1, step: 1e-12 }[name] ?? firing.reduce((most, z) => Math.max(most, z), 1e-12);
  return { pixel: (place) => colors[levelOf(firing[place] / full)], side: (place) => (firing[place] >= 0 ? 1 : 0), lead: (place) => firing[place] };
}

/** One of several outputs: its class's probability, and where that class wins. @param {Field} field @param {number} unit @param {Dataset} data @param {Theme} theme @returns {Picture} */
function classPicture(field, unit, data, theme) {
  const { count, pass: { outputs, winners } } = field, { lead } = answerPicture(field, data, theme);
  const colors = ramp([theme.colors.background, theme.swatches[unit].tint]);
  const rivalAt = (/** @type {number} */ place) => Math.max(...range(field.network.classes).map((k) => (k === unit ? -Infinity : lead(place, k, unit))));
  return { pixel: (place) => colors[levelOf(outputs[unit * count + place])], side: (place) => (winners[place] === unit ? 1 : 0), lead: rivalAt };
}

/** Behind step neurons a map changes only where one of them does. This gives its sums at two places. @param {Field} field @param {number[]} ends */
function stepBetween({ network, pass, count }, ends) {
  if (network.activations[0] !== "step") return undefined;
  const changed = range(network.sizes[1]).map((unit) => ends.map((place) => pass.sums[0][unit * count + place])).filter(([first, second]) => first >= 0 !== second >= 0);
  return changed.length === 1 ? changed[0] : undefined;
}

/** Marching squares. Where three sides meet in a cell, lines join at its middle. @param {Picture} picture @param {Uint8Array} sides @param {Field} field @param {number[]} strides @param {number} width @param {Box} box */
function boundary({ lead }, sides, field, [across, down], width, box) {
  const path = new Path2D(), height = sides.length / width;
  const corners = [[0, 0], [1, 0], [1, 1], [0, 1], [0, 0]];
  for (let row = 0; row < height - 1; row++) {
    for (let column = 0, i = row * width; column < width - 1; column++, i++) {
      if (sides[i] === sides[i + 1] && sides[i] === sides[i + width] && sides[i] === sides[i + width + 1]) continue;
      const xs = [], ys = [];
      for (let edge = 0; edge < 4; edge++) {
        const c0 = column + corners[edge][0], r0 = row + corners[edge][1], c1 = column + corners[edge + 1][0], r1 = row + corners[edge + 1][1];
        const side = sides[r0 * width + c0], other = sides[r1 * width + c1];
        if (side === other) continue;
        const ends = [r0 * down * field.columns + c0 * across, r1 * down * field.columns + c1 * across];
        const [first, second] = stepBetween(field, ends) ?? ends.map((place) => lead(place, side, other));
        const share = first === second ? 0.5 : first / (first - second);
        xs.push(box.x + ((c0 + share * (c1 - c0)) / (width - 1)) * box.width);
        ys.push(box.y + ((r0 + share * (r1 - r0)) / (height - 1)) * box.height);
      }
      const isSimple = xs.length === 2, x = isSimple ? xs[0] : total(xs) / xs.length, y = isSimple ? ys[0] : total(ys) / ys.length;
      for (let k = Number(isSimple); k < xs.length; k++) {
        path.moveTo(x, y);
        path.lineTo(xs[k], ys[k]);
      }
    }
  }
  return path;
}

/** The largest step through `places` that still gives `wanted` of them, and ends on the last. @param {number} places @param {number} wanted */
const strideFor = (places, wanted) => [12, 6, 4, 3, 2].find((step) => (places - 1) % step === 0 && places / step >= wanted) ?? 1;

export class MapPainter {
  /** A canvas for each map, since drawing from one that is then changed would copy it. @type {Map<string, {context: CanvasRenderingContext2D, image: ImageData}>} */
  #images = new Map();

  /**
   * Without a neuron, it draws the answer. `detail` is how many places to take for each pixel.
   * @param {CanvasRenderingContext2D} context @param {Box} box @param {Field} field @param {Neuron | null} neuron
   * @param {Dataset} data @param {Theme} theme @param {number} lineWidth @param {number} detail
   */
  paint(context, box, field, neuron, data, theme, lineWidth, detail) {
    if (data.isCurve) return paintCurve(context, box, field, neuron, data, theme, lineWidth);
    const { last, outputs } = field.network;
    let picture;
    if (neuron && neuron[0] < last) picture = firingPicture(field, neuron, theme);
    else picture = neuron && outputs > 1 ? classPicture(field, neuron[1], data, theme) : answerPicture(field, data, theme);

    const across = strideFor(field.columns, box.width * detail), down = strideFor(field.rows, box.height * detail);
    const width = (field.columns - 1) / across + 1, height = (field.rows - 1) / down + 1;
    const { context: source, image } = this.#image(`${neuron}`, width, height);
    const pixels = new Uint32Array(image.data.buffer), sides = new Uint8Array(width * height);
    for (let row = 0, i = 0; row < height; row++) {
      for (let column = 0, place = row * down * field.columns; column < width; column++, i++, place += across) {
        pixels[i] = picture.pixel(place);
        sides[i] = picture.side(place);
      }
    }
    source.putImageData(image, 0, 0);
    // The middles of the outer pixels lie on the edges of the box.
    context.drawImage(source.canvas, 0.5, 0.5, width - 1, height - 1, box.x, box.y, box.width, box.height);
    context.lineCap = lineWidth > 1.5 ? "round" : "butt";
    stroke(context, boundary(picture, sides, field, [across, down], width, box), theme.colors.ink, lineWidth);
  }

  /** @param {string} key @param {number} width @param {number} height */
  #image(key, width, height) {
    let kept = this.#images.get(key);
    if (kept?.image.width !== width || kept.image.height !== height) {
      const canvas = Object.assign(document.createElement("canvas"), { width, height });
      this.#images.set(key, (kept = { context: contextOf(canvas), image: new ImageData(width, height) }));
    }
    return kept;
  }
}

/** The values of a hidden neuron that its curve spans, from bottom to top. @param {Field} field @param {Neuron} neuron */
export function curveLimits({ network, pass, count }, [layer, unit]) {
  const values = pass.values[layer].subarray(unit * count, (unit + 1) * count);
  const [low, high] = BOUNDS[network.activations[layer]] ?? [Math.min(0, ...values), Math.max(1, ...values)];
  return [low - 0.1 * (high - low), high + 0.1 * (high - low)];
}

/** With one feature, a regression's map is a curve. @param {CanvasRenderingContext2D} context @param {Box} box @param {Field} field @param {Neuron | null} neuron @param {Dataset} data @param {Theme} theme @param {number} lineWidth */
function paintCurve(context, box, field, neuron, data, theme, lineWidth) {
  const hidden = neuron && neuron[0] < field.network.last ? neuron : null, path = new Path2D(), frame = new Path2D();
  const values = hidden ? field.pass.values[hidden[0]].subarray(hidden[1] * field.count) : field.pass.outputs;
  const [low, high] = hidden ? curveLimits(field, hidden) : data.plane.limits.slice(2);
  for (const i of range(field.columns)) path.lineTo(box.x + (i / (field.columns - 1)) * box.width, box.y + ((high - values[i]) / (high - low)) * box.height);
  frame.rect(box.x, box.y, box.width, box.height);
  context.save();
  context.clip(frame);
  stroke(context, path, theme.colors.ink, lineWidth + 0.4);
  context.restore();
}
