// A reader's work as plain values, for the browser's own storage.

import { Dataset } from "../model/dataset.js";
import { History } from "../model/history.js";
import { Network } from "../model/network.js";

/** @import {Session} from "../model/session.js" */

/**
 * The browser copies these values, and keeps a moment that several runs share as one.
 * @param {Session} session
 */
export const workOf = ({ datasets, histories, data: present, settings, config }) => ({
  present: datasets.indexOf(present),
  settings,
  datasets: datasets.map((data, i) => {
    const { fields, original, points, plane, showsRows, isSliceAsked, base } = data;
    const history = histories.get(data);
    return (
      history && {
        fields: i < config.datasets.length ? undefined : fields,
        base: base && datasets.indexOf(base),
        state: { original, points, showsRows, isSliceAsked },
        plane,
        history: { ...history },
      }
    );
  }),
});

/**
 * @param {Session} session
 * @param {ReturnType<typeof workOf>} work
 */
export function restoreWork(session, work) {
  /** @type {Session["histories"]} */
  const histories = new Map();
  /** @type {Dataset[]} */
  const datasets = [];
  work.datasets.forEach((kept, i) => {
    const data = (datasets[i] = new Dataset(kept?.fields ?? session.config.datasets[i]));
    if (!kept) return;
    const { branches, branch } = kept.history;
    Object.assign(data, kept.state, { base: datasets[kept.base ?? -1] }).setPlane(kept.plane);
    // A copy has lost its class.
    for (const { moments, divergence } of branches)
      for (const moment of [...moments, ...(divergence ? [divergence.back] : [])])
        if (!(moment.network instanceof Network)) moment.network = new Network(moment.network);
    histories.set(data, Object.assign(new History(branch.moments, branch.settings), kept.history));
  });
  session.adopt({ datasets, histories, data: datasets[work.present], settings: work.settings });
}
