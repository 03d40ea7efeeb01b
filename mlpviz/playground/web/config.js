// What Python packs into the page. See packing.py.

/**
 * @import {DataFields, Scores} from "./model/dataset.js"
 * @import {NetworkFields} from "./model/network.js"
 * @import {Settings} from "./model/trainer.js"
 * @typedef {{color: string, tint: string}} Swatch
 * @typedef {object} Theme
 * @property {Record<string, string>} colors By their names in Python's Theme. `run` is for the
 *   curves of other runs.
 * @property {Swatch[]} swatches For each class.
 * @property {string[]} scale Low to high, for a regression's map, points and colour bar.
 * @property {string[]} signTints Where a neuron lowers a regression's answer, and where it raises it.
 * @property {{steps: number[], strengths: number[]}} washes The log odds at which shading steps up,
 *   and each wash's share of the full tint.
 * @typedef {object} Config
 * @property {string | null} title
 * @property {string} unit
 * @property {number} seed
 * @property {number} faithful The least agreement with which a slice is drawn unasked.
 * @property {boolean} isScaled
 * @property {number | null} divergedAt
 * @property {number | null} estimate The recorded run's cross-validated score, without test rows.
 * @property {string[]} notes About the recorded run.
 * @property {string[]} neuronNames
 * @property {DataFields[]} datasets The run's own comes first.
 * @property {Pick<NetworkFields, "sizes" | "activations" | "target">} network
 * @property {({time: number, scores: Scores, moves?: number[]} &
 *   Partial<NetworkFields>)[]} snapshots
 * @property {number} move
 *   The unit in which `moves` lead from the parameters of the snapshot before.
 * @property {Settings} settings
 * @property {Record<string, [value: string | number | boolean, label: string][]>} choices
 * @property {Record<string, {steps: number, epochs: [number, number]} | null>} speeds
 *   For each second.
 * @property {string[]} controls
 * @property {{name: string, most: number, unit: string}[]} limits
 * @property {{light: Theme, dark: Theme}} themes
 * @property {[code: string, size: number][]} markers In the codes of matplotlib.
 * @property {{labels: string[], numbers: string[]}} gaps How tables spell a missing value.
 * @property {{theme: string | null, colors: string[]}} film As the author gave them.
 * @property {string} markup The page's controls, as HTML.
 * @property {Record<string, string | string[]>} words
 */

/** @param {Element} root @returns {Config} */
export const readConfig = (root) =>
  JSON.parse(root.querySelector('script[type="application/json"]')?.textContent ?? "");
