// The data's points, and the outlines of those that the network gets wrong.

import { clamp, range } from "../model/numbers.js";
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
const OUTLINE = 1.3;
const LEAST_OUTLINE_CONTRAST = 2.4; // With less, a gap must part a point from its outline.
const MANY_MISTAKES = 60;
const FADE_STEPS = 8;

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
      : plainStyle(data.isCurve ? theme.colors.plain : theme.swatches[y].color, isTest, theme);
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

/** The wrong points, drawn again with an outline, on top of all the others. */
export class Mistakes {
  /**
   * Stamping a picture of a point is several times faster than drawing each.
   * @type {Map<string, HTMLCanvasElement>}
   */
  #stamps = new Map();
  #key = "";

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {number} width
   * @param {number} height
   * @param {Dataset} data
   * @param {Uint8Array} winners
   * @param {Theme} theme
   * @param {Config["markers"]} markers
   */
  draw(context, width, height, data, winners, theme, markers) {
    const ratio = context.getTransform().a;
    const radius = radiusFor(data, width);
    const key = `${radius} ${ratio} ${theme.colors.ink}`;
    if (key !== this.#key) this.#stamps.clear();
    this.#key = key;
    const rows = range(data.spots.length).filter((row) => winners[row] !== data.y[row]);
    // Early on, half of the points are wrong. Their outlines fade, so as not to hide the rest.
    const opacity = Math.ceil(FADE_STEPS * Math.min(MANY_MISTAKES / rows.length, 1) ** 0.3);
    for (const row of rows) {
      const { y, isTest } = data.points[row];
      const name = `${y} ${isTest} ${opacity}`;
      const stamp =
        this.#stamps.get(name) ??
        outlinedPoint(data.points[row], radius, ratio, opacity / FADE_STEPS, theme, markers);
      const [[s, t], side] = [data.spots[row], stamp.width / ratio];
      this.#stamps.set(name, stamp);
      context.drawImage(stamp, s * width - side / 2, t * height - side / 2, side, side);
    }
  }
}

/**
 * @param {{y: number, isTest: boolean}} point
 * @param {number} radius @param {number} ratio @param {number} opacity Of the outline.
 * @param {Theme} theme @param {Config["markers"]} markers
 */
function outlinedPoint({ y, isTest }, radius, ratio, opacity, theme, markers) {
  const { color } = theme.swatches[y];
  const { fill, edge } = plainStyle(color, isTest, theme);
  const needsGap = contrast(color, theme.colors.ink) < LEAST_OUTLINE_CONTRAST;
  const edgeWidth = isTest || needsGap ? TEST_EDGE : 0;
  const half = Math.ceil((1.6 * radius + TEST_EDGE + 2 * OUTLINE) * ratio);
  const stamp = Object.assign(document.createElement("canvas"), { width: 2 * half, height: 2 * half });
  const context = contextOf(stamp);
  const path = markerPath(markers, y, 0, 0, radius + (isTest ? 0 : edgeWidth / 2));
  context.setTransform(ratio, 0, 0, ratio, half, half);
  context.lineJoin = "round";
  context.globalAlpha = opacity;
  stroke(context, path, theme.colors.ink, edgeWidth + 2 * OUTLINE);
  context.globalAlpha = 1;
  context.fillStyle = fill;
  context.fill(path);
  if (edgeWidth) stroke(context, path, edge, edgeWidth);
  return stamp;
}
