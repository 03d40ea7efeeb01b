// What the inputs, neurons and answers of a session are called.

import { BOUNDS } from "./model/activations.js";
import { total } from "./model/numbers.js";
import { voteOf } from "./model/votes.js";
import { inUnits, percent, say, short, signed } from "./words.js";

/**
 * @import {Pass} from "./model/backprop.js"
 * @import {Dataset} from "./model/dataset.js"
 * @import {Neuron} from "./model/network.js"
 * @import {Session} from "./model/session.js"
 */

/**
 * A term in the data's own names, as in "age²".
 * @param {string} term
 * @param {Dataset} data
 */
export function termName(term, { features }) {
  return term
    .replace("^2", "²")
    .replace("*", " × ")
    .replace(/x([12])/g, (_, number) => features[number - 1].label);
}

/** @param {Session} session */
export function inputNames({ network, data }) {
  if (network.inputs.terms.length) return network.inputs.terms.map((term) => termName(term, data));
  return data.features.flatMap(({ label, categories }) => {
    const own = categories.length > 2 ? categories : categories.slice(-1);
    return own.length
      ? own.map((category) => say("category_input", { name: label, category }))
      : [label];
  });
}

/**
 * The author's name for a neuron. It holds only in the run's own network.
 * @param {Session} session
 * @param {Neuron} neuron
 */
export function givenName({ network, data, config, datasets }, [layer, unit]) {
  const isOwn = data === datasets[0] && `${network.sizes}` === `${config.network.sizes}`;
  return (isOwn && config.neuronNames[total(network.hidden.slice(0, layer)) + unit]) || "";
}

/**
 * @param {Session} session
 * @param {Neuron} neuron
 */
export function neuronName(session, [layer, unit]) {
  const { network, data } = session;
  const given = givenName(session, [layer, unit]);
  if (given) return given;
  if (layer < network.last) return say("neuron", { number: `${layer + 1}.${unit + 1}` });
  return network.classes ? data.classes[network.outputs > 1 ? unit : 1].label : data.fields.label;
}

/**
 * What a neuron of the last hidden layer does to the choice of a class, in the figures' words.
 * @param {Session} session
 * @param {Neuron} neuron
 */
export function voteText({ network, data, measured }, [layer, unit]) {
  const vote = network.classes ? voteOf(network, [layer, unit]) : null;
  if (!vote || network.isOff([layer, unit])) return "";
  const bounds = BOUNDS[network.activations[layer]];
  const count = data.points.length;
  const values = measured.pass.values[layer].subarray(unit * count, (unit + 1) * count);
  const largest = bounds ? 1 : values.reduce((most, value) => Math.max(most, Math.abs(value)), 0);
  if (!largest) return "";
  const size = signed(vote.weight * largest);
  return bounds?.[0] === -1 || network.isLinear(layer)
    ? say("votes_both_ways", { size })
    : say("votes_for", { size, name: data.classes[vote.choice].label });
}

/**
 * A value that a regression predicts.
 * @param {Dataset} data
 * @param {number} value
 */
export function targetText({ fields }, value) {
  const [low, high] = fields.targetRange;
  return inUnits(value, high - low);
}

/**
 * The answer for a single row.
 * @param {Dataset} data
 * @param {Pass} pass
 */
export function answerText(data, { outputs, winners: [winner] }) {
  const { classes, fields } = data;
  return classes.length
    ? `${classes[winner].label}: ${percent(outputs[winner])}`
    : `${fields.label} = ${targetText(data, outputs[0])}`;
}

/** @param {Pick<Session, "network" | "data">} session */
export function titleOf({ network: { hidden, isPerceptron }, data }) {
  const n = total(hidden);
  const layered =
    hidden.length > 1 ? say("deep", { n, layers: hidden.length }) : say("neurons", { n });
  const who = n ? layered : say(isPerceptron ? "perceptron" : "no_layers");
  const name = data.fields.phrase ?? data.fields.name;
  return name ? say("title", { who, name }) : who;
}

/**
 * The accuracy or R², which reads as perfect only when it is.
 * @param {Dataset} data
 * @param {number} score
 */
export function scoreText({ classes }, score, isNamed = false) {
  const value = classes.length ? percent(score) : short(score < 1 ? Math.min(score, 0.999) : score);
  return isNamed ? say(classes.length ? "accuracy" : "r2", { value }) : value;
}
