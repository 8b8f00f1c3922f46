// Every slice of the scene "busy" of programs/showcase.c, as one file and as a folder.

import assert from "node:assert/strict";
import { once } from "node:events";
import { cpSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { describe, test } from "node:test";
import { newTab, openViewer } from "./browser.js";
import {
  assertEqualsReport,
  browser,
  click,
  detail,
  dragStretch,
  drawn,
  lines,
  nanoseconds,
  open,
  press,
  report,
  sectionOf,
  tracer,
} from "./viewing.js";

/** @import { Page } from "playwright-core" */

const whole = report("busy");
const rowOf = (/** @type {string} */ name) => whole.phases.find((phase) => phase.name === name);
tracer("view", "-o", "busy.html", "busy");
tracer("view", "-o", "folder/", "busy");

/** @param {Page} page */
async function selectedLength(page) {
  const { Start, End } = await detail(page, "This slice");
  return nanoseconds(End) - nanoseconds(Start);
}

/** @param {Page} page @param {string} name */
function tableRow(page, name) {
  return page.locator("#rows tr", { has: page.getByText(name, { exact: true }) });
}

for (const file of ["busy.html", "folder/index.html"])
  describe(file, () => {
    test("any stretch equals the report", async () => {
      const tab = await open(file);
      await assertEqualsReport(tab, "busy");
      for (const [from, until] of [
        [0.02, 0.97],
        [0.3, 0.7],
        [0.5, 0.51],
        [0.11, 0.4],
      ]) {
        const stretch = await dragStretch(
          tab,
          "left",
          from * whole.duration_ns,
          until * whole.duration_ns,
        );
        await assertEqualsReport(tab, ...stretch, "busy");
      }
    });

    test("Max leads to the longest, and the list has the rest in order", async () => {
      const { page } = await open(file);
      await tableRow(page, "infer").locator("td button").click();
      assert.equal(await selectedLength(page), rowOf("infer").max_ns);
      await page.getByRole("tab", { name: "Slices" }).click();
      const lengths = async () => {
        await drawn(page);
        return (
          await page.$$eval("#slices td[title]", (cells) => cells.map(({ title }) => title))
        ).map(nanoseconds);
      };
      const longest = await lengths();
      assert.deepEqual(longest, [
        rowOf("infer").max_ns,
        ...longest.slice(1, 100).sort((a, b) => b - a),
      ]);
      await page.locator("#slices tbody tr").nth(7).click();
      assert.equal(await selectedLength(page), longest[7]);
      await page.locator("#slices").getByRole("button", { name: "Length" }).click();
      assert.equal((await lengths())[0], rowOf("infer").min_ns);
    });

    test("a rare phase can be stepped through, each slice with its stack and its ancestors' annotations", async () => {
      const { page } = await open(file);
      await page.fill("#search", "retry");
      const starts = [];
      let total = 0;
      for (let i = 0; i < rowOf("retry").calls; i++) {
        await press(page, "Enter");
        const slice = await detail(page, "This slice");
        starts.push(nanoseconds(slice.Start));
        total += await selectedLength(page);
        assert.match(
          (await lines(page, "Inside")).join(),
          new RegExp(`^serve .* role ${slice.Lane}$`),
        );
        assert.ok(Number(slice["Thread id"]) >= Number(slice["Process id"]));
      }
      assert.equal(total, rowOf("retry").total_ns);
      assert.deepEqual(
        starts,
        [...new Set(starts)].sort((a, b) => a - b),
      );
    });

    test("the histogram has every slice", async () => {
      const { page } = await open(file);
      await tableRow(page, "lex").locator(".name").click();
      await drawn(page);
      const titles = await page.$$eval(".histogram span", (bars) =>
        bars.map(({ title }) => title.split(" ")[0]),
      );
      assert.equal(
        titles.map(nanoseconds).reduce((sum, count) => sum + count),
        rowOf("lex").calls,
      );
    });

    test("search finds annotations, and leads to their slices", async () => {
      const { page } = await open(file);
      await page.fill("#search", "url /LATE");
      assert.deepEqual(await lines(page, "Annotations found: 2"), ["url: /late", "url: /late"]);
      const lanes = [];
      for (let i = 0; i < 2; i++) {
        await press(page, "Enter");
        assert.deepEqual(await detail(page, "Annotations"), { url: "/late" });
        lanes.push((await detail(page, "This slice")).Lane);
      }
      assert.deepEqual(lanes.sort(), ["left", "right"]);
    });

    test("zooming in draws each slice by itself, and a click on merged ones picks one", async () => {
      const tab = await open(file);
      const mostMerged = () =>
        tab.viewer.evaluate(({ timeline }) =>
          [...timeline.rows.values()]
            .flat(2)
            .reduce((most, row) => row.slices.reduce((a, b) => Math.max(a, b), most), 0),
        );
      assert.ok((await mostMerged()) > 1);
      await click(tab, "left", 1, whole.duration_ns / 3);
      assert.equal((await lines(tab.page, "Inside")).length, 1);
      await tableRow(tab.page, "retry").locator("td button").click();
      await press(tab.page, "f");
      assert.equal(
        await tab.viewer.evaluate(({ timeline, selection: { slice } }) =>
          timeline.rows.get(slice.lane)[1].every((row) => row.slices.every((count) => count === 1)),
        ),
        true,
      );
    });

    test("a span leads to its parent", async () => {
      const { page } = await open(file);
      await tableRow(page, "request").locator("td button").click();
      await drawn(page);
      await sectionOf(page, "Inside").getByText("session").click();
      await drawn(page);
      assert.equal(await page.textContent("#details h2"), "session");
    });
  });

test("a folder works from a static host", async () => {
  const server = createServer(({ url }, response) =>
    response.end(readFileSync(`folder${url}`)),
  ).listen(0, "127.0.0.1");
  await once(server, "listening");
  const page = await browser.newPage();
  try {
    await openViewer(page, `http://127.0.0.1:${Object(server.address()).port}/index.html`);
    await tableRow(page, "lower").locator("td button").click();
    assert.equal(await selectedLength(page), rowOf("lower").max_ns);
  } finally {
    await page.close();
    server.close();
  }
});

test("a folder that lacks its tiles says so", async () => {
  cpSync("folder", "torn", { recursive: true });
  rmSync("torn/tiles", { recursive: true });
  const { page } = await newTab(browser);
  await openViewer(page, "torn/index.html");
  await tableRow(page, "lower").locator("td button").click();
  await page.getByText(/tiles\/\d+\.js is missing/).waitFor();
});
