// A group has a hue, and its phases are shades of it. Where groups would tell nothing apart, as in a
// trace with one group or none, the hue follows the phase's name.

import { element } from "#viewer/dom.js";

/** @import { Phase, Trace } from "#viewer/model.js" */
/** @typedef {{pixel: number, css: string}} Colour `pixel` is opaque, as a word of an ImageData. */

/** In the order in which groups get them. The last is the collector's alone. */
const HUES = [255, 170, 75, 305, 215, 135, 345, 50, 280, 105, 22];
const GC_HUE = HUES.length - 1;

/** Steps of lightness and hue. */
const SHADES = [
  [0, 0],
  [0.05, -9],
  [-0.04, 7],
  [0.03, 11],
  [-0.025, -10],
];

/** Lightness and chroma, of phases that stand out and of those that step back. */
const LIGHT = { lit: [0.8, 0.105], dimmed: [0.935, 0.022] };
const DARK = { lit: [0.53, 0.105], dimmed: [0.3, 0.028] };

/** Oklch keeps all hues equally bright, so one text colour is legible on each.
 * @param {number} lightness @param {number} chroma @param {number} hue @returns {Colour} */
function oklch(lightness, chroma, hue) {
  const a = chroma * Math.cos((hue * Math.PI) / 180);
  const b = chroma * Math.sin((hue * Math.PI) / 180);
  const l = (lightness + 0.3963377774 * a + 0.2158037573 * b) ** 3;
  const m = (lightness - 0.1055613458 * a - 0.0638541728 * b) ** 3;
  const s = (lightness - 0.0894841775 * a - 1.291485548 * b) ** 3;
  const channels = [
    4.0767416621 * l - 3.3077115913 * m + 0.2309699292 * s,
    -1.2684380046 * l + 2.6097574011 * m - 0.3413193965 * s,
    -0.0041960863 * l - 0.7034186147 * m + 1.707614701 * s,
  ].map(
    (linear) => 255 * (linear > 0.0031308 ? 1.055 * linear ** (1 / 2.4) - 0.055 : 12.92 * linear),
  );
  const bytes = Uint8ClampedArray.of(...channels, 255);
  return { pixel: new Uint32Array(bytes.buffer)[0], css: `rgb(${bytes.slice(0, 3).join(" ")})` };
}

/** @param {number[]} base */
function tones([lightness, chroma]) {
  return HUES.flatMap((hue) =>
    SHADES.map(([lighter, turn]) => oklch(lightness + lighter * chroma * 9, chroma, hue + turn)),
  );
}

/** Phases are ranked by time, so that the ones that fill the screen differ from each other.
 * @param {Trace} trace */
function assignTones({ phases }) {
  const ranked = [...phases].sort((a, b) => b.total - a.total);
  const groups = new Set(ranked.flatMap((phase) => (phase.kind === "gc" ? [] : phase.group)));
  /** @type {Map<string, {hue: number, members: number}>} */
  const families = new Map();
  const toneOf = new Uint8Array(phases.length);
  let hues = 0;
  for (const { id, kind, group, name } of ranked) {
    const key = kind === "gc" ? "" : groups.size > 1 && group ? `group ${group}` : `name ${name}`;
    let family = families.get(key);
    if (!family) {
      family = {
        hue: key ? hues % GC_HUE : GC_HUE,
        members: key ? Math.floor(hues++ / GC_HUE) : 0,
      };
      families.set(key, family);
    }
    toneOf[id] = family.hue * SHADES.length + (family.members++ % SHADES.length);
  }
  return toneOf;
}

/** The colours of the theme in force. Its "change" event tells of a new theme. */
export class Palette extends EventTarget {
  /** By tone. @type {Colour[]} */
  lit = [];
  /** @type {Colour[]} */
  dimmed = [];
  isDark = false;

  /** @param {Trace} trace */
  constructor(trace) {
    super();
    this.toneOf = assignTones(trace);
    const system = matchMedia("(prefers-color-scheme: dark)");
    system.addEventListener("change", () => this.setDark(system.matches));
    this.setDark(system.matches);
  }

  /** @param {boolean} isDark */
  setDark(isDark) {
    const root = document.documentElement;
    const theme = isDark ? DARK : LIGHT;
    this.isDark = isDark;
    this.lit = tones(theme.lit);
    this.dimmed = tones(theme.dimmed);
    root.dataset.theme = isDark ? "dark" : "light";
    this.lit.forEach(({ css }, tone) => root.style.setProperty(`--tone-${tone}`, css));
    this.dispatchEvent(new Event("change"));
  }

  /** A variable of the style sheet, for use on a canvas. @param {string} name */
  style(name) {
    return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
  }

  /** @param {Phase} phase */
  swatch(phase) {
    const style = `background: var(--tone-${this.toneOf[phase.id]})`;
    return element("span", { className: "swatch", style });
  }
}
