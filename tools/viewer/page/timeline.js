import { paintAxis } from "#viewer/axis.js";
import { BandPainter } from "#viewer/bands.js";
import { byId } from "#viewer/dom.js";
import { counted, duration, instant, label, location, visible } from "#viewer/format.js";
import { followPointer } from "#viewer/gestures.js";
import { Layout } from "#viewer/layout.js";
import { findSlice, annotationsOf, spanOf } from "#viewer/model.js";
import { showOverview } from "#viewer/overview.js";
import { describeSeries } from "#viewer/series.js";
import { SpanPainter } from "#viewer/spans.js";
import { Surface } from "#viewer/surface.js";
import { Viewport } from "#viewer/viewport.js";

/** @import { Target } from "#viewer/gestures.js" */
/** @import { LaneBand } from "#viewer/layout.js" */
/** @import { Lane, Annotation, Phase, Slice, Trace } from "#viewer/model.js" */
/** @import { Palette } from "#viewer/palette.js" */
/** @import { Selection } from "#viewer/selection.js" */

/** How many pixels the pointer may be off. */
const REACH = 3;
const RIGHT_MARGIN = 12;

/** @param {Annotation[]} annotations */
function annotationLines(annotations) {
  return annotations.slice(0, 4).map(({ key, text }) => visible(`${key}: ${text.slice(0, 200)}`));
}

export class Timeline {
  #trace;
  #selection;
  #axis;
  #spans;
  #bands;

  /** @param {Trace} trace @param {Palette} palette @param {Selection} selection */
  constructor(trace, palette, selection) {
    const viewport = new Viewport(trace.run.start, trace.run.end);
    const scene = { phases: trace.phases, palette, selection, viewport };
    this.#trace = trace;
    this.#selection = selection;
    this.viewport = viewport;
    this.layout = new Layout(trace.processes);
    this.surface = new Surface(byId("lanes"), () => this.#paint(), viewport, palette, selection);
    this.surface.setContentHeight(this.layout.height);
    /** @type {Surface} */
    this.#axis = new Surface(byId("axis"), () => paintAxis(this.#axis, viewport, palette));
    this.#spans = new SpanPainter(this.surface.context, scene);
    this.#bands = new BandPainter(this.surface, scene, this.layout);
    showOverview(
      byId("overview"),
      trace.processes.flatMap(({ lanes }) => lanes),
      scene,
    );
    followPointer(this, () => selection.select(null));
  }

  /** Selects the next or the previous slice of these phases, and brings it into view.
   * @param {1 | -1} step @param {Phase[]} phases */
  step(step, phases = this.#selection.phase ? [this.#selection.phase] : []) {
    const { lanes } = this.#trace;
    const { from, until, first, last } = this.viewport;
    const wanted = new Set(phases.map(({ id }) => id));
    const slice =
      findSlice(lanes, wanted, this.#selection.slice ?? (step > 0 ? from : until), step) ??
      findSlice(lanes, wanted, step > 0 ? first : last, step);
    if (!slice) return;
    this.#selection.select(this.#trace.phases[spanOf(slice).phase], { slice });
    this.#reveal(slice);
  }

  zoomToSelection() {
    if (!this.#selection.slice) this.step(1);
    const { slice } = this.#selection;
    if (slice) this.viewport.frame(spanOf(slice).start, spanOf(slice).end);
  }

  /** @param {number} x @param {number} y @returns {Target | null} */
  targetAt(x, y) {
    const [band] = this.layout.bandsBetween(y, y);
    if (!band || "process" in band) return null;
    const isOnName = x < this.viewport.left;
    if ("lane" in band)
      return isOnName ? this.#nameTarget(band.lane) : this.#laneTarget(band, x, y);
    return {
      tooltip: isOnName
        ? [label(band.series.metric)]
        : describeSeries(band.series, this.viewport, x),
    };
  }

  /** @param {Lane} lane @returns {Target} */
  #nameTarget(lane) {
    if (lane.rows.length < 2) return { tooltip: [label(lane)] };
    const action = this.layout.isOpen(lane) ? "fold" : "unfold";
    return {
      tooltip: [label(lane), `Click to ${action} its ${lane.rows.length} levels`],
      click: () => {
        this.layout.toggle(lane);
        this.surface.setContentHeight(this.layout.height);
      },
    };
  }

  /** @param {LaneBand} band @param {number} x @param {number} y @returns {Target | null} */
  #laneTarget(band, x, y) {
    const { lane } = band;
    const [time, reach] = [this.viewport.timeAt(x), REACH * this.viewport.nsPerPixel];
    const depth = this.layout
      .rowsOf(band)
      .findIndex((row) => y >= row.y && y <= row.y + row.height);
    const index = lane.rows[depth]?.nearest(time, reach) ?? -1;
    if (index >= 0) return this.#sliceTarget({ lane, depth, index });
    const loose = lane.annotations.filter(
      (annotation) => annotation.depth < 0 && Math.abs(annotation.time - time) <= reach,
    );
    return loose.length > 0 ? { tooltip: ["Annotation", ...annotationLines(loose)] } : null;
  }

  /** @param {Slice} slice @returns {Target} */
  #sliceTarget(slice) {
    const span = spanOf(slice);
    const phase = this.#trace.phases[span.phase];
    const merged = `${counted(span.slices, "slice")} merged${span.mixed ? ", of several phases" : ""}`;
    return {
      tooltip: [
        label(phase),
        `${duration(span.busy)}, from ${instant(span.start, this.viewport.nsPerPixel)}`,
        span.slices > 1 && merged,
        location(phase),
        ...annotationLines(annotationsOf(slice)),
      ],
      click: () => this.#selection.select(phase, { slice }),
      extent: [span.start, span.end],
    };
  }

  /** Moves only if it must, and zooms only to a slice that would be hard to see.
   * @param {Slice} slice */
  #reveal(slice) {
    const { viewport } = this;
    const { box, height } = this.surface;
    const { start, end } = spanOf(slice);
    const isTiny = end - start < REACH * viewport.nsPerPixel;
    const length = isTiny ? 20 * (end - start) : viewport.length;
    const middle = start + Math.min(end - start, length / 2) / 2;
    if (isTiny || start < viewport.from || start > viewport.until)
      viewport.show(middle - length / 2, middle + length / 2);
    const { y } = this.layout.placeOf(slice.lane, slice.depth);
    if (y < box.scrollTop || y > box.scrollTop + height - 20) box.scrollTop = y - height / 2;
  }

  #paint() {
    const { context, box, width, height } = this.surface;
    const [top, bottom] = [box.scrollTop, box.scrollTop + height];
    this.viewport.left = byId("overview").offsetLeft;
    this.viewport.width = Math.max(1, width - this.viewport.left - RIGHT_MARGIN);
    this.#axis.repaint();

    const bands = this.layout.bandsBetween(top, bottom);
    const laneBands = bands.filter((band) => "lane" in band);
    const rows = laneBands.flatMap((band) => this.layout.rowsOf(band));
    context.translate(0, -Math.round(top));
    this.#bands.paint(bands);
    this.#spans.paint(rows.filter((row) => row.y + row.height > top && row.y < bottom));
    for (const band of laneBands) this.#bands.paintNotes(band);
    const { slice } = this.#selection;
    if (slice) this.#spans.outline(this.layout.placeOf(slice.lane, slice.depth), slice.index);
  }
}
