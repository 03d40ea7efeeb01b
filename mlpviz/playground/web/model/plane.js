// The flat sheet through input space that the maps show. A spot (s, t) is a share of its width from
// the left and of its height from the top.

import { clamp } from "./numbers.js";

/**
 * @typedef {[s: number, t: number]} Spot
 * @typedef {object} Plane
 *   The place (u, v) stands for the input origin + u × basis[0] + v × basis[1].
 * @property {number[]} origin
 * @property {number[][]} basis
 * @property {number[][]} reader For each axis, what a feature adds to a point's place.
 * @property {number[]} limits Left, right, bottom, top.
 * @property {string[]} labels
 * @property {string[][]} categories An axis with categories has a band for each.
 * @property {string} description Empty if the plane is all of input space.
 * @property {boolean} isFaithful Whether it shows what the network does to nearly every point.
 */

/**
 * @param {Plane} plane
 * @param {Spot} spot
 */
export function placeAt({ limits: [left, right, bottom, top], categories }, [s, t]) {
  const place = [left + s * (right - left), top - t * (top - bottom)];
  return place.map((along, axis) =>
    categories[axis].length ? clamp(Math.round(along), 0, categories[axis].length - 1) : along,
  );
}

/**
 * @param {Plane} plane
 * @param {number[]} place
 * @returns {Spot}
 */
export function spotAt({ limits: [left, right, bottom, top] }, [u, v]) {
  return [(u - left) / (right - left), (top - v) / (top - bottom)];
}

/**
 * The input that a place stands for.
 * @param {Plane} plane
 * @param {number[]} place
 */
export const lift = ({ origin, basis }, [u, v]) =>
  origin.map((start, i) => start + u * basis[0][i] + v * basis[1][i]);

/**
 * Where an input is drawn. It is NaN if that rests on a gap.
 * @param {Plane} plane
 * @param {(number | null)[]} x
 */
export function project({ origin, reader }, x) {
  return reader.map((axis) =>
    axis.reduce((sum, weight, i) => (weight ? sum + weight * ((x[i] ?? NaN) - origin[i]) : sum), 0),
  );
}

/** @param {Spot} spot */
export const isInside = (spot) => spot.every((share) => share >= 0 && share <= 1);
