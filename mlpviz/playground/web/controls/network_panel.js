// The diagram, with a button on each neuron, and the buttons that change the layers.

import { fadeHiddenEnds } from "../../../export/web/host.js";
import { cleared } from "../drawing/canvas.js";
import { MOST_IN_COLUMN, PAGER_WIDTH, drawEdges, hasCaptions, layOut } from "../drawing/diagram.js";
import { MapPainter } from "../drawing/maps.js";
import { drawStrip } from "../drawing/predictions.js";
import { withLayer, withWidth, withoutLayer } from "../model/edits.js";
import { derive } from "../model/inputs.js";
import { clamp } from "../model/numbers.js";
import { givenName, inputNames, neuronName, targetText } from "../names.js";
import { exact, fixed, inUnits, percent, say } from "../words.js";
import {
  arrowOf,
  button,
  changeDetector,
  element,
  part,
  partOf,
  setAttribute,
  setShown,
  setText,
  watchSize,
} from "./dom.js";

/**
 * @import {Box} from "../drawing/canvas.js"
 * @import {DiagramLayout} from "../drawing/diagram.js"
 * @import {Neuron} from "../model/network.js"
 * @import {Session} from "../model/session.js"
 * @import {Update} from "./dom.js"
 */

const USUAL_ACTIVATION = "tanh";
const USUAL_DIGITS = 5; // An input's value has room for these. Any more count toward its name.

/**
 * An input in small units needs more than two decimals.
 * @param {number} value
 * @param {number} scale
 */
const inputText = (value, scale) =>
  Number.isInteger(value)
    ? exact(value)
    : scale < 0.1 || Math.abs(value) >= 10
      ? inUnits(value, scale)
      : fixed(value, 2);

/** @template {HTMLElement} T @param {T} target @param {Partial<Box>} box */
function placed(target, { x, y, width, height }) {
  for (const [name, value] of Object.entries({ left: x, top: y, width, height }))
    if (value !== undefined) target.style.setProperty(name, `${value}px`);
  return target;
}

/**
 * @param {HTMLElement} root
 * @param {Session} session
 * @returns {Update}
 */
