// The mouse and the keys, which mean the same on the timeline and in the flame graph.

import { hideTooltip, showTooltip } from "#viewer/tooltip.js";

/** @import { Child } from "#viewer/dom.js" */
/** @import { Surface } from "#viewer/surface.js" */
/** @import { Viewport } from "#viewer/viewport.js" */

/**
 * @typedef {object} Target What is under the pointer.
 * @property {Child[]} tooltip
 * @property {() => void} [click]
 * @property {[number, number]} [extent] What a double click zooms to.
 *
 * @typedef {object} Chart
 * @property {Surface} surface
 * @property {Viewport} viewport
 * @property {(x: number, y: number) => Target | null} targetAt
 */

/** A press that moves less than this many pixels is a click. */
const CLICK_SLACK = 4;

/** @param {Chart} chart @param {WheelEvent} event */
function turnWheel({ surface, viewport }, event) {
  const { x } = surface.locate(event);
  if (x < viewport.left) return; // Over the lanes' names, the wheel scrolls.
  event.preventDefault();
  hideTooltip();
  const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 32;
  const [across, down] = [event.deltaX * unit, event.deltaY * unit];
  // A touchpad's pinch arrives as small turns with the control key.
  const speed = event.ctrlKey && Math.abs(down) < 50 ? 0.012 : 0.003;
  if (event.shiftKey || Math.abs(across) > Math.abs(down)) viewport.pan(across || down);
  else viewport.zoom(Math.exp(-down * speed), x);
}

/** @param {Chart} chart @param {() => void} clickNothing */
export function followPointer(chart, clickNothing) {
  const { surface, viewport } = chart;
  const { canvas } = surface.context;
  /** @type {PointerEvent | null} */
  let held = null;
  let travelled = 0;
  const targetOf = (/** @type {MouseEvent} */ event) => {
    const { x, y } = surface.locate(event);
    return chart.targetAt(x, y);
  };

  canvas.addEventListener("wheel", (event) => turnWheel(chart, event), { passive: false });
  canvas.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    canvas.setPointerCapture(event.pointerId);
    held = event;
    travelled = 0;
  });
  canvas.addEventListener("lostpointercapture", () => (held = null));
  canvas.addEventListener("pointerleave", hideTooltip);
  canvas.addEventListener("pointermove", (event) => {
    const target = held ? null : targetOf(event);
    canvas.style.cursor = held ? "grabbing" : target?.click ? "pointer" : "";
    if (target) showTooltip(event, target.tooltip);
    else hideTooltip();
    if (!held) return;
    const [across, down] = [held.clientX - event.clientX, held.clientY - event.clientY];
    viewport.pan(across);
    surface.box.scrollTop += down;
    travelled += Math.hypot(across, down);
    held = event;
  });
  canvas.addEventListener("click", (event) => {
    if (travelled < CLICK_SLACK) (targetOf(event)?.click ?? clickNothing)();
  });
  canvas.addEventListener("dblclick", (event) => {
    const extent = targetOf(event)?.extent;
    if (extent) viewport.frame(...extent);
  });
}

/** What a key does to a viewport, if anything. @param {Viewport} viewport @param {string} key */
export function viewportAction(viewport, key) {
  if (["w", "+", "="].includes(key)) return () => viewport.zoom(1.5);
  if (["s", "-"].includes(key)) return () => viewport.zoom(1 / 1.5);
  if (["a", "arrowleft"].includes(key)) return () => viewport.pan(-viewport.width / 8);
  if (["d", "arrowright"].includes(key)) return () => viewport.pan(viewport.width / 8);
  if (key === "0") return () => viewport.reset();
  return undefined;
}
