// Rules for turning gradients into steps, with PyTorch's usual constants.

const BETA1 = 0.9;
const BETA2 = 0.999;
const RMS_BETA = 0.99;
const EPSILON = 1e-8;

export class Optimizer {
  /**
   * @param {string} name
   * @param {number} size
   */
  constructor(name, size) {
    this.name = name;
    this.steps = 0;
    this.means = new Float64Array(size);
    this.squares = new Float64Array(size);
  }

  /**
   * Move the parameters p against their gradient g.
   * @param {Float64Array} p
   * @param {Float64Array} g
   * @param {number} lr
   */
  step(p, g, lr) {
    const { name, means, squares } = this;
    this.steps++;
    if (name === "adam") {
      // Both averages start at zero, so early on they are scaled up to make up for that.
      const first = 1 - BETA1 ** this.steps;
      const second = 1 - BETA2 ** this.steps;
      for (let i = 0; i < p.length; i++) {
        means[i] = BETA1 * means[i] + (1 - BETA1) * g[i];
        squares[i] = BETA2 * squares[i] + (1 - BETA2) * g[i] * g[i];
        p[i] -= (lr * (means[i] / first)) / (Math.sqrt(squares[i] / second) + EPSILON);
      }
    } else if (name === "rmsprop") {
      for (let i = 0; i < p.length; i++) {
        squares[i] = RMS_BETA * squares[i] + (1 - RMS_BETA) * g[i] * g[i];
        p[i] -= (lr * g[i]) / (Math.sqrt(squares[i]) + EPSILON);
      }
    } else if (name === "momentum") {
      for (let i = 0; i < p.length; i++) p[i] -= lr * (means[i] = BETA1 * means[i] + g[i]);
    } else {
      for (let i = 0; i < p.length; i++) p[i] -= lr * g[i];
    }
  }
}
