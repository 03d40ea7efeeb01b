// The network as columns of maps, joined by its weights.

import { clamp, range } from "../model/numbers.js";
import { stroke } from "./canvas.js";

/**
 * @import {Theme} from "../config.js"
 * @import {Network} from "../model/network.js"
 * @import {Box} from "./canvas.js"
 * @typedef {Box & {unit: number}} Tile
 * @typedef {object} DiagramLayout
 * @property {number} width
 * @property {number} height
 * @property {Tile[][]} columns The first holds the inputs.
 * @property {number[]} tops Where each column starts, under its buttons.
 * @property {number} valueWidth
 */

export const MOST_IN_COLUMN = 16;
export const PAGER_WIDTH = 104; // Room for the button that shows more of a long column.
const PAGER_HEIGHT = 30;
const HEAD = 40; // Room for a layer's buttons.
const VALUE = { width: 43, height: 15 }; // Room beside or beneath a map for its value.
const CAPTION = { width: 56, height: 30 }; // Room beside or beneath an output for its name too.
const LABEL = 30; // The height of an input.
const LEAST_EDGE = 24;
const TALLEST = 96;
const GAP = 5;
const EDGE_LEVELS = 8;

/**
 * A few outputs have their names beneath them.
 * @param {number} count
 */
export const hasCaptions = (count) => count <= 4;

/**
 * It grows past the room only where maps would be too small to read or to tap. Where the layers
 * are too many for values to stand beside the maps, they are stacked beneath.
 * @param {number[]} sizes @param {number[]} firsts The first unit that each column shows.
 * @param {{width: number, height: number, leastSide: number, nameWidth: number, aspect: number}}
 *   room
 * @returns {DiagramLayout}
 */
export function layOut(sizes, firsts, room) {
  const { aspect } = room;
  const leastSide = Math.max(room.leastSide, Math.max(...sizes.slice(1)) > 6 ? 22 : 30);
  const layers = sizes.length - 1;
  const counts = sizes.map((size, i) => Math.min(size - firsts[i], MOST_IN_COLUMN));
  const isPaged = sizes.map((size) => size > MOST_IN_COLUMN);
  const isStacked =
    room.nameWidth + 64 + layers * (32 * aspect + VALUE.width + LEAST_EDGE + 6) > room.width;
  const inputWidth = Math.max(room.nameWidth + (isStacked ? 6 : 64), isPaged[0] ? PAGER_WIDTH : 58);
  const valueWidth = isStacked ? 0 : VALUE.width;
  const isCaptioned = (/** @type {number} */ i) => i === layers && hasCaptions(counts[i]);
  const beneath = (/** @type {number} */ i) =>
    isCaptioned(i) ? CAPTION.height : isStacked && i < layers ? VALUE.height : 0;
  const head = Math.max(HEAD, room.leastSide + 6);
  // The inputs have no other buttons, so their pager needs no row of its own.
  const tops = isPaged.map(
    (has, i) => head + (has && i ? Math.max(PAGER_HEIGHT, room.leastSide + 4) : 0),
  );
  // A column that is too tall for the room does not take the others out of sight.
  const heights = counts.map((count, i) =>
    Math.max(
      room.height,
      tops[i] + count * (i ? leastSide + beneath(i) + GAP : isStacked ? LABEL : 20),
    ),
  );
  const height = Math.max(...heights);
  const margin = 12 + (isCaptioned(layers) ? 0 : CAPTION.width);
  const pitch = Math.max((room.width - inputWidth - margin) / layers, 88, 2 * room.leastSide + 8);
  const tallest = clamp(
    Math.min(pitch - valueWidth - LEAST_EDGE, 0.62 * pitch) / aspect,
    leastSide,
    TALLEST,
  );
  const columns = counts.map((count, i) => {
    const step = (heights[i] - tops[i]) / count;
    const side = Math.floor(clamp(step - beneath(i) - GAP, leastSide, tallest));
    const width = Math.round(side * aspect);
    // Maps of different sizes are centred on one line, and the output's ends at the right edge.
    const x =
      inputWidth + pitch * i - (i === layers ? width : valueWidth + (tallest * aspect + width) / 2);
    return range(count).map((n) => {
      const middle = tops[i] + step * (n + 0.5);
      const unit = firsts[i] + n;
      if (!i) return { unit, x: 0, y: middle - LABEL / 2, width: inputWidth, height: LABEL };
      return {
        unit,
        x: Math.round(x),
        y: Math.round(middle - (side + beneath(i)) / 2),
        width,
        height: side,
      };
    });
  });
  return { width: inputWidth + pitch * layers + margin, height, columns, tops, valueWidth };
}

/**
 * Edges of one sign and about one size are drawn together. The scale is fixed.
 * @param {CanvasRenderingContext2D} context
 * @param {DiagramLayout} layout
 * @param {Network} network
 * @param {Theme} theme
 */
export function drawEdges(context, { columns, valueWidth }, network, theme) {
  const paths = range(2 * EDGE_LEVELS).map(() => new Path2D());
  columns.slice(1).forEach((targets, layer) => {
    for (const source of columns[layer].filter(({ unit }) => !network.isOff([layer - 1, unit]))) {
      const x = source.x + source.width + (layer ? valueWidth : 0);
      const y = source.y + source.height / 2;
      for (const target of targets) {
        const weight = network.weight([layer, target.unit], source.unit);
        const middle = (x + target.x) / 2;
        const end = target.y + target.height / 2;
        const level = Math.min(
          Math.floor(Math.tanh(Math.abs(weight) / 3) * EDGE_LEVELS),
          EDGE_LEVELS - 1,
        );
        const path = paths[2 * level + Number(weight < 0)];
        path.moveTo(x, y);
        path.bezierCurveTo(middle, y, middle, end, target.x, end);
      }
    }
  });
  // Thick lines would merge in a dense network, and they are slow.
  const isDense = columns.some((targets, i) => i && targets.length * columns[i - 1].length > 40);
  paths.forEach((path, i) => {
    const strength = (Math.floor(i / 2) + 1) / EDGE_LEVELS;
    context.globalAlpha = isDense ? 0.1 + 0.9 * strength : 0.3 + 0.5 * strength;
    stroke(
      context,
      path,
      i % 2 ? theme.colors.negative : theme.colors.positive,
      isDense ? 1 / context.getTransform().a : 0.4 + 4 * strength,
    );
  });
  context.globalAlpha = 1;
}
