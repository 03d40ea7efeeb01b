// Handles that shift and turn the line of a first-layer neuron.

import { hasLine, lineOf, withLine } from "../model/line.js";
import { clamp, dot } from "../model/numbers.js";
import { arrowOf, moveTo, onDrag, part, setShown, spotOf, watchSize } from "./dom.js";

/**
 * @import {Spot} from "../model/plane.js"
 * @import {Session} from "../model/session.js"
 * @import {Update} from "./dom.js"
 */

const ARM = 0.2; // From the middle handle to the one that turns.
const KEY_SHIFT = 0.01;
const KEY_TURN = Math.PI / 60;

/** @param {number[]} spot @returns {Spot} */
const inView = ([s, t]) => [clamp(s, 0.03, 0.97), clamp(t, 0.03, 0.97)];

/**
 * @param {HTMLElement} root
 * @param {Session} session
 * @returns {Update}
 */
export function mountLineHandles(root, session) {
  const [plot, group, bar, shift, turn] = ["plot", "handles", "line", "shift", "turn"].map((name) =>
    part(root, name),
  );
  const size = watchSize(plot, () => session.onChange());
  /**
   * The middle handle sits on the line, as near to here as it can.
   * @type {Spot}
   */
  let anchor = [0.5, 0.5];

  /**
   * The line's angle, its middle, and how steeply the sum rises across it. A neuron of zeros has
   * none yet.
   */
  function current() {
    const { slope, offset } = lineOf(session.network, session.data, session.selected ?? [0, 0]);
    const steepness = Math.hypot(...slope);
    const away = steepness ? (dot(slope, anchor) + offset) / steepness ** 2 : 0;
    /** @type {Spot} */
    const middle = [anchor[0] - away * slope[0], anchor[1] - away * slope[1]];
    return { angle: Math.atan2(slope[1], slope[0]) + Math.PI / 2, middle, steepness };
  }

  /**
   * @param {number} angle
   * @param {Spot} middle
   */
  function setLine(angle, middle) {
    const { network, data, selected } = session;
    const steepness = current().steepness || 1;
    anchor = middle;
    if (selected)
      session.edit(
        withLine(
          network,
          data,
          selected,
          [steepness * Math.sin(angle), -steepness * Math.cos(angle)],
          middle,
        ),
        `line ${selected}`,
      );
  }

  for (const handle of [bar, shift]) {
    onDrag(handle, (press) => {
      press.stopPropagation();
      const { angle, middle } = current();
      const from = spotOf(plot, press);
      const start = handle === shift ? inView(middle) : middle;
      return (move) => {
        const to = spotOf(plot, move);
        setLine(angle, [start[0] + to[0] - from[0], start[1] + to[1] - from[1]]);
      };
    });
  }
  onDrag(turn, (press) => {
    press.stopPropagation();
    const middle = inView(current().middle);
    return (move) => {
      const to = spotOf(plot, move);
      setLine(Math.atan2(to[1] - middle[1], to[0] - middle[0]), middle);
    };
  });
  group.onkeydown = (event) => {
    const arrow = arrowOf(event);
    const { angle, middle } = current();
    const [s, t] = inView(middle);
    const pace = event.shiftKey ? 5 : 1;
    if (!arrow) return;
    event.preventDefault();
    if (event.target === turn) setLine(angle + KEY_TURN * pace * (arrow[0] + arrow[1]), [s, t]);
    else setLine(angle, [s + KEY_SHIFT * pace * arrow[0], t + KEY_SHIFT * pace * arrow[1]]);
  };

  return () => {
    const { network, data, selected } = session;
    const isShown = Boolean(selected && data.showsSlice && hasLine(network, data, selected));
    setShown(group, isShown);
    if (!isShown) return;
    const { angle, middle, steepness } = current();
    const [s, t] = inView(middle);
    const along = [Math.cos(angle), Math.sin(angle)];
    setShown(bar, steepness > 0);
    setShown(turn, !data.isLine && session.offers("weights"));
    group.inert = !session.offers("weights");
    moveTo(bar, middle);
    moveTo(shift, [s, t]);
    moveTo(turn, inView([s + ARM * along[0], t + ARM * along[1]]));
    bar.style.rotate = `${Math.atan2(along[1] * size.height, along[0] * size.width)}rad`;
  };
}
