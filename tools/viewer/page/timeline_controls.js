// The timeline's bar, the divider under it, and the side panel's buttons that lead along it.

import { connectZoomButtons } from "#viewer/controls.js";
import { byId, fill } from "#viewer/dom.js";
import { duration, stretchText } from "#viewer/format.js";

/** @import { Timeline } from "#viewer/timeline.js" */

/** At first, a short timeline leaves its room to the panels below. @param {Timeline} timeline */
function connectDivider({ surface, layout }) {
  const [divider, panel] = [byId("divider"), byId("timeline")];
  const setHeight = (/** @type {string} */ height) =>
    byId("panels").style.setProperty("--upper", height);
  const wanted = layout.isFolded ? 12 * layout.lanes.length : layout.height;
  setHeight(`clamp(42%, ${panel.offsetHeight - surface.box.offsetHeight + wanted + 8}px, 64%)`);
  divider.addEventListener("pointerdown", (event) => divider.setPointerCapture(event.pointerId));
  divider.addEventListener("pointermove", (event) => {
    if (!divider.hasPointerCapture(event.pointerId)) return;
    setHeight(`clamp(10%, ${event.clientY - panel.getBoundingClientRect().top - 4}px, 90%)`);
  });
}

/** @param {Timeline} timeline */
function connectLanes({ layout }) {
  const [filter, fold] = [/** @type {HTMLInputElement} */ (byId("filter")), byId("fold")];
  const show = () => {
    filter.value = layout.filter;
    fold.textContent = layout.isFolded ? "Unfold" : "Fold";
  };
  filter.hidden = fold.hidden = layout.lanes.length < 2;
  filter.addEventListener("input", () => layout.update({ filter: filter.value }));
  fold.addEventListener("click", () => layout.update({ isFolded: !layout.isFolded }));
  layout.addEventListener("change", show);
  show();
}

/** The lower panels say what their figures cover. @param {Timeline} timeline */
function connectStretch({ scene: { selection }, store }) {
  byId("stretch").addEventListener("click", () => selection.update({ stretch: null }));
  selection.follow(["stretch", "figures"], () => {
    const { stretch, figures } = selection;
    byId("stretch").hidden = !stretch;
    if (stretch) fill(byId("stretch"), `Stretch of ${duration(stretch.until - stretch.from)} ×`);
    const isWhole = stretch && !store.trace.run.hasAllSlices;
    fill(
      byId("covers"),
      figures.stretch ? `from ${stretchText(figures.stretch)}` : isWhole && "in the whole run",
    );
    byId("lower").classList.toggle("of-stretch", !!figures.stretch);
    byId("lower").classList.toggle("outdated", !isWhole && figures.stretch !== stretch);
  });
}

/** @param {Timeline} timeline */
export function connectTimeline(timeline) {
  const { viewport, explorer } = timeline;
  const showLength = () => (byId("length").textContent = `${duration(viewport.length)} in view`);
  viewport.addEventListener("change", showLength);
  showLength();
  byId("previous").addEventListener("click", () => explorer.step(-1));
  byId("next").addEventListener("click", () => explorer.step(1));
  byId("zoom-to").addEventListener("click", () => timeline.zoomToSelection());
  connectZoomButtons(byId("timeline"), () => viewport);
  connectDivider(timeline);
  connectLanes(timeline);
  connectStretch(timeline);
}
