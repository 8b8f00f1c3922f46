/** Reads what pack.c wrote, from the first byte to the last. */
export class Reader {
  #bytes;
  #view;
  #next = 0;
  #decoder = new TextDecoder("utf-8", { ignoreBOM: true });

  /** @param {ArrayBuffer} buffer */
  constructor(buffer) {
    this.#bytes = new Uint8Array(buffer);
    this.#view = new DataView(buffer);
  }

  /** @param {string} base64 Of a gzip stream. */
  static async inflate(base64) {
    const text = atob(base64);
    const bytes = new Uint8Array(text.length);
    for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
    const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
    return new Reader(await new Response(stream).arrayBuffer());
  }

  /** It multiplies, because a shift would stop at 32 bits. */
  number() {
    let value = 0;
    for (let weight = 1; ; weight *= 128) {
      const byte = this.#view.getUint8(this.#next++);
      value += (byte & 127) * weight;
      if (byte < 128) return value;
    }
  }

  flag() {
    return this.number() !== 0;
  }

  real() {
    this.#next += 8;
    return this.#view.getFloat64(this.#next - 8, true);
  }

  text() {
    const size = this.number();
    this.#next += size;
    return size ? this.#decoder.decode(this.#bytes.subarray(this.#next - size, this.#next)) : "";
  }

  /** @template T @param {(index: number) => T} readItem */
  list(readItem) {
    return Array.from({ length: this.number() }, (_, index) => readItem(index));
  }
}
