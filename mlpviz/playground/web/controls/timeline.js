// The scores, and the loss curve along which a reader rewinds.

import { cleared } from "../drawing/canvas.js";
import { dashesOf, drawCurves, timeAxis } from "../drawing/curves.js";
import { nearestMoment } from "../model/history.js";
import { percent, say, short, timeText } from "../words.js";
import {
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
  watchSize,
} from "./dom.js";

/**
 * @import {Branch} from "../model/history.js"
 * @import {Session} from "../model/session.js"
 * @import {Update} from "./dom.js"
 */

/**
 * Fractions that come and go would shake the text.
 * @param {number} time
 */
const shownTime = (time) => (time < 10 ? time : Math.floor(time));

/**
 * Measured on the points as they are now.
 * @param {Session} session
 */
function scoreFields({ unit, time, isTraining, data, settings, measured: { scores } }) {
  const kind = data.classes.length ? "accuracy" : "r2";
  const text = (/** @type {number} */ score) =>
    kind === "r2" ? short(score < 1 ? Math.min(score, 0.999) : score) : percent(score);
  const loss =
    settings.loss === "mistakes"
      ? "error_rate"
      : settings.class_weight === "balanced"
        ? "unweighted_loss"
        : "loss";
  return [
    `${unit} ${timeText(isTraining ? shownTime(time) : time)}`,
    data.training.length ? say(loss, { value: short(scores.train[settings.loss]) }) : "",
    data.training.length
      ? say(kind === "accuracy" && data.testing.length ? "train_score" : kind, {
          value: text(scores.train.score),
        })
      : "",
    data.testing.length ? say("test_score", { value: text(scores.test.score) }) : "",
  ];
}

/**
 * @param {HTMLElement} root
 * @param {Session} session
 * @returns {Update}
 */
export function mountTimeline(root, session) {
  const chart = part(root, "chart");
  const canvas = partOf(root, "canvas", "curves");
  const slider = partOf(root, "input", "time");
  const [scores, branches, testKey, changeKey, logKey, spoken] = [
    "scores",
    "branches",
    "test-curve",
    "change-key",
    "log-key",
    "spoken",
  ].map((name) => part(root, name));
  const size = watchSize(chart, () => session.onChange());
  const seekAt = (/** @type {PointerEvent} */ event) => {
    const { history } = session;
    session.seek(
      nearestMoment(
        history.moments,
        timeAxis(history, size.width).time(spotOf(chart, event)[0] * size.width),
      ),
    );
  };
  onDrag(chart, (press) => {
    seekAt(press);
    return seekAt;
  });
  chart.onclick = () => slider.focus({ preventScroll: true });
  slider.oninput = () => session.seek(slider.valueAsNumber);

  /** @param {Branch} branch */
  function branchButton(branch) {
    const { history } = session;
    const made = button("", () => {
      session.seek(Infinity, branch);
      slider.focus({ preventScroll: true });
    });
    const key = element("canvas", { class: "key" });
    const context = cleared(key, 24, 4);
    made.append(key, element("span"));
    made.title = say("branch_hint");
    context.strokeStyle = getComputedStyle(root).getPropertyValue("--run");
    context.lineWidth = 2;
    context.setLineDash(dashesOf(history, branch));
    context.strokeRect(0, 2, 24, 0);
    return made;
  }

  const hasNewBranches = changeDetector();
  const hasNewCurve = changeDetector();
  const hasNewSummary = changeDetector();
  return ({ theme, isResting }) => {
    const {
      history,
      settings: { loss },
      time,
      unit,
      data,
    } = session;
    const fields = scoreFields(session);
    const summary = fields.filter(Boolean).join(", ");
    const others = history.branches.filter((branch) => branch !== history.branch);
    fields.forEach((field, i) => setText(scores.children[i], field));
    if (isResting && hasNewSummary(summary)) setText(spoken, summary);
    if (hasNewBranches(history.branch, history.branches, theme))
      branches.replaceChildren(...others.map(branchButton));
    if (
      !hasNewCurve(history.now, history.branch, loss, theme, size.width, size.height) ||
      !size.width
    )
      return;

    others.forEach(({ number, moments }, i) => {
      const moment = moments[nearestMoment(moments, time)];
      const values = {
        number,
        value: short(moment.scores.train[loss]),
        unit,
        time: shownTime(moment.time),
        rate: String(moment.lr),
      };
      setText(
        branches.children[i].children[1],
        say(moment.lr ? "branch_with_rate" : "branch", values),
      );
    });
    setAttribute(slider, "max", history.moments.length - 1);
    setAttribute(slider, "aria-valuetext", summary);
    slider.valueAsNumber = history.index;
    setShown(testKey, data.testing.length > 0);
    setShown(
      changeKey,
      history.moments.some(({ change }) => change),
    );
    setShown(logKey, timeAxis(history, size.width).isLog);
    drawCurves(
      cleared(canvas, size.width, size.height),
      size.width,
      size.height,
      history,
      loss,
      theme,
    );
  };
}
