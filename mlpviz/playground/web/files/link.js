// A session as text for a link. A link may come from anyone, so all of it is checked before use.

import { Dataset } from "../model/dataset.js";
import { derive } from "../model/inputs.js";
import { Network, parameterCount } from "../model/network.js";
import { columnPlane, columnsOf } from "../model/plane.js";
import { say } from "../words.js";
import { tableFields } from "./table_data.js";

/**
 * @import {Point} from "../model/dataset.js"
 * @import {Session} from "../model/session.js"
 */

const LARGEST = 1e100;

/**
 * The page already holds its own rows, so runs of them are given as [first, last].
 * @param {Dataset} data
 */
function packedPoints({ points, original }) {
  const rows = new Map(original.map((point, row) => [point, row]));
  /** @type {(Point | number[])[]} */
  const packed = [];
  for (const point of points) {
    const row = rows.get(point);
    const latest = packed.at(-1);
    if (row === undefined) packed.push(point);
    else if (Array.isArray(latest) && latest[1] === row - 1) latest[1] = row;
    else packed.push([row, row]);
  }
  return packed;
}

/** @param {Session} session */
export function linkText({ config, data, datasets, network, time, settings, selected, probe }) {
  const { sizes, activations, parameters, inputs, target, off } = network;
  const base = data.base ?? data;
  const { name, features, label, classes, columns, testRows } = base.fields;
  const index = datasets.indexOf(base);
  const table = {
    name,
    names: [...features.map((feature) => feature.name), label],
    categories: features.map((feature) => feature.categories),
    classes: classes.map((each) => each.name),
    columns,
    testRows,
  };
  const state = {
    data: index < config.datasets.length ? index : table,
    addedClasses: data.classes.length - classes.length,
    points: packedPoints(data),
    showsRows: data.showsRows,
    isSliceAsked: data.isSliceAsked,
    axes:
      `${data.plane.basis}` === `${base.fields.plane.basis}` ? undefined : columnsOf(data.plane),
    network: { sizes, activations, parameters: [...parameters], inputs, target, off },
    time,
    settings,
    selected,
    spot: probe.spot,
  };
  const bytes = new TextEncoder().encode(JSON.stringify(state));
  return btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""))
    .replace(/=+$/, "")
    .replaceAll("+", "-")
    .replaceAll("/", "_");
}

/** @param {unknown} condition */
function expect(condition) {
  if (!condition) throw new RangeError("The link is not valid.");
}

const isNumber = (/** @type {any} */ value) =>
  typeof value === "number" && Math.abs(value) < LARGEST;
const isText = (/** @type {any} */ value) => typeof value === "string";
const isBelow = (/** @type {number} */ end) => (/** @type {any} */ value) =>
  Number.isInteger(value) && value >= 0 && value < end;

/**
 * @param {any} list
 * @param {(item: any) => unknown} test
 * @param {number} [length]
 */
const isListOf = (list, test, length) =>
  Array.isArray(list) && list.every(test) && list.length === (length ?? list.length);

/**
 * @param {Session} session
 * @param {any} given
 */
function linkedData(session, given) {
  if (isBelow(session.config.datasets.length)(given)) return session.datasets[given];
  const { name, names, classes, columns, testRows } = given;
  const categories = given.categories ?? names.slice(1).map(() => []);
  const rows = columns[0].length;
  expect(session.offers("data") && isText(name) && isListOf(names, isText) && names[1] && rows);
  expect(isListOf(categories, (own) => isListOf(own, isText), names.length - 1));
  expect(
    isListOf(classes, isText) &&
      classes.length !== 1 &&
      classes.length <= session.config.themes.light.swatches.length,
  );
  const isValue = (/** @type {any} */ value) => value === null || isNumber(value);
  expect(
    isListOf(columns, (column) => isListOf(column, isValue, rows), names.length) &&
      isListOf(testRows, isBelow(rows)) &&
      !session.excess([1, 1], rows, names.length - 1),
  );
  expect(columns.at(-1).every(classes.length ? isBelow(classes.length) : isNumber));
  categories.forEach((/** @type {string[]} */ own, /** @type {number} */ i) =>
    expect(!own.length || isListOf(columns[i], (value) => isBelow(own.length)(value ?? 0))),
  );
  return new Dataset(tableFields({ name, names, categories, classes, columns, testRows }));
}

/**
 * @param {Dataset} data
 * @param {any[]} packed
 * @returns {Point[]}
 */
