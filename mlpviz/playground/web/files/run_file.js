// A reader's training as a run file, which `mlpviz render` turns into a film. See docs/run-file.md.

import { range } from "../model/numbers.js";
import { npzFile, utf8 } from "./npz.js";
import { codingOf } from "./text_files.js";

/**
 * @import {Moment} from "../model/history.js"
 * @import {Session} from "../model/session.js"
 * @import {NumpyArray} from "./npz.js"
 */

const MOST_FRAMES = 150;

/**
 * A run has one shape and one snapshot for each time, so a change of layers starts another.
 * @param {Moment[]} moments
 */
export function runsIn(moments) {
  /** @type {Moment[][]} */
  const runs = [];
  moments.forEach((moment, i) => {
    if (moment.network.shape !== moments[i - 1]?.network.shape) runs.push([]);
    const run = runs[runs.length - 1];
    if (run.at(-1)?.time === moment.time) run.pop();
    run.push(moment);
  });
  const kept = runs.filter((run, i) => run.length > 1 || i === runs.length - 1);
  return kept.map((run) =>
    run.length > MOST_FRAMES
      ? range(MOST_FRAMES).map((i) => run[Math.round((i * (run.length - 1)) / (MOST_FRAMES - 1))])
      : run,
  );
}

/**
 * @param {number[]} values
 * @param {number[]} shape
 * @returns {NumpyArray}
 */
const doubles = (values, shape = [values.length]) => ({
  shape,
  values: Float64Array.from(values),
  type: "<f8",
});

/**
 * It holds the points as they are now, and every snapshot is scored on those.
 * @param {Session} session
 * @param {Moment[]} moments
 */
export function runFile({ data, settings, unit, history }, moments) {
  const [first, last] = [moments[0], moments[moments.length - 1]];
  const changes = history.moments.filter(
    (own) => own.change && own.time > first.time && (own.time < last.time || own === last),
  );
  const { fields, features, classes } = data;
  const networks = moments.map(({ network }) => network.plain());
  const { sizes, inputs, starts } = networks[0];
  const count = networks.length;
  const times = doubles(moments.map(({ time }) => time));
  const scores = moments.map(({ network }) => data.measure(network).scores);
  /** @type {Record<string, NumpyArray>} */
  const arrays = {
    epochs: times,
    metric_epochs: times,
    input_center: doubles(
      networks.flatMap((each) => each.inputs.center),
      [count, sizes[0]],
    ),
    input_scale: doubles(
      networks.flatMap((each) => each.inputs.scale),
      [count, sizes[0]],
    ),
  };
  starts.forEach((start, layer) => {
    const [from, to] = sizes.slice(layer);
    const middle = start + from * to;
    arrays[`weights_${layer + 1}`] = doubles(
      networks.flatMap(({ parameters }) => [...parameters.subarray(start, middle)]),
      [count, from, to],
    );
    arrays[`biases_${layer + 1}`] = doubles(
      networks.flatMap(({ parameters }) => [...parameters.subarray(middle, middle + to)]),
      [count, to],
    );
  });
  for (const [prefix, part, rows] of /** @type {const} */ ([
    ["", "train", data.training],
    ["test_", "test", data.testing],
  ])) {
    if (!rows.length) continue;
    const cells = rows.flatMap((row) => data.points[row].x);
    const y = rows.map((row) => data.y[row]);
    const shape = [rows.length, features.length];
    arrays[`${prefix}X`] = doubles(
      cells.map((value, i) => value ?? features[i % features.length].fill),
      shape,
    );
    arrays[`${prefix}filled`] = {
      shape,
      values: Uint8Array.from(cells, (value) => Number(value === null)),
      type: "|b1",
    };
    arrays[`${prefix}y`] = classes.length
      ? { shape: [y.length], values: Int32Array.from(y), type: "<i4" }
      : doubles(y);
    arrays[`metric_${prefix}loss`] = doubles(scores.map((each) => each[part][settings.loss]));
    arrays[`metric_${prefix}${classes.length ? "accuracy" : "r2"}`] = doubles(
      scores.map((each) => each[part].score),
    );
  }
  const header = utf8(
    JSON.stringify({
      format: "mlpviz-run",
      version: 3,
      data: {
        name: fields.name,
        rows: data.training.length,
        test_rows: data.testing.length,
        feature_names: features.map(({ name }) => name),
        label_name: fields.label,
        classes: classes.map(({ value }) => value),
        class_names: classes.map(({ name }) => name),
        categories: features.map(({ categories }) => categories),
        formats: fields.formats,
        has_gaps: data.points.some(({ x }) => x.includes(null)),
        image_shape: fields.imageShape,
        equal_scale: fields.equalScale,
      },
      activations: networks.map(({ activations }) => activations),
      networks: { sizes, inputs: inputs.terms, features: codingOf(data) },
      // The other settings may have changed on the way, so the file claims none.
      settings: {
        loss: settings.loss,
        unit,
        changed_at: [...new Set(changes.map(({ time }) => time))],
        scaled_targets: moments[0].network.target.scale !== 1,
      },
      stopped: "",
      estimate: null,
      sample_rows: 0,
      logged: [],
      mismatch: "",
    }),
  );
  return npzFile({ ...arrays, header: { shape: [header.length], values: header, type: "|u1" } });
}
