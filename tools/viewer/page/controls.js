// The page's buttons, search box, divider and keys.

import { byId } from "#viewer/dom.js";
import { duration } from "#viewer/format.js";
import { viewportAction } from "#viewer/gestures.js";

/** @import { FlameGraph } from "#viewer/flame.js" */
/** @import { Palette } from "#viewer/palette.js" */
/** @import { Selection } from "#viewer/selection.js" */
/** @import { PhaseTable } from "#viewer/table.js" */
/** @import { Timeline } from "#viewer/timeline.js" */
/** @import { Viewport } from "#viewer/viewport.js" */
/** @typedef {{palette: Palette, selection: Selection, timeline: Timeline, flame: FlameGraph, table: PhaseTable}} Views */

const search = /** @type {HTMLInputElement} */ (byId("search"));
const help = /** @type {HTMLDialogElement} */ (byId("help"));

/** @param {Views} views */
function connectSearch({ selection, table, timeline }) {
  search.addEventListener("input", () => selection.search(search.value));
  search.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || table.sorted.length === 0) return;
    timeline.step(event.shiftKey ? -1 : 1, selection.matches);
    if (!selection.phase) selection.select(table.sorted[0]); // A profile has no slices.
  });
}

/** @param {Views} views @param {string} key */
function actionOf({ selection, timeline, flame }, key) {
  /** @type {Record<string, () => void>} */
  const actions = {
    "/": () => search.select(),
    "?": () => help.showModal(),
    n: () => timeline.step(1),
    p: () => timeline.step(-1),
    f: () => timeline.zoomToSelection(),
    escape: () => {
      search.blur();
      if (selection.phase) selection.select(null);
      else selection.search((search.value = ""));
    },
  };
  const chart = document.activeElement === flame.surface.box ? flame : timeline;
  return key in actions ? actions[key] : viewportAction(chart.viewport, key);
}

/** @param {Views} views */
function connectKeys(views) {
  document.addEventListener("keydown", (event) => {
    const isTyping = event.target === search && event.key !== "Escape";
    if (isTyping || help.open || event.ctrlKey || event.metaKey || event.altKey) return;
    const action = actionOf(views, event.key.toLowerCase());
    if (action) event.preventDefault();
    action?.();
  });
}

/** @param {HTMLElement} panel @param {Viewport} viewport */
function connectZoomButtons(panel, viewport) {
  for (const button of panel.querySelectorAll("button")) {
    const action = viewportAction(viewport, button.value);
    if (action) button.addEventListener("click", action);
  }
}

/** At first, a short timeline leaves its room to the panels below. @param {Timeline} timeline */
function connectDivider({ surface, layout }) {
  const [divider, panel] = [byId("divider"), byId("timeline")];
  const setHeight = (/** @type {string} */ height) =>
    byId("panels").style.setProperty("--upper", height);
  const needed = panel.offsetHeight - surface.box.offsetHeight + layout.height + 8;
  setHeight(`clamp(42%, ${needed}px, 68%)`);
  divider.addEventListener("pointerdown", (event) => divider.setPointerCapture(event.pointerId));
  divider.addEventListener("pointermove", (event) => {
    if (!divider.hasPointerCapture(event.pointerId)) return;
    setHeight(`clamp(10%, ${event.clientY - panel.getBoundingClientRect().top - 4}px, 90%)`);
  });
}

/** @param {Views} views */
export function connectControls(views) {
  const { palette, timeline, flame } = views;
  const showLength = () =>
    (byId("length").textContent = `${duration(timeline.viewport.length)} in view`);
  timeline.viewport.addEventListener("change", showLength);
  showLength();
  byId("theme").addEventListener("click", () => palette.setDark(!palette.isDark));
  byId("keys").addEventListener("click", () => help.showModal());
  help.addEventListener("click", () => help.close());
  connectZoomButtons(byId("timeline"), timeline.viewport);
  connectZoomButtons(byId("flame"), flame.viewport);
  connectDivider(timeline);
  connectSearch(views);
  connectKeys(views);
}
