// The phases of `tracer report`. A cell shows three digits, and its title the exact figure.

import { byId, element, fill } from "#viewer/dom.js";
import { amount, count, counted, duration, label, location, visible } from "#viewer/format.js";

/** @import { Metric, Phase, Trace } from "#viewer/model.js" */
/** @import { Palette } from "#viewer/palette.js" */
/** @import { Selection } from "#viewer/selection.js" */

/**
 * @typedef {object} Column
 * @property {string} title
 * @property {(phase: Phase) => number} value
 * @property {(value: number) => string} text
 * @property {string} unit
 * @property {boolean} [hasBar]
 * @property {(phase: Phase) => boolean} [suits] If only some phases have such a figure.
 */

/** How many rows exist at a time: a trace may have a million phases. */
const PAGE = 200;

/** @param {Phase} phase */
function isSampled({ kind }) {
  return kind === "samples";
}

/** @param {Phase} phase */
function isRecorded(phase) {
  return !isSampled(phase);
}

/** @param {string} title @param {(phase: Phase) => number} value @returns {Column} */
function timeColumn(title, value) {
  return { title, value, text: duration, unit: "ns" };
}

/** @param {Metric} metric @returns {Column} */
function counterColumn(metric) {
  return {
    title: label(metric),
    value: ({ counters }) => counters.find((counter) => counter.metric === metric)?.amount ?? 0,
    text: (value) => amount(value, metric),
    unit: visible(metric.unit),
    suits: isRecorded,
  };
}

/** @param {Trace} trace @returns {Column[]} */
function columnsOf({ phases, metrics }) {
  /** @type {Column[]} */
  const all = [
    { title: "Calls", value: (phase) => phase.calls, text: count, unit: "", suits: isRecorded },
    { title: "Samples", value: (phase) => phase.samples, text: count, unit: "", suits: isSampled },
    { ...timeColumn("Total", (phase) => phase.total), hasBar: true },
    { ...timeColumn("Self", (phase) => phase.self), hasBar: true },
    ...(phases.some((phase) => phase.gc > 0) ? [timeColumn("GC", (phase) => phase.gc)] : []),
    { ...timeColumn("Median", (phase) => phase.median), suits: isRecorded },
    { ...timeColumn("p99", (phase) => phase.p99), suits: isRecorded },
    { ...timeColumn("Max", (phase) => phase.max), suits: isRecorded },
    ...metrics.filter((metric) => !metric.isGauge).map(counterColumn),
  ];
  return all.filter(({ suits }) => !suits || phases.some(suits));
}

/** Unlike scrollIntoView, this leaves the page where it is. @param {HTMLElement} row */
function revealRow(row) {
  const box = byId("table");
  const highest = row.offsetTop - byId("columns").offsetHeight;
  const lowest = row.offsetTop + row.offsetHeight - box.clientHeight;
  box.scrollTop = Math.min(highest, Math.max(lowest, box.scrollTop));
}

export class PhaseTable {
  #palette;
  #selection;
  #columns;
  /** null sorts by name. @type {Column | null} */
  #sortedBy;
  #isReversed = false;
  /** The phases that `sorted` was made from. @type {Phase[]} */
  #matches = [];
  /** @type {Phase[]} */
  sorted = [];
  /** The rows that exist. @type {Map<Phase, HTMLElement>} */
  #rows = new Map();
  /** By column. @type {number[]} */
  #largest;

  /** @param {Trace} trace @param {Palette} palette @param {Selection} selection */
  constructor(trace, palette, selection) {
    this.#palette = palette;
    this.#selection = selection;
    this.#columns = columnsOf(trace);
    // The greatest totals of a sampled program are only its start-up frames.
    const order = trace.phases.some(({ kind }) => kind === "thread") ? "Total" : "Self";
    this.#sortedBy = this.#columns.find(({ title }) => title === order) ?? null;
    this.#largest = this.#columns.map(({ value, hasBar }) =>
      hasBar ? trace.phases.reduce((most, phase) => Math.max(most, value(phase)), 1) : 0,
    );
    selection.addEventListener("change", () => this.#follow());
    this.#sort();
  }

