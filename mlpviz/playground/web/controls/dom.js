// Small helpers for the page. Text only ever goes in as text.

import { clamp } from "../model/numbers.js";

/**
 * @import {Theme} from "../config.js"
 * @import {Field} from "../drawing/field.js"
 * @import {Pass} from "../model/backprop.js"
 * @import {Point} from "../model/dataset.js"
 * @import {Spot} from "../model/plane.js"
 * @typedef {object} Frame What the parts of the page share when they are drawn.
 * @property {Theme} theme
 * @property {() => Field} field It is sampled when a map first asks for it.
 * @property {Spot[]} spots Where each point is drawn in the large picture.
 * @property {boolean} isResting
 * @property {Point | undefined} point The row that the probe follows, if any.
 * @property {(number | null)[]} x The probe's input.
 * @property {Float64Array} inputs The same, as the first layer sees it.
 * @property {Pass} probed
 * @typedef {(frame: Frame) => void} Update
 */

/**
 * The element of the template with this name.
 * @param {ParentNode} root
 * @param {string} name
 */
export const part = (root, name) =>
  /** @type {HTMLElement} */ (root.querySelector(`[data-part="${name}"]`));

/**
 * The same, for an element with properties of its own.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {ParentNode} root
 * @param {Tag} tag
 * @param {string} name
 */
export const partOf = (root, tag, name) =>
  /** @type {HTMLElementTagNameMap[Tag]} */ (root.querySelector(`${tag}[data-part="${name}"]`));

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {Record<string, string>} attributes @param {(Node | string)[]} children
 */
export function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

/**
 * @param {string} text
 * @param {() => void} action
 * @param {Record<string, string>} attributes
 */
export function button(text, action, attributes = {}) {
  return Object.assign(element("button", { type: "button", ...attributes }, text), {
    onclick: action,
  });
}

/**
 * Text to copy, which is selected at a touch.
 * @param {string} text
 * @param {string} label
 */
export function copyable(text, label, rows = 3) {
  const field = element("textarea", { readonly: "", rows: `${rows}`, "aria-label": label }, text);
  field.onfocus = () => field.select();
  return field;
}

/**
 * Each text is a paragraph, and an empty one is left out.
 * @param {HTMLElement} root
 * @param {string} title
 * @param {(Node | string)[]} parts
 */
export function showDialog(root, title, parts) {
  const dialog = partOf(root, "dialog", "shared");
  setText(part(root, "shared-title"), title);
  dialog.setAttribute("aria-label", title);
  part(root, "shared-content").replaceChildren(
    ...parts
      .filter(Boolean)
      .map((each) => (typeof each === "string" ? element("p", {}, each) : each)),
  );
  dialog.showModal();
  return dialog;
}

/**
 * Writing the same text again would lay the page out again.
 * @param {Element} target
 * @param {string} text
 */
export function setText(target, text) {
  if (target.textContent !== text) target.textContent = text;
}

/**
 * @param {Element} target
 * @param {string} name
 * @param {string | number | boolean} value
 */
export function setAttribute(target, name, value) {
  if (target.getAttribute(name) !== String(value)) target.setAttribute(name, String(value));
}

/**
 * @param {HTMLElement} target
 * @param {boolean} isShown
 */
export const setShown = (target, isShown) => target.toggleAttribute("hidden", !isShown);

/**
 * At shares of its parent's width and height.
 * @param {HTMLElement} target
 * @param {number[]} spot
 */
export function moveTo(target, [s, t]) {
  target.style.left = `${100 * s}%`;
  target.style.top = `${100 * t}%`;
}

/**
 * @param {HTMLSelectElement} select
 * @param {(string | number | boolean)[][]} choices Each a value and its label.
 * @param {unknown} chosen
 */
export function setOptions(select, choices, chosen) {
  const key = JSON.stringify(choices);
  if (select.dataset.key !== key) {
    select.replaceChildren(
      ...choices.map(([value, label]) => new Option(String(label), String(value))),
    );
    select.dataset.key = key;
  }
  if (select.value !== String(chosen)) select.value = String(chosen);
}

/** Gives a test of whether its arguments differ from those of its last call. */
export function changeDetector() {
  /** @type {unknown[]} */
  let before = [];
  return (/** @type {unknown[]} */ ...values) => {
    const isChanged = values.some((value, i) => !Object.is(value, before[i]));
    before = values;
    return isChanged;
  };
}

/**
 * An element's size, kept up to date, so that drawing never waits for layout.
 * @param {Element} target
 * @param {() => void} onResize
 */
export function watchSize(target, onResize) {
  const size = { width: target.clientWidth, height: target.clientHeight };
  new ResizeObserver(([{ contentRect }]) => {
    Object.assign(size, {
      width: Math.floor(contentRect.width),
      height: Math.floor(contentRect.height),
    });
    onResize();
  }).observe(target);
  return size;
}

/**
 * Which way an arrow key points, across and down.
 * @param {KeyboardEvent} event
 * @returns {number[] | undefined}
 */
export const arrowOf = ({ key }) =>
  ({ ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] })[key];

/**
 * Follow a pointer from its press until it lifts.
 * @param {HTMLElement} target
 * @param {(press: PointerEvent) => ((move: PointerEvent) => void) | void} onPress
 */
export function onDrag(target, onPress) {
  target.addEventListener("pointerdown", (press) => {
    const onMove = press.button ? null : onPress(press);
    if (!onMove) return;
    target.setPointerCapture(press.pointerId);
    const lifted = new AbortController();
    target.addEventListener("pointermove", onMove, lifted);
    for (const end of ["pointerup", "pointercancel"])
      target.addEventListener(end, () => lifted.abort(), lifted);
  });
}

/**
 * Where an event lies in an element, as shares from 0 to 1.
 * @param {Element} target
 * @param {MouseEvent} event
 * @returns {[number, number]}
 */
export function spotOf(target, { clientX, clientY }) {
  const { left, top, width, height } = target.getBoundingClientRect();
  return [clamp((clientX - left) / width, 0, 1), clamp((clientY - top) / height, 0, 1)];
}
