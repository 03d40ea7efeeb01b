// The mlpviz commands that take the page's files further.

import { columnsOf } from "../model/plane.js";
import { titleOf } from "../names.js";
import { fileStem } from "./text_files.js";

/**
 * @import {Dataset} from "../model/dataset.js"
 * @import {Network} from "../model/network.js"
 * @import {Session} from "../model/session.js"
 */

const MOST_NAMED_FEATURES = 12;

/**
 * One word for a shell. Double quotes work on Windows too, so they are used where they are safe.
 * @param {string} text
 */
function quoted(text) {
  if (/^[\w.,=+-]+$/.test(text)) return text;
  return /["$`\\!%]/.test(text) ? `'${text.replaceAll("'", "'\\''")}'` : `"${text}"`;
}

/**
 * A setting without a value is left out.
 * @param {string} source
 * @param {Record<string, string | (string | number)[] | false>} settings
 * @param {string} output
 */
function renderCommand(source, settings, output) {
  const flags = Object.entries(settings)
    .filter(([, value]) => value !== false && !(Array.isArray(value) && !value.length))
    .map(([name, value]) => `--${name}=${quoted(`${value}`)}`);
  return ["mlpviz render", source, ...flags, "-o", output].join(" ");
}

/**
 * A name that holds a separator is given by its number.
 * @param {Dataset} data
 * @param {number[]} columns
 */
const namesOf = ({ features }, columns) =>
  columns.map((i) => (/[,=]/.test(features[i].name) ? i + 1 : features[i].name));

/** @param {Dataset} data */
export const pointsName = (data) => `${fileStem(data)}-points.csv`;

/** @param {Dataset} data */
export const weightsName = (data) => `${fileStem(data)}-weights.json`;

/**
 * It trains on the saved points or, `withWeights`, draws the saved weights on them.
 * @param {Dataset} data
 * @param {boolean} withWeights
 */
export function pointsCommand(data, withWeights) {
  const names = data.features.map(({ name }) => name);
  const canName = names.length <= MOST_NAMED_FEATURES && !names.join("").includes(",");
  const settings = {
    features: canName && names,
    label: data.fields.label,
    task: !data.classes.length && "regression",
    weights: withWeights && weightsName(data),
  };
  return renderCommand(
    pointsName(data),
    settings,
    `${fileStem(data)}.${withWeights ? "png" : "mp4"}`,
  );
}

/**
 * It draws a saved run with the page's title, theme and view.
 * @param {Session} session
 * @param {string} stem Of the run's file.
 * @param {Network} network The run's last.
 * @param {string} scheme The theme that the page took from the reader's system.
 */
export function filmCommand({ data, config, hasOwnData }, stem, network, scheme) {
  const { plane, features, showsSlice, fields, classes } = data;
  const isSlice = features.length > 2 && showsSlice;
  const isOwnNetwork = hasOwnData && `${network.sizes}` === `${config.network.sizes}`;
  const settings = {
    title: config.title ?? titleOf({ network, data }),
    theme: config.film.theme ?? scheme,
    colors: hasOwnData && config.film.colors,
    "neuron-names": isOwnNetwork && config.neuronNames,
    panels: !showsSlice && "predictions",
    "group-by": !showsSlice && classes.length === 2 && namesOf(data, fields.groupBy ?? []),
    plane:
      showsSlice && plane.setting.length
        ? plane.setting
        : isSlice && namesOf(data, columnsOf(plane)),
    limits:
      showsSlice && plane.limits.map((end) => Number(end.toPrecision(enoughDigits(plane.limits)))),
  };
  return renderCommand(`${stem}.npz`, settings, `${stem}.mp4`);
}

/**
 * For the ends of narrow axes that lie far from zero to stay where they are.
 * @param {number[]} limits
 */
function enoughDigits([left, right, bottom, top]) {
  const far = Math.max(Math.abs(left) / (right - left), Math.abs(bottom) / (top - bottom), 1);
  return Math.min(4 + Math.round(Math.log10(far)), 17);
}
