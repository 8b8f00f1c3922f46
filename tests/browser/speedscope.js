// Usage: node speedscope.js FILE...
// Opens each file in speedscope, and has it save what it understood as FILE.saved.json.

import assert from "node:assert/strict";
import { launch, newTab } from "./browser.js";

const browser = await launch();
try {
  const { page, complaints } = await newTab(browser);
  await page.setViewportSize({ width: 640, height: 320 }); // Without a GPU, it is slow to draw.
  for (const file of process.argv.slice(2)) {
    await page.goto(import.meta.resolve("speedscope/dist/release/index.html"));
    await page.setInputFiles("input[type=file]", file);
    await page
      .getByText(/Time Order|Something went wrong/)
      .first()
      .waitFor();
    assert.deepEqual(
      complaints.filter((text) => !/WebGL|GL Driver|GPU stall|willReadFrequently/.test(text)),
      [],
    );
    const [saved] = await Promise.all([
      page.waitForEvent("download"),
      page.keyboard.press("Control+s"),
    ]);
    await saved.saveAs(`${file}.saved.json`);
  }
} finally {
  await browser.close();
}
