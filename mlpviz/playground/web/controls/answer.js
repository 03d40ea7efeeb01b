// The large picture, with its axes and notes: a map of the answer or of one neuron, with the points
// on it, or else each row's prediction.

import { cleared } from "../drawing/canvas.js";
import { MapPainter, curveLimits } from "../drawing/maps.js";
import { Mistakes, drawPoints } from "../drawing/points.js";
import { drawChances, drawEstimates, labelShare, targetLimits } from "../drawing/predictions.js";
import { lanesOf } from "../model/lanes.js";
import { range } from "../model/numbers.js";
import { isInside, project } from "../model/plane.js";
import { answerText, neuronName } from "../names.js";
import { fixed, say } from "../words.js";
import { showAxes } from "./axes.js";
import { changeDetector, moveTo, part, partOf, setAttribute, setText, watchSize } from "./dom.js";

/**
 * @import {Dataset} from "../model/dataset.js"
 * @import {Lanes} from "../model/lanes.js"
 * @import {Spot} from "../model/plane.js"
 * @import {Session} from "../model/session.js"
 * @import {Frame, Update} from "./dom.js"
 */

/**
 * All that the map leaves out or changes.
 * @param {Dataset} data
 */
function pointNotes({ points, spots, plane, classes, isLine, fields }) {
  const placed = spots.filter((spot) => spot.every(Number.isFinite));
  const [low, high] = fields.targetRange;
  const counts = {
    outside: placed.filter((spot) => !isInside(spot)).length,
    filled: points.filter(({ x }) => x.includes(null)).length,
    unplaced: spots.length - placed.length,
    hidden_points: placed.length - new Set(placed.map(String)).size,
    beyond_scale:
      classes.length || isLine ? 0 : points.filter(({ y }) => y < low || y > high).length,
    spread: Number(plane.categories.flat().length > 0 || (isLine && classes.length > 0)),
  };
  return Object.entries(counts)
    .filter(([, n]) => n)
    .map(([key, n]) => say(key, { n }));
}

/** @param {Dataset} data */
function sliceNote({ plane: { description }, points, classes, agreement, showsSlice }) {
  if (!description || !points.length) return description && say("plane", { description });
  const share = Math.floor(100 * agreement + 1e-9);
  const key = !classes.length ? "agrees_regression" : share < 100 ? "agrees_worst" : "agrees";
  return say(showsSlice ? "slice" : "no_slice", { description, agrees: say(key, { share }) });
}

/**
 * @param {HTMLElement} root
 * @param {Session} session
 * @returns {Update}
 */
