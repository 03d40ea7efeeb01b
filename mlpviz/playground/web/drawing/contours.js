// The lines between the places of a map whose sides differ.

import { range, total } from "../model/numbers.js";

/**
 * @import {Box} from "./canvas.js"
 * @import {Field} from "./field.js"
 * @import {Picture} from "./pictures.js"
 */

/**
 * Behind step neurons a map changes only where one of them does. This gives its sums at two places.
 * @param {Field} field
 * @param {number[]} ends
 */
function stepBetween({ network, pass, count }, ends) {
  if (network.activations[0] !== "step") return undefined;
  const changed = range(network.sizes[1])
    .map((unit) => ends.map((place) => pass.sums[0][unit * count + place]))
    .filter(([first, second]) => first >= 0 !== second >= 0);
  return changed.length === 1 ? changed[0] : undefined;
}

/**
 * Marching squares. Where three sides meet in a cell, lines join at its middle.
 * @param {Picture} picture
 * @param {Uint8Array} sides
 * @param {Field} field
 * @param {number[]} strides
 * @param {number} width
 * @param {Box} box
 */
export function boundary({ lead }, sides, field, [across, down], width, box) {
  const path = new Path2D();
  const height = sides.length / width;
  const corners = [
    [0, 0],
    [1, 0],
    [1, 1],
    [0, 1],
    [0, 0],
  ];
  for (let row = 0; row < height - 1; row++) {
    for (let column = 0, i = row * width; column < width - 1; column++, i++) {
      if (
        sides[i] === sides[i + 1] &&
        sides[i] === sides[i + width] &&
        sides[i] === sides[i + width + 1]
      )
        continue;
      const xs = [];
      const ys = [];
      for (let edge = 0; edge < 4; edge++) {
        const c0 = column + corners[edge][0];
        const r0 = row + corners[edge][1];
        const c1 = column + corners[edge + 1][0];
        const r1 = row + corners[edge + 1][1];
        const side = sides[r0 * width + c0];
        const other = sides[r1 * width + c1];
        if (side === other) continue;
        const ends = [
          r0 * down * field.columns + c0 * across,
          r1 * down * field.columns + c1 * across,
        ];
        const [first, second] =
          stepBetween(field, ends) ?? ends.map((place) => lead(place, side, other));
        const share = first === second ? 0.5 : first / (first - second);
        xs.push(box.x + ((c0 + share * (c1 - c0)) / (width - 1)) * box.width);
        ys.push(box.y + ((r0 + share * (r1 - r0)) / (height - 1)) * box.height);
      }
      const isSimple = xs.length === 2;
      const x = isSimple ? xs[0] : total(xs) / xs.length;
      const y = isSimple ? ys[0] : total(ys) / ys.length;
      for (let k = Number(isSimple); k < xs.length; k++) {
        path.moveTo(x, y);
        path.lineTo(xs[k], ys[k]);
      }
    }
  }
  return path;
}
