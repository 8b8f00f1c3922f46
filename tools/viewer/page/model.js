// A trace as the page knows it. Times are nanoseconds from the start of the whole trace.

/**
 * @typedef {"thread" | "gc" | "samples"} Kind
 * @typedef {{name: string, unit: string, isGauge: boolean}} Metric
 * @typedef {{name: string, kind: Kind, total: number}} Group
 * @typedef {{name: string, host: string, pid: number, lanes: Lane[], series: Series[]}} Process
 * @typedef {{metric: Metric, points: Point[]}} Series
 * @typedef {{time: number, value: number, low: number, high: number}} Point
 * @typedef {{lane: Lane, depth: number, index: number}} Slice A span, by its place.
 */

/**
 * @typedef {object} Run
 * @property {string} name The trace, as the command line named it.
 * @property {string} command
 * @property {string} host
 * @property {number} date Nanoseconds since 1970, or 0.
 * @property {number} start
 * @property {number} end
 * @property {number} gcShare From 0 to 1.
 * @property {number} samples
 * @property {boolean} complete
 * @property {boolean} isLive
 * @property {boolean} startDropped
 * @property {boolean} isCut By --from or --until.
 * @property {number} cutFrom How long after the start of the whole run.
 * @property {boolean} repairsMarked So a part of the run counts only its own.
 * @property {number} unclosed
 * @property {number} strayEnds
 * @property {number} lostEvents
 * @property {number} damagedParts
 * @property {number} skippedRecords
 * @property {number} clockCorrections
 * @property {number} shortestDrawn By the option min-duration, or 0.
 * @property {number} shortestCounted The same, if no profile has the shorter slices.
 * @property {boolean} hooksKept
 * @property {boolean} interrupted
 * @property {boolean} interleaved
 * @property {number} unrecordedProcesses
 * @property {number} brokenStacks
 * @property {number} spanGrain How long a merged span may be; 0 if none is.
 * @property {number} pointGrain The same, for counters and gauges.
 * @property {number} slicesTooDeep
 * @property {number} spansCrowdedOut
 * @property {number} annotationsLeftOut
 * @property {string} unclosedNames A list for people to read, or "".
 * @property {string} strayNames The same.
 * @property {string} skippedNames The same.
 */

/**
 * @typedef {object} Phase A row of `tracer report`.
 * @property {number} id Its index in the trace's phases.
 * @property {string} name
 * @property {string} group
 * @property {string} file
 * @property {string} note What tells it from the other phases of its name, or "".
 * @property {number} line
 * @property {Kind} kind
 * @property {boolean} isCollector A sampled frame of a garbage collector.
 * @property {boolean} isThrottled Only its first calls were recorded.
 * @property {number} calls
 * @property {number} total
 * @property {number} self
 * @property {number} gc
 * @property {number} min
 * @property {number} median
 * @property {number} p99
 * @property {number} max
 * @property {number} samples A sampled phase has these, in place of calls and their spread.
 * @property {{metric: Metric, amount: number}[]} counters
 */

/**
 * @typedef {object} Lane
 * @property {string} name
 * @property {Kind} kind
 * @property {Process} process
 * @property {number} threadId The kernel's, of the first thread on the lane; 0 if none.
 * @property {Row[]} rows By depth.
 * @property {Annotation[]} annotations
 */

/**
 * @typedef {object} Path A call path. It comes after its parent.
 * @property {Path | null} parent
 * @property {Phase} phase
 * @property {number} calls
 * @property {number} total
 * @property {number} self
 */

/**
 * @typedef {object} Annotation
 * @property {number} depth The row of the slice that it belongs to, or -1.
 * @property {number} ownerStart When that slice began.
 * @property {number} time
 * @property {string} key
 * @property {string} text
 */

/**
 * @typedef {object} Trace
 * @property {Run} run
 * @property {Metric[]} metrics
 * @property {Phase[]} phases
 * @property {Group[]} groups
 * @property {Path[]} paths
 * @property {Process[]} processes
 * @property {Lane[]} lanes
 */

/** The spans of one depth, in order and not overlapping. A span is one slice, or several merged. */
export class Row {
  /** @param {number} count */
  constructor(count) {
    this.count = count;
    this.start = new Float64Array(count);
    this.end = new Float64Array(count);
    this.phase = new Uint32Array(count);
    this.slices = new Float64Array(count);
    /** The time inside its slices, without the gaps between them. */
    this.busy = new Float64Array(count);
    /** 1 where a span has slices of other phases too. */
    this.mixed = new Uint8Array(count);
  }

  /** The first span that ends at `time` or later, or `count`. @param {number} time */
  indexAt(time) {
    return firstIndex(this.count, (index) => this.end[index] >= time);
  }

  /** The span nearest to `time` and at most `reach` away, or -1.
   * @param {number} time @param {number} reach */
  nearest(time, reach) {
    const next = this.indexAt(time);
    const ahead = next < this.count ? this.start[next] - time : Infinity;
    const behind = next > 0 ? time - this.end[next - 1] : Infinity;
    if (Math.min(ahead, behind) > reach) return -1;
    return ahead <= behind ? next : next - 1;
  }
}

/** The first index below `count` from which on `holds` is true, or `count`.
 * @param {number} count @param {(index: number) => boolean} holds */
export function firstIndex(count, holds) {
  let low = 0;
  for (let high = count; low < high;) {
    const middle = (low + high) >>> 1;
    if (holds(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** @param {Slice} slice */
export function spanOf({ lane, depth, index }) {
  const { start, end, phase, slices, busy, mixed } = lane.rows[depth];
  return {
    start: start[index],
    end: end[index],
    phase: phase[index],
    slices: slices[index],
    busy: busy[index],
    mixed: mixed[index] === 1,
  };
}

/** @param {Slice} slice */
export function annotationsOf(slice) {
  const { start, end, slices } = spanOf(slice);
  const last = slices > 1 ? end : start;
  return slice.lane.annotations.filter(
    (annotation) =>
      annotation.depth === slice.depth &&
      annotation.ownerStart >= start &&
      annotation.ownerStart <= last,
  );
}

/** The span of a wanted phase that comes next after `from`, or with a `step` of -1, last before it.
 * Spans go by their start, and those that start together by lane and depth.
 * @param {Lane[]} lanes @param {Set<number>} wanted @param {Slice | number} from Or a time.
 * @param {1 | -1} step */
export function findSlice(lanes, wanted, from, step) {
  const [slice, time] = typeof from === "number" ? [null, from] : [from, spanOf(from).start];
  /** @type {Slice | null} */
  let found = null;
  let distance = Infinity;
  let isPast = slice === null;
  const rows = lanes.flatMap((lane) => lane.rows.map((row, depth) => ({ lane, row, depth })));
  for (const { lane, row, depth } of step > 0 ? rows : rows.reverse()) {
    for (let index = step > 0 ? 0 : row.count - 1; index >= 0 && index < row.count; index += step) {
      const away = (row.start[index] - time) * step;
      if ((away > 0 || (away === 0 && isPast)) && away < distance && wanted.has(row.phase[index])) {
        found = { lane, depth, index };
        distance = away;
      }
      isPast ||= lane === slice?.lane && depth === slice.depth && index === slice.index;
    }
  }
  return found;
}
