// All that a reader has done to one playground. It knows nothing of the page.

import { Dataset } from "./dataset.js";
import { hasExploded, hasRunAway, isBlank } from "./divergence.js";
import { fittedTo, initialised } from "./edits.js";
import { History } from "./history.js";
import { Network, parameterCount } from "./network.js";
import { clamp, seeded } from "./numbers.js";
import { Optimizer } from "./optimizer.js";
import { Trainer } from "./trainer.js";

/**
 * @import {Config} from "../config.js"
 * @import {DataFields, Point} from "./dataset.js"
 * @import {Moment} from "./history.js"
 * @import {NetworkFields, Neuron} from "./network.js"
 * @import {Spot} from "./plane.js"
 * @import {Settings} from "./trainer.js"
 * @typedef {{key: string, values?: Record<string, string | number>, back?: Moment}} Notice
 *   `key` names its wording, and `back` is a moment from before the trouble.
 */

const GROWTH = 0.15; // The longest gap between moments, as a share of the training before it.

export class Session {
  isTraining = false;
  /** @type {Notice | null} */ notice = null;
  /**
   * The input that is followed through the network: a spot, or one of the points.
   * @type {{spot: Spot, point?: Point}}
   */
  probe = { spot: [0.5, 0.5] };
  /** @type {Neuron | null} */ selected = null;
  isEnlarged = false;
  /** Whether a slice is drawn even if it is not true to the network. */
  showsAnySlice = false;
  /** @type {() => void} */ onChange = () => {};

  /** @type {Map<Dataset, History>} */ #histories = new Map();
  /** @type {Trainer | null} */ #trainer = null;
  /** @type {Optimizer | null} */ #optimizer = null;
  /**
   * Where the present training began, and whether its loss is still watched.
   * @type {{moment: Moment, steps: number, isWatched: boolean} | null}
   */
  #start = null;
  #owedSteps = 0;
  #pendingChange = "";

  /** @param {Config} config */
  constructor(config) {
    this.config = config;
    this.random = seeded(config.seed);
    this.settings = config.settings;
    this.datasets = config.datasets.map((fields) => new Dataset(fields));
    this.data = this.datasets[0];
    // A snapshot holds only what differs from the one before.
    let fields = /** @type {NetworkFields} */ ({
      ...config.network,
      off: /** @type {Neuron[]} */ ([]),
    });
    const moments = config.snapshots.map(({ time, scores, moves, ...changes }) => {
      fields = { ...fields, ...changes };
      if (moves)
        fields.parameters = moves.map((count, i) => fields.parameters[i] + count * config.move);
      return { time, scores, network: new Network(fields), isRecorded: true };
    });
    this.history = new History(moments);
    this.#histories.set(this.data, this.history);
    this.measured = this.data.measure(this.network);
    this.#settle();
    if (config.divergedAt !== null)
      this.notice = {
        key: "diverged_before",
        values: { time: config.divergedAt },
        back: moments[0],
      };
  }

  get network() {
    return this.history.now.network;
  }

  get time() {
    return this.history.now.time;
  }

  /** Whether these are the rows that the page was made with. */
  get hasOwnData() {
    return this.data === this.datasets[0];
  }

  /** What the run's clock counts. Other data is always timed in epochs. */
  get unit() {
    return this.hasOwnData ? this.config.unit : "epoch";
  }

  get showsRegion() {
    return this.data.plane.isFaithful || this.showsAnySlice;
  }

  /** @param {string} control */
  offers(control) {
    return this.config.controls.includes(control);
  }

  /**
   * The values of a setting that suit the present network.
   * @param {keyof Settings} name
   */
  choices(name) {
    const { isPerceptron, classes } = this.network;
    const isRule = (/** @type {unknown} */ value) => value === "perceptron" || value === "mistakes";
    const all = this.config.choices[name];
    return name === "optimizer" || name === "loss"
      ? all.filter(
          ([value]) => isRule(value) === isPerceptron && (classes || value !== "cross-entropy"),
        )
      : all;
  }

  /**
   * Change a part of the state that only the picture depends on.
   * @param {Partial<Pick<Session, "probe" | "selected" | "isEnlarged" | "showsAnySlice" |
   *   "notice">>} changes
   */
  show(changes) {
    Object.assign(this, changes);
    this.onChange();
  }

  /** @param {Partial<Settings>} changes */
  set(changes) {
    this.settings = { ...this.settings, ...changes };
    if (Object.keys(changes).some((name) => name !== "speed")) {
      this.#pendingChange = "settings";
      this.#settle();
    }
    this.onChange();
  }

