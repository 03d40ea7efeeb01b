// The data's points, and a ring round each that the network gets wrong.

import { clamp } from "../model/numbers.js";
import { colorAt } from "./colors.js";
import { contextOf, stroke } from "./canvas.js";

/**
 * @import {Config, Theme} from "../config.js"
 * @import {Dataset} from "../model/dataset.js"
 */

/**
 * Its corners, the turn of the first from straight up, and how far they reach in turn.
 * @type {Record<string, number[] | undefined>}
 */
const POLYGONS = {
  "^": [3, 0, 1.25],
  ">": [3, 1 / 4, 1.25],
  v: [3, 1 / 2, 1.25],
  "<": [3, 3 / 4, 1.25],
  D: [4, 0, 1.4],
  s: [4, 1 / 8, 1.4],
  p: [5, 0, 1],
  "*": [10, 0, 1, 0.4],
  P: [12, -1 / 24, 1, 1, 0.4],
  X: [12, 1 / 12, 1, 1, 0.4],
};

/**
 * More points are drawn smaller.
 * @param {Dataset} data
 * @param {number} width
 */
const radiusFor = ({ points, isCurve }, width) =>
  clamp((((isCurve ? 8 : 13) / points.length ** 0.25) * (width + 500)) / 1000, 1.5, 7);

/**
 * @param {Config["markers"]} markers
 * @param {number} k The class.
 * @param {number} x
 * @param {number} y
 * @param {number} radius
 */
export function markerPath(markers, k, x, y, radius) {
  const [code, size] = markers[k % markers.length];
  const path = new Path2D();
  const [corners, turn, ...reaches] = POLYGONS[code] ?? [0];
  if (!corners) path.arc(x, y, radius, 0, 2 * Math.PI);
  for (let i = 0; i < corners; i++) {
    const angle = 2 * Math.PI * (turn + i / corners);
    const reach = size * radius * reaches[i % reaches.length];
    path.lineTo(x + reach * Math.sin(angle), y - reach * Math.cos(angle));
  }
  path.closePath();
  return path;
}

/**
 * Test points are hollow.
 * @param {CanvasRenderingContext2D} context
 * @param {number} width
 * @param {number} height
 * @param {Dataset} data
 * @param {Theme} theme
 * @param {Config["markers"]} markers
 */
export function drawPoints(context, width, height, data, theme, markers) {
  const radius = radiusFor(data, width);
  const [low, high] = data.fields.targetRange;
  const { background, muted } = theme.colors;
  data.points.forEach(({ y, isTest }, row) => {
    const [s, t] = data.spots[row];
    const isClass = data.classes.length > 0;
    const color = isClass
      ? theme.swatches[y].color
      : data.isCurve
        ? theme.swatches[1].color
        : `rgb(${colorAt(theme.scale, (y - low) / (high - low))})`;
    const path = markerPath(markers, isClass ? y : 0, s * width, t * height, radius);
    context.fillStyle = isTest ? background : color;
    context.fill(path);
    stroke(
      context,
      path,
      isTest ? color : isClass || data.isCurve ? background : muted,
      isTest ? 1.3 : 0.5,
    );
  });
}

export class Rings {
  /** Stamping a picture of a ring is several times faster than stroking each. */
  #stamp = document.createElement("canvas");
  #key = "";

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {number} width
   * @param {number} height
   * @param {Dataset} data
   * @param {Uint8Array} winners
   * @param {Theme} theme
   */
  draw(context, width, height, data, winners, theme) {
    const ratio = context.getTransform().a;
    const radius = (1.3 * radiusFor(data, width) + 2.2) * ratio;
    const half = Math.ceil(radius + ratio);
    const key = `${radius} ${theme.colors.ink}`;
    const ring = new Path2D();
    if (key !== this.#key) {
      this.#key = key;
      this.#stamp.width = this.#stamp.height = 2 * half;
      ring.arc(half, half, radius, 0, 2 * Math.PI);
      stroke(contextOf(this.#stamp), ring, theme.colors.ink, 0.9 * ratio);
    }
    const side = (2 * half) / ratio;
    data.spots.forEach(([s, t], row) => {
      if (winners[row] !== data.y[row])
        context.drawImage(this.#stamp, s * width - side / 2, t * height - side / 2, side, side);
    });
  }
}