export function mountAnswer(root, session) {
  const [plot, heading, cross, tip, notes, slice] = [
    "plot",
    "answer-title",
    "cross",
    "tip",
    "notes",
    "slice",
  ].map((name) => part(root, name));
  const [map, dots, outlines] = ["map", "points", "mistakes"].map((name) =>
    partOf(root, "canvas", name),
  );
  const size = watchSize(plot, () => session.onChange());
  const painter = new MapPainter();
  const mistakes = new Mistakes();
  const [hasNewMap, hasNewPoints, hasNewAxes, hasNewAnswers] = range(4).map(changeDetector);
  const runNotes = () => (session.hasOwnData ? session.config.notes : []);
  const enlarged = () => (session.isEnlarged && session.data.showsSlice ? session.selected : null);
  /** @type {Lanes} */
  let lanes;
  /** @type {Spot[]} */
  let spots = [];

  /** @param {Frame} frame */
  function showPredictions({ theme }) {
    const { data, measured } = session;
    const { classes, points, fields } = data;
    const box = { x: 0, y: 0, ...size };
    if (hasNewPoints(points, data, "rows", size.width, size.height)) {
      [dots, outlines].forEach((canvas) => cleared(canvas, size.width, size.height));
      const n = points.filter(({ x }) => x.includes(null)).length;
      setText(slice, say(classes.length ? "dots" : "dots_regression", { n: points.length }));
      setText(notes, [n ? say("filled", { n }) : "", ...runNotes()].join(" "));
      hasNewAxes(null);
      hasNewAnswers(null);
      if (classes.length) {
        const share = labelShare((lanes = lanesOf(data)), size.width);
        const label =
          classes.length > 2
            ? say("chance_of_truth")
            : say("chance_of", { name: classes[1].label });
        showAxes(
          root,
          [{ label, limits: [(-100 * share) / (1 - share), 100], percents: [0, 50, 100] }],
          size,
        );
      } else {
        const labels = [fields.label, say("predicted", { name: fields.label })];
        showAxes(
          root,
          labels.map((label) => ({ label, limits: targetLimits(data) })),
          size,
        );
      }
    }
    if (!hasNewMap(measured, "rows", theme, size.width, size.height)) return;
    const context = cleared(map, size.width, size.height);
    spots = classes.length
      ? drawChances(context, box, data, lanes, measured.pass, theme)
      : drawEstimates(context, box, data, measured.pass, theme);
  }

  /** @param {Frame} frame */
  function showMap({ theme, field: sampled }) {
    const { data, network, config, measured } = session;
    const { plane } = data;
    const { width, height } = size;
    const field = data.showsSlice ? sampled() : null;
    const neuron = enlarged();
    // A hidden neuron's curve has a height of its own, on which the points have no place.
    const ownLimits =
      field && data.isCurve && neuron && neuron[0] < network.last
        ? curveLimits(field, neuron)
        : null;
    spots = data.spots;
    if (hasNewMap(field, measured, `${neuron}`, theme, width, height)) {
      const box = { x: 0, y: 0, width, height };
      const context = cleared(map, width, height);
      const lineWidth = network.classes > 12 ? 1.2 : 2.2;
      if (field) painter.paint(context, box, field, neuron, data, theme, lineWidth, 1);
      const above = cleared(outlines, width, height);
      if (network.classes)
        mistakes.draw(above, width, height, data, measured.pass.winners, theme, config.markers);
    }
    if (hasNewPoints(spots, Boolean(ownLimits), theme, width, height)) {
      const context = cleared(dots, width, height);
      if (!ownLimits) drawPoints(context, width, height, data, theme, config.markers);
      setText(notes, [...pointNotes(data), ...runNotes()].join(" "));
    }
    if (hasNewAxes(plane, `${ownLimits}`, width)) {
      const across = {
        label: plane.labels[0],
        limits: plane.limits.slice(0, 2),
        names: plane.categories[0],
      };
      const names = data.isLine ? data.classes.map(({ name }) => name) : plane.categories[1];
      const up = ownLimits
        ? { label: say("value"), limits: ownLimits }
        : { label: plane.labels[1], limits: plane.limits.slice(2), names };
      showAxes(root, [across, up], size);
    }
    if (hasNewAnswers(measured, plane, data.showsSlice)) setText(slice, sliceNote(data));
  }

  return (frame) => {
    const { data, network, probe } = session;
    const { plane, showsRows, showsSlice } = data;
    const { point, x, probed } = frame;
    if (!size.width) return;
    const neuron = enlarged();
    setText(heading, neuron ? neuronName(session, neuron) : say("answer"));
    (showsRows ? showPredictions : showMap)(frame);
    frame.spots = spots;

    // Without a slice, only a row has an answer. The tools that edit still act where they point.
    const isOnRow = showsRows || (!showsSlice && plot.dataset.tool === "probe");
    const row = isOnRow && point ? Math.max(data.points.indexOf(point), 0) : -1;
    const spot = spots[row] ?? probe.spot;
    const place = project(plane, x)
      .slice(0, data.features.length)
      .map((along, axis) => plane.categories[axis][along] ?? fixed(along, 2));
    const answer =
      neuron && neuron[0] < network.last
        ? `${say("value")} ${fixed(probed.values[neuron[0]][neuron[1]], 3)}`
        : answerText(data, probed);
    const isOwnAnswer = showsRows || (point && plane.description);
    setText(tip, isOwnAnswer ? say("this_row", { answer }) : answer);
    setAttribute(
      tip,
      "data-corner",
      `${spot[0] > 0.5 ? "right" : "left"} ${spot[1] > 0.85 ? "bottom" : "top"}`,
    );
    plot.dataset.reading = showsRows ? `${tip.textContent}` : `(${place.join(", ")}) ${answer}`;
    moveTo(cross, spot);
  };
}
