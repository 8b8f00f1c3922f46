// Every slice of the scene "busy" of programs/showcase.c, as one file and as a folder.

import assert from "node:assert/strict";
import { once } from "node:events";
import { cpSync, readFileSync } from "node:fs";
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
      assert.match(
        (await lines(page, "Annotations found: 2")).join(),
        /^url: \/late [\d.]+ m?s,url: \/late /,
      );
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

test("a folder works from a static host, one that is slow or fails for a while too", async () => {
  let gate = Promise.resolve(true);
  const server = createServer(async ({ url }, response) =>
    (await gate) ? response.end(readFileSync(`folder${url}`)) : response.writeHead(503).end(),
  ).listen(0, "127.0.0.1");
  await once(server, "listening");
  const page = await browser.newPage();
  const reload = () => openViewer(page, `http://127.0.0.1:${server.address().port}/index.html`);
  const held = async (act) => {
    let release;
    await reload();
    gate = new Promise((resolve) => (release = resolve));
    await act();
    release(true);
    await drawn(page);
  };
  try {
    await reload();
    gate = Promise.resolve(false);
    await tableRow(page, "lower").locator("td button").click();
    await drawn(page);
    assert.match(await page.innerText("#notices"), /is missing/);
    gate = Promise.resolve(true);
    await tableRow(page, "lower").locator("td button").click();
    assert.equal(await selectedLength(page), rowOf("lower").max_ns);

    await held(async () => {
      await tableRow(page, "lower").locator("td button").click();
      await tableRow(page, "lex").locator(".name").click();
    });
    assert.equal(await page.textContent("#details h2"), "lex", "the later click wins");
  } finally {
    await page.close();
    server.close();
  }
});

test("Enter waits for the search, which leaves the table whole if it finds only annotations", async () => {
  const { page } = await open("busy.html");
  await page.$eval("#search", (box) => {
    box.value = "/early";
    box.dispatchEvent(new Event("input"));
    box.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", bubbles: true }));
  });
  assert.deepEqual(await detail(page, "Annotations"), { url: "/early" });
  assert.equal(await page.locator("#rows tr").count(), whole.phases.length);
});

test("a page whose folder has been written again says so, and takes no tile of the new one", async () => {
  cpSync("folder", "again", { recursive: true });
  const { page } = await newTab(browser);
  await openViewer(page, "again/index.html");
  tracer("view", "-o", "again/", "--from", "1ms", "busy");
  await tableRow(page, "lower").locator("td button").click();
  await drawn(page);
  assert.match(await page.innerText("#notices"), /is missing.*written again/);
});
