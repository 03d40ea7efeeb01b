// Start each playground on the page, and share each frame between training and drawing.

import { fitFrame, visibleHeight } from "../../export/web/host.js";
import { readConfig } from "./config.js";
import { mountAnswer } from "./controls/answer.js";
import { changeDetector, part, watchSize } from "./controls/dom.js";
import { mountGuide } from "./controls/guide.js";
import { mountImporter } from "./controls/importer.js";
import { mountInspector } from "./controls/inspector.js";
import { keepWork } from "./controls/keeping.js";
import { listenToKeys } from "./controls/keys.js";
import { mountLineHandles } from "./controls/line_handles.js";
import { mountNetworkPanel } from "./controls/network_panel.js";
import { mountSharing } from "./controls/sharing.js";
import { mountTerms } from "./controls/terms.js";
import { mountTimeline } from "./controls/timeline.js";
import { mountToolbar } from "./controls/toolbar.js";
import { mountTools } from "./controls/tools.js";
import { mountViewChoice } from "./controls/view_choice.js";
import { FieldSampler } from "./drawing/field.js";
import { predict } from "./model/backprop.js";
import { encode } from "./model/inputs.js";
import { clamp } from "./model/numbers.js";
import { lift, placeAt } from "./model/plane.js";
import { Session } from "./model/session.js";
import { judgeSlice } from "./model/slice.js";
import { setWording } from "./words.js";

/** @import {Config} from "./config.js" */

// In milliseconds. Training gets as long as the rest of the last frame took, within these ends, so
// that controls answer.
const LEAST_TRAINING = 8;
const MOST_TRAINING = 30;
const SEARCHING = 12; // For trying remedies on copies of the network.
const REST = 150; // After this long without change, the maps are drawn finer.
// In pixels.
const WIDE = { width: 860, height: 480 };
const LEAST_FOR_TWO_COLUMNS = 620;

/**
 * Gives the theme that suits the reader's system, and keeps the page's colours to it.
 * @param {HTMLElement} root
 * @param {Config} config
 * @param {() => void} onChange
 */
function followTheme(root, { themes }, onChange) {
  const prefersDark = matchMedia("(prefers-color-scheme: dark)");
  const current = () => themes[prefersDark.matches ? "dark" : "light"];
  const apply = () => {
    for (const [name, color] of Object.entries(current().colors))
      root.style.setProperty(`--${name}`, color);
    if (root.parentElement?.matches("body.mlpviz-lab"))
      document.documentElement.style.background = current().colors.background;
    onChange();
  };
  prefersDark.addEventListener("change", apply);
  apply();
  return current;
}

/**
 * Keeps the layout that suits the room, and tells the style sheet the height of that room.
 * @param {HTMLElement} root
 */
function followSize(root) {
  const network = /** @type {HTMLElement} */ (root.querySelector(".network"));
  const fit = () => {
    const [width, height] = [root.clientWidth, visibleHeight(root)];
    const isWide = width >= WIDE.width && height >= WIDE.height;
    root.dataset.layout = isWide ? "wide" : width >= LEAST_FOR_TWO_COLUMNS ? "beside" : "column";
    root.style.setProperty("--screen", `${height}px`);
    // What is left for the pictures, under the rows of controls.
    root.style.setProperty("--room", `${height - network.offsetTop}px`);
  };
  new ResizeObserver(() => requestAnimationFrame(fit)).observe(root);
  addEventListener("resize", fit);
  fit();
}

/**
 * @param {HTMLElement} root
 * @param {HTMLElement[]} all Every playground on the page.
 */
