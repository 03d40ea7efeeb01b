// The loss over time: the present run, and a few others for comparison.

import { range, ticks } from "../model/numbers.js";
import { rounded, say, timeText, wholeTime } from "../words.js";
import { FONT, stroke } from "./canvas.js";

/**
 * @import {Theme} from "../config.js"
 * @import {Branch, History, Moment} from "../model/history.js"
 */

const LEFT = 56;
const RIGHT = 14;
const TOP = 6;
const BOTTOM = 24;
const LONGEST_LINEAR = 2_000;
const LATEST_SHARE = 0.55; // The least share of the width for the reader's latest training.
const MOST_POWERS = 6; // Of ten, on the axis of the loss.
const DASHES = [[], [8, 3], [2, 3], [8, 3, 2, 3]];

/**
 * The runs other than the present one, from the latest.
 * @param {History} history
 */
export const otherRuns = ({ branches, branch }) =>
  branches.filter((other) => other !== branch).reverse();

/**
 * How another run is drawn. Only the latest few are.
 * @param {number} place Its position in `otherRuns`.
 * @returns {number[] | undefined}
 */
export const dashesOf = (place) => DASHES[place];

/** @param {number} time */
function roundedUp(time) {
  const power = 10 ** Math.floor(Math.log10(Math.max(time, 10)));
  return power * ([1, 1.5, 2, 3, 5].find((size) => size * power >= time) ?? 10);
}

/**
 * Between times and pixels. It ends on a round number, so that it seldom moves. If the training
 * since the recorded run or the last change would be narrow, what came before `split` is squeezed.
 * @param {History} history
 * @param {number} width
 */
export function timeAxis({ moments }, width) {
  const last = moments[moments.length - 1];
  const marks = moments.filter(
    ({ isRecorded, change }) => isRecorded || (change && change !== "points"),
  );
  const isRecorded = moments.some((moment) => moment.isRecorded && moment.time === last.time);
  const latest = marks.filter(({ time }) => time < last.time).at(-1)?.time ?? 0;
  const own = roundedUp(last.time - latest);
  const split = !isRecorded && own < LATEST_SHARE * (latest + own) ? latest : 0;
  const end = isRecorded ? last.time || 10 : split ? split + own : roundedUp(last.time);
  const span = width - LEFT - RIGHT;
  const [first, firstSpan] = split ? [split, (1 - LATEST_SHARE) * span] : [end, span];
  const isLog = first > LONGEST_LINEAR;
  const [to, from] = isLog ? [Math.log1p, Math.expm1] : [Number, Number];
  const middle = LEFT + firstSpan;
  const pace = (span - firstSpan) / (end - first);
  const early = isLog
    ? [0, ...range(Math.floor(Math.log10(first))).map((i) => 10 ** (i + 1))]
    : ticks(0, first, firstSpan / 70);
  return {
    isLog,
    split,
    // The first of these wins where two would touch.
    ticks: split
      ? [wholeTime(split), ...ticks(split, end, (span - firstSpan) / 70), ...early]
      : early,
    x: (/** @type {number} */ time) =>
      split && time > split
        ? middle + pace * (time - split)
        : LEFT + (firstSpan * to(time)) / to(first),
    time: (/** @type {number} */ x) =>
      split && x > middle
        ? split + (x - middle) / pace
        : from((to(first) * (x - LEFT)) / firstSpan),
  };
}

/**
 * A log scale shows a small loss as it goes on falling. A share of mistakes may be 0, so it has none.
 * @param {number[]} losses
 * @param {boolean} isLog
 * @param {number} height
 */
