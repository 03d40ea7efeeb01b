// The large map: the network's answer or one enlarged neuron, with the points, axes and notes.

import { cleared } from "../drawing/canvas.js";
import { MapPainter, curveLimits } from "../drawing/maps.js";
import { Mistakes, drawPoints } from "../drawing/points.js";
import { predict } from "../model/backprop.js";
import { range, ticks } from "../model/numbers.js";
import { isInside, project } from "../model/plane.js";
import { answerText, neuronName } from "../names.js";
import { exact, fixed, say } from "../words.js";
import {
  changeDetector,
  element,
  moveTo,
  part,
  partOf,
  setAttribute,
  setShown,
  setText,
  watchSize,
} from "./dom.js";

/**
 * @import {Dataset} from "../model/dataset.js"
 * @import {Session} from "../model/session.js"
 * @import {Update} from "./dom.js"
 */

/**
 * @param {number[]} limits
 * @param {string[]} names Of the categories, if it has any.
 * @param {number} axis
 * @param {number} count
 */
function tickLabels([low, high], names, axis, count) {
  const every = Math.ceil(names.length / (2 * count));
  const places = names.length
    ? range(names.length).filter((i) => i % every === 0 && i > low && i < high)
    : ticks(low, high, count);
  return places.map((place) => {
    const label = element("span", { title: names[place] ?? "" }, names[place] ?? exact(place));
    const share = (place - low) / (high - low);
    label.style[axis ? "top" : "left"] = `${100 * (axis ? 1 - share : share)}%`;
    if (names.length && !axis) label.style.maxWidth = `${(100 * every) / names.length}%`;
    return label;
  });
}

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

/**
 * The share of points whose place on a slice gets their own answer, in the worst class.
 * @param {Session} session
 */
function agreement({ data, network, measured: { pass } }) {
  const count = data.points.length;
  const onPlane = predict(network, data.encoded(network.inputs, true), count);
  const [low, high] = data.fields.targetRange;
  const agrees = (/** @type {number} */ row) =>
    network.classes
      ? onPlane.winners[row] === pass.winners[row]
      : Math.abs(onPlane.outputs[row] - pass.outputs[row]) <= 0.1 * (high - low);
  const groups = range(network.classes || 1).map((k) =>
    range(count).filter((row) => pass.winners[row] === k),
  );
  return Math.min(
    1,
    ...groups
      .filter(({ length }) => length)
      .map((rows) => rows.filter(agrees).length / rows.length),
  );
}

/** @param {Session} session */
function sliceNote(session) {
  const {
    plane: { description },
    points,
    classes,
  } = session.data;
  if (!description || !points.length) return description && say("plane", { description });
  const share = Math.floor(100 * agreement(session) + 1e-9);
  return say(!classes.length ? "slice_regression" : share < 100 ? "slice_worst" : "slice", {
    description,
    share,
  });
}

/**
 * @param {HTMLElement} root
 * @param {Session} session
 * @returns {Update}
 */
export function mountAnswer(root, session) {
  const [plot, heading, cross, tip, notes, slice, unfaithful] = [
    "plot",
    "answer-title",
    "cross",
    "tip",
    "notes",
    "slice",
    "unfaithful",
  ].map((name) => part(root, name));
  const map = partOf(root, "canvas", "map");
  const dots = partOf(root, "canvas", "points");
  const outlines = partOf(root, "canvas", "mistakes");
  const anyway = partOf(root, "input", "anyway");
  const size = watchSize(plot, () => session.onChange());
  const painter = new MapPainter();
  const mistakes = new Mistakes();
  const [hasNewMap, hasNewPoints, hasNewAxes, hasNewAnswers] = range(4).map(changeDetector);
  anyway.onchange = () => session.show({ showsAnySlice: anyway.checked });

  return ({ theme, field, x, probed }) => {
    const { data, network, config, probe, measured } = session;
    const { plane } = data;
    const { width, height } = size;
    const neuron = session.isEnlarged ? session.selected : null;
    const hidden = neuron && neuron[0] < network.last ? neuron : null;
    // A hidden neuron's curve has a height of its own, on which the points have no place.
    const ownLimits = data.isCurve && hidden ? curveLimits(field, hidden) : null;
    const showsMap = session.showsRegion || Boolean(hidden);
    if (!width) return;
    setText(heading, neuron ? neuronName(session, neuron) : say("answer"));
    if (hasNewMap(field, measured, `${neuron}`, showsMap, theme, width, height)) {
      const context = cleared(map, width, height);
      if (showsMap)
        painter.paint(
          context,
          { x: 0, y: 0, width, height },
          field,
          neuron,
          data,
          theme,
          network.classes > 12 ? 1.2 : 2.2,
          1,
        );
      const above = cleared(outlines, width, height);
      if (network.classes)
        mistakes.draw(above, width, height, data, measured.pass.winners, theme, config.markers);
    }
    if (hasNewPoints(data.points, Boolean(ownLimits), theme, width, height)) {
      const context = cleared(dots, width, height);
      if (!ownLimits) drawPoints(context, width, height, data, theme, config.markers);
      setText(
        notes,
        [...pointNotes(data), ...(session.hasOwnData ? config.notes : [])].join(" "),
      );
    }
    if (hasNewAxes(data, `${ownLimits}`, width)) {
      const bands = [
        plane.categories[0],
        data.isLine ? data.classes.map(({ name }) => name) : plane.categories[1],
      ];
      const limits = [plane.limits.slice(0, 2), ownLimits ?? plane.limits.slice(2)];
      ["across", "up"].forEach((name, axis) => {
        part(root, `${name}-ticks`).replaceChildren(
          ...tickLabels(limits[axis], bands[axis], axis, axis ? height / 50 : width / 55),
        );
        setText(part(root, `${name}-label`), axis && ownLimits ? say("value") : plane.labels[axis]);
      });
      setShown(unfaithful, !plane.isFaithful);
    }
    if (hasNewAnswers(measured)) setText(slice, sliceNote(session));

    const place = project(plane, x)
      .slice(0, data.features.length)
      .map((along, axis) => plane.categories[axis][along] ?? fixed(along, 2));
    const answer = hidden
      ? `${say("value")} ${fixed(probed.values[hidden[0]][hidden[1]], 3)}`
      : answerText(data, probed);
    setText(tip, probe.point && plane.description ? say("this_row", { answer }) : answer);
    setAttribute(
      tip,
      "data-corner",
      `${probe.spot[0] > 0.5 ? "right" : "left"} ${probe.spot[1] > 0.85 ? "bottom" : "top"}`,
    );
    plot.dataset.reading = `(${place.join(", ")}) ${answer}`;
    moveTo(cross, probe.spot);
  };
}
