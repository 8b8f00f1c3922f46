// Usage: node timing.js PAGE
// Prints how long the viewer takes to draw first, to redraw as it zooms in, pans and zooms out, and to
// work out a stretch's figures; and how much memory the browser took.

import { readFileSync } from "node:fs";
import { launch, newTab, openViewer, settle } from "./browser.js";

/** Runs in the page. With no move, it draws what the tiles that have come since add. */
function timeRedraw({ timeline: { surface, viewport } }, factor) {
  const probe = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  const start = performance.now();
  viewport.zoom(factor);
  viewport.pan(factor === 1 ? 0 : 20);
  surface.repaint();
  // A canvas only records its commands, until someone asks for a pixel.
  probe.drawImage(surface.context.canvas, 0, 0);
  probe.getImageData(0, 0, 1, 1);
  return performance.now() - start;
}

/** Runs in the page, until the table and the flame graph are drawn. */
async function timeStretch({ timeline }, parts) {
  const start = performance.now();
  timeline.drag(...parts.map((part) => part * timeline.viewport.last), true);
  await timeline.explorer.figured;
  await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  return performance.now() - start;
}

/** The renderers' peaks, and the other processes' shares of the memory that they have now. */
async function memoryOf(browser) {
  const { processInfo } = await (
    await browser.newBrowserCDPSession()
  ).send("SystemInfo.getProcessInfo");
  const kibibytes = processInfo.map(({ id, type }) =>
    type === "renderer"
      ? readFileSync(`/proc/${id}/status`, "utf8").match(/VmHWM:\s*(\d+)/)[1]
      : readFileSync(`/proc/${id}/smaps_rollup`, "utf8").match(/Pss:\s*(\d+)/)[1],
  );
  return kibibytes.reduce((sum, size) => sum + 1024 * size, 0);
}

const browser = await launch();
try {
  const { page, complaints } = await newTab(browser);
  // Noted inside the page, since the driver hears of it late. The task after a frame follows its paint.
  await page.addInitScript(() => {
    const observer = new MutationObserver(() => setTimeout(() => performance.mark("drawn")));
    observer.observe(document, { subtree: true, attributeFilter: ["aria-busy"] });
  });
  const viewer = await openViewer(page, process.argv[2]);
  console.log(
    "first_ms",
    await page.evaluate(() => performance.getEntriesByName("drawn")[0].startTime),
  );

  const stretches = [];
  for (const parts of [
    [0.01, 0.99],
    [0.3, 0.6],
    [0.7, 0.71],
  ])
    stretches.push(await viewer.evaluate(timeStretch, parts));
  console.log("stretch_ms", Math.max(...stretches));

  const times = [];
  for (const factor of [...Array(25).fill(1.5), ...Array(25).fill(1 / 1.5)].flatMap((move) => [
    move,
    1,
  ])) {
    await page.evaluate(settle);
    times.push(await viewer.evaluate(timeRedraw, factor));
  }
  times.sort((a, b) => a - b);
  if (complaints.length > 0) throw new Error(complaints.join("\n"));
  console.log("median_ms", times[times.length / 2]);
  console.log("slowest_ms", times.at(-1));
  console.log("browser_bytes", await memoryOf(browser));
} finally {
  await browser.close();
}
