// The data's points, and a ring round each that the network gets wrong.

import { clamp } from "../model/numbers.js";
import { contrast, hexAt } from "./colors.js";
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
 * For a regression's test points. A hollow circle would look like a point with a middle value.
 * @type {Config["markers"]}
 */
const SQUARE = [["s", 0.8]];
const TEST_EDGE = 1.3;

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
  const isOnScale = !data.classes.length && !data.isCurve;
  data.points.forEach(({ y, isTest }, row) => {
    const [s, t] = data.spots[row];
    const k = data.classes.length ? y : 0;
    const { fill, edge, edgeWidth } = isOnScale
      ? scaleStyle(hexAt(theme.scale, (y - low) / (high - low)), isTest, theme)
      : plainStyle(theme.swatches[data.isCurve ? 1 : y].color, isTest, theme);
    const shapes = isOnScale && isTest ? SQUARE : markers;
    const path = markerPath(shapes, k, s * width, t * height, radius);
    context.fillStyle = fill;
    context.fill(path);
    stroke(context, path, edge, edgeWidth);
  });
}

/**
 * @param {string} color
 * @param {boolean} isTest
 * @param {Theme} theme
 */
function plainStyle(color, isTest, { colors: { background } }) {
  if (isTest) return { fill: background, edge: color, edgeWidth: TEST_EDGE };
  return { fill: color, edge: background, edgeWidth: 0.5 };
}

/**
 * A point that is predicted well has the colour of the shading, so only its outline shows.
 * @param {string} color
 * @param {boolean} isTest
 * @param {Theme} theme
 */
function scaleStyle(color, isTest, { colors: { background, ink } }) {
  if (isTest) return { fill: background, edge: hexAt([color, ink], 0.45), edgeWidth: TEST_EDGE };
  const opposite = contrast(ink, color) > contrast(background, color) ? ink : background;
  return { fill: color, edge: hexAt([color, opposite], 0.8), edgeWidth: 0.9 };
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
