// Points in the user's units, with the plane on which they are drawn.

import { say } from "../words.js";
import { predict } from "./backprop.js";
import { derive, encode } from "./inputs.js";
import { readLosses } from "./losses.js";
import { range, scalingOf, seeded } from "./numbers.js";
import { classLimits, isInside, lift, placeAt, project, spotAt } from "./plane.js";

/**
 * @import {Feature, InputMap} from "./inputs.js"
 * @import {Reading} from "./losses.js"
 * @import {Network} from "./network.js"
 * @import {Plane, Spot} from "./plane.js"
 * @typedef {{x: (number | null)[], y: number, isTest: boolean, jitter: number}} Point
 *   A gap is null.
 * @typedef {{train: Reading, test: Reading}} Scores
 * @typedef {object} DataFields
 * @property {string} name
 * @property {Feature[]} features
 * @property {string} [phrase] Its name in a title, as in "the moons data".
 * @property {string} label
 * @property {{value: string | number | boolean, name: string, label: string}[]} classes
 *   Empty for a regression.
 * @property {number[]} targetRange The ends of a regression's colour scale.
 * @property {Plane} plane
 * @property {boolean} [showsRows] Whether it opens on each row's prediction, and not on the plane.
 * @property {boolean} [isSliceAsked] Whether the plane is shaded even if it is untrue to the rows.
 * @property {number[]} [groupBy] The columns by which those predictions are grouped.
 * @property {(number | null)[][]} columns One for each feature, and last the targets.
 * @property {number[]} testRows
 * @property {boolean} hasCoding Whether its weights file must list the features.
 * @property {number[] | null} imageShape
 * @property {boolean} equalScale
 * @property {object[]} [formats] The units of the features and the targets, kept for a run file.
 */

const JITTER = 0.3; // How far points are spread across a band.

export class Dataset {
  /** @type {Point[]} */ points = [];
  /** @type {number[]} */ y = [];
  /** @type {number[]} */ training = [];
  /** @type {number[]} */ testing = [];
  /** Where each point is drawn. @type {Spot[]} */ spots = [];
  /**
   * The data that this came from, if a reader added classes to it.
   * @type {Dataset | undefined}
   */
  base;
  /** The plane's agreement with the network, and whether it is enough. See slice.js. */
  agreement = 1;
  isFaithful = true;
  /** @type {number[]} */ #variances = [];
  /** @type {Map<string, Float64Array>} */ #encoded = new Map();

  /** @param {DataFields} fields */
  constructor(fields) {
    this.fields = fields;
    this.features = fields.features;
    this.classes = fields.classes;
    this.plane = fields.plane;
    this.showsRows = Boolean(fields.showsRows);
    this.isSliceAsked = Boolean(fields.isSliceAsked);
    this.isLine = this.features.length === 1;
    /** A regression on one feature is drawn as a curve. */
    this.isCurve = this.isLine && !this.classes.length;
    this.takesTerms =
      this.features.length === 2 && this.features.every(({ categories }) => !categories.length);

    const columns = fields.columns.slice(0, -1);
    const tested = new Set(fields.testRows);
    const random = seeded(0);
    /** @type {Point[]} */
    this.original = fields.columns[columns.length].map((y, row) => ({
      x: columns.map((column) => column[row]),
      y: Number(y),
      isTest: tested.has(row),
      jitter: JITTER * (2 * random() - 1),
    }));
    this.setPoints(this.original);
  }

  /** @param {Point[]} points */
  setPoints(points) {
    this.points = points;
    this.y = points.map(({ y }) => y);
    this.training = range(points.length).filter((row) => !points[row].isTest);
    this.testing = range(points.length).filter((row) => points[row].isTest);
    this.spots = points.map((point) => this.#spotOf(point));
    this.#variances = [this.training, this.testing].map(
      (rows) => this.targetScaling(rows).scale ** 2,
    );
    this.#encoded.clear();
  }

  /** @param {Plane} plane */
  setPlane(plane) {
    this.plane = plane;
    this.setPoints(this.points);
  }

  /** Whether pictures show the network on the plane. If not, they show only the real rows. */
  get showsSlice() {
    return !this.showsRows && (this.isFaithful || this.isSliceAsked);
  }

  /** A map leaves out a row that has a gap on one of its axes. */
  get firstDrawn() {
    return this.points.find((_, row) => this.showsRows || isInside(this.spots[row]));
  }

  /** Each feature's values, for the points as they are now. */
  get columns() {
    return this.features.map((_, i) => this.points.map(({ x }) => x[i]));
  }

