// Narrow spans may number half a million, far too many for a canvas call each. They are shaded into
// an image instead, with one line of pixels for a row, which is then stretched to the row's height.

import { element } from "#viewer/dom.js";

/** @import { Row } from "#viewer/model.js" */
/** @import { Scene } from "#viewer/spans.js" */

/** How opaque a pixel is that holds next to nothing, so that no slice is invisible. */
const FAINTEST = 0.55;

export class Strips {
  #canvas = element("canvas", {});
  #image = new ImageData(1, 1);
  #pixels = new Uint32Array(0);
  // By column, for the row that is being shaded: how much of it is busy, and which span leads.
  #cover = new Float32Array(0);
  #rank = new Float32Array(0);
  #phase = new Uint32Array(0);

  /** @param {number} width @param {number} lines */
  clear(width, lines) {
    if (this.#image.width !== width || this.#image.height < lines) {
      this.#image = new ImageData(width, Math.max(lines, 1));
      this.#pixels = new Uint32Array(this.#image.data.buffer);
      this.#cover = new Float32Array(width + 1);
      this.#rank = new Float32Array(width + 1);
      this.#phase = new Uint32Array(width + 1);
      Object.assign(this.#canvas, { width, height: this.#image.height });
    }
    this.#pixels.fill(0);
  }

  /** Shades the spans that are narrower than `limit` pixels, and returns the others' indices.
   * @param {Scene} scene @param {Row} row @param {number} line @param {number} limit */
  shade({ viewport, selection, palette }, row, line, limit) {
    const { from, until, width } = viewport;
    const { lit } = selection;
    const scale = 1 / viewport.nsPerPixel;
    const [cover, rank, leader] = [this.#cover.fill(0), this.#rank.fill(0), this.#phase];
    const { start, end, busy, phase, slices, count } = row;
    const wide = [];

    for (let i = row.indexAt(from); i < count && start[i] <= until; i++) {
      const size = (end[i] - start[i]) * scale;
      if (size >= limit) {
        wide.push(i);
        continue;
      }
      const x = (start[i] - from) * scale;
      const gap = size >= 4 && slices[i] === 1 ? 1 : 0;
      const first = Math.floor(Math.max(0, x));
      const last = Math.max(first, Math.floor(Math.min(width, x + size)) - 1 - gap);
      const share = (busy[i] * scale) / Math.max(1, size);
      const weight = 1 + share + 2 * lit[phase[i]]; // What stands out wins its pixel.
      for (let column = first; column <= last; column++) {
        cover[column] += share;
        if (weight <= rank[column]) continue;
        rank[column] = weight;
        leader[column] = phase[i];
      }
    }

    for (let column = 0, at = line * width; column < width; column++, at++) {
      if (rank[column] === 0) continue;
      const tones = lit[leader[column]] ? palette.lit : palette.dimmed;
      this.#pixels[at] = tones[palette.toneOf[leader[column]]].pixel;
      this.#image.data[4 * at + 3] = 255 * Math.min(1, FAINTEST + cover[column]);
    }
    return wide;
  }

  /** @param {CanvasRenderingContext2D} context @param {number} left
   * @param {{y: number, height: number}[]} places One for each line. */
  stretchOnto(context, left, places) {
    const { width } = this.#image;
    this.#canvas.getContext("2d")?.putImageData(this.#image, 0, 0);
    context.imageSmoothingEnabled = false;
    places.forEach(({ y, height }, line) =>
      context.drawImage(this.#canvas, 0, line, width, 1, left, y, width, height),
    );
  }
}