function start(root, all) {
  const config = readConfig(root);
  setWording(config.words);
  const session = new Session(config);
  const sampler = new FieldSampler();
  const isAlone = root.parentElement?.matches("body.mlpviz-lab");
  part(root, "unstarted").outerHTML = config.markup;
  for (const control of root.querySelectorAll("[data-control]"))
    control.toggleAttribute("hidden", !session.offers(control.getAttribute("data-control") ?? ""));
  for (const close of root.querySelectorAll('[data-part="close"]'))
    close.addEventListener("click", () => close.closest("dialog")?.close());
  listenToKeys(root, session, isAlone ? document : root);
  fitFrame(root);
  followSize(root);

  let isRequested = false;
  let before = 0;
  let trained = 0;
  let restTimer = 0;
  let rested = session.network;
  const request = () => {
    if (!isRequested) requestAnimationFrame(frame);
    isRequested = true;
  };
  session.onChange = request;
  const theme = followTheme(root, config, request);
  const size = watchSize(root, request);
  const updates = [
    mountToolbar,
    mountGuide,
    mountViewChoice,
    mountAnswer,
    mountTools,
    mountLineHandles,
    mountNetworkPanel,
    mountTerms,
    mountInspector,
    mountTimeline,
  ].map((mount) => mount(root, session));
  const place = all
    .slice(0, all.indexOf(root))
    .filter((other) => other.dataset.id === root.dataset.id).length;
  const followLinks = mountSharing(
    root,
    session,
    `playground-${root.dataset.id}-${place}`,
    all.length === 1,
  );
  const ready = keepWork(root, all, session).then(followLinks);
  if (session.offers("data")) mountImporter(root, session, isAlone ? document : root);

  const hasNewSlice = changeDetector();

  function draw() {
    if (!size.width) return; // It is on a slide or a tab that is not shown.
    const { network, data, probe } = session;
    const isResting = network === rested && !session.isTraining;
    if (hasNewSlice(session.measured, data.plane, data.showsRows, isResting))
      judgeSlice(session, isResting);
    const point = probe.point ?? (data.showsSlice ? undefined : data.firstDrawn);
    const x = point?.x ?? lift(data.plane, placeAt(data.plane, probe.spot));
    const inputs = encode(network.inputs, data.features, [x]);
    const shared = {
      theme: theme(),
      field: () => sampler.sample(network, data, isResting),
      spots: data.spots,
      isResting,
      point,
      x,
      inputs,
      probed: predict(network, inputs, 1),
    };
    for (const update of updates) update(shared);
    clearTimeout(restTimer);
    if (!isResting) restTimer = setTimeout(rest, REST);
  }

  function rest() {
    rested = session.network;
    request();
  }

  /** @param {number} now */
  function frame(now) {
    const started = performance.now();
    const share = clamp(started - trained, LEAST_TRAINING, MOST_TRAINING);
    const isMoving = () => session.isTraining || session.isReplaying;
    if (isMoving()) session.advance(Math.min(now - before, 50) / 1000, started + share);
    session.watch.work(performance.now() + SEARCHING);
    [before, trained] = [now, performance.now()];
    isRequested = false;
    draw();
    if ((isMoving() || session.watch.isSearching) && root.isConnected) request();
  }

  // For scripts on the page, the tests among them.
  Object.assign(root, {
    playground: {
      session,
      ready,
      draw,
      predict: (/** @type {(number | null)[][]} */ rows) => outputsFor(session, rows),
    },
  });
}

/**
 * Each row's probabilities, or its value.
 * @param {Session} session
 * @param {(number | null)[][]} rows
 */
const outputsFor = ({ network, data }, rows) =>
  rows.map((x) => [...predict(network, encode(network.inputs, data.features, [x]), 1).outputs]);

// Some notebooks run a script away from its markup, and others keep both in a shadow root.
const ownRoot = document.currentScript?.closest(".mlpviz-playground");

function startAll() {
  const all = /** @type {HTMLElement[]} */ (
    [...new Set([...document.querySelectorAll(".mlpviz-playground"), ownRoot])].filter(Boolean)
  );
  for (const root of all) if (part(root, "unstarted")) start(root, all);
}

if (document.readyState === "loading") document.addEventListener("DOMContentLoaded", startAll);
else startAll();
