// What is under the pointer on the timeline.

import { PIN_WIDTH } from "#viewer/bands.js";
import { counted, duration, instant, label, laneLabel, location, visible } from "#viewer/format.js";
import { belongsTo } from "#viewer/lookup.js";
import { lengthInside, spanAt } from "#viewer/model.js";
import { describeSeries } from "#viewer/series.js";

/** @import { Target } from "#viewer/gestures.js" */
/** @import { Annotation, Lane, Slice } from "#viewer/model.js" */
/** @import { Timeline } from "#viewer/timeline.js" */

/** How many pixels the pointer may be off. */
const REACH = 3;

/** @param {Timeline} timeline @param {Lane} lane @param {(annotation: Annotation) => boolean} wanted */
function annotationLines({ annotations }, lane, wanted) {
  const found = annotations.flatMap((some) => (some[0].lane === lane ? some.filter(wanted) : []));
  return found.slice(0, 4).map(({ key, text }) => visible(`${key}: ${text.slice(0, 200)}`));
}

/** @param {Timeline} timeline @param {Lane} lane @param {number} x @returns {Target} */
function nameTarget({ layout, viewport }, lane, x) {
  const names = [laneLabel(lane), label(lane.process)];
  if (x > viewport.left - PIN_WIDTH) {
    const action = layout.pinned.has(lane) ? "Click to unpin it" : "Click to pin it at the top";
    return { tooltip: [...names, action], click: () => layout.togglePin(lane) };
  }
  if (lane.rows.length < 2 && !layout.isFolded) return { tooltip: names };
  const action = `Click to ${layout.isOpen(lane) ? "fold" : "unfold"} its ${counted(lane.rows.length, "level")}`;
  return { tooltip: [...names, action], click: () => layout.toggle(lane) };
}

/** In a folded lane, the innermost.
 * @param {Timeline} timeline @param {Lane} lane @param {number} time @param {number} y */
function spanUnder({ rows, layout, viewport, scene }, lane, time, y) {
  const atHeight = (rows.get(lane) ?? []).filter((_, depth) => {
    const place = layout.placeOf(lane, depth);
    return place && y >= place.y && y <= place.y + place.height;
  });
  for (const reach of [0, REACH * viewport.nsPerPixel])
    for (const row of atHeight.flat().reverse()) {
      const index = row.nearest(time, reach);
      if (index >= 0) return spanAt(lane, row, index, scene.phases);
    }
  return null;
}

/** @param {Timeline} timeline @param {Slice} span @param {number} time @returns {Target} */
function spanTarget(timeline, span, time) {
  const { lane, phase, depth, start, end, merged } = span;
  const { stretch } = timeline.scene.selection;
  const inside = stretch ? lengthInside(start, end, stretch) : 0;
  return {
    tooltip: [
      label(phase),
      `${duration(merged?.busy ?? end - start)}, from ${instant(start, timeline.viewport.nsPerPixel)}`,
      merged &&
        `${counted(merged.slices, "slice")} merged${merged.mixed ? ", of several phases" : ""}`,
      !merged &&
        inside > 0 &&
        inside < end - start &&
        `Cut: ${duration(inside)} of it is in the stretch`,
      lane.stopped.some((open) => open.depth === depth && open.start === start) &&
        "Open when the run stopped",
      timeline.layout.isOneRow(lane) && `${label(lane.process)} · ${laneLabel(lane)}`,
      location(phase),
      ...annotationLines(timeline, lane, (annotation) => belongsTo(annotation, span)),
    ],
    click: () => timeline.explorer.pick(span, time),
    extent: [start, end],
  };
}

/** @param {Timeline} timeline @param {number} x @param {number} y @returns {Target | null} */
function arrowTarget({ arrows, explorer }, x, y) {
  const arrow = arrows.at({ x, y }, REACH - 1);
  if (!arrow) return null;
  const { message, lines, leadsToHead } = arrow;
  return {
    tooltip: lines,
    click: () => (leadsToHead ? explorer.goToOwner(message) : explorer.goToOtherEnd(message)),
  };
}

/** @param {Timeline} timeline @param {Lane} lane @param {number} x @param {number} y @returns {Target | null} */
function laneTarget(timeline, lane, x, y) {
  const { viewport } = timeline;
  const time = viewport.timeAt(x);
  const span = spanUnder(timeline, lane, time, y);
  if (span) return spanTarget(timeline, span, time);
  const isNear = (/** @type {Annotation} */ note) =>
    note.depth < 0 && Math.abs(note.time - time) <= REACH * viewport.nsPerPixel;
  const loose = annotationLines(timeline, lane, isNear);
  return loose.length > 0 ? { tooltip: ["Annotation", ...loose] } : null;
}

/** A slice comes before an arrow that crosses it. @param {Timeline} timeline @param {number} x @param {number} y
 * @returns {Target | null} */
export function targetAt(timeline, x, y) {
  const { layout, viewport } = timeline;
  const band = layout.bandAt(y);
  const isOnName = x < viewport.left;
  if (band && "series" in band)
    return {
      tooltip: isOnName ? [label(band.series.metric)] : describeSeries(band.series, viewport, x),
    };
  const lane = band && "lane" in band ? band.lane : null;
  if (isOnName) return lane && nameTarget(timeline, lane, x);
  return (lane && laneTarget(timeline, lane, x, y)) ?? arrowTarget(timeline, x, y);
}