  /**
   * A copy with one more class, which has no points yet. It is numbered as the others are.
   */
  withClass() {
    const { classes, isLine } = this;
    const areNumbers = classes.every(({ value }) => /^-?\d+$/.test(`${value}`));
    let number = areNumbers
      ? Math.max(...classes.map(({ value }) => Number(value)))
      : classes.length;
    const label = () => say("class", { name: `${number}` });
    do number++;
    while (classes.some((each) => each.label === label()));
    const name = areNumbers ? `${number}` : label();
    // The labels in a file are all of one type.
    const isTyped = areNumbers && typeof classes[0].value === "number";
    const all = [...classes, { value: number, name, label: label() }].map((each, k) => ({
      ...each,
      value: isTyped ? each.value : k < classes.length ? `${each.value}` : name,
    }));
    const { limits } = this.plane;
    const plane = {
      ...this.plane,
      limits: isLine ? [...limits.slice(0, 2), ...classLimits(all.length)] : limits,
    };
    const copy = new Dataset({ ...this.fields, classes: all, plane, showsRows: false });
    copy.base = this.base ?? this;
    copy.original = this.original;
    copy.isSliceAsked = this.isSliceAsked;
    copy.setPoints(this.points);
    return copy;
  }

  /**
   * One feature leaves the height to the target.
   * @param {Point} point
   */
  #spotOf({ x, y, jitter }) {
    const place = project(this.plane, x);
    const bands = [0, 1].filter((axis) => this.plane.categories[axis].length);
    if (this.isLine) place[1] = y + (this.isCurve ? 0 : jitter);
    // The network is the same all across a band. A second, unrelated spread is made from the first.
    bands.forEach(
      (axis, i) => (place[axis] += i || this.isLine ? JITTER * Math.sin(1e4 * jitter) : jitter),
    );
    return spotAt(this.plane, place);
  }

  /**
   * A new point at a spot. On a curve, the height is its target.
   * @param {Spot} spot
   * @param {number} y
   * @returns {Point}
   */
  pointAt(spot, y) {
    const place = placeAt(this.plane, spot);
    return {
      x: lift(this.plane, place),
      y: this.isCurve ? place[1] : y,
      isTest: false,
      jitter: JITTER * (2 * Math.random() - 1),
    };
  }

  /**
   * The point moved along the plane, to a spot.
   * @param {Point} point
   * @param {Spot} spot
   * @returns {Point}
   */
  moved(point, spot) {
    const { plane } = this;
    const to = this.pointAt(spot, point.y);
    const from = lift(plane, project(plane, point.x));
    const x = point.x.map((value, i) =>
      plane.basis.some((axis) => axis[i]) ? Number(to.x[i]) + (Number(value) - from[i]) : value,
    );
    return { ...point, x, y: to.y };
  }

  /**
   * The first layer's inputs for every point, or for its place on the plane.
   * @param {InputMap} map
   */
  encoded(map, onPlane = false) {
    const key = JSON.stringify([map, onPlane]);
    const { plane, features } = this;
    const rows = () =>
      this.points.map(({ x }) =>
        onPlane
          ? lift(
              plane,
              project(
                plane,
                x.map((v, i) => v ?? features[i].fill),
              ),
            )
          : x,
      );
    const found = this.#encoded.get(key) ?? encode(map, features, rows());
    if (this.#encoded.size > 8) this.#encoded.clear();
    this.#encoded.set(key, found);
    return found;
  }

  /**
   * The network's answers for every point, and its scores.
   * @param {Network} network
   */
  measure(network) {
    const pass = predict(network, this.encoded(network.inputs), this.points.length);
    const [train, test] = [this.training, this.testing].map((rows, i) =>
      readLosses(network, pass, this.y, rows, this.#variances[i]),
    );
    return { pass, scores: { train, test } };
  }

  /**
   * If `balanced`, every class counts equally, and the mean weight is 1.
   * @param {boolean} balanced
   */
  rowWeights(balanced) {
    const sizes = this.classes.map(
      (_, k) => this.training.filter((row) => this.y[row] === k).length,
    );
    const each = this.training.length / sizes.filter(Boolean).length;
    return Float64Array.from(this.y, (y) => (balanced && sizes[y] ? each / sizes[y] : 1));
  }

  targetScaling(rows = this.training) {
    return scalingOf(rows.map((row) => this.y[row]));
  }

  /**
   * The map that standardises these terms on the training rows.
   * @param {string[]} terms
   * @returns {InputMap}
   */
  standardising(terms) {
    const rows = this.training.map((row) => derive(terms, this.features, this.points[row].x));
    const found = derive(terms, this.features, this.plane.origin).map((_, i) =>
      scalingOf(rows.map((inputs) => inputs[i])),
    );
    return {
      terms,
      center: found.map(({ center }) => center),
      scale: found.map(({ scale }) => scale),
    };
  }
}
