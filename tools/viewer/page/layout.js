// The timeline from top to bottom: for each process a heading, its lanes, and its series.

import { firstIndex } from "#viewer/model.js";
import { ROW_PITCH } from "#viewer/spans.js";

/** @import { Lane, Process, Series } from "#viewer/model.js" */
/** @import { PlacedRow } from "#viewer/spans.js" */

/**
 * @typedef {{y: number, height: number}} Place
 * @typedef {Place & ({process: Process} | {lane: Lane} | {series: Series})} Band
 * @typedef {Place & {lane: Lane}} LaneBand
 */

export const BAND_PADDING = 5;
export const SECOND_LINE = 14;
const HEADING_HEIGHT = 26;
const SERIES_HEIGHT = 44;
const THIN_PITCH = 3;

/** At first, the lanes share about this many rows of full height, and the deeper ones are thin. */
const FULL_ROWS = 24;

/** A lane of samples says so on a second line. @param {Lane} lane */
export function nameHeight({ kind }) {
  return ROW_PITCH + (kind === "samples" ? SECOND_LINE : 0);
}

export class Layout {
  /** @type {Band[]} */
  bands = [];
  height = 0;
  /** How many rows have full height, where the user has chosen. @type {Map<Lane, number>} */
  #chosen = new Map();
  #processes;
  #usual;

  /** @param {Process[]} processes */
  constructor(processes) {
    this.#processes = processes;
    const deep = processes.flatMap(({ lanes }) => lanes).filter(({ rows }) => rows.length > 3);
    this.#usual = Math.max(4, Math.min(12, Math.floor(FULL_ROWS / deep.length)));
    this.#arrange();
  }

  /** @param {Lane} lane */
  isOpen(lane) {
    return this.#fullRows(lane) >= lane.rows.length;
  }

  /** @param {Lane} lane */
  toggle(lane) {
    this.#chosen.set(lane, this.isOpen(lane) ? 1 : Infinity);
    this.#arrange();
  }

  /** @param {number} top @param {number} bottom */
  bandsBetween(top, bottom) {
    const { bands } = this;
    return bands.slice(
      firstIndex(bands.length, (index) => bands[index].y + bands[index].height > top),
      firstIndex(bands.length, (index) => bands[index].y > bottom),
    );
  }

  /** @param {Lane} lane @param {number} depth */
  placeOf(lane, depth) {
    const band = this.bands.find((band) => "lane" in band && band.lane === lane);
    return this.rowsOf(/** @type {LaneBand} */ (band))[depth];
  }

  /** @param {LaneBand} band @returns {PlacedRow[]} */
  rowsOf({ lane, y }) {
    return lane.rows.map((row, depth) => ({
      row,
      y: y + BAND_PADDING + this.#offset(lane, depth),
      height: depth < this.#fullRows(lane) ? ROW_PITCH - 1 : THIN_PITCH,
    }));
  }

  /** @param {Lane} lane */
  #fullRows(lane) {
    return this.#chosen.get(lane) ?? this.#usual;
  }

  /** @param {Lane} lane @param {number} depth */
  #offset(lane, depth) {
    const full = Math.min(depth, this.#fullRows(lane));
    return full * ROW_PITCH + (depth - full) * THIN_PITCH;
  }

  #arrange() {
    this.bands = [];
    this.height = 0;
    for (const process of this.#processes) {
      const lanes = process.lanes.filter(
        ({ rows, annotations }) => rows.length + annotations.length > 0,
      );
      if (lanes.length + process.series.length > 0) this.#add({ process }, HEADING_HEIGHT);
      for (const lane of lanes)
        this.#add(
          { lane },
          Math.max(this.#offset(lane, lane.rows.length), nameHeight(lane)) + 2 * BAND_PADDING,
        );
      for (const series of process.series) this.#add({ series }, SERIES_HEIGHT);
    }
  }

  /** @param {{process: Process} | {lane: Lane} | {series: Series}} content @param {number} height */
  #add(content, height) {
    this.bands.push({ ...content, y: this.height, height });
    this.height += height;
  }
}
