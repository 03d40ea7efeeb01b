// The loss over time: the present branch, and the others for comparison.

import { range, ticks } from "../model/numbers.js";
import { exact, say, timeText } from "../words.js";
import { stroke } from "./canvas.js";

/**
 * @import {Theme} from "../config.js"
 * @import {Branch, History, Moment} from "../model/history.js"
 */

const LEFT = 44;
const RIGHT = 14;
const TOP = 6;
const BOTTOM = 24;
const FONT = "11px system-ui, sans-serif";
const LONGEST_LINEAR = 2_000;
const DASHES = [[], [8, 3], [2, 3], [8, 3, 2, 3]];

/**
 * How a branch is drawn while another is shown.
 * @param {History} history
 * @param {Branch} branch
 */
export const dashesOf = (history, branch) =>
  DASHES[history.branches.filter((other) => other !== history.branch).indexOf(branch)];

/**
 * Between times and pixels. It ends on a round number, so that it seldom moves.
 * @param {History} history
 * @param {number} width
 */
export function timeAxis({ branches }, width) {
  const latest = Math.max(10, ...branches.map(({ moments }) => moments[moments.length - 1].time));
  const isRecorded = branches[0].moments.some(
    (moment) => moment.isRecorded && moment.time === latest,
  );
  const power = 10 ** Math.floor(Math.log10(latest));
  const end = isRecorded
    ? latest
    : power * ([1, 1.5, 2, 3, 5].find((size) => size * power >= latest) ?? 10);
  const isLog = end > LONGEST_LINEAR;
  const [to, from] = isLog ? [Math.log1p, Math.expm1] : [Number, Number];
  const span = width - LEFT - RIGHT;
  return {
    isLog,
    ticks: isLog
      ? [0, ...range(Math.floor(Math.log10(end))).map((i) => 10 ** (i + 1))]
      : ticks(0, end, span / 70),
    x: (/** @type {number} */ time) => LEFT + (span * to(time)) / to(end),
    time: (/** @type {number} */ x) => from((to(end) * (x - LEFT)) / span),
  };
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {number} width
 * @param {number} height
 * @param {History} history
 * @param {string} loss
 * @param {Theme} theme
 */
export function drawCurves(context, width, height, history, loss, { colors }) {
  const { moments, branches, index, now } = history;
  const axis = timeAxis(history, width);
  const floor = height - BOTTOM;
  const lossesOf = (/** @type {Moment[]} */ some) =>
    some.flatMap(({ scores }) => [scores.train[loss], scores.test[loss]]).filter(Number.isFinite);
  // A branch that blew up runs off the top, unless it is the one that is shown.
  const top =
    1.05 * Math.max(...lossesOf([...moments, ...branches.map((branch) => branch.moments[0])]), 0) ||
    1;
  const y = (/** @type {number} */ value) =>
    Math.max(floor - ((floor - TOP) * value) / top, -height);
  const curve = (/** @type {Moment[]} */ some, /** @type {"train" | "test"} */ part) => {
    const path = new Path2D();
    for (const { time, scores } of some) path.lineTo(axis.x(time), y(scores[part][loss] ?? NaN));
    return path;
  };
  // Setting it makes the browser work out every style.
  if (context.font !== FONT) context.font = FONT;
  context.lineJoin = "round";

  const recorded = moments.filter(({ isRecorded }) => isRecorded).map(({ time }) => axis.x(time));
  if (recorded.length > 1) {
    const right = recorded[recorded.length - 1];
    context.fillStyle = `${colors.neutral}55`;
    context.fillRect(recorded[0], TOP, right - recorded[0], floor - TOP);
    context.fillStyle = colors.muted;
    context.textAlign = "right";
    if (right - recorded[0] > 90) context.fillText(say("recorded"), right - 6, TOP + 13);
  }
  const grid = new Path2D();
  const marks = new Path2D();
  const cursor = new Path2D();
  context.fillStyle = colors.muted;
  context.textAlign = "right";
  for (const value of ticks(0, top, 3)) {
    grid.rect(LEFT, Math.round(y(value)) + 0.5, width - LEFT - RIGHT, 0);
    context.fillText(exact(value), LEFT - 10, y(value) + 4, LEFT - 10);
  }
  context.textAlign = "center";
  for (const time of axis.ticks)
    context.fillText(
      timeText(time),
      Math.min(axis.x(time), width - 3 * timeText(time).length),
      height - 3,
    );
  for (const x of new Set(
    moments.filter(({ change }) => change).map(({ time }) => Math.round(axis.x(time))),
  )) {
    marks.moveTo(x, floor - 7);
    marks.lineTo(x - 4, floor);
    marks.lineTo(x + 4, floor);
  }
  stroke(context, grid, colors.rule, 1);
  context.fill(marks);
  for (const branch of branches)
    if (branch !== history.branch)
      stroke(
        context,
        curve(branch.moments, "train"),
        colors.run,
        1.3,
        dashesOf(history, branch),
      );
  stroke(context, curve(moments, "test"), colors.muted, 1.4, [4, 3]);
  stroke(context, curve(moments.slice(index), "train"), colors.muted, 1.2);
  stroke(context, curve(moments.slice(0, index + 1), "train"), colors.ink, 2);

  cursor.rect(axis.x(now.time) - 0.75, TOP, 1.5, floor - TOP);
  cursor.roundRect(axis.x(now.time) - 8, floor + 2, 16, 7, 3);
  context.fillStyle = colors.ink;
  context.fill(cursor);
}
