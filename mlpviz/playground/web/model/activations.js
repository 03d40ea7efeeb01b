// Activation functions a = f(z), each with its slope da/dz. Each has its own loop, because a call
// through a table would take most of the training time.

/** @type {Record<string, [number, number] | undefined>} */
export const BOUNDS = {
  sigmoid: [0, 1],
  tanh: [-1, 1],
  sine: [-1, 1],
  step: [0, 1],
  clip: [0, 1],
  softmax: [0, 1],
};

/** @param {number} z */
export const sigmoid = (z) => 1 / (1 + Math.exp(-z));

/** @param {number} z */
const normalDensity = (z) => Math.exp(-0.5 * z * z) / Math.sqrt(2 * Math.PI);

/**
 * By the series 1/2 + density × (z + z³/3 + z⁵/15 + …).
 * @param {number} z
 */
function normalCdf(z) {
  if (!(Math.abs(z) < 8.5)) return z > 0 ? 1 : 0;
  let sum = z;
  for (let term = z, odd = 3; Math.abs(term) > 1e-17 * Math.abs(sum); odd += 2)
    sum += term *= (z * z) / odd;
  return 0.5 + sum * normalDensity(z);
}

/**
 * The slope below zero, as in "leaky_relu:0.2".
 * @param {string} name
 */
const leakOf = (name) => Number(name.split(":")[1] ?? 0.01);

/**
 * Fill a with f(z). Both hold `units` runs of n rows.
 * @param {string} name
 * @param {Float64Array} z
 * @param {Float64Array} a
 * @param {number} units
 * @param {number} n
 */
export function activate(name, z, a, units, n) {
  const end = units * n;
  if (name === "tanh") for (let i = 0; i < end; i++) a[i] = 2 * sigmoid(2 * z[i]) - 1;
  else if (name === "sigmoid") for (let i = 0; i < end; i++) a[i] = sigmoid(z[i]);
  else if (name === "relu") for (let i = 0; i < end; i++) a[i] = Math.max(z[i], 0);
  else if (name === "linear") for (let i = 0; i < end; i++) a[i] = z[i];
  else if (name === "softmax") softmax(z, a, units, n);
  else if (name === "gelu") for (let i = 0; i < end; i++) a[i] = z[i] * normalCdf(z[i]);
  else if (name === "silu") for (let i = 0; i < end; i++) a[i] = z[i] * sigmoid(z[i]);
  else if (name === "sine") for (let i = 0; i < end; i++) a[i] = Math.sin(z[i]);
  else if (name === "step") for (let i = 0; i < end; i++) a[i] = z[i] >= 0 ? 1 : 0;
  else if (name === "clip") for (let i = 0; i < end; i++) a[i] = Math.min(Math.max(z[i], 0), 1);
  else for (let i = 0, leak = leakOf(name); i < end; i++) a[i] = z[i] > 0 ? z[i] : leak * z[i];
}

/**
 * Multiply the first `end` deltas by f'(z). It is only for functions that can be trained.
 * @param {string} name
 * @param {Float64Array} z
 * @param {Float64Array} a
 * @param {Float64Array} delta
 * @param {number} end
 */
export function applySlope(name, z, a, delta, end) {
  if (name === "tanh") for (let i = 0; i < end; i++) delta[i] *= 1 - a[i] * a[i];
  else if (name === "sigmoid") for (let i = 0; i < end; i++) delta[i] *= a[i] * (1 - a[i]);
  else if (name === "relu") for (let i = 0; i < end; i++) delta[i] *= Math.sign(a[i]);
  else if (name === "gelu")
    for (let i = 0; i < end; i++) delta[i] *= normalCdf(z[i]) + z[i] * normalDensity(z[i]);
  else if (name === "silu")
    for (let i = 0; i < end; i++) delta[i] *= a[i] + sigmoid(z[i]) * (1 - a[i]);
  else if (name === "sine") for (let i = 0; i < end; i++) delta[i] *= Math.cos(z[i]);
  else if (name !== "linear")
    for (let i = 0, leak = leakOf(name); i < end; i++) delta[i] *= z[i] > 0 ? 1 : leak;
}

/**
 * @param {Float64Array} z
 * @param {Float64Array} a
 * @param {number} units
 * @param {number} n
 */
export function softmax(z, a, units, n) {
  const end = units * n;
  for (let row = 0; row < n; row++) {
    let most = -Infinity;
    let sum = 0;
    for (let i = row; i < end; i += n) most = Math.max(most, z[i]);
    for (let i = row; i < end; i += n) sum += a[i] = Math.exp(z[i] - most);
    for (let i = row; i < end; i += n) a[i] /= sum;
  }
}
