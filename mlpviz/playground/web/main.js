// Start each playground on the page, and share each frame between training and drawing.

import { readConfig } from "./config.js";
import { mountAnswer } from "./controls/answer.js";
import { part, watchSize } from "./controls/dom.js";
import { mountImporter } from "./controls/importer.js";
import { mountInspector } from "./controls/inspector.js";
import { mountLineHandles } from "./controls/line_handles.js";
import { mountNetworkPanel } from "./controls/network_panel.js";
import { mountSharing } from "./controls/sharing.js";
import { mountTerms } from "./controls/terms.js";
import { mountTimeline } from "./controls/timeline.js";
import { mountToolbar } from "./controls/toolbar.js";
import { mountTools } from "./controls/tools.js";
import { FieldSampler } from "./drawing/field.js";
import { predict } from "./model/backprop.js";
import { encode } from "./model/inputs.js";
import { clamp } from "./model/numbers.js";
import { lift, placeAt } from "./model/plane.js";
import { Session } from "./model/session.js";
import { setWording } from "./words.js";

/** @import {Config} from "./config.js" */

// In milliseconds. Training gets as long as the rest of the last frame took, within these ends, so
// that controls answer.
const LEAST_TRAINING = 8;
const MOST_TRAINING = 30;
const REST = 150; // After this long without change, the maps are drawn finer.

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
 * @param {HTMLElement} root
 * @param {HTMLElement[]} all Every playground on the page.
 */
function start(root, all) {
  const config = readConfig(root);
  const template = /** @type {HTMLTemplateElement} */ (root.querySelector("template"));
  setWording(config.words);
  const session = new Session(config);
  const sampler = new FieldSampler();
  const isAlone = root.parentElement?.matches("body.mlpviz-lab");
  part(root, "unstarted").replaceWith(template.content.cloneNode(true));
  for (const control of root.querySelectorAll("[data-control]"))
    control.toggleAttribute("hidden", !session.offers(control.getAttribute("data-control") ?? ""));
  for (const close of root.querySelectorAll('[data-part="close"]'))
    close.addEventListener("click", () => close.closest("dialog")?.close());
  // Or a notebook would take them as commands.
  root.addEventListener("keydown", (event) => event.stopPropagation());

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
  mountSharing(root, session, `playground-${root.dataset.id}-${place}`, all.length === 1);
  if (session.offers("data")) mountImporter(root, session, isAlone ? document : root);

  function draw() {
    if (!size.width) return; // It is on a slide or a tab that is not shown.
    const { network, data, probe } = session;
    const isResting = network === rested && !session.isTraining;
    const x = probe.point?.x ?? lift(data.plane, placeAt(data.plane, probe.spot));
    const inputs = encode(network.inputs, data.features, [x]);
    const shared = {
      theme: theme(),
      field: sampler.sample(network, data, isResting),
      isResting,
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
    if (session.isTraining) session.advance(Math.min(now - before, 50) / 1000, started + share);
    [before, trained] = [now, performance.now()];
    isRequested = false;
    draw();
    if (session.isTraining && root.isConnected) request();
  }

  // For scripts on the page, the tests among them.
  Object.assign(root, {
    playground: {
      session,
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