  #follow() {
    const { matches, phase } = this.#selection;
    if (matches !== this.#matches) this.#sort();
    const index = phase && !this.#rows.has(phase) ? this.sorted.indexOf(phase) : -1;
    if (index >= 0) this.#showPage(index - (index % PAGE));
    for (const [shown, row] of this.#rows) row.ariaSelected = String(shown === phase);
    const selected = phase && this.#rows.get(phase);
    if (selected) revealRow(selected);
  }

  #sort() {
    const column = this.#sortedBy;
    const { compare } = new Intl.Collator(undefined, { numeric: true });
    this.#matches = this.#selection.matches;
    this.sorted = [...this.#matches].sort((a, b) =>
      column ? column.value(b) - column.value(a) : compare(a.name, b.name),
    );
    if (this.#isReversed) this.sorted.reverse();
    // A throttled phase's figures are of its first calls only, and so have no rank.
    if (column) this.sorted.sort((a, b) => Number(a.isThrottled) - Number(b.isThrottled));
    fill(byId("columns"), ...[null, ...this.#columns].map((each) => this.#heading(each)));
    this.#showPage(0);
  }

  /** @param {number} first */
  #showPage(first) {
    const total = this.sorted.length;
    const shown = this.sorted.slice(first, first + PAGE);
    const turn = (/** @type {string} */ text, /** @type {number} */ to) =>
      element(
        "button",
        { disabled: to < 0 || to >= total, onclick: () => this.#showPage(to) },
        text,
      );
    this.#rows = new Map(shown.map((phase) => [phase, this.#row(phase)]));
    fill(byId("rows"), ...this.#rows.values());
    fill(
      byId("pages"),
      total > PAGE && `${count(first + 1)}–${count(first + shown.length)} of `,
      counted(total, "phase"),
      total > PAGE && turn("Previous", first - PAGE),
      total > PAGE && turn("Next", first + PAGE),
    );
    byId("table").scrollTop = 0;
  }

  /** @param {Column | null} column */
  #heading(column) {
    const isSorted = column === this.#sortedBy;
    const order = (column === null) === this.#isReversed ? "descending" : "ascending";
    const onclick = () => {
      this.#isReversed = isSorted && !this.#isReversed;
      this.#sortedBy = column;
      this.#sort();
      byId("columns").querySelector("th[aria-sort]")?.querySelector("button")?.focus();
    };
    const button = element("button", { onclick }, column?.title ?? "Phase");
    return element("th", { scope: "col", ariaSort: isSorted ? order : null }, button);
  }

  /** @param {Phase} phase */
  #row(phase) {
    const selection = this.#selection;
    const name = element(
      "button",
      { title: [label(phase), location(phase)].join("\n").trim() },
      this.#palette.swatch(phase),
      element("span", { className: "name" }, label(phase)),
      element("span", { className: "tag" }, visible(phase.note || phase.group)),
    );
    const cells = this.#columns.map(({ value, text, unit, hasBar, suits }, index) => {
      if (suits && !suits(phase)) return element("td", {});
      const figure = value(phase);
      const cell = element("td", { title: `${count(figure)} ${unit}`.trim() }, text(figure));
      cell.className = figure === 0 ? "zero" : hasBar ? "share" : "";
      if (hasBar) cell.style.setProperty("--part", String(figure / this.#largest[index]));
      return cell;
    });
    const onclick = () => selection.select(selection.phase === phase ? null : phase);
    const ariaSelected = String(selection.phase === phase);
    return element(
      "tr",
      { onclick, ariaSelected },
      element("th", { scope: "row" }, name),
      ...cells,
    );
  }
}
