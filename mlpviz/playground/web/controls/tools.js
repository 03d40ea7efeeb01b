// The legend, and the tools that probe, add, move and erase on the large map, by pointer or keys.

import { cleared } from "../drawing/canvas.js";
import { markerPath } from "../drawing/points.js";
import { clamp } from "../model/numbers.js";
import { targetText } from "../names.js";
import { say } from "../words.js";
import {
  arrowOf,
  button,
  changeDetector,
  element,
  onDrag,
  part,
  partOf,
  setAttribute,
  setShown,
  setText,
  spotOf,
} from "./dom.js";
import { readField } from "./number_field.js";

/**
 * @import {Theme} from "../config.js"
 * @import {Point} from "../model/dataset.js"
 * @import {Spot} from "../model/plane.js"
 * @import {Session} from "../model/session.js"
 * @import {Update} from "./dom.js"
 */

const REACH = 14; // In pixels: how near a point must be to be taken.
const SNAP = 7;
const FEW_POINTS = 50;
const KEY_STEP = 0.02;

/**
 * @param {HTMLElement} root
 * @param {Session} session
 * @returns {Update}
 */
export function mountTools(root, session) {
  const [plot, tools, legend, hint, spoken, reset, addClass] = [
    "plot",
    "tools",
    "legend",
    "tool-hint",
    "spoken",
    "reset-points",
    "add-class",
  ].map((name) => part(root, name));
  const value = partOf(root, "input", "new-value");
  let tool = "probe";
  let newClass = 0;
  /** @type {Spot[]} */
  let spots = [];
  /**
   * The point that is being moved.
   * @type {Point | undefined}
   */
  let held;

  /**
   * @param {Spot} first
   * @param {Spot} second
   */
  const pixelsBetween = (first, second, { width, height } = plot.getBoundingClientRect()) =>
    Math.hypot((first[0] - second[0]) * width, (first[1] - second[1]) * height);

  /**
   * The nearest first.
   * @param {Spot} spot
   * @param {number} reach
   */
  function rowsNear(spot, reach) {
    const box = plot.getBoundingClientRect();
    const distances = (session.data.showsRows ? spots : session.data.spots).map((other) =>
      pixelsBetween(spot, other, box),
    );
    return [...distances.keys()]
      .filter((row) => distances[row] <= reach)
      .sort((a, b) => distances[a] - distances[b]);
  }

  /**
   * Off a slice, a row's own answer may differ from that of its place. And XOR's points are hard to
   * hit.
   * @param {Spot} spot
   */
  function probeAt(spot, isHeld = false) {
    const { plane, points, showsSlice } = session.data;
    const snaps = plane.description || points.length <= FEW_POINTS;
    const [row] = snaps || !showsSlice ? rowsNear(spot, showsSlice ? SNAP : Infinity) : [];
    session.show({ probe: { spot, point: points[row], isHeld } });
  }

  /**
   * The cross stays at a spot while the pointer goes elsewhere. A second press there lets it go.
   * @param {Spot} spot
   */
  function toggleHold(spot) {
    const { isHeld, spot: before } = session.probe;
    probeAt(spot, !isHeld || pixelsBetween(spot, before) > REACH);
  }

  /**
   * @param {number[]} arrow
   * @param {number} pace
   */
  function moveProbe([across, down], pace) {
    const { spot, point, isHeld } = session.probe;
    const { points, showsRows } = session.data;
    const step = KEY_STEP * pace;
    if (!showsRows)
      return probeAt(
        [clamp(spot[0] + step * across, 0, 1), clamp(spot[1] + step * down, 0, 1)],
        isHeld,
      );
    const row =
      Math.max(
        points.findIndex((own) => own === point),
        0,
      ) +
      pace * (across + down);
    session.show({ probe: { spot, point: points[clamp(row, 0, points.length - 1)], isHeld } });
  }

  /** @param {Spot} spot */
  function applyTool(spot) {
    const { data } = session;
    const { points } = data;
    if (tool === "add") {
      const y = data.classes.length ? newClass : readField(value, Infinity).value;
      if (data.isCurve || !Number.isNaN(y)) session.setPoints([...points, data.pointAt(spot, y)]);
      else value.reportValidity();
    } else if (tool === "erase") {
      const gone = new Set(rowsNear(spot, REACH));
      if (gone.size) session.setPoints(points.filter((_, row) => !gone.has(row)));
    } else if (held && points.includes(held)) {
      const before = held;
      const after = (held = data.moved(held, spot));
      session.setPoints(points.map((point) => (point === before ? after : point)));
    }
  }

  /** @param {Spot} spot */
  const pointNear = (spot) =>
    tool === "move" ? session.data.points[rowsNear(spot, 2 * REACH)[0]] : undefined;

  plot.addEventListener(
    "pointermove",
    (event) => session.probe.isHeld || probeAt(spotOf(plot, event)),
  );
  plot.onclick = (event) => {
    const isOnHandle = event.composedPath().includes(part(root, "handles"));
    if (tool === "probe" && !isOnHandle) toggleHold(spotOf(plot, event));
  };
  plot.addEventListener("pointerup", () => (held = undefined));
  onDrag(plot, (press) => {
    if (tool === "probe") return;
    let latest = spotOf(plot, press);
    probeAt(latest);
    if (tool === "move") held = pointNear(latest);
    else applyTool(latest);
    return (move) => {
      const spot = spotOf(plot, move);
      if (tool !== "add" || pixelsBetween(spot, latest) > REACH) applyTool((latest = spot));
    };
  });
  plot.onkeydown = (event) => {
    const arrow = arrowOf(event);
    const { spot } = session.probe;
    const isPress =
      (event.key === "Enter" || event.key === " ") && !event.shiftKey && !event.ctrlKey;
    if (event.target !== plot || !(arrow || isPress)) return;
    event.preventDefault();
    if (arrow) moveProbe(arrow, event.shiftKey ? 5 : 1);
    else if (tool === "probe")
      session.show({ probe: { ...session.probe, isHeld: !session.probe.isHeld } });
    else if (tool === "move") held = held ? undefined : pointNear(spot);
    if (!arrow || held) applyTool(session.probe.spot);
  };
  plot.onkeyup = () => setText(spoken, plot.dataset.reading ?? "");

  /** @param {string} name */
  function choose(name, k = newClass) {
    [tool, newClass, held] = [name, k, undefined];
    session.show({ probe: { ...session.probe, isHeld: false } });
  }
  addClass.onclick = () => {
    session.addClass();
    choose("add", session.data.classes.length - 1);
    plot.focus({ preventScroll: true });
  };
  reset.onclick = () => {
    session.setPoints(session.data.original);
    plot.focus({ preventScroll: true });
  };
  const buttons = [...tools.querySelectorAll("button")];
  for (const each of buttons) each.onclick = () => choose(each.value);

  /**
   * Where points can be added, each class in the legend is the button that adds it.
   * @param {Theme} theme
   */
  function legendEntries(theme) {
    const {
      data: { classes, isCurve, fields, showsRows },
      config,
    } = session;
    if (classes.length || isCurve || showsRows) {
      return classes.map(({ label }, k) => {
        const marker = element("canvas", { class: "marker" });
        const context = cleared(marker, 14, 14);
        const entry =
          session.offers("points") && !showsRows
            ? button(label, () => choose("add", k), {
                "aria-label": say("add_class", { name: label }),
              })
            : element("span", {}, label);
        context.fillStyle = theme.swatches[k].color;
        context.fill(markerPath(config.markers, showsRows ? 0 : k, 7, 7, 4.6));
        entry.prepend(marker);
        return entry;
      });
    }
    const bar = element("i", { class: "scale" });
    const [low, high] = fields.targetRange.map((end) => targetText(session.data, end));
    bar.style.background = `linear-gradient(to right, ${theme.scale})`;
    return [element("span", {}, `${fields.label}: ${low}`, bar, high)];
  }

  const hasNewLegend = changeDetector();
  const hasNewTool = changeDetector();
  return (frame) => {
    const { data, probe } = session;
    const { classes, isCurve, testing, fields, showsRows } = data;
    const { theme } = frame;
    const canChange = session.offers("points") && !showsRows;
    spots = frame.spots;
    if (showsRows) tool = "probe";
    if (hasNewLegend(data, theme, showsRows)) {
      setShown(tools, canChange);
      setShown(addClass, canChange && classes.length > 0 && classes.length < theme.swatches.length);
      legend.replaceChildren(...legendEntries(theme));
      newClass = Math.min(newClass, Math.max(classes.length - 1, 0));
      value.value = String(Number(fields.targetRange[1].toPrecision(3)));
    }
    setShown(reset, data.points !== data.original && session.offers("points"));
    if (!hasNewTool(tool, newClass, data, theme, testing.length, showsRows, probe.isHeld)) return;
    plot.classList.toggle("held", Boolean(probe.isHeld));
    for (const each of buttons) setAttribute(each, "aria-pressed", each.value === tool);
    legend
      .querySelectorAll("button")
      .forEach((each, k) => setAttribute(each, "aria-pressed", tool === "add" && k === newClass));
    setAttribute(plot, "data-tool", tool);
    setShown(part(root, "value-field"), tool === "add" && !classes.length && !isCurve);
    setShown(part(root, "test-key"), testing.length > 0);
    const isOnScale = !classes.length && !isCurve && !showsRows;
    part(root, "test-key").classList.toggle("square", isOnScale);
    plot.classList.toggle("on-scale", isOnScale);
    setShown(part(root, "wrong-key"), classes.length > (showsRows ? 2 : 0));
    const state = probe.isHeld
      ? "held"
      : showsRows
        ? "rows"
        : tool === "add" && !classes.length
          ? "add_value"
          : tool;
    setText(hint, say(`hint_${state}`, { name: classes[newClass]?.label }));
  };
}
