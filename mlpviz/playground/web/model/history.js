// The moments that a reader can return to. Going on from an earlier one starts a branch.

/**
 * @import {Scores} from "./dataset.js"
 * @import {Network} from "./network.js"
 * @typedef {object} Moment
 * @property {number} time In epochs or steps, as the run counts.
 * @property {Network} network
 * @property {Scores} scores On the points as they were then.
 * @property {number} [lr] The rate of the step that led here.
 * @property {string} [change] What the reader changed here.
 * @property {boolean} [isRecorded]
 * @typedef {{number: number, moments: Moment[]}} Branch
 */

const MOST_BRANCHES = 5;
const MOST_MOMENTS = 500;
const MOST_VALUES = 2_000_000; // In a branch's networks.

export class History {
  /** @param {Moment[]} moments */
  constructor(moments) {
    /** @type {Branch} */
    this.branch = { number: 1, moments };
    this.branches = [this.branch];
    this.index = moments.length - 1;
  }

  get moments() {
    return this.branch.moments;
  }

  get now() {
    return this.moments[this.index];
  }

  /**
   * The first branch is always kept. Of the others, the oldest go.
   * @param {Moment[]} moments
   */
  fork(moments) {
    this.branch = { number: Math.max(...this.branches.map(({ number }) => number)) + 1, moments };
    const [first, ...others] = this.branches;
    this.branches = [
      first,
      ...others.filter((other) => other.moments.length > 1).slice(2 - MOST_BRANCHES),
      this.branch,
    ];
    this.index = moments.length - 1;
  }

  /**
   * Many changes of one kind at one time, as in a drag, make one moment.
   * @param {Moment} moment
   */
  add(moment) {
    if (this.index < this.moments.length - 1) this.fork(this.moments.slice(0, this.index + 1));
    const { moments, now } = this;
    if (
      moment.change &&
      now.change === moment.change &&
      now.time === moment.time &&
      moments.at(-2)?.time === now.time
    )
      moments.pop();
    moments.push(moment);
    const most = Math.min(MOST_MOMENTS, MOST_VALUES / moment.network.parameters.length);
    if (moments.filter(({ isRecorded }) => !isRecorded).length > most) this.#dropOne();
    this.index = moments.length - 1;
  }

  /** The moment whose neighbours are closest, for its age. Those at a change are kept longer. */
  #dropOne() {
    const { moments } = this;
    let found = -1;
    let least = Infinity;
    for (let i = 1; i < moments.length - 1; i++) {
      const [before, own, after] = moments.slice(i - 1, i + 2);
      const gap =
        Math.sqrt(after.time) - Math.sqrt(before.time) + (own.change || after.change ? 100 : 0);
      if (!own.isRecorded && gap < least) [found, least] = [i, gap];
    }
    if (found > 0) moments.splice(found, 1);
  }
}

/**
 * The position of the moment nearest a time. Of several, the last.
 * @param {Moment[]} moments
 * @param {number} time
 */
export function nearestMoment(moments, time) {
  const distances = moments.map((moment) => Math.abs(moment.time - time));
  return distances.lastIndexOf(Math.min(...distances));
}
