// The chosen neuron's formula, with its real numbers. Each weight in it can be typed over.

import { activate } from "../model/activations.js";
import { switched, withWeights } from "../model/edits.js";
import { derive } from "../model/inputs.js";
import { hasLine } from "../model/line.js";
import { range } from "../model/numbers.js";
import { inputNames, neuronName, targetText, voteText } from "../names.js";
import { fixed, inUnits, say, short } from "../words.js";
import { changeDetector, element, part, setAttribute, setShown, setText } from "./dom.js";
import { readField } from "./number_field.js";

/**
 * @import {Neuron} from "../model/network.js"
 * @import {Session} from "../model/session.js"
 * @import {Frame, Update} from "./dom.js"
 */

const LARGEST_WEIGHT = 1e9;
const MOST_EXPLAINED = 3; // Inputs whose scaling is written out.

/** @param {string} number */
const bracketed = (number) => (number.startsWith("−") ? `(${number})` : number);

/**
 * The activation at work and, for an output, how its value becomes the answer.
 * @param {Session} session
 * @param {Neuron} neuron
 * @param {Frame} frame
 */
function resultText({ network, data }, neuron, { probed }) {
  const [layer, unit] = neuron;
  const name = network.activations[layer];
  const sums = probed.sums[layer];
  const values = sums.slice();
  const { center, scale } = network.target;
  activate(name, sums, values, sums.length, 1); // As if it were on.
  const text =
    name === "softmax"
      ? say("softmax", { sum: short(sums[unit]), value: short(values[unit]) })
      : `${name.split(":")[0]}(${short(sums[unit])}) = ${short(values[unit])}`;
  if (network.isOff(neuron)) return say("is_off", { text });
  const isScaled = layer === network.last && (center || scale !== 1);
  return isScaled
    ? `${data.fields.label} = ${short(values[unit])} × ${short(scale)} + ${bracketed(targetText(data, center))} = ${targetText(data, probed.outputs[0])}`
    : text;
}

/**
 * Why the first layer's inputs differ from the values on the axes.
 * @param {Session} session
 * @param {Frame} frame
 */
function scalingText(session, { x, inputs }) {
  const { terms, center, scale } = session.network.inputs;
  const raw = derive(terms, session.data.features, x);
  if (raw.every((_, i) => !center[i] && scale[i] === 1)) return "";
  const sums = inputNames(session)
    .slice(0, MOST_EXPLAINED)
    .map(
      (name, i) =>
        `${name}: (${inUnits(raw[i], scale[i])} − ${bracketed(inUnits(center[i], scale[i]))}) / ${short(scale[i])} = ${fixed(inputs[i], 3)}`,
    );
  return say("standardised", {
    sums: sums.join("; ") + (raw.length > MOST_EXPLAINED ? "; …" : ""),
  });
}

/**
 * @param {HTMLElement} root
 * @param {Session} session
 * @returns {Update}
 */
export function mountInspector(root, session) {
  const [panel, title, formula, result, about, problem, enlarge, toggle] = [
    "inspector",
    "neuron-title",
    "formula",
    "result",
    "about",
    "bad-weight",
    "enlarge",
    "switch",
  ].map((name) => part(root, name));
  const sum = element("span");
  /** @type {{field: HTMLInputElement, factor: HTMLElement}[]} */
  let terms = [];
  const close = () => {
    /** @type {HTMLElement | null} */ (root.querySelector('.neuron[aria-pressed="true"]'))?.focus({
      preventScroll: true,
    });
    session.show({ selected: null, isEnlarged: false });
  };
  part(root, "close-neuron").onclick = close;
  panel.onkeydown = ({ key }) => void (key === "Escape" && close());
  enlarge.onclick = () => {
    session.show({ isEnlarged: !session.isEnlarged });
    part(root, "plot").scrollIntoView({ block: "nearest" });
  };
  toggle.onclick = () =>
    session.selected &&
    session.edit(switched(session.network, session.selected), `switch ${session.selected}`);

  /** @param {Neuron} neuron */
  function build(neuron) {
    const [layer] = neuron;
    const count = session.network.sizes[layer];
    const sources = layer
      ? range(count).map((unit) => neuronName(session, [layer - 1, unit]))
      : inputNames(session);
    terms = [...sources, say("bias")].map((source, from) => {
      const field = element("input", {
        type: "text",
        autocomplete: "off",
        "aria-label": from < count ? say("weight", { source }) : source,
      });
      field.readOnly = !session.offers("weights");
      field.oninput = () => {
        const read = readField(field, LARGEST_WEIGHT);
        // A sign alone is only the start of a number.
        setText(problem, /^[-+\u2212.,\s]*$/.test(field.value) ? "" : read.problem);
        if (!read.problem)
          session.edit(
            withWeights(session.network, neuron, [[from, read.value]]),
            `weight ${neuron} ${from}`,
          );
      };
      field.onblur = () => {
        field.setCustomValidity("");
        session.onChange();
      };
      const factor = element("span");
      formula.append(
        element("label", {}, from ? "+" : "", field, factor, element("small", {}, source)),
      );
      return { field, factor };
    });
    formula.append(sum);
  }

  const hasNewNeuron = changeDetector();
  return (frame) => {
    const { network, selected, data } = session;
    setShown(panel, Boolean(selected));
    if (!selected) return;
    const [layer, unit] = selected;
    const sources = layer ? frame.probed.values[layer - 1] : frame.inputs;
    if (hasNewNeuron(`${selected}`, network.shape, data)) {
      formula.replaceChildren();
      setText(problem, "");
      build(selected);
      setText(
        title,
        layer === network.last
          ? say("output", { name: neuronName(session, selected) })
          : neuronName(session, selected),
      );
      setShown(toggle, layer < network.last && session.offers("weights"));
    }
    terms.forEach(({ field, factor }, from) => {
      const text = String(Number(network.weight(selected, from).toPrecision(4)));
      if (field.value !== text && !field.matches(":focus")) field.value = text;
      // A field only widens, so that the formula keeps still in training.
      if (field.value.length > Number(field.style.getPropertyValue("--letters")))
        field.style.setProperty("--letters", `${field.value.length}`);
      if (from < sources.length) setText(factor, `× ${bracketed(short(sources[from]))}`);
    });
    const canDrag =
      session.offers("weights") && data.showsSlice && hasLine(network, data, selected);
    setText(sum, `= ${fixed(frame.probed.sums[layer][unit], 3)}`);
    setText(result, resultText(session, selected, frame));
    setText(
      about,
      [
        voteText(session, selected),
        layer ? "" : scalingText(session, frame),
        network.isLinear(layer) ? say("linear_neuron") : "",
        canDrag ? say("drag_line") : "",
        canDrag && !data.isLine ? say("turn_line") : "",
      ].join(" "),
    );
    setText(toggle, say(network.isOff(selected) ? "switch_on" : "switch_off"));
    setShown(enlarge, data.showsSlice);
    setAttribute(enlarge, "aria-pressed", session.isEnlarged);
  };
}
