// Usage: node trace_itself.js FILE
// Has Chromium write its own trace of a page that does a little work.

import { launch, newTab } from "./browser.js";

const browser = await launch();
try {
  const { page } = await newTab(browser);
  const categories = ["toplevel", "toplevel.flow", "devtools.timeline", "blink.user_timing", "v8"];
  await browser.startTracing(page, { path: process.argv[2], categories });
  await page.setContent("<p>Some text</p>".repeat(100));
  await page.evaluate(async () => {
    for (let frame = 0; frame < 20; frame++) {
      performance.mark("start");
      await new Promise(requestAnimationFrame);
      performance.measure("frame", "start");
    }
  });
  await browser.stopTracing();
} finally {
  await browser.close();
}
