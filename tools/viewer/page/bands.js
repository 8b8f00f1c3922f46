// Paints all of the timeline but its spans: headings, names, the grid, series and annotations.

import { ticks } from "#viewer/axis.js";
import { label, visible } from "#viewer/format.js";
import { BAND_PADDING, SECOND_LINE, nameHeight } from "#viewer/layout.js";
import { firstIndex } from "#viewer/model.js";
import { paintSeries } from "#viewer/series.js";
import { ROW_PITCH, fitText } from "#viewer/spans.js";

/** @import { Band, LaneBand, Layout, Place } from "#viewer/layout.js" */
/** @import { Process, Series } from "#viewer/model.js" */
/** @import { Scene } from "#viewer/spans.js" */
/** @import { Surface } from "#viewer/surface.js" */

const MARGIN = 14;
const INDENT = 28;

export class BandPainter {
  #surface;
  #scene;
  #layout;

  /** @param {Surface} surface @param {Scene} scene @param {Layout} layout */
  constructor(surface, scene, layout) {
    this.#surface = surface;
    this.#scene = scene;
    this.#layout = layout;
  }

  /** @param {Band[]} bands */
  paint(bands) {
    const { box, width, height } = this.#surface;
    for (const { x } of ticks(this.#scene.viewport))
      this.#fill("grid", x, box.scrollTop, 1, height);
    for (const band of bands) {
      if ("process" in band) this.#paintHeading(band);
      else if ("lane" in band) this.#paintLaneName(band);
      else this.#paintSeries(band);
      this.#fill("grid", 0, band.y + band.height - 1, width, 1);
    }
  }

  /** A notch at the top of the slice that has an annotation. @param {LaneBand} band */
  paintNotes(band) {
    const { context } = this.#surface;
    const { viewport, palette } = this.#scene;
    const { annotations } = band.lane;
    const rows = this.#layout.rowsOf(band);
    /** @type {Map<number, number>} By depth. */
    const lastX = new Map();
    context.fillStyle = "white";
    context.strokeStyle = palette.style("on-span");
    context.lineWidth = 1;
    const first = firstIndex(
      annotations.length,
      (index) => annotations[index].time >= viewport.from,
    );
    for (let i = first; i < annotations.length && annotations[i].time <= viewport.until; i++) {
      const x = Math.round(viewport.xOf(annotations[i].time));
      if (x - (lastX.get(annotations[i].depth) ?? -Infinity) < 7) continue;
      lastX.set(annotations[i].depth, x);
      const y = rows[annotations[i].depth]?.y ?? band.y + 1;
      this.#triangle([x - 3.5, y - 0.5], [x + 3.5, y - 0.5], [x, y + 4.5]);
      context.stroke();
    }
  }

  /** @param {Place & {process: Process}} band */
  #paintHeading({ process, y, height }) {
    const { width } = this.#surface;
    const about = [process.pid ? `pid ${process.pid}` : "", visible(process.host)].filter(Boolean);
    this.#fill("band", 0, y, width, height);
    const used = this.#write(
      label(process),
      "text",
      "600 11.5px",
      MARGIN,
      y + height / 2,
      width / 2,
    );
    this.#write(about.join(" · "), "muted", "11px", MARGIN + used + 10, y + height / 2, width / 3);
  }

  /** The name stays in sight for as long as its lane does. @param {LaneBand} band */
  #paintLaneName({ lane, y, height }) {
    const room = this.#scene.viewport.left - INDENT - 8;
    const top = Math.min(
      this.#surface.box.scrollTop,
      y + height - nameHeight(lane) - 2 * BAND_PADDING,
    );
    const middle = Math.max(y, top) + BAND_PADDING + ROW_PITCH / 2;
    const used = this.#write(label(lane), "text", "12px", INDENT, middle, room) + 6;
    const id = String(lane.threadId || "");
    if (lane.kind === "samples")
      this.#write(`${id} sampled`.trim(), "faint", "10.5px", INDENT, middle + SECOND_LINE, room);
    else this.#write(id, "faint", "10.5px", INDENT + used, middle, Math.max(0, room - used));
    if (lane.rows.length < 2) return;
    const x = MARGIN + 4;
    this.#surface.context.fillStyle = this.#scene.palette.style("faint");
    if (this.#layout.isOpen(lane))
      this.#triangle([x - 4, middle - 3], [x + 4, middle - 3], [x, middle + 2]);
    else this.#triangle([x - 2, middle - 5], [x - 2, middle + 3], [x + 3, middle - 1]);
  }

  /** @param {Place & {series: Series}} band */
  #paintSeries({ series, y, height }) {
    const { context } = this.#surface;
    const { viewport, palette } = this.#scene;
    const room = viewport.left - INDENT - 8;
    context.fillStyle = palette.style(series.metric.isGauge ? "gauge" : "counter");
    const place = { y: y + BAND_PADDING + 1, height: height - BAND_PADDING - 3 };
    const scale = paintSeries(context, series, viewport, place);
    this.#write(label(series.metric), "text", "12px", INDENT, y + 15, room);
    this.#write(scale, "muted", "10.5px", INDENT, y + 30, room);
  }

  /** Returns the width that it took.
   * @param {string} text @param {string} ink @param {string} font
   * @param {number} x @param {number} y @param {number} room */
  #write(text, ink, font, x, y, room) {
    const { context } = this.#surface;
    const { palette } = this.#scene;
    context.font = `${font} ${palette.style("sans")}`;
    context.textBaseline = "middle";
    context.fillStyle = palette.style(ink);
    const fitted = fitText(context, text, room);
    context.fillText(fitted, x, y);
    return context.measureText(fitted).width;
  }

  /** @param {string} ink @param {[number, number, number, number]} rectangle */
  #fill(ink, ...rectangle) {
    const { context } = this.#surface;
    context.fillStyle = this.#scene.palette.style(ink);
    context.fillRect(...rectangle);
  }

  /** @param {[number, number][]} corners */
  #triangle(...corners) {
    const { context } = this.#surface;
    context.beginPath();
    for (const corner of corners) context.lineTo(...corner);
    context.closePath();
    context.fill();
  }
}
