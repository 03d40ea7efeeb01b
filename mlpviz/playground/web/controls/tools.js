// The legend, and the tools that probe, add, move and erase on the large map, by pointer or keys.

import { cleared } from "../drawing/canvas.js";
import { markerPath } from "../drawing/points.js";
import { clamp } from "../model/numbers.js";
import { say, short } from "../words.js";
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
  const [plot, tools, legend, hint, spoken, reset] = [
    "plot",
    "tools",
    "legend",
    "tool-hint",
    "spoken",
    "reset-points",
  ].map((name) => part(root, name));
  const value = partOf(root, "input", "new-value");
  let tool = "probe";
  let newClass = 0;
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
    const distances = session.data.spots.map((other) => pixelsBetween(spot, other, box));
    return [...distances.keys()]
      .filter((row) => distances[row] <= reach)
      .sort((a, b) => distances[a] - distances[b]);
  }

  /**
   * Off a slice, a row's own answer may differ from that of its place. And XOR's points are hard to
   * hit.
   * @param {Spot} spot
   */
  function probeAt(spot) {
    const { plane, points } = session.data;
    const [row] = plane.description || points.length <= FEW_POINTS ? rowsNear(spot, SNAP) : [];
    session.show({ probe: { spot, point: points[row] } });
  }

  /** @param {Spot} spot */
  function applyTool(spot) {
    const { data } = session;
    const { points } = data;
    if (tool === "add") {
      const y = data.classes.length ? newClass : value.valueAsNumber;
      if (data.isCurve || Math.abs(y) < 1e50) session.setPoints([...points, data.pointAt(spot, y)]);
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

  plot.addEventListener("pointermove", (event) => probeAt(spotOf(plot, event)));
  plot.addEventListener("pointerup", () => (held = undefined));
  onDrag(plot, (press) => {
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
    const step = KEY_STEP * (event.shiftKey ? 5 : 1);
    if (event.target !== plot || !(arrow || event.key === "Enter" || event.key === " ")) return;
    event.preventDefault();
    if (arrow)
      probeAt([clamp(spot[0] + step * arrow[0], 0, 1), clamp(spot[1] + step * arrow[1], 0, 1)]);
    else if (tool === "move") held = held ? undefined : pointNear(spot);
    if (!arrow || held) applyTool(session.probe.spot);
  };
  plot.onkeyup = () => setText(spoken, plot.dataset.reading ?? "");

  /** @param {string} name */
  function choose(name, k = newClass) {
    [tool, newClass, held] = [name, k, undefined];
    session.onChange();
  }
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
      data: { classes, isCurve, fields },
      config,
    } = session;
    if (classes.length || isCurve) {
      return classes.map(({ label }, k) => {
        const marker = element("canvas", { class: "marker" });
        const context = cleared(marker, 14, 14);
        const entry = session.offers("points")
          ? button(label, () => choose("add", k), {
              "aria-label": say("add_class", { name: label }),
            })
          : element("span", {}, label);
        context.fillStyle = theme.swatches[k].color;
        context.fill(markerPath(config.markers, k, 7, 7, 4.6));
        entry.prepend(marker);
        return entry;
      });
    }
    const bar = element("i", { class: "scale" });
    const [low, high] = fields.targetRange.map(short);
    bar.style.background = `linear-gradient(to right, ${theme.scale})`;
    return [element("span", {}, `${fields.label}: ${low}`, bar, high)];
  }

  const hasNewLegend = changeDetector();
  const hasNewTool = changeDetector();
  return ({ theme }) => {
    const { data } = session;
    const { classes, isCurve, testing, fields } = data;
    if (hasNewLegend(data, theme)) {
      legend.replaceChildren(...legendEntries(theme));
      newClass = Math.min(newClass, Math.max(classes.length - 1, 0));
      value.value = String(Number(fields.targetRange[1].toPrecision(3)));
    }
    setShown(reset, data.points !== data.original && session.offers("points"));
    if (!hasNewTool(tool, newClass, data, theme, testing.length)) return;
    for (const each of buttons) setAttribute(each, "aria-pressed", each.value === tool);
    legend
      .querySelectorAll("button")
      .forEach((each, k) => setAttribute(each, "aria-pressed", tool === "add" && k === newClass));
    setAttribute(plot, "data-tool", tool);
    setShown(part(root, "value-field"), tool === "add" && !classes.length && !isCurve);
    setShown(part(root, "test-key"), testing.length > 0);
    const isOnScale = !classes.length && !isCurve;
    part(root, "test-key").classList.toggle("square", isOnScale);
    plot.classList.toggle("on-scale", isOnScale);
    setShown(part(root, "wrong-key"), classes.length > 0);
    setText(
      hint,
      say(tool === "add" && !classes.length ? "hint_add_value" : `hint_${tool}`, {
        name: classes[newClass]?.label,
      }),
    );
  };
}
