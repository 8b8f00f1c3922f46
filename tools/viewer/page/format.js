// Numbers and users' text, as the page shows them.

/** @import { Lane, Metric, Phase, Stretch } from "#viewer/model.js" */

const WHOLE = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });
const SHORT = new Intl.NumberFormat("en-US", { notation: "compact", maximumSignificantDigits: 3 });

/** @type {[string, number][]} */
const TIME_UNITS = [
  ["s", 1e9],
  ["ms", 1e6],
  ["µs", 1e3],
  ["ns", 1],
];

/** @param {number} ns */
function timeUnit(ns) {
  return TIME_UNITS.find(([, size]) => ns >= size * 0.9995) ?? TIME_UNITS[3];
}

/** @param {number} value */
function threeDigits(value) {
  return value.toFixed(value < 9.995 ? 2 : value < 99.95 ? 1 : 0);
}

/** "1,234,567" @param {number} value */
export function count(value) {
  return WHOLE.format(value);
}

/** "2 calls" @param {number} value @param {string} noun */
export function counted(value, noun) {
  return `${count(value)} ${noun}${value === 1 ? "" : noun.endsWith("s") ? "es" : "s"}`;
}

/** "12.3 ms" @param {number} ns */
export function duration(ns) {
  if (ns >= 3600e9) return `${threeDigits(ns / 3600e9)} h`;
  const [unit, size] = timeUnit(ns);
  return `${size === 1 ? Math.round(ns) : threeDigits(ns / size)} ${unit}`;
}

/** A time with enough digits to tell it from one that is `step` away, in the unit of `largest`.
 * @param {number} ns @param {number} step */
export function instant(ns, step, largest = ns) {
  const [unit, size] = timeUnit(largest);
  const decimals = Math.max(0, Math.ceil(Math.log10(size / Math.max(step, 1)) - 1e-9));
  return `${(ns / size).toFixed(decimals)} ${unit}`;
}

/** To the nanosecond: "1.500 000 025 s". @param {number} ns */
export function exactTime(ns) {
  const digits =
    String(ns % 1e9)
      .padStart(9, "0")
      .match(/.../g) ?? [];
  return `${Math.floor(ns / 1e9)}.${digits.join("\u202f")} s`;
}

/** "250 ms to 500 ms", with digits enough to tell the two apart. @param {Stretch} stretch */
export function stretchText({ from, until }) {
  return [from, until].map((time) => instant(time, (until - from) / 100, until)).join(" to ");
}

/** @param {number} part @param {number} whole */
export function percent(part, whole) {
  return `${(whole > 0 ? (100 * part) / whole : 0).toFixed(1)}%`;
}

/** A counter's or gauge's value, with its unit. @param {number} value @param {Metric} metric */
export function amount(value, { unit }) {
  const size = Math.abs(value);
  if (!Number.isFinite(value)) return String(value);
  if (unit === "ns") return (value < 0 ? "-" : "") + duration(size);
  if (/^(B|bytes?)$/i.test(unit)) {
    const power = Math.max(0, Math.min(4, Math.floor(Math.log2(size) / 10)));
    if (power === 0) return `${count(value)} B`;
    return `${value < 0 ? "-" : ""}${threeDigits(size / 1024 ** power)} ${" KMGT"[power]}iB`;
  }
  const number = Number.isInteger(value) && size < 1e5 ? count(value) : SHORT.format(value);
  return unit ? `${number} ${visible(unit)}` : number;
}

/** One line, in which control characters can be seen and cannot reorder what is around them.
 * @param {string} text */
export function visible(text) {
  return text.replace(/[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]/gu, (character) => {
    const code = character.charCodeAt(0).toString(16);
    if (character === "\n") return "\\n";
    return code.length > 2 ? `\\u${code.padStart(4, "0")}` : `\\x${code.padStart(2, "0")}`;
  });
}

/** @param {{name: string, isThrottled?: boolean}} named */
export function label({ name, isThrottled }) {
  return (name ? visible(name) : "(unnamed)") + (isThrottled ? " (throttled)" : "");
}

/** Threads often share their program's name, and then go by their ids too. @param {Lane} lane */
export function laneLabel(lane) {
  const isShared = lane.process.lanes.some(
    (other) => other.name === lane.name && other.threadId !== lane.threadId,
  );
  return label(lane) + (isShared && lane.threadId ? ` ${lane.threadId}` : "");
}

/** "parser.c:12", or "". @param {Phase} phase */
export function location({ file, line }) {
  return visible(file) + (file && line ? `:${line}` : "");
}

/** The text as one word of a shell command. @param {string} text */
export function shellWord(text) {
  return /^[\w./+=:@%,-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}
