// The side panel: all that is known of the selection, or else of the run.

import { byId, element, facts, fill } from "#viewer/dom.js";
import {
  amount,
  count,
  duration,
  instant,
  label,
  location,
  percent,
  visible,
} from "#viewer/format.js";
import { annotationsOf, spanOf } from "#viewer/model.js";

/** @import { Child } from "#viewer/dom.js" */
/** @import { Annotation, Path, Phase, Slice, Trace } from "#viewer/model.js" */
/** @import { Palette } from "#viewer/palette.js" */
/** @import { Selection } from "#viewer/selection.js" */
/** @import { Timeline } from "#viewer/timeline.js" */

/** The length of a list, past which it is cut. */
const MOST_ITEMS = 50;

/** @param {string} title @param {Child[]} content */
function section(title, ...content) {
  return element("section", {}, element("h3", {}, title), ...content);
}

/** @param {Annotation[]} annotations */
function annotationsSection(annotations) {
  if (annotations.length === 0) return null;
  const list = facts(
    annotations.slice(0, MOST_ITEMS).map(({ key, text }) => [visible(key), text || " "]),
  );
  list.className = "annotations";
  const more =
    annotations.length > MOST_ITEMS && `and ${count(annotations.length - MOST_ITEMS)} more`;
  return section("Annotations", list, more);
}

/** @param {Slice} slice */
function sliceSection(slice) {
  const { start, end, slices, busy, mixed } = spanOf(slice);
  return section(
    slices > 1 ? `${count(slices)} merged slices` : "This slice",
    facts([
      ["Duration", duration(busy)],
      ["Start", instant(start, (end - start) / 100)],
      ["Lane", label(slice.lane)],
      ["Process", label(slice.lane.process)],
      ["Phases", mixed && "this and others"],
    ]),
  );
}

/** @param {Path} path */
function pathSection({ parent, calls, total, self }) {
  return section(
    "This call path",
    facts([
      ["Called by", parent && label(parent.phase)],
      ["Calls", calls > 0 && count(calls)],
      ["Total", duration(total)],
      ["Self", duration(self)],
      ["Share of caller", parent && percent(total, parent.total)],
    ]),
  );
}

/** @param {Phase} phase */
function figuresSection(phase) {
  /** @type {[string, string][]} */
  const counters = phase.counters.map((it) => [label(it.metric), amount(it.amount, it.metric)]);
  const isExact = phase.kind !== "samples";
  return section(
    isExact ? "All calls" : "All samples",
    facts([
      isExact ? ["Calls", count(phase.calls)] : ["Samples", count(phase.samples)],
      ["Total", duration(phase.total)],
      ["Self", duration(phase.self)],
      ["In GC", phase.gc > 0 && `${duration(phase.gc)} (${percent(phase.gc, phase.total)})`],
      ["Min", isExact && duration(phase.min)],
      ["Median", isExact && duration(phase.median)],
      ["p99", isExact && duration(phase.p99)],
      ["Max", isExact && duration(phase.max)],
      ...counters,
    ]),
  );
}

/** @param {Timeline} timeline */
function stepButtons(timeline) {
  const button = (
    /** @type {string} */ text,
    /** @type {string} */ key,
    /** @type {() => void} */ onclick,
  ) => element("button", { title: `Key: ${key}`, onclick }, text);
  return element(
    "div",
    { className: "buttons" },
    button("Previous", "P", () => timeline.step(-1)),
    button("Next", "N", () => timeline.step(1)),
    button("Zoom to", "F", () => timeline.zoomToSelection()),
  );
}

/** @param {Trace} trace */
function runSection({ run }) {
  const date = new Date(run.date / 1e6).toLocaleString([], {
    dateStyle: "medium",
    timeStyle: "medium",
  });
  return section(
    "Run",
    run.command && element("p", { className: "code" }, visible(run.command)),
    facts([
      ["Trace", visible(run.name)],
      ["Host", visible(run.host)],
      ["Started", run.date > 0 && date],
    ]),
  );
}

/** A group has the colour of its longest phase. @param {Trace} trace @param {Palette} palette */
function groupsSection({ groups, phases }, palette) {
  if (!groups.some(({ name }) => name)) return null;
  const ranked = [...groups].sort((a, b) => b.total - a.total);
  const items = ranked.slice(0, MOST_ITEMS).map((group) => {
    const members = phases.filter(
      ({ group: name, kind }) => name === group.name && kind === group.kind,
    );
    const longest = members.reduce((most, phase) => (phase.total > most.total ? phase : most));
    return element(
      "li",
      {},
      palette.swatch(longest),
      element("span", { className: "name" }, group.name ? label(group) : "(no group)"),
      duration(group.total),
    );
  });
  return section("Groups", element("ul", {}, ...items));
}

/** @param {Trace} trace @param {Palette} palette @param {Selection} selection
 * @param {Timeline} timeline */
export function showDetails(trace, palette, selection, timeline) {
  const looseAnnotations = trace.lanes.flatMap(({ annotations }) =>
    annotations.filter(({ depth }) => depth < 0),
  );
  const overall = [
    runSection(trace),
    groupsSection(trace, palette),
    annotationsSection(looseAnnotations),
  ];
  const buttons = trace.lanes.length > 0 && stepButtons(timeline);
  const show = () => {
    const { phase, slice, path } = selection;
    if (!phase) return fill(byId("details"), ...overall);
    const source = location(phase);
    const heading = element(
      "section",
      {},
      element("h2", {}, palette.swatch(phase), label(phase)),
      phase.group && element("p", { className: "tag" }, visible(phase.group)),
      source && element("p", { className: "code" }, source),
      buttons,
    );
    const picked = slice
      ? [sliceSection(slice), annotationsSection(annotationsOf(slice))]
      : [path && pathSection(path)];
    fill(byId("details"), heading, ...picked, figuresSection(phase));
  };
  selection.addEventListener("change", show);
  show();
}
