/** @import { Path, Phase, Slice } from "#viewer/model.js" */

/** What the user has picked or searched for. Every view follows its "change" event. */
export class Selection extends EventTarget {
  /** @type {Phase | null} */
  phase = null;
  /** Set if the phase was picked on the timeline. @type {Slice | null} */
  slice = null;
  /** Set if it was picked in the flame graph. @type {Path | null} */
  path = null;
  #phases;

  /** @param {Phase[]} phases */
  constructor(phases) {
    super();
    this.#phases = phases;
    /** The phases that the search finds: all, if there is none. */
    this.matches = phases;
    /** By phase: 1 if it stands out. */
    this.lit = new Uint8Array(phases.length).fill(1);
  }

  /** @param {Phase | null} phase @param {{slice?: Slice, path?: Path}} where */
  select(phase, { slice, path } = {}) {
    this.phase = phase;
    this.slice = slice ?? null;
    this.path = path ?? null;
    this.#changed();
  }

  /** Finds the phases that have each word in their name, group or file. @param {string} query */
  search(query) {
    const words = query.toLowerCase().split(/\s+/).filter(Boolean);
    this.matches = this.#phases.filter(({ name, group, file }) => {
      const text = `${name}\n${group}\n${file}`.toLowerCase();
      return words.every((word) => text.includes(word));
    });
    this.select(null);
  }

  #changed() {
    this.lit.fill(0);
    for (const { id } of this.phase ? [this.phase] : this.matches) this.lit[id] = 1;
    this.dispatchEvent(new Event("change"));
  }
}