  /**
   * Why a network of these sizes on this many rows is too much for a browser, if it is.
   * @param {number[]} sizes
   * @param {number} rows
   */
  excess(sizes, rows, features = this.data.features.length) {
    const parameters = parameterCount(sizes);
    /** @type {Record<string, number>} */
    const counts = {
      rows,
      values: rows * features,
      layers: sizes.length - 2,
      width: Math.max(...sizes.slice(1)),
      parameters,
      work: rows * parameters,
    };
    const limit = this.config.limits.find(({ name, most }) => counts[name] > most);
    return limit ? { key: "limit", values: { n: limit.most, unit: limit.unit } } : null;
  }

  /**
   * Go on with another network, at the same time.
   * @param {Network} network
   * @param {string} change
   */
  edit(network, change) {
    const notice = this.excess(network.sizes, this.data.points.length);
    if (notice) return this.show({ notice });
    this.history.add({ ...this.#moment(network, this.time), change });
    this.#settle();
  }

  /** @param {Point[]} points */
  setPoints(points) {
    const notice = this.excess(this.network.sizes, points.length);
    if (notice) return this.show({ notice });
    this.data.setPoints(points);
    this.probe = { spot: this.probe.spot };
    this.edit(this.network, "points");
  }

  /**
   * Start the same hidden layers afresh on other data. Earlier branches on it are kept.
   * @param {Dataset} data
   */
  useData(data) {
    const inputs = this.inputMap(data, data.takesTerms ? this.network.inputs.terms : []);
    const own = this.#histories.get(data)?.branches[0].moments[0].network;
    // The run's own data may have categories or pixels, which Python scales in its own way.
    const network = fittedTo(
      this.network,
      data,
      own && `${own.inputs.terms}` === `${inputs.terms}` ? own.inputs : inputs,
      this.random,
    );
    const notice = this.excess(network.sizes, data.points.length, data.features.length);
    if (notice) return this.show({ notice });
    this.begin(data, network, 0);
  }

  /** @param {DataFields} fields */
  useTable(fields) {
    this.useData(new Dataset(fields));
  }

  /**
   * Start a branch with one moment.
   * @param {Dataset} data
   * @param {Network} network
   * @param {number} time
   */
  begin(data, network, time) {
    if (data !== this.data) {
      this.probe = { spot: this.probe.spot };
      const isOtherTask = !data.classes.length !== !this.data.classes.length;
      const loss = isOtherTask
        ? data.classes.length
          ? "cross-entropy"
          : "squared"
        : this.settings.loss;
      this.settings = {
        ...this.settings,
        loss,
        class_weight: data === this.datasets[0] ? this.config.settings.class_weight : "none",
      };
    }
    if (!this.datasets.includes(data)) this.datasets.push(data);
    this.data = data;
    const moments = [this.#moment(network, time)];
    const history = this.#histories.get(data);
    history?.fork(moments);
    this.#histories.set(data, (this.history = history ?? new History(moments)));
    this.#optimizer = null;
    this.#pendingChange = "";
    this.#settle();
  }

  /**
   * Inputs are standardised, unless the run's own were not.
   * @param {Dataset} data
   * @param {string[]} terms
   */
  inputMap(data, terms) {
    const map = data.standardising(terms);
    const isScaled = this.config.isScaled || data !== this.datasets[0];
    return isScaled
      ? map
      : { terms, center: map.center.map(() => 0), scale: map.scale.map(() => 1) };
  }

  /**
   * Pause at a kept moment. The optimiser's memory is not kept with it.
   * @param {number} index
   */
  seek(index, branch = this.history.branch) {
    this.isTraining = false;
    this.history.branch = branch;
    this.history.index = clamp(index, 0, branch.moments.length - 1);
    this.measured = this.data.measure(this.network);
    this.#optimizer = null;
    this.#settle();
  }

  /**
   * Return to a moment, or to the last before it if it is no longer kept.
   * @param {Moment} moment
   */
  returnTo(moment) {
    const { moments } = this.history;
    this.seek(
      moments.includes(moment)
        ? moments.indexOf(moment)
        : moments.filter(({ time }) => time <= moment.time).length - 1,
    );
  }

  /**
   * Go back to the first weights of the present layers. If they had none, or if asked, new ones are
   * drawn.
   */
  restart(withNewWeights = false) {
    const {
      network,
      history: { moments },
    } = this;
    const starts = moments.filter(
      (m) =>
        !withNewWeights &&
        (!m.time || (m.isRecorded && m === moments[0])) &&
        m.network.shape === network.shape,
    );
    const same = starts.find(
      (start) => `${start.network.activations}` === `${network.activations}`,
    );
    if (same) return this.returnTo(same);
    this.isTraining = false;
    this.begin(
      this.data,
      starts[0]?.network.with({ activations: network.activations }) ??
        initialised({ ...network, off: [] }, this.random),
      0,
    );
  }

  /** @param {boolean} isTraining */
  setTraining(isTraining) {
    this.isTraining = isTraining && Boolean(this.#readyTrainer());
    if (this.isTraining) this.notice = null;
    this.#owedSteps = 1;
    this.onChange();
  }

  /** Pause, and train to the end of this epoch or step, or of a later one. */
  step(count = 1) {
    this.isTraining = false;
    const trainer = this.#readyTrainer();
    if (trainer)
      this.#train(trainer, (Math.floor(this.time) + count) * this.#stepsPerUnit(trainer), Infinity);
    this.onChange();
  }

  /**
   * Train for what `seconds` are worth at the chosen speed, but no longer than `deadline`.
   * @param {number} seconds
   * @param {number} deadline
   */
  advance(seconds, deadline) {
    const trainer = this.#readyTrainer();
    if (!trainer) return this.setTraining(false);
    const pace = this.config.speeds[this.settings.speed];
    this.#owedSteps += pace
      ? seconds * trainer.stepsPerEpoch * clamp(pace.steps / trainer.stepsPerEpoch, ...pace.epochs)
      : 1e9;
    const steps = Math.floor(this.#owedSteps);
    this.#owedSteps -= steps;
    // One frame may pass over all the learning, so early on it keeps several moments.
    const goal = trainer.steps + steps;
    do {
      const done = trainer.steps - (this.#start?.steps ?? 0);
      this.#train(trainer, Math.min(goal, trainer.steps + Math.floor(GROWTH * done + 1)), deadline);
    } while (this.isTraining && trainer.steps < goal && performance.now() < deadline);
  }

  /** @param {Trainer} trainer */
  #stepsPerUnit(trainer) {
    return this.unit === "epoch" ? trainer.stepsPerEpoch : 1;
  }

  #readyTrainer() {
    const { network, data, settings } = this;
    if (!network.isTrainable || !data.training.length) {
      this.notice = { key: network.isTrainable ? "no_points" : "untrainable" };
      return null;
    }
    if (!this.#trainer) {
      const size = network.parameters.length;
      const kept = this.#optimizer;
      this.#optimizer =
        kept?.name === settings.optimizer && kept.means.length === size
          ? kept
          : new Optimizer(settings.optimizer, size);
      this.#trainer = new Trainer(network, data, settings, this.#optimizer, this.random);
      this.#trainer.steps = Math.round(this.time * this.#stepsPerUnit(this.#trainer));
      this.#start = {
        moment: this.history.now,
        steps: this.#trainer.steps,
        isWatched: !network.isPerceptron && !isBlank(data, this.measured.pass),
      };
    }
    return this.#trainer;
  }

  /**
   * @param {Trainer} trainer
   * @param {number} goal
   * @param {number} deadline
   */
  #train(trainer, goal, deadline) {
    const start = this.#start;
    const before = trainer.steps;
    trainer.run(goal, deadline);
    if (trainer.steps === before || !start) return;
    const network = this.network.with({ parameters: trainer.network.parameters });
    const time = trainer.steps / this.#stepsPerUnit(trainer);
    let trouble = "";
    if (hasRunAway(start.moment.network, network)) {
      trouble = "ran_away";
      this.#trainer = this.#optimizer = null;
    } else {
      const isBranching = this.history.index < this.history.moments.length - 1;
      this.history.add({
        ...this.#moment(network, time),
        lr: this.settings.lr,
        change: isBranching ? "" : this.#pendingChange,
      });
      this.#pendingChange = "";
      // A penalty may rightly flatten a network.
      const isFlat =
        !this.settings.weight_decay && !this.settings.l1 && isBlank(this.data, this.measured.pass);
      if (start.isWatched)
        trouble = isFlat
          ? "went_blank"
          : hasExploded(this.data, start.moment.scores, this.measured.scores)
            ? "exploded"
            : "";
    }
    if (trouble) {
      this.isTraining = start.isWatched = false;
      this.notice = { key: trouble, values: { time: Math.ceil(time) }, back: start.moment };
    }
  }

  /**
   * @param {Network} network
   * @param {number} time
   * @returns {Moment}
   */
  #moment(network, time) {
    this.measured = this.data.measure(network);
    return { time, network, scores: this.measured.scores };
  }

  /** After any change: drop what no longer fits the network. */
  #settle() {
    const { network, selected } = this;
    this.#trainer = this.notice = null;
    for (const name of /** @type {const} */ (["optimizer", "loss"])) {
      const values = this.choices(name).map(([value]) => value);
      if (!values.includes(this.settings[name]))
        this.settings = { ...this.settings, [name]: values[0] };
    }
    if (selected && !(selected[1] < network.sizes[selected[0] + 1])) this.selected = null;
    this.onChange();
  }
}
