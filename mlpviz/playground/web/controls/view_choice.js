// With more than two features: the choice between the predictions and a map, and the map's columns.

import { columnPlane, columnsOf } from "../model/plane.js";
import { say } from "../words.js";
import { changeDetector, part, partOf, setAttribute, setOptions, setShown } from "./dom.js";

/**
 * @import {Session} from "../model/session.js"
 * @import {Update} from "./dom.js"
 */

/**
 * @param {HTMLElement} root
 * @param {Session} session
 * @returns {Update}
 */
export function mountViewChoice(root, session) {
  const [views, rows, map, axes, ask] = ["views", "show-rows", "show-map", "axes", "ask-slice"].map(
    (name) => part(root, name),
  );
  const menus = ["map-across", "map-up"].map((name) => partOf(root, "select", name));
  rows.onclick = () => session.setView(true);
  map.onclick = () => session.setView(false);
  ask.onclick = () => session.setView(false, session.data.plane, !session.data.isSliceAsked);
  menus.forEach((menu, axis) => {
    menu.onchange = () => {
      const { features, columns, plane } = session.data;
      const before = columnsOf(plane);
      const chosen = Number(menu.value);
      // Choosing the other axis's column swaps the two.
      const other = [before[1 - axis], before[axis], 0, 1].find((i) => i >= 0 && i !== chosen) ?? 0;
      const shown = axis ? [other, chosen] : [chosen, other];
      session.setView(false, columnPlane(features, columns, shown, say("typical_slice")), false);
    };
  });

  const hasChanged = changeDetector();
  return () => {
    const { data } = session;
    const { features, plane, showsRows } = data;
    setShown(ask, !showsRows && !data.isFaithful);
    setAttribute(ask, "aria-pressed", data.isSliceAsked);
    if (!hasChanged(data, plane, showsRows, data.points.length > 0)) return;
    const hasChoice = features.length > 2 && data.points.length > 0;
    setShown(views, hasChoice);
    setShown(axes, hasChoice && !showsRows);
    setAttribute(rows, "aria-pressed", showsRows);
    setAttribute(map, "aria-pressed", !showsRows);
    const options = features.map(({ label }, i) => [i, label]);
    columnsOf(plane).forEach((column, axis) =>
      setOptions(
        menus[axis],
        column < 0 ? [[-1, plane.labels[axis]], ...options] : options,
        column,
      ),
    );
  };
}