export function mountNetworkPanel(root, session) {
  const [room, diagram, nodes, firesKey, votesKey, linearKey, rowsKey] = [
    "network-room",
    "diagram",
    "nodes",
    "fires-key",
    "votes-key",
    "linear-key",
    "rows-key",
  ].map((name) => part(root, name));
  const canvas = partOf(root, "canvas", "network");
  const removeLayer = partOf(root, "button", "remove-layer");
  const size = watchSize(room, () => session.onChange());
  const painter = new MapPainter();
  fadeHiddenEnds(diagram);
  /**
   * The first unit that each column shows.
   * @type {number[]}
   */
  let firsts = [];
  /** @type {DiagramLayout} */
  let layout;
  /** @type {{neuron: Neuron, box: Box, node: HTMLElement, value: HTMLElement}[]} */
  let tiles = [];
  /** @type {{unit: number, value: HTMLElement}[]} */
  let inputs = [];

  part(root, "add-layer").onclick = () =>
    session.edit(
      withLayer(
        session.network,
        session.network.activations.at(-2) ?? USUAL_ACTIVATION,
        session.random,
      ),
      "layers",
    );
  removeLayer.onclick = () =>
    session.network.last && session.edit(withoutLayer(session.network, session.random), "layers");

  /**
   * @param {number} column
   * @param {number} first
   */
  function showFrom(column, first) {
    firsts[column] = first;
    session.onChange();
  }

  /**
   * Above a column: its size, buttons to change that, and one to see more of a wide layer.
   * @param {number} column
   */
  function columnHead(column) {
    const { network } = session;
    const n = network.sizes[column];
    const isHidden = column > 0 && column <= network.last;
    const first = firsts[column];
    const [tile] = layout.columns[column];
    const head = element("div", { class: "layer" });
    const resize = (
      /** @type {number} */ step,
      /** @type {string} */ text,
      /** @type {string} */ key,
    ) =>
      button(
        text,
        () => {
          const width = session.network.sizes[column] + step;
          if (!width) return;
          session.edit(withWidth(session.network, column - 1, width, session.random), "layers");
          showFrom(column, Math.max(width - MOST_IN_COLUMN, 0));
        },
        {
          "aria-label": say(key, { layer: column }),
          "aria-disabled": String(n + step < 1),
          "data-key": `${key} ${column}`,
          class: key,
        },
      );
    if (isHidden)
      head.append(
        element(
          "span",
          {},
          layout.width / network.sizes.length > 150 ? say("width", { n }) : String(n),
        ),
      );
    if (isHidden && session.offers("hidden")) {
      head.prepend(resize(-1, "−", "remove_neuron"));
      head.append(resize(1, "+", "add_neuron"));
    }
    const made = head.children.length ? [placed(head, { x: tile.x + tile.width / 2 })] : [];
    if (n <= MOST_IN_COLUMN) return made;
    const last = Math.min(first + MOST_IN_COLUMN, n);
    const more = button(
      say("shown", { first: first + 1, last, n }),
      () => showFrom(column, Math.min(last % n, n - MOST_IN_COLUMN)),
      { class: "more", "data-key": `more ${column}` },
    );
    const x = clamp(tile.x + tile.width / 2, PAGER_WIDTH / 2, layout.width - PAGER_WIDTH / 2);
    return [...made, placed(more, { x, y: layout.tops[column] })];
  }

  /**
   * @param {Neuron} neuron
   * @param {Box} box
   */
  function neuronTile(neuron, box) {
    const name = neuronName(session, neuron);
    const isOutput = neuron[0] === session.network.last;
    const value = element("span", { class: "value" });
    const select = () =>
      session.show({ selected: `${session.selected}` === `${neuron}` ? null : neuron });
    const node = button("", select, {
      class: "neuron",
      title: name,
      "aria-label": isOutput ? say("output", { name }) : name,
      "data-key": `${neuron}`,
    });
    node.ondblclick = () => session.show({ selected: neuron, isEnlarged: session.data.showsSlice });
    if (isOutput)
      node.append(
        element(
          "span",
          { class: hasCaptions(session.network.outputs) ? "caption" : "caption beside" },
          element("span", {}, name),
          value,
        ),
      );
    else node.append(value, element("span", { class: "name" }, givenName(session, neuron)));
    return { neuron, box, node: placed(node, box), value };
  }

  function build() {
    const { network } = session;
    const names = inputNames(session);
    const focused = nodes.querySelector(":focus")?.getAttribute("data-key");
    const { center, scale } = network.inputs;
    const longest = Math.max(
      ...names.map(
        ({ length }, i) =>
          length + Math.max(inputText(center[i], scale[i]).length - USUAL_DIGITS, 0),
      ),
    );
    const isNarrow = size.width < 500;
    const spare = size.width - 112 * (network.sizes.length - 1); // What the layers leave for names.
    const nameWidth = Math.min(8 * longest, isNarrow ? clamp(spare, 84, 126) : 126);
    const leastSide = matchMedia("(pointer: coarse)").matches ? 44 : 0;
    const aspect = Number(root.style.getPropertyValue("--aspect"));
    const height =
      root.dataset.layout === "wide"
        ? size.height
        : 40 + 68 * clamp(Math.max(...network.sizes.slice(1)), 3, 6);
    layout = layOut(network.sizes, firsts, {
      width: size.width,
      height,
      leastSide,
      nameWidth,
      aspect,
    });
    nodes.classList.toggle("stacked", !layout.valueWidth);
    nodes.classList.toggle("of-rows", !session.data.showsSlice);
    nodes.classList.toggle("one-feature", session.data.isLine);
    placed(diagram, { width: layout.width, height: layout.height });
    placed(canvas, { width: layout.width, height: layout.height });
    const labels = layout.columns[0].map((box) => {
      const value = element("span");
      return {
        unit: box.unit,
        value,
        node: placed(
          element(
            "div",
            { class: "input", title: names[box.unit] },
            element("span", {}, names[box.unit]),
            value,
          ),
          box,
        ),
      };
    });
    inputs = labels;
    tiles = layout.columns
      .slice(1)
      .flatMap((column, layer) => column.map((box) => neuronTile([layer, box.unit], box)));
    const byColumn = network.sizes.flatMap((_, column) => [
      ...columnHead(column),
      ...tiles.filter(({ neuron }) => neuron[0] === column - 1).map(({ node }) => node),
    ]);
    nodes.replaceChildren(...labels.map(({ node }) => node), ...byColumn);
    // Tab stops once in each layer. The arrow keys go on from there.
    for (const { node, neuron } of tiles)
      node.tabIndex = neuron[1] === firsts[neuron[0] + 1] ? 0 : -1;
    /** @type {HTMLElement | null} */ (nodes.querySelector(`[data-key="${focused}"]`))?.focus({
      preventScroll: true,
    });
    setAttribute(removeLayer, "aria-disabled", !network.last);
  }

  nodes.onkeydown = (event) => {
    const arrow = arrowOf(event);
    const from = tiles.find(({ node }) => node === event.target)?.neuron;
    if (!arrow || !from) return;
    event.preventDefault();
    const column = tiles.filter(({ neuron }) => neuron[0] === from[0] + arrow[0]);
    column[clamp((from[1] % MOST_IN_COLUMN) + arrow[1], 0, column.length - 1)]?.node.focus();
  };

  const hasNewLayout = changeDetector();
  const hasNewPicture = changeDetector();
  const hasNewProbe = changeDetector();
  return (frame) => {
    const { network, data, selected, probe } = session;
    const { theme, probed } = frame;
    const field = data.showsSlice ? frame.field() : null;
    if (!size.width) return;
    firsts = network.sizes.map((n, column) => (firsts[column] < n ? firsts[column] : 0));
    if (hasNewLayout(network.shape, `${firsts}`, data, data.showsSlice, size.width, size.height))
      build();
    const areLinear = network.hidden.map((_, layer) => network.isLinear(layer));
    const hasMaps = !data.isCurve && data.showsSlice;
    // The last hidden layer is coloured by its votes, and those before it are grey.
    setShown(firesKey, areLinear.slice(0, -1).includes(false) && hasMaps);
    setShown(votesKey, areLinear.length > 0 && hasMaps);
    setShown(linearKey, areLinear.includes(true) && hasMaps);
    setShown(rowsKey, !data.showsSlice);
    if (hasNewPicture(field ?? session.measured, layout, theme)) {
      const context = cleared(canvas, layout.width, layout.height);
      drawEdges(context, layout, network, theme);
      for (const { neuron, box } of tiles) {
        context.globalAlpha = network.isOff(neuron) ? 0.25 : 1;
        if (!field) drawStrip(context, box, data, network, neuron, session.measured.pass, theme);
        else
          painter.paint(
            context,
            box,
            field,
            neuron,
            data,
            theme,
            1,
            frame.isResting ? devicePixelRatio : 0.4,
          );
      }
      context.globalAlpha = 1;
    }
    if (hasNewProbe(probe.spot))
      for (const [i, share] of probe.spot.entries())
        nodes.style.setProperty(i ? "--t" : "--s", `${100 * share}%`);
    const derived = derive(network.inputs.terms, data.features, frame.x);
    for (const { unit, value } of inputs)
      setText(value, `= ${inputText(derived[unit], network.inputs.scale[unit])}`);
    for (const { neuron, node, value } of tiles) {
      const [layer, unit] = neuron;
      const output = probed.outputs[network.outputs === 1 && network.classes ? 1 : unit];
      const answer = network.classes ? percent(output) : targetText(data, output);
      setText(
        value,
        layer === network.last
          ? answer
          : network.isOff(neuron)
            ? say("off")
            : fixed(probed.values[layer][unit], 2),
      );
      setAttribute(node, "aria-pressed", `${selected}` === `${neuron}`);
    }
  };
}
