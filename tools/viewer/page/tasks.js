// Work that waits for tiles. While there is any, the body has the attribute data-working.

import { byId, element } from "#viewer/dom.js";

let running = 0;

/** @param {unknown} error */
function complain(error) {
  if (error instanceof DOMException && error.name === "AbortError") return;
  const text = `Part of the trace cannot be read: ${error instanceof Error ? error.message : error}.`;
  document.getElementById("failure")?.remove();
  byId("notices").append(element("li", { id: "failure", className: "warning" }, text));
}

/** @param {Promise<unknown>} work */
export async function track(work) {
  document.body.toggleAttribute("data-working", ++running > 0);
  await work.catch(complain);
  document.body.toggleAttribute("data-working", --running > 0);
}

/** Gives a function that starts work, and gives up the work that it started before. */
export function latestOnly() {
  let controller = new AbortController();
  /** @template T @param {(signal: AbortSignal) => Promise<T>} work @param {(result: T) => void} show */
  return (work, show) => {
    controller.abort();
    const { signal } = (controller = new AbortController());
    return track(work(signal).then((result) => signal.aborted || show(result)));
  };
}
