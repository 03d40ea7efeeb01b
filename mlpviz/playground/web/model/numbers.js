// Small pieces of arithmetic.

/**
 * @param {number} value
 * @param {number} low
 * @param {number} high
 */
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/** @param {number} count */
export const range = (count) => [...Array(count).keys()];

/** @param {number[]} values */
export const total = (values) => values.reduce((sum, value) => sum + value, 0);

/**
 * @param {number[]} first
 * @param {number[]} second
 */
export const dot = (first, second) => total(first.map((value, i) => value * second[i]));

/**
 * The mean and the deviation, which is 1 if the values do not vary.
 * @param {number[]} values
 */
export function scalingOf(values) {
  const center = total(values) / values.length || 0;
  const spread = Math.sqrt(total(values.map((value) => (value - center) ** 2)) / values.length);
  return { center, scale: spread > 1e-14 * Math.abs(center) ? spread : 1 };
}

/**
 * A stream of numbers from 0 to 1, by xorshift.
 * @param {number} seed
 */
export function seeded(seed) {
  const state = Int32Array.of(Math.imul(seed + 1, 0x9e3779b1) || 1);
  return () => {
    state[0] ^= state[0] << 13;
    state[0] ^= state[0] >>> 17;
    state[0] ^= state[0] << 5;
    return (state[0] >>> 0) / 2 ** 32;
  };
}

/**
 * A draw from the standard normal distribution.
 * @param {() => number} random
 */
export const normal = (random) =>
  Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());

/**
 * Round numbers between two ends, about `count` of them.
 * @param {number} low
 * @param {number} high
 * @param {number} count
 */
export function ticks(low, high, count) {
  const rough = (high - low) / count;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((size) => size * power >= rough) ?? 10);
  const first = Math.ceil(low / step);
  const many = clamp(Math.floor(high / step + 1e-9) - first + 1, 0, 20) || 0;
  return range(many).map((i) => Number(((first + i) * step).toPrecision(14)));
}
