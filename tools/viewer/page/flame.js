// The report's call tree as rows of spans: a path is as wide as its total, and the widest is first.

import { byId } from "#viewer/dom.js";
import { counted, duration, label, percent } from "#viewer/format.js";
import { followPointer } from "#viewer/gestures.js";
import { Row } from "#viewer/model.js";
import { ROW_PITCH, SpanPainter } from "#viewer/spans.js";
import { Surface } from "#viewer/surface.js";
import { Viewport } from "#viewer/viewport.js";

/** @import { Target } from "#viewer/gestures.js" */
/** @import { Path, Trace } from "#viewer/model.js" */
/** @import { Palette } from "#viewer/palette.js" */
/** @import { Selection } from "#viewer/selection.js" */
/** @typedef {{paths: Path[], row: Row}} Level */

const MARGIN = 12;

/** Sampled stacks follow the recorded phases. @param {Path} a @param {Path} b */
function widestFirst(a, b) {
  return (
    Number(a.phase.kind === "samples") - Number(b.phase.kind === "samples") || b.total - a.total
  );
}

/** @param {Path[]} paths */
function childrenByParent(paths) {
  /** @type {Map<Path | null, Path[]>} */
  const children = new Map();
  for (const path of paths) {
    const siblings = children.get(path.parent);
    if (siblings) siblings.push(path);
    else children.set(path.parent, [path]);
  }
  for (const siblings of children.values()) siblings.sort(widestFirst);
  return children;
}

/**
 * Work that overlaps may add up to more than its parent, which is then widened to hold it.
 * @param {Path[]} paths Parents first.
 */
function widthsOf(paths) {
  /** @type {Map<Path | null, number>} */
  const widths = new Map();
  for (const path of [...paths].reverse()) {
    const width = Math.max(path.total, path.self + (widths.get(path) ?? 0));
    widths.set(path, width);
    widths.set(path.parent, width + (widths.get(path.parent) ?? 0));
  }
  return widths;
}

/**
 * @param {Path[]} paths In the order of their parents in `above`.
 * @param {Map<Path | null, number>} widths @param {Level} [above]
 */
function levelOf(paths, widths, above) {
  const row = new Row(paths.length);
  let parent = 0;
  let time = 0;
  paths.forEach((path, index) => {
    while (above && above.paths[parent] !== path.parent) parent++;
    row.start[index] = time = Math.max(time, above?.row.start[parent] ?? 0);
    row.busy[index] = widths.get(path) ?? 0;
    row.end[index] = time += row.busy[index];
    row.phase[index] = path.phase.id;
    row.slices[index] = 1;
  });
  return { paths, row };
}

/** Level by level, so that no depth of recursion can overflow the stack. @param {Path[]} all */
function levelsOf(all) {
  const children = childrenByParent(all);
  const widths = widthsOf(all);
  /** @type {Level[]} */
  const levels = [];
  let paths = children.get(null) ?? [];
  for (; paths.length > 0; paths = paths.flatMap((path) => children.get(path) ?? []))
    levels.push(levelOf(paths, widths, levels.at(-1)));
  return levels;
}

export class FlameGraph {
  #selection;
  #painter;

  /** @param {Trace} trace @param {Palette} palette @param {Selection} selection */
  constructor({ paths, phases }, palette, selection) {
    this.#selection = selection;
    this.levels = levelsOf(paths);
    const viewport = new Viewport(0, this.levels[0]?.row.end.at(-1) ?? 0);
    this.viewport = viewport;
    this.surface = new Surface(byId("flames"), () => this.#paint(), viewport, palette, selection);
    this.surface.setContentHeight(this.levels.length * ROW_PITCH + 2 * MARGIN);
    this.#painter = new SpanPainter(this.surface.context, { phases, palette, selection, viewport });
    followPointer(this, () => selection.select(null));
  }

  /** @param {number} depth */
  placeOf(depth) {
    return { row: this.levels[depth].row, y: MARGIN + depth * ROW_PITCH, height: ROW_PITCH - 1 };
  }

  /** @param {number} x @param {number} y @returns {Target | null} */
  targetAt(x, y) {
    const level = this.levels[Math.floor((y - MARGIN) / ROW_PITCH)];
    const index = level?.row.nearest(this.viewport.timeAt(x), 2 * this.viewport.nsPerPixel) ?? -1;
    if (index < 0) return null;
    const path = level.paths[index];
    const calls = path.calls > 0 ? ` in ${counted(path.calls, "call")}` : "";
    const share =
      path.parent && `${percent(path.total, path.parent.total)} of ${label(path.parent.phase)}`;
    return {
      tooltip: [
        label(path.phase),
        `${duration(path.total)}${calls}, self ${duration(path.self)}`,
        share,
        path.phase.kind === "samples" && "Estimated from samples",
      ],
      click: () => this.#selection.select(path.phase, { path }),
      extent: [level.row.start[index], level.row.end[index]],
    };
  }

  #paint() {
    const { context, box, width, height } = this.surface;
    this.viewport.left = MARGIN;
    this.viewport.width = Math.max(1, width - 2 * MARGIN);
    const first = Math.max(0, Math.floor((box.scrollTop - MARGIN) / ROW_PITCH));
    const shown = this.levels.slice(first, first + Math.ceil(height / ROW_PITCH) + 1);
    context.translate(0, -Math.round(box.scrollTop));
    this.#painter.paint(shown.map((_, offset) => this.placeOf(first + offset)));

    const { path } = this.#selection;
    shown.forEach(({ paths }, offset) => {
      const index = path ? paths.indexOf(path) : -1;
      if (index >= 0) this.#painter.outline(this.placeOf(first + offset), index);
    });
  }
}
