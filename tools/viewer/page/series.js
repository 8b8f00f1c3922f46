// Counters and gauges. A gauge is a line of its value; a counter is bars of what it gained.

import { amount, duration, label } from "#viewer/format.js";
import { firstIndex } from "#viewer/model.js";

/** @import { Point, Series } from "#viewer/model.js" */
/** @import { Viewport } from "#viewer/viewport.js" */
/** @typedef {{y: number, height: number}} Place */

const BAR_PITCH = 4;

/** The index of the first point after `time`. @param {Point[]} points @param {number} time */
function indexAfter(points, time) {
  return firstIndex(points.length, (index) => points[index].time > time);
}

/** @param {Series} series @param {Viewport} viewport */
function gainsByBar({ points }, { from, until, width, nsPerPixel }) {
  const gains = new Float64Array(Math.ceil(width / BAR_PITCH));
  const first = firstIndex(points.length, (index) => points[index].time >= from);
  for (let i = first; i < points.length && points[i].time <= until; i++) {
    const bar = Math.floor((points[i].time - from) / nsPerPixel / BAR_PITCH);
    gains[Math.min(bar, gains.length - 1)] += points[i].value;
  }
  return gains;
}

/** One point for each column of pixels, from the last before the view on, with x for its time.
 * @param {Series} series @param {Viewport} viewport */
function gaugeColumns({ points }, viewport) {
  /** @type {Point[]} */
  const columns = [];
  const end = indexAfter(points, viewport.until);
  for (let i = Math.max(0, indexAfter(points, viewport.from) - 1); i < end; i++) {
    const { time, value, low, high } = points[i];
    if (!Number.isFinite(value + low + high)) continue;
    const x = Math.max(viewport.left, Math.floor(viewport.xOf(time)));
    const last = columns.at(-1);
    if (last?.time === x) {
      last.value = value;
      last.low = Math.min(last.low, low);
      last.high = Math.max(last.high, high);
    } else {
      columns.push({ time: x, value, low, high });
    }
  }
  return columns;
}

/** A scale that holds 0 and all the values. @param {number[]} values @param {Place} place */
function scaleOf(values, { y, height }) {
  const [low, high] = [Math.min(0, ...values), Math.max(0, ...values)];
  const yOf = (/** @type {number} */ value) => y + height * (1 - (value - low) / (high - low || 1));
  return { yOf, peak: high || low };
}

/** @param {CanvasRenderingContext2D} context @param {Series} series @param {Viewport} viewport
 * @param {Place} place */
function paintCounter(context, series, viewport, place) {
  const gains = [...gainsByBar(series, viewport)];
  const { yOf, peak } = scaleOf(gains, place);
  context.globalAlpha = 0.7;
  gains.forEach((gain, bar) => {
    if (gain === 0) return;
    const height = Math.sign(gain) * Math.max(1, Math.abs(yOf(gain) - yOf(0)));
    context.fillRect(viewport.left + bar * BAR_PITCH, yOf(0), BAR_PITCH - 1, -height);
  });
  context.globalAlpha = 1;
  return `${amount(peak, series.metric)} / ${duration(BAR_PITCH * viewport.nsPerPixel)}`;
}

/** @param {CanvasRenderingContext2D} context @param {Series} series @param {Viewport} viewport
 * @param {Place} place */
function paintGauge(context, series, viewport, place) {
  const columns = gaugeColumns(series, viewport);
  const { yOf, peak } = scaleOf(
    columns.flatMap(({ low, high }) => [low, high]),
    place,
  );
  // Rectangles, because a browser is slow to fill a path that zigzags in every column.
  columns.forEach(({ time: x, value, low, high }, index) => {
    const width = (columns[index + 1]?.time ?? viewport.left + viewport.width) - x;
    const before = columns[index - 1]?.value ?? value;
    const [top, bottom] = [yOf(Math.max(high, before)), yOf(Math.min(low, before))];
    context.globalAlpha = 0.16;
    context.fillRect(x, yOf(0), width, yOf(value) - yOf(0));
    context.globalAlpha = 1;
    context.fillRect(x, top - 0.5, 1, bottom - top + 1);
    context.fillRect(x, yOf(value) - 0.5, width, 1.25);
  });
  return `up to ${amount(peak, series.metric)}`;
}

/** Paints in the context's fill style, and returns what the full height stands for.
 * @param {CanvasRenderingContext2D} context @param {Series} series @param {Viewport} viewport
 * @param {Place} place */
export function paintSeries(context, series, viewport, place) {
  return (series.metric.isGauge ? paintGauge : paintCounter)(context, series, viewport, place);
}

/** A tooltip's lines. @param {Series} series @param {Viewport} viewport @param {number} x */
export function describeSeries(series, viewport, x) {
  const { metric, points } = series;
  const past = points.slice(0, indexAfter(points, viewport.timeAt(x)));
  if (metric.isGauge) {
    const last = past.at(-1);
    return [label(metric), last ? amount(last.value, metric) : "not set yet"];
  }
  const gain = gainsByBar(series, viewport)[Math.floor((x - viewport.left) / BAR_PITCH)] ?? 0;
  const sum = past.reduce((total, { value }) => total + value, 0);
  return [
    label(metric),
    `${amount(gain, metric)} in this ${duration(BAR_PITCH * viewport.nsPerPixel)}`,
    `${amount(sum, metric)} so far`,
  ];
}
