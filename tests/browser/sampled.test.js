// Traces of the sampler: "both", of programs/sample_phases.c, and "plain", which has no phases.

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertEqualsReport, detail, dragStretch, tracer, view } from "./viewing.js";

test("sampled rows have samples, and recorded ones calls", async () => {
  const { page } = await view(["both"]);
  /** @type {{phases: {name: string, samples?: number}[]}} */
  const { phases } = JSON.parse(tracer("report", "--format", "json", "both"));
  const samples = String(phases.find((row) => row.name === "solve" && row.samples)?.samples);
  await page.fill("#search", "solve sample_phases.c");
  const column = (n) => page.locator(`#rows td:nth-of-type(${n})`).allTextContents();
  await page.getByRole("button", { name: "Samples" }).click();
  assert.deepEqual(await column(1), ["", "2"]);
  assert.deepEqual(
    (await column(2)).map((text) => text.replace(",", "")),
    [samples, ""],
  );
  await page.locator("#rows tr").first().click();
  assert.equal((await detail(page, "All samples")).Samples.replace(",", ""), samples);
});

test("a thread's samples are just below its phases", async () => {
  const { viewer } = await view(["both"]);
  const lanes = await viewer.evaluate(({ trace }) =>
    trace.processes[0].lanes.map(({ kind, threadId }) => `${kind} ${threadId}`),
  );
  assert.match(lanes.join(), /^thread (\d+),samples \1,thread (\d+),samples \2/);
});

test("with samples alone, the table has no calls and starts with the hottest function", async () => {
  const { page } = await view(["plain"]);
  const titles = await page.locator("#columns th").allTextContents();
  assert.deepEqual(titles, ["Phase", "Samples", "Total", "Self"]);
  assert.equal(await page.locator("#rows .name").first().textContent(), "work");
  assert.match(await page.innerText("#figures"), /\d+ samples/);
});

test("the groups are those of the report, with the phases that have none", async () => {
  const { page } = await view(["both"]);
  const names = page.locator("section", { hasText: /^Groups/ }).locator("li .name");
  assert.ok((await names.allTextContents()).includes("(no group)"));
});

test("the collector's sampled frames are red, with what they call, and have a time", async () => {
  const { page } = await view(["collecting"]);
  const isRed = (/** @type {string} */ name) =>
    page
      .locator("#rows tr", { hasText: name })
      .locator(".swatch")
      .last()
      .evaluate((swatch) => {
        const [red, green, blue] = getComputedStyle(swatch).backgroundColor.match(/\d+/g) ?? [];
        return Number(red) > Math.max(Number(green), Number(blue)) + 40;
      });
  assert.ok(await isRed("caml_minor_collection"));
  assert.ok(await isRed("sweep"));
  assert.ok(!(await isRed("main")));
  assert.match(await page.innerText("#figures"), /\d m?s in GC \(\d+\.\d%\)/);
});

test("a stretch of samples equals the report", async () => {
  for (const trace of ["both", "collecting"]) {
    const tab = await view([trace]);
    const { end, lane } = await tab.viewer.evaluate(({ trace, timeline }) => ({
      end: trace.run.end,
      lane: timeline.layout.lanes[0].name,
    }));
    await assertEqualsReport(tab, ...(await dragStretch(tab, lane, 0.3 * end, 0.8 * end)), trace);
  }
});
