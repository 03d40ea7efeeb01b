// All that a reader has done to one playground. It knows nothing of the page.

import { Dataset } from "./dataset.js";
import { hasRunAway } from "./divergence.js";
import { fittedTo, initialised, withOutput } from "./edits.js";
import { History } from "./history.js";
import { Network, parameterCount } from "./network.js";
import { clamp, seeded } from "./numbers.js";
import { Optimizer } from "./optimizer.js";
import { TRIAL_SEED } from "./remedies.js";
import { Trainer } from "./trainer.js";
import { Undo } from "./undo.js";
import { Watch } from "./watch.js";

/**
 * @import {Config} from "../config.js"
 * @import {DataFields, Point} from "./dataset.js"
 * @import {Branch, Moment} from "./history.js"
 * @import {NetworkFields, Neuron} from "./network.js"
 * @import {Plane, Spot} from "./plane.js"
 * @import {Remedy} from "./remedies.js"
 * @import {Settings} from "./trainer.js"
 * @typedef {object} Notice
 * @property {string} key The name of its wording.
 * @property {Record<string, string | number>} [values]
 * @property {Remedy} [remedy]
 * @property {string} [command] For the reader to copy.
 * @typedef {{change: string, data: Dataset, points: Point[], branch: Branch, moment: Moment,
 *   settings: Settings}} State
 */

const GROWTH = 0.15; // The longest gap between moments, as a share of the training before it.
const REPLAY_SECONDS = 7;
const LEAST_REPLAY_RATE = 2; // Moments in a second.

export class Session {
  isTraining = false;
  /** Whether the recorded run is being played. */
  isReplaying = false;
  /** @type {Notice | null} */ notice = null;
  /**
   * The input that is followed through the network: a spot, or one of the points.
   * @type {{spot: Spot, point?: Point, isHeld?: boolean}}
   */
  probe = { spot: [0.5, 0.5] };
  /** @type {Neuron | null} */ selected = null;
  isEnlarged = false;
  /** @type {Undo<State>} */ undos = new Undo();
  /** @type {Map<Dataset, History>} */ histories = new Map();
  /** It is called when the picture must be drawn again. @type {() => void} */
  onChange = () => {};
  /** It is called when there is new work to keep. @type {() => void} */
  onWork = () => {};

