// The title, the buttons that train, the settings, and any notice.

import { withActivation } from "../model/edits.js";
import { titleOf } from "../names.js";
import { say } from "../words.js";
import {
  button,
  changeDetector,
  part,
  partOf,
  setAttribute,
  setOptions,
  setShown,
  setText,
} from "./dom.js";

/**
 * @import {Notice, Session} from "../model/session.js"
 * @import {Settings} from "../model/trainer.js"
 * @import {Update} from "./dom.js"
 */

/** @type {(keyof Settings)[]} */
const SETTINGS = [
  "speed",
  "optimizer",
  "lr",
  "batch_size",
  "weight_decay",
  "l1",
  "dropout",
  "loss",
  "shuffle",
];
const GENTLE_RATE = 0.03;

/**
 * @param {HTMLElement} root
 * @param {Session} session
 * @returns {Update}
 */
export function mountToolbar(root, session) {
  const [title, train, step, notice] = ["title", "train", "step", "notice"].map((name) =>
    part(root, name),
  );
  const data = partOf(root, "select", "data");
  const activation = partOf(root, "select", "activation");
  const selects = SETTINGS.map((name) => partOf(root, "select", name));
  train.onclick = () => session.setTraining(!session.isTraining);
  step.onclick = () => session.step();
  part(root, "restart").onclick = () => session.restart();
  part(root, "new-start").onclick = () => session.restart(true);
  data.onchange = () => session.useData(session.datasets[data.selectedIndex]);
  activation.onchange = () =>
    session.edit(withActivation(session.network, activation.value), "activation");
  selects.forEach(
    (select, i) =>
      (select.onchange = () =>
        session.set({ [SETTINGS[i]]: session.choices(SETTINGS[i])[select.selectedIndex][0] })),
  );

  const isNewNotice = changeDetector();
  const hasChanged = changeDetector();
  return () => {
    const { network, config, settings, unit } = session;
    const names = [...new Set(network.activations.slice(0, -1))];
    setText(train, say(session.isTraining ? "pause" : "start"));
    setAttribute(train, "data-icon", session.isTraining ? "pause" : "play");
    if (
      hasChanged(session.data, settings, network.shape, `${network.activations}`, session.notice)
    ) {
      setText(title, config.title ?? titleOf(session));
      setAttribute(step, "title", say("step_hint", { unit }));
      setOptions(
        data,
        session.datasets.map(({ fields }, i) => [i, fields.name || say("own_data")]),
        session.datasets.indexOf(session.data),
      );
      const offered = config.choices.activation;
      const own = names.join(", ");
      setOptions(
        activation,
        offered.some(([name]) => name === own) ? offered : [[own, own || say("none")], ...offered],
        own,
      );
      activation.disabled = !own;
      selects.forEach((select, i) =>
        setOptions(select, session.choices(SETTINGS[i]), settings[SETTINGS[i]]),
      );
      setText(part(root, "fixed"), fixedSettings(root, session));
    }
    if (isNewNotice(session.notice)) {
      notice.replaceChildren(
        ...(session.notice ? noticeContent(session, session.notice, () => train.focus()) : []),
      );
      setShown(notice, Boolean(session.notice));
    }
  };
}

/**
 * What a reader cannot change is still said, unless it is off.
 * @param {HTMLElement} root
 * @param {Session} session
 */
function fixedSettings(root, session) {
  return ["activation", ...SETTINGS.slice(1, -1)]
    .filter((name) => !session.offers(name))
    .flatMap((name) => {
      const select = partOf(root, "select", name);
      return ["", "0"].includes(select.value)
        ? []
        : `${select.getAttribute("aria-label")}: ${select.selectedOptions[0].text}`;
    })
    .join(" · ");
}

/**
 * The sentence, and a button that mends the trouble.
 * @param {Session} session
 * @param {Notice} notice
 * @param {() => void} refocus
 */
function noticeContent(session, { key, values, back }, refocus) {
  const { unit, settings } = session;
  const content = /** @type {(Node | string)[]} */ ([say(key, { unit, ...values })]);
  const offer = (/** @type {string} */ text, /** @type {() => void} */ action, attributes = {}) =>
    content.push(button(text, () => [action, refocus].forEach((call) => call()), attributes));
  if (back) {
    const rates = session
      .choices("lr")
      .map(([rate]) => Number(rate))
      .filter((rate) => rate <= Math.min(settings.lr / 9, GENTLE_RATE));
    const lr = session.offers("lr") && rates.length ? Math.max(...rates) : 0;
    offer(
      say(lr ? "go_back_gently" : "go_back", { unit, time: back.time, rate: String(lr) }),
      () => {
        session.returnTo(back);
        if (lr) session.set({ lr });
      },
    );
  } else if (key === "untrainable" && session.offers("activation")) {
    const smooth = session.network.activations
      .slice(0, -1)
      .map((name) => (name === "step" ? "sigmoid" : name));
    offer(say("use_sigmoid"), () =>
      session.edit(
        session.network.with({
          activations: [...smooth, withActivation(session.network, "sigmoid").output],
        }),
        "activation",
      ),
    );
  }
  offer("×", () => session.show({ notice: null }), { "aria-label": say("close") });
  return content;
}