function lossAxis(losses, isLog, height) {
  const top = 1.1 * Math.max(...losses, 0) || 1;
  if (!isLog)
    return { ticks: ticks(0, top, 3), share: (/** @type {number} */ value) => value / top };
  const highest = Math.log10(top);
  const least = Math.log10(Math.min(...losses, top / 4));
  const lowest = Math.max(Math.floor(2 * least) / 2, highest - MOST_POWERS);
  const powers = range(MOST_POWERS + 2).map((i) => Math.floor(highest) - i);
  const every = Math.ceil((16 * (highest - lowest)) / height);
  const leads = height / (highest - lowest) > 45 ? [5, 2, 1] : [1];
  return {
    ticks: powers
      .filter((power) => power % every === 0)
      .flatMap((power) => leads.map((lead) => lead * 10 ** power))
      .filter((value) => value <= top && Math.log10(value) >= lowest - 1e-9),
    share: (/** @type {number} */ value) =>
      Math.max((Math.log10(value) - lowest) / (highest - lowest), 0),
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
  const { moments, index, now } = history;
  const axis = timeAxis(history, width);
  const [floor, right] = [height - BOTTOM, width - RIGHT];
  const others = otherRuns(history).slice(0, DASHES.length);
  const losses = moments.flatMap(({ scores }) => [scores.train[loss], scores.test[loss]]);
  // Another run that blew up runs off the top. One that did better stays in sight.
  const shown = others.flatMap((other) =>
    other.moments.filter(({ time }) => axis.x(time) <= right),
  );
  const best = Math.min(...shown.map(({ scores }) => scores.train[loss]).filter(Number.isFinite));
  const known = losses.filter(Number.isFinite);
  const upright = lossAxis(
    best < Math.max(...known) ? [...known, best] : known,
    loss !== "mistakes",
    floor - TOP,
  );
  const y = (/** @type {number} */ value) =>
    Math.max(floor - (floor - TOP) * upright.share(value), -height);
  const curve = (/** @type {Moment[]} */ some, /** @type {"train" | "test"} */ part) => {
    const path = new Path2D();
    for (const { time, scores } of some) path.lineTo(axis.x(time), y(scores[part][loss] ?? NaN));
    return path;
  };
  // Setting it makes the browser work out every style.
  if (context.font !== FONT) context.font = FONT;
  context.lineJoin = "round";

  const grid = new Path2D();
  const marks = new Path2D();
  const cursor = new Path2D();
  context.fillStyle = colors.muted;
  context.textAlign = "right";
  for (const value of upright.ticks) {
    grid.rect(LEFT, Math.round(y(value)) + 0.5, right - LEFT, 0);
    context.fillText(rounded(value, 2), LEFT - 10, y(value) + 4, LEFT - 10);
  }
  context.textAlign = "center";
  /** @type {number[][]} */
  const taken = [];
  for (const time of axis.ticks) {
    const half = 3.5 * timeText(time).length;
    const x = Math.min(axis.x(time), width - half);
    if (taken.some(([other, reach]) => Math.abs(x - other) < half + reach + 8)) continue;
    taken.push([x, half]);
    context.fillText(timeText(time), x, height - 3);
  }
  for (const x of new Set(
    moments.filter(({ change }) => change).map(({ time }) => Math.round(axis.x(time))),
  )) {
    marks.moveTo(x, floor - 7);
    marks.lineTo(x - 4, floor);
    marks.lineTo(x + 4, floor);
  }
  stroke(context, grid, colors.rule, 1);
  const recorded = moments.filter(({ isRecorded }) => isRecorded);
  if (recorded.length > 1) {
    const last = recorded[recorded.length - 1];
    const [start, edge] = [axis.x(recorded[0].time), axis.x(last.time)];
    // A name ends where its curve does, in the half that is free there. The grid stops behind it.
    const name = (
      /** @type {string} */ text,
      /** @type {number} */ end,
      /** @type {Moment} */ { scores },
    ) => {
      const level = y(scores.train[loss]) > (TOP + floor) / 2 ? TOP + 13 : floor - 10;
      const reach = context.measureText(text).width / 2 + 3;
      context.clearRect(end - 4 - 2 * reach, level - 11, 2 * reach, 15);
      context.fillText(text, end - 4 - reach, level);
    };
    if (edge - start > 110) name(say("recorded"), edge, last);
    if (right - edge > 180) name(say("own_training"), right, moments[moments.length - 1]);
    context.save();
    context.globalCompositeOperation = "destination-over";
    context.fillStyle = `${colors.neutral}55`;
    context.fillRect(start, TOP, edge - start, floor - TOP);
    context.restore();
  }
  if (axis.split)
    stroke(context, new Path2D(`M${axis.x(axis.split)} ${TOP}V${floor}`), colors.muted, 1, [2, 2]);
  context.fill(marks);
  others.forEach((other, place) =>
    stroke(context, curve(other.moments, "train"), colors.run, 1.3, DASHES[place]),
  );
  context.clearRect(right, 0, RIGHT, floor + 1);
  stroke(context, curve(moments, "test"), colors.muted, 1.4, [4, 3]);
  stroke(context, curve(moments.slice(index), "train"), colors.muted, 1.2);
  stroke(context, curve(moments.slice(0, index + 1), "train"), colors.ink, 2);

  cursor.rect(axis.x(now.time) - 0.75, TOP, 1.5, floor - TOP);
  cursor.roundRect(axis.x(now.time) - 8, floor + 2, 16, 7, 3);
  context.fillStyle = colors.ink;
  context.fill(cursor);
}