  /** @type {Trainer | null} */ #trainer = null;
  /** @type {Optimizer | null} */ #optimizer = null;
  #firstStep = 0;
  #owed = 0; // Steps of training, or moments of a replay.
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
    this.history = new History(moments, this.settings);
    this.histories.set(this.data, this.history);
    if (config.divergedAt !== null)
      this.history.branch.divergence = { how: "", time: config.divergedAt, back: moments[0] };
    this.measured = this.data.measure(this.network);
    this.watch = new Watch(this);
    this.#settle();
    // An epoch has at least one step.
    if (this.data.training.length) this.watch.checkStuck(moments[0].time, this.time);
  }

  /**
   * Go on with the data, histories and settings of an earlier visit, or of a new session.
   * @param {Pick<Session, "datasets" | "histories" | "data" | "settings">} other
   */
  adopt({ datasets, histories, data, settings }) {
    Object.assign(this, { datasets, histories, settings, selected: null, undos: new Undo() });
    this.#enter(data);
    this.seek(this.history.index);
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
   * @param {Partial<Pick<Session, "probe" | "selected" | "isEnlarged" | "notice">>} changes
   */
  show(changes) {
    Object.assign(this, changes);
    this.onChange();
  }

  /**
   * Show each row's prediction, or else a map of a plane.
   * @param {boolean} showsRows
   * @param {Plane} plane
   * @param {boolean} isSliceAsked
   */
  setView(showsRows, plane = this.data.plane, isSliceAsked = this.data.isSliceAsked) {
    Object.assign(this.data, { showsRows, isSliceAsked });
    if (plane !== this.data.plane) this.data.setPlane(plane);
    this.show({ probe: { spot: [0.5, 0.5] }, isEnlarged: false });
    this.onWork();
  }

  /** @param {Partial<Settings>} changes */
  set(changes) {
    const isTrainedOtherwise = Object.keys(changes).some((name) => name !== "speed");
    if (isTrainedOtherwise) this.remember("settings");
    this.settings = { ...this.settings, ...changes };
    if (isTrainedOtherwise) {
      this.#pendingChange = "settings";
      this.#settle();
    }
    this.onChange();
    this.onWork();
  }

  /**
   * Keep the present state for Undo.
   * @param {string} change What is about to change.
   */
  remember(change) {
    this.undos.remember(this.#state(change));
  }

  /**
   * Points and settings change back while training goes on. Any other change returns to its moment,
   * and the training since then stays in its run.
   */
  undo(isRedo = false) {
    const state = this.undos.take(isRedo, (change) => this.#state(change));
    if (!state) return;
    const { change, data, points, branch, moment, settings } = state;
    if (change !== "points") this.settings = { ...settings, speed: this.settings.speed };
    if (change === "settings") return this.#settle();
    this.#enter(data);
    data.setPoints(points);
    if (change === "points") return this.#add(this.network, change);
    const { history } = this;
    if (!history.branches.includes(branch)) history.branches = [...history.branches, branch];
    history.branch = branch;
    this.returnTo(moment);
    // A later change of the same kind may have taken its place.
    if (history.now !== moment) {
      history.add(moment, this.settings);
      this.seek(Infinity);
    }
  }

  /**
   * @param {string} change
   * @returns {State}
   */
  #state(change) {
    const { data, settings, history } = this;
    const { branch, now: moment } = history;
    return { change, data, points: data.points, branch, moment, settings };
  }

  /** @param {Dataset} data It has a history already. */
  #enter(data) {
    this.data = data;
    this.history = this.histories.get(data) ?? this.history;
    this.probe = { spot: this.probe.spot };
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
    this.remember(change);
    this.#add(network, change);
  }

  /**
   * @param {Network} network
   * @param {string} change
   */
  #add(network, change) {
    this.isReplaying = false;
    this.history.add({ ...this.#moment(network, this.time), change }, this.settings);
    this.#settle();
  }

  /** @param {Point[]} points */
  setPoints(points) {
    const notice = this.excess(this.network.sizes, points.length);
    if (notice) return this.show({ notice });
    this.remember("points");
    this.data.setPoints(points);
    this.probe = { spot: this.probe.spot };
    this.#add(this.network, "points");
  }

  /** Go on with one more class. The data without it stays among the data sets. */
  addClass() {
    const network = withOutput(this.network);
    const notice = this.excess(network.sizes, this.data.points.length);
    if (notice) return this.show({ notice });
    this.remember("class");
    this.begin(this.data.withClass(), network, this.unit === "epoch" ? this.time : 0);
  }

  /**
   * Make the change with which a copy learned, and train.
   * @param {Remedy} remedy
   */
  mend({ network, changes, isNewStart }) {
    this.remember("remedy");
    this.settings = { ...this.settings, ...changes };
    if (isNewStart) this.begin(this.data, network, 0);
    else this.#add(network, "remedy");
    this.#trainAsInTrial();
  }

  /** Return to before a divergence, and train on if a rate was found that works from there. */
  goBack() {
    const { branch } = this.history;
    if (!branch.divergence) return;
    const { back, lr } = branch.divergence;
    this.remember("remedy");
    if (lr) this.settings = { ...branch.settings, lr, speed: this.settings.speed };
    this.returnTo(back);
    // The run that diverged stays as it is, with its way back.
    this.history.fork(branch.moments.slice(0, this.history.index + 1), this.settings);
    this.#settle();
    if (lr) this.#trainAsInTrial();
  }

  #trainAsInTrial() {
    this.random = seeded(TRIAL_SEED);
    this.#optimizer = null;
    this.setTraining(true);
  }

  /**
   * Start the same hidden layers afresh on other data. Earlier branches on it are kept.
   * @param {Dataset} data
   */
  useData(data) {
    const inputs = this.inputMap(data, data.takesTerms ? this.network.inputs.terms : []);
    const own = this.histories.get(data)?.branches[0].moments[0].network;
    // The run's own data may have categories or pixels, which Python scales in its own way.
    const network = fittedTo(
      this.network,
      data,
      own && `${own.inputs.terms}` === `${inputs.terms}` ? own.inputs : inputs,
      this.random,
    );
    const notice = this.excess(network.sizes, data.points.length, data.features.length);
    if (notice) return this.show({ notice });
    this.remember("data");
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
   * @param {Settings} [settings] By default, the present ones as far as they suit the data.
   */
  begin(data, network, time, settings) {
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
        class_weight:
          (data.base ?? data) === this.datasets[0] ? this.config.settings.class_weight : "none",
      };
    }
    this.settings = settings ?? this.settings;
    if (!this.datasets.includes(data)) this.datasets.push(data);
    this.data = data;
    const moments = [this.#moment(network, time)];
    const history = this.histories.get(data);
    history?.fork(moments, this.settings);
    this.histories.set(data, (this.history = history ?? new History(moments, this.settings)));
    this.isReplaying = false;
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
   * Pause at a kept moment. The optimiser's memory is not kept with it. Another run brings its
   * own settings back.
   * @param {number} index
   */
  seek(index, branch = this.history.branch) {
    this.isTraining = this.isReplaying = false;
    if (branch !== this.history.branch)
      this.settings = { ...branch.settings, speed: this.settings.speed };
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
    this.remember("start");
    this.begin(
      this.data,
      starts[0]?.network.with({ activations: network.activations }) ??
        initialised({ ...network, off: [] }, this.random),
      0,
    );
  }

  /** Play the present run from its start. */
  replay() {
    this.seek(0);
    this.isReplaying = true;
    this.#owed = 0;
  }

  /** @param {boolean} isTraining */
  setTraining(isTraining) {
    this.isReplaying = false;
    this.isTraining = isTraining && Boolean(this.#readyTrainer());
    if (this.isTraining && !this.notice?.remedy) this.notice = null;
    this.#owed = 1;
    this.onChange();
  }

  /** Pause, and train to the end of this epoch or step, or of a later one. */
  step(count = 1) {
    this.isTraining = this.isReplaying = false;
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
    if (this.isReplaying) return this.#advanceReplay(seconds);
    const trainer = this.#readyTrainer();
    if (!trainer) return this.setTraining(false);
    const pace = this.config.speeds[this.settings.speed];
    this.#owed += pace
      ? seconds * trainer.stepsPerEpoch * clamp(pace.steps / trainer.stepsPerEpoch, ...pace.epochs)
      : 1e9;
    const steps = Math.floor(this.#owed);
    this.#owed -= steps;
    // One frame may pass over all the learning, so early on it keeps several moments.
    const goal = trainer.steps + steps;
    do {
      const done = trainer.steps - this.#firstStep;
      this.#train(trainer, Math.min(goal, trainer.steps + Math.floor(GROWTH * done + 1)), deadline);
    } while (this.isTraining && trainer.steps < goal && performance.now() < deadline);
  }

  /** @param {number} seconds */
  #advanceReplay(seconds) {
    const { moments, index } = this.history;
    this.#owed += seconds * Math.max(moments.length / REPLAY_SECONDS, LEAST_REPLAY_RATE);
    if (Math.floor(this.#owed) > index) this.seek(Math.floor(this.#owed));
    this.isReplaying = this.history.index < moments.length - 1;
    if (!this.isReplaying) this.watch.checkStuck(moments[0].time, this.time);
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
      this.#firstStep = this.#trainer.steps;
    }
    return this.#trainer;
  }

  /**
   * @param {Trainer} trainer
   * @param {number} goal
   * @param {number} deadline
   */
  #train(trainer, goal, deadline) {
    const { history, settings, watch } = this;
    const before = trainer.steps;
    trainer.run(goal, deadline);
    if (trainer.steps === before) return;
    const network = this.network.with({ parameters: trainer.network.parameters });
    const time = trainer.steps / this.#stepsPerUnit(trainer);
    const isBranching = history.index < history.moments.length - 1;
    const hasRunOff = hasRunAway((history.branch.divergence?.back ?? watch.start).network, network);
    // Weights that diverged are not kept, since nothing could be drawn of them.
    const moment = hasRunOff ? { ...history.now, isRecorded: false } : this.#moment(network, time);
    history.add({ ...moment, change: isBranching ? "" : this.#pendingChange }, settings);
    history.branch.settings = settings;
    this.#pendingChange = "";
    if (hasRunOff) {
      this.#trainer = this.#optimizer = null;
      watch.stop("ran_away", time);
    } else watch.check(trainer.steps - this.#firstStep);
    this.onWork();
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
    this.watch.reset();
    this.onChange();
    this.onWork();
  }
}
