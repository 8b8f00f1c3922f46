// Usage: node timing.js PAGE
// Prints how long the viewer takes to draw first, and to redraw as it zooms in, pans and zooms out.

import { launch, newTab, openViewer } from "./browser.js";

const browser = await launch();
try {
  const { page, complaints } = await newTab(browser);
  // Noted inside the page, since the driver hears of it late. The task after a frame follows its paint.
  await page.addInitScript(() => {
    const observer = new MutationObserver(() => setTimeout(() => performance.mark("drawn")));
    observer.observe(document, { subtree: true, attributeFilter: ["aria-busy"] });
  });
  const viewer = await openViewer(page, process.argv[2]);
  const first = await page.waitForFunction(
    () => performance.getEntriesByName("drawn")[0]?.startTime,
  );
  console.log("first_ms", await first.jsonValue());
  const times = await viewer.evaluate(async ({ timeline: { surface, viewport } }) => {
    const moves = [...Array(25).fill(1.5), ...Array(25).fill(1 / 1.5)];
    const probe = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
    const times = [];
    for (const factor of moves) {
      await new Promise((done) => requestAnimationFrame(() => setTimeout(done, 20)));
      const start = performance.now();
      viewport.zoom(factor);
      viewport.pan(20);
      surface.repaint();
      // A canvas only records its commands, until someone asks for a pixel.
      probe?.drawImage(surface.context.canvas, 0, 0);
      probe?.getImageData(0, 0, 1, 1);
      times.push(performance.now() - start);
    }
    return times.sort((a, b) => a - b);
  });
  if (complaints.length > 0) throw new Error(complaints.join("\n"));
  console.log("median_ms", times[times.length / 2]);
  console.log("slowest_ms", times.at(-1));
} finally {
  await browser.close();
}
