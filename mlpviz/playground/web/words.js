// Python's wording, and numbers written as its figures write them.

/** @type {Record<string, string | string[]>} */
let wording = {};

/** @param {typeof wording} words */
export function setWording(words) {
  wording = words;
}

/**
 * A pair is the singular and the plural, for `n`.
 * @param {string} key
 * @param {Record<string, string | number>} values
 */
export function say(key, values = {}) {
  const found = wording[key];
  const text = typeof found === "string" ? found : found[values.n === 1 ? 0 : 1];
  return text.replace(/\{(\w+)\}/g, (_, name) =>
    typeof values[name] === "number" ? timeText(values[name]) : values[name],
  );
}

const GROUPED = new Intl.NumberFormat("en", { maximumFractionDigits: 2 });

/** @param {number} time */
export const timeText = (time) =>
  time > 0 && time < 0.1 ? String(Number(time.toPrecision(2))) : GROUPED.format(time);

/**
 * A share that reads 100% only when it is whole.
 * @param {number} share
 */
export const percent = (share) =>
  share >= 1 ? "100%" : `${(100 * Math.min(share, 0.999)).toFixed(1)}%`;

/** @param {string} text */
const withMinus = (text) => text.replace(/^-(?=[0.]*$)/, "").replace(/^-/, "−");

/**
 * About three digits, whatever the magnitude.
 * @param {number} value
 */
export function short(value) {
  const size = Math.abs(value);
  if (!Number.isFinite(size)) return "–";
  if (size >= 1e6 || (size > 0 && size < 1e-3))
    return withMinus(value.toExponential(1).replace("e+", "e"));
  return withMinus(
    size >= 100 ? GROUPED.format(Math.round(value)) : value.toFixed(size < 10 ? 3 : 1),
  );
}

/**
 * A fixed number of decimals, for a neuron's value.
 * @param {number} value
 * @param {number} digits
 */
export const fixed = (value, digits) =>
  Math.abs(value) < 10 ** (digits - 1) ? withMinus(value.toFixed(digits)) : short(value);

/**
 * All its digits, for a tick.
 * @param {number} value
 */
export function exact(value) {
  const size = Math.abs(value);
  return withMinus(
    size >= 1e7 || (size && size < 1e-4)
      ? value.toExponential().replace("e+", "e")
      : size >= 1e4
        ? GROUPED.format(value)
        : String(value),
  );
}
