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
 * The epochs that are complete. Only the first is divided, so that a slow start is seen to move.
 * @param {number} time
 */
export const wholeTime = (time) => (time < 1 ? time : Math.floor(time));

/**
 * A share that reads 100% only when it is whole.
 * @param {number} share
 */
export const percent = (share) =>
  share >= 1 ? "100%" : `${(100 * Math.min(share, 0.999)).toFixed(1)}%`;

/** @param {string} text */
const withMinus = (text) => text.replace(/^-(?=[0.]*$)/, "").replace(/^-/, "−");

const PLAIN = new Intl.NumberFormat("en", { maximumFractionDigits: 20 });
const LARGE_NUMBERS = ["", "", "million", "billion", "trillion"]; // By their power of 1,000.
const LEAST_PLAIN_POWER = -5; // With more zeros than this, a reader would have to count them.

/**
 * To that many digits, as a person writes it: 0.00021, 1,500, 21 million or 2.1×10⁻⁹.
 * @param {number} value
 * @param {number} digits
 */
export function rounded(value, digits) {
  const [leading, exponent] = Math.abs(value)
    .toExponential(digits - 1)
    .split("e");
  const [power, sign] = [Number(exponent), value < 0 ? "−" : ""];
  const shifted = (/** @type {number} */ by) => sign + PLAIN.format(Number(`${leading}e${by}`));
  if (power >= LEAST_PLAIN_POWER && power < 6) return shifted(power);
  const word = LARGE_NUMBERS[Math.floor(power / 3)];
  if (word) return `${shifted(power % 3)} ${word}`;
  const raised = String(power).replace(/./g, (digit) => "⁰¹²³⁴⁵⁶⁷⁸⁹"[Number(digit)] ?? "⁻");
  return `${Number(leading) === 1 ? sign : `${shifted(0)}×`}10${raised}`;
}

/**
 * A weight in about two digits.
 * @param {number} value
 */
export function signed(value) {
  const size = Math.abs(value);
  if (size >= 0.05 && size < 100) return withMinus(value.toFixed(size < 10 ? 1 : 0));
  return size ? short(value) : "0";
}

/**
 * About three digits, whatever the magnitude.
 * @param {number} value
 */
export function short(value) {
  const size = Math.abs(value);
  if (!Number.isFinite(size)) return "–";
  if (size >= 1e6 || (size > 0 && size < 1e-3)) return rounded(value, 2);
  return withMinus(
    size >= 100 ? GROUPED.format(Math.round(value)) : value.toFixed(size < 10 ? 3 : 1),
  );
}

/**
 * A value of a column, in the user's units. It keeps the digits in which the rows differ, and four
 * digits take no comma, since they may be a year.
 * @param {number} value
 * @param {number} spread How much the column's values vary.
 */
export function inUnits(value, spread) {
  const size = Math.abs(value);
  if (!(size >= 10 && size < 1e4)) return short(value);
  const decimals = Math.max(2 - Math.floor(Math.log10(spread)), size < 100 ? 1 : 0);
  return withMinus(value.toFixed(Math.min(decimals, 4)));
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
  if (size >= 1e7 || (size && size < 1e-4)) return rounded(value, 14);
  return withMinus(size >= 1e4 ? GROUPED.format(value) : String(value));
}
