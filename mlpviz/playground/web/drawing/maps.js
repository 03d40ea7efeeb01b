// The map of one neuron, or of the answer: shading and lines, or for one feature a curve.

import { BOUNDS } from "../model/activations.js";
import { clamp, range } from "../model/numbers.js";
import { contextOf, stroke } from "./canvas.js";
import { boundary } from "./contours.js";
import { pictureOf } from "./pictures.js";

/**
 * @import {Theme} from "../config.js"
 * @import {Dataset} from "../model/dataset.js"
 * @import {Neuron} from "../model/network.js"
 * @import {Box} from "./canvas.js"
 * @import {Field} from "./field.js"
 * @import {Picture} from "./pictures.js"
 */

/**
 * The largest step through `places` that still gives `wanted` of them, and ends on the last.
 * @param {number} places
 * @param {number} wanted
 */
const strideFor = (places, wanted) =>
  [12, 6, 4, 3, 2].find((step) => (places - 1) % step === 0 && places / step >= wanted) ?? 1;

/**
 * The wash of each place in rows of this width, from 0 for the palest to 1 for the strongest.
 * A place that a step passes through gets a share of both, so that the step's edge is smooth.
 * @param {Picture} picture
 * @param {Uint32Array} places
 * @param {number} width
 * @param {number[]} steps
 */
function washesAt({ odds: oddsAt }, places, width, steps) {
  const washes = new Float32Array(places.length);
  if (!oddsAt) return washes;
  const odds = new Float32Array(places.length);
  for (let i = 0; i < odds.length; i++) odds[i] = oddsAt(places[i]);
  for (let i = 0; i < odds.length; i++) {
    const beside = odds[i % width ? i - 1 : i + 1];
    const above = odds[i < width ? i + width : i - width];
    const change = Math.abs(beside - odds[i]) + Math.abs(above - odds[i]) + 1e-6;
    let passed = 0;
    for (let k = 0; k < steps.length; k++) passed += clamp((odds[i] - steps[k]) / change + 0.5, 0, 1);
    washes[i] = passed / steps.length;
  }
  return washes;
}

export class MapPainter {
  /**
   * A canvas for each map, since drawing from one that is then changed would copy it.
   * @type {Map<string, {context: CanvasRenderingContext2D, image: ImageData}>}
   */
  #images = new Map();

  /**
   * Without a neuron, it draws the answer. `detail` is how many places to take for each pixel.
   * @param {CanvasRenderingContext2D} context
   * @param {Box} box
   * @param {Field} field
   * @param {Neuron | null} neuron
   * @param {Dataset} data @param {Theme} theme @param {number} lineWidth @param {number} detail
   */
  paint(context, box, field, neuron, data, theme, lineWidth, detail) {
    if (data.isCurve) return paintCurve(context, box, field, neuron, data, theme, lineWidth);
    const picture = pictureOf(field, neuron, data, theme);
    const across = strideFor(field.columns, box.width * detail);
    const down = strideFor(field.rows, box.height * detail);
    const width = (field.columns - 1) / across + 1;
    const height = (field.rows - 1) / down + 1;
    const { context: source, image } = this.#image(`${neuron}`, width, height);
    const pixels = new Uint32Array(image.data.buffer);
    const sides = new Uint8Array(width * height);
    const places = new Uint32Array(width * height);
    for (let row = 0, i = 0; row < height; row++)
      for (let column = 0; column < width; column++, i++)
        places[i] = row * down * field.columns + column * across;
    const washes = washesAt(picture, places, width, theme.washes.steps);
    for (let i = 0; i < places.length; i++) {
      pixels[i] = picture.pixel(places[i], washes[i]);
      sides[i] = picture.side(places[i]);
    }
    source.putImageData(image, 0, 0);
    // The middles of the outer pixels lie on the edges of the box.
    context.drawImage(
      source.canvas,
      0.5,
      0.5,
      width - 1,
      height - 1,
      box.x,
      box.y,
      box.width,
      box.height,
    );
    context.lineCap = lineWidth > 1.5 ? "round" : "butt";
    stroke(
      context,
      boundary(picture, sides, field, [across, down], width, box),
      theme.colors.ink,
      lineWidth,
    );
  }

  /**
   * @param {string} key
   * @param {number} width
   * @param {number} height
   */
  #image(key, width, height) {
    let kept = this.#images.get(key);
    if (kept?.image.width !== width || kept.image.height !== height) {
      const canvas = Object.assign(document.createElement("canvas"), { width, height });
      this.#images.set(
        key,
        (kept = { context: contextOf(canvas), image: new ImageData(width, height) }),
      );
    }
    return kept;
  }
}

/**
 * The values of a hidden neuron that its curve spans, from bottom to top.
 * @param {Field} field
 * @param {Neuron} neuron
 */
export function curveLimits({ network, pass, count }, [layer, unit]) {
  const values = pass.values[layer].subarray(unit * count, (unit + 1) * count);
  const [low, high] = BOUNDS[network.activations[layer]] ?? [
    Math.min(0, ...values),
    Math.max(1, ...values),
  ];
  return [low - 0.1 * (high - low), high + 0.1 * (high - low)];
}

/**
 * With one feature, a regression's map is a curve.
 * @param {CanvasRenderingContext2D} context
 * @param {Box} box
 * @param {Field} field
 * @param {Neuron | null} neuron
 * @param {Dataset} data
 * @param {Theme} theme
 * @param {number} lineWidth
 */
function paintCurve(context, box, field, neuron, data, theme, lineWidth) {
  const hidden = neuron && neuron[0] < field.network.last ? neuron : null;
  const path = new Path2D();
  const frame = new Path2D();
  const values = hidden
    ? field.pass.values[hidden[0]].subarray(hidden[1] * field.count)
    : field.pass.outputs;
  const [low, high] = hidden ? curveLimits(field, hidden) : data.plane.limits.slice(2);
  for (const i of range(field.columns))
    path.lineTo(
      box.x + (i / (field.columns - 1)) * box.width,
      box.y + ((high - values[i]) / (high - low)) * box.height,
    );
  frame.rect(box.x, box.y, box.width, box.height);
  context.save();
  context.clip(frame);
  stroke(context, path, theme.colors.ink, lineWidth + 0.4);
  context.restore();
}