function linkedPoints({ original, features, classes }, packed) {
  let taken = 0;
  return packed.flatMap((item) => {
    if (Array.isArray(item)) {
      expect(isListOf(item, isBelow(original.length), 2) && item[0] >= taken && item[0] <= item[1]);
      return original.slice(item[0], (taken = item[1] + 1));
    }
    const { x, y, isTest, jitter } = item;
    expect(
      isListOf(x, (value) => value === null || isNumber(value), features.length) &&
        Math.abs(jitter) < 0.5,
    );
    expect(
      features.every(
        ({ categories }, i) => !categories.length || isBelow(categories.length)(x[i] ?? 0),
      ),
    );
    expect(classes.length ? isBelow(classes.length)(y) : isNumber(y));
    return { x, y, isTest: isTest === true, jitter: Number(jitter) };
  });
}

/**
 * @param {Session} session
 * @param {Dataset} data
 * @param {any} fields
 */
function linkedNetwork(
  { config },
  data,
  { sizes, activations, parameters, inputs: { terms, center, scale }, target, off },
) {
  const known = [
    ...config.choices.activation.map(([name]) => name),
    ...config.network.activations,
    ...config.snapshots.flatMap((each) => each.activations ?? []),
  ];
  expect(
    isListOf(sizes, (size) => Number.isInteger(size) && size > 0) &&
      isListOf(parameters, isNumber, parameterCount(sizes)),
  );
  expect(
    sizes.length > 1 &&
      isListOf(activations, (name) => name === "softmax" || known.includes(name), sizes.length - 1),
  );
  expect(
    !activations
      .slice(0, -1)
      .some((/** @type {string} */ name) => name === "softmax" || name === "clip"),
  );
  expect(
    isListOf(
      terms,
      (term) => data.takesTerms && config.choices.inputs.some(([name]) => name === term),
    ),
  );
  expect(
    derive(terms, data.features, data.plane.origin).length === sizes[0] &&
      isListOf(center, isNumber, sizes[0]),
  );
  expect(
    isListOf(scale, (value) => isNumber(value) && value, sizes[0]) &&
      isNumber(target.center) &&
      isNumber(target.scale) &&
      target.scale,
  );
  expect(isListOf(off, (neuron) => isNeuron(neuron, sizes.slice(0, -1))));
  const network = new Network({
    sizes,
    activations,
    parameters,
    inputs: { terms, center, scale },
    target,
    off,
  });
  expect(network.classes === data.classes.length);
  return network;
}

/**
 * @param {any} neuron
 * @param {number[]} sizes
 */
const isNeuron = (neuron, sizes) =>
  isListOf(neuron, isBelow(Infinity), 2) && neuron[1] < sizes[neuron[0] + 1];

/**
 * Take on a link's state. If it throws, nothing has changed.
 * @param {Session} session
 * @param {string} text
 */
export function followLink(session, text) {
  const bytes = Uint8Array.from(atob(text.replaceAll("-", "+").replaceAll("_", "/")), (letter) =>
    letter.charCodeAt(0),
  );
  const state = JSON.parse(new TextDecoder().decode(bytes));
  let data = linkedData(session, state.data);
  const { addedClasses = 0, axes } = state;
  const room = session.config.themes.light.swatches.length - data.classes.length;
  expect(isBelow(data.classes.length ? room + 1 : 1)(addedClasses));
  for (let n = 0; n < addedClasses; n++) data = data.withClass();
  expect(!axes || (isListOf(axes, isBelow(data.features.length), 2) && axes[0] !== axes[1]));
  const points = linkedPoints(data, state.points);
  const network = linkedNetwork(session, data, state.network);
  const settings = Object.keys(session.settings).map((name) => [name, state.settings[name]]);
  expect(
    settings.every(([name, value]) =>
      session.config.choices[name].some(([choice]) => choice === value),
    ),
  );
  expect(
    state.time >= 0 &&
      state.time < 1e12 &&
      isListOf(state.spot, (share) => isNumber(share) && share >= 0 && share <= 1, 2),
  );
  expect(!session.excess(network.sizes, points.length, data.features.length));

  const isUnchanged =
    points.length === data.original.length &&
    points.every((point, row) => point === data.original[row]);
  session.setTraining(false);
  session.remember("link");
  data.setPoints(isUnchanged ? data.original : points);
  session.begin(data, network, Number(state.time), Object.fromEntries(settings));
  session.setView(
    data.features.length > 2 && state.showsRows === true,
    axes ? columnPlane(data.features, data.columns, axes, say("typical_slice")) : data.fields.plane,
    state.isSliceAsked === true,
  );
  session.show({
    probe: { spot: state.spot },
    selected: isNeuron(state.selected, network.sizes) ? state.selected : null,
  });
}
