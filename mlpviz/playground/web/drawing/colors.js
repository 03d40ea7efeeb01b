// Ramps of colour, as pixels that can be written straight into an image.

import { clamp } from "../model/numbers.js";

/** @import {Theme} from "../config.js" */

const LEVELS = 256;

/** @type {Map<string, Uint32Array>} */
const ramps = new Map();

/** @param {string} color As "#1a66a8". */
const channelsOf = (color) => [1, 3, 5].map((at) => parseInt(color.slice(at, at + 2), 16));

/**
 * Red, green and blue at a share of the way through the stops.
 * @param {string[]} stops
 * @param {number} share
 */
function colorAt(stops, share) {
  const along = clamp(share, 0, 1) * (stops.length - 1);
  const below = Math.min(Math.floor(along), stops.length - 2);
  const [low, high] = stops.slice(below).map(channelsOf);
  return low.map((channel, i) => Math.round(channel + (high[i] - channel) * (along - below)));
}

/**
 * The colour at a share of the way through the stops, as "#1a66a8".
 * @param {string[]} stops
 * @param {number} share
 */
export function hexAt(stops, share) {
  const digits = colorAt(stops, share).map((channel) => channel.toString(16).padStart(2, "0"));
  return `#${digits.join("")}`;
}

/**
 * The WCAG contrast ratio.
 * @param {string} first
 * @param {string} second
 */
export function contrast(first, second) {
  const [one, other] = [first, second].map((color) => {
    const [red, green, blue] = channelsOf(color)
      .map((channel) => channel / 255)
      .map((value) => (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4));
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05;
  });
  return Math.max(one / other, other / one);
}

/** @param {string[]} stops */
export function ramp(stops) {
  const key = `${stops}`;
  let found = ramps.get(key);
  if (!found) {
    const bytes = new Uint8Array(4 * LEVELS);
    for (let level = 0; level < LEVELS; level++)
      bytes.set([...colorAt(stops, level / (LEVELS - 1)), 255], 4 * level);
    ramps.set(key, (found = new Uint32Array(bytes.buffer)));
  }
  return found;
}

/**
 * A ramp through the washes of a tint. They lie at even steps, from the palest to the strongest.
 * @param {string} tint
 * @param {Theme} theme
 * @param {string} under The colour that the washes start from.
 */
export const washRamp = (tint, { washes, colors }, under = colors.background) =>
  ramp(washes.strengths.map((strength) => hexAt([under, tint], strength)));

/**
 * The position in a ramp of a share from 0 to 1.
 * @param {number} share
 */
export const levelOf = (share) =>
  share > 0 ? (share < 1 ? (share * (LEVELS - 1) + 0.5) | 0 : LEVELS - 1) : 0;
