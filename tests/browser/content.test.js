// What the page shows of the scenes of programs/showcase.c.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { newTab } from "./browser.js";
import {
  assertEqualsReport,
  browser,
  colourAt,
  detail,
  drawn,
  lines,
  open,
  press,
  report,
  sectionOf,
  spot,
  tableNames,
  tracer,
  view,
} from "./viewing.js";

test("the table and the flame graph equal the report", async () => {
  const tab = await view(["everything"]);
  await assertEqualsReport(tab, "everything");
  assert.equal(
    await tab.page.getAttribute("tr:has-text('parse') td:last-child", "title"),
    "3,072 bytes",
  );
  assert.equal(await tab.page.locator("#notices li").count(), 0);
});

test("threads, the collector, counters and gauges have lanes on one axis", async () => {
  const tab = await view(["everything"]);
  const bands = await tab.viewer.evaluate(({ timeline }) =>
    timeline.layout.bands.map((band) => {
      if ("process" in band) return band.process.name;
      if ("lane" in band) return band.lane.kind === "gc" ? "(gc)" : band.lane.name;
      return `${band.series.metric.name} ${band.series.points.map(({ value }) => value)}`;
    }),
  );
  assert.deepEqual(bands, [
    "showcase",
    "showcase",
    "worker",
    "(gc)",
    "read 1024,1024,1024",
    "queue 1.5,2.5,3.5",
  ]);

  const end = await tab.viewer.evaluate(({ trace }) => trace.run.end);
  const { x, y } = await spot(tab, "worker", 0, end);
  await tab.page.mouse.move(x - 2, y + 70);
  assert.match(await tab.page.innerText("#tooltip"), /^read\n.*\n3.00 KiB so far$/);
  await tab.page.mouse.move(x - 2, y + 115);
  assert.equal(await tab.page.innerText("#tooltip"), "queue\n3.5 jobs");
});

test("details have the source location and the slice's own annotation", async () => {
  const { page } = await view(["everything"]);
  await page.fill("#search", "frontend");
  for (const input of ["first.ml", "second.ml", "third.ml"]) {
    await press(page, "Enter");
    assert.deepEqual(await detail(page, "Annotations"), { input });
  }
  assert.equal(await page.textContent("#details .code"), "parse.c:12");
});

test("a throttled phase is marked and has no rank, and undrawn slices still count", async () => {
  const { page } = await view(["small"]);
  assert.deepEqual(await tableNames(page), ["main", "rest", "tiny (throttled)"]);
  await page.getByRole("button", { name: "Calls" }).click();
  assert.equal((await tableNames(page)).at(-1), "tiny (throttled)");
  const notices = await page.innerText("#notices");
  assert.match(notices, /Throttled: 1 phase\./);
  assert.match(notices, /Slices under 250 ms are not drawn, and only the whole run/);
});

test("awkward names stay text", async () => {
  const { page } = await view(["names"]);
  const markup = "</script><script>document.title='broken'</script><b><!--";
  const shown = [
    'q"uote',
    "back\\slash",
    "semi;colon",
    "new\\nline",
    "\\x1b[31mred",
    "=1+1",
    "λ→日本",
    "\ufffd",
    "(unnamed)",
    markup,
  ];
  assert.deepEqual((await tableNames(page)).sort(), shown.sort());
  await page.fill("#search", "</script>");
  await press(page, "Enter");
  assert.equal(await page.textContent("#details h2"), markup);
  assert.equal((await detail(page, "This slice")).Lane, markup);
  assert.deepEqual(await detail(page, "Annotations"), { [markup]: markup });
  assert.equal(await page.locator("main b, main script").count(), 0);
  assert.equal(await page.title(), "names · tracer");
});

test("an unfinished run and its repairs are shown", async () => {
  const tab = await view(["crash"]);
  await assertEqualsReport(tab, "crash");
  assert.deepEqual(await tab.page.locator(".warning").allTextContents(), [
    "Unfinished run: the program did not close its trace, as after a crash. It was in main.",
    "Repaired: 1 unclosed phase. main (1)",
    "Dropped: 1 stray end. never begun (1)",
  ]);
});

test("a crash lists what each thread was inside, and marks even a slice of the last instant", async () => {
  const tab = await view(["stopped"]);
  const stacks = report("stopped").open.map(({ stack, lane }) => `${stack.join(" › ")} ${lane}`);
  assert.equal(stacks.length, 2);
  assert.deepEqual(await lines(tab.page, "Stopped in"), stacks);
  const { end, lane } = await tab.viewer.evaluate(({ trace }) => ({
    end: trace.run.end,
    lane: trace.lanes[0].name,
  }));
  assert.equal(await colourAt(tab, lane, 1, end * 1.002), "209,36,47,255");
  await sectionOf(tab.page, "Stopped in").getByText("main › parse").click();
  assert.ok((await detail(tab.page, "This slice"))["Never ended"]);
  assert.equal(await tab.page.textContent("#details h2"), "parse");
});

test("a file of too many slices says so, and its command makes a second page that has them", async () => {
  const tab = await view(["vast"]);
  await assertEqualsReport(tab, "vast");
  assert.match(await tab.page.innerText("#notices"), /The timeline merges what is under/);
  assert.equal(await tab.page.innerText("#notices code"), "tracer view -o vast.all/ vast");
  await press(tab.page, "/", "s", "Enter");
  assert.match(await tab.page.innerText("#of-slice"), /merged slices/i);
  const [, ...offered] = (await tab.page.innerText("#notices code")).split(" ");
  tracer(...offered);
  const closer = await open(`${offered[2]}index.html`);
  await assertEqualsReport(closer, ...offered.slice(3));
  assert.doesNotMatch(await closer.page.innerText("#notices"), /merges/);
});

test("the rough timeline of a large trace loses no slice or peak", async () => {
  const tab = await view(["large"]);
  await assertEqualsReport(tab, "large");
  const kept = await tab.viewer.evaluate(({ trace }) => {
    const { rows } = trace.lanes[0];
    const [items, level] = trace.processes[0].series;
    return {
      isMerged: rows[1].count < 600_000 && items.points.length < 600_000,
      slices: rows.flatMap((row) => [...row.slices]).reduce((sum, slices) => sum + slices),
      busy: rows[1].busy.reduce((sum, busy) => sum + busy),
      items: items.points.reduce((sum, { value }) => sum + value, 0),
      peak: level.points.reduce((most, { high }) => Math.max(most, high), 0),
      calls: [...trace.whole.phases.values()].reduce((sum, { calls }) => sum + calls, 0),
      insideMain: trace.whole.paths[0].total - trace.whole.paths[0].self,
    };
  });
  assert.ok(kept.isMerged);
  assert.deepEqual([kept.slices, kept.busy], [kept.calls, kept.insideMain]);
  assert.deepEqual([kept.items, kept.peak], [1_200_000, 1e6]);
});

test("--from and --until cut the figures, and the axis keeps the trace's own times", async () => {
  const tab = await view(["--from", "250ms", "--until", "0.5s", "exact"]);
  tracer("convert", "--to", "otf2", "-o", "cut", "--from", "250ms", "--until", "0.5s", "exact");
  await assertEqualsReport(tab, "cut");
  assert.equal(
    await tab.page.getAttribute("tr:has-text('parse') td.share", "title"),
    "50,000,000 ns",
  );
  assert.match(await tab.page.innerText("#notices"), /Only 250 ms to 500 ms/);
});

test("recursion a hundred thousand deep is no trouble", async () => {
  const { page, viewer } = await view(["deep"]);
  assert.match(await page.innerText("#notices"), /Too deep for the timeline: 99,7\d\d slices/);
  assert.ok((await viewer.evaluate(({ flame }) => flame.levels.length)) >= 100_000);
  await page.locator("#rows .name").click();
  assert.equal((await lines(page, "Callers")).length, 2);
});

test("a profile has a table and a flame graph", async () => {
  const tab = await view(["profile"]);
  await assertEqualsReport(tab, "profile");
  assert.equal(await tab.page.isVisible("#timeline"), false);
  assert.equal(await tab.page.isVisible("#flames canvas"), true);
});

test("in a narrow window the panels are as wide as it, and selecting does not scroll it", async () => {
  for (const trace of ["everything", "profile"]) {
    const { page } = await view([trace]);
    const usual = page.viewportSize();
    await page.setViewportSize({ width: 420, height: 480 });
    for (const part of ["#details", "#table", "#flames"])
      assert.ok(Number((await page.locator(part).boundingBox())?.width) > 380, part);
    assert.ok(Number((await page.locator("#title").boundingBox())?.width) > 60);
    await page.fill("#search", "generator");
    await press(page, "Enter");
    assert.equal(await page.evaluate(() => scrollY), 0);
    if (usual) await page.setViewportSize(usual);
  }
});

test("a window 1,024 wide has every column", async () => {
  const { page } = await view(["everything"]);
  const usual = page.viewportSize();
  await page.setViewportSize({ width: 1024, height: 768 });
  await drawn(page);
  assert.ok(await page.$eval("#table", (table) => table.scrollWidth <= table.clientWidth));
  if (usual) await page.setViewportSize(usual);
});

test("the flame graph scrolls to a selection", async () => {
  const { page } = await view(["tall"]);
  await page.locator("#rows .name", { hasText: "level59" }).click();
  await drawn(page);
  assert.ok(await page.$eval("#flames", (box) => box.scrollTop + box.clientHeight > 59 * 20));
});

test("a trace with no phases says so", async () => {
  for (const trace of ["empty", "not-numbers"]) {
    const { page } = await view([trace]);
    assert.equal(await page.innerText("#notices"), "This trace has no phases.");
  }
});

test("a page that was cut short says so", async () => {
  const html = tracer("view", "-o", "-", "everything");
  writeFileSync("short.html", html.slice(0, -100));
  const { page } = await newTab(browser);
  await page.goto(pathToFileURL("short.html").href);
  await page.getByText("This page cannot be read").waitFor();
});

test("threads of one name are told apart, and folding keeps the counters", async () => {
  const { page, viewer } = await view(["herd"]);
  await page.locator("#rows .name").click();
  await page.getByRole("tab", { name: "Slices" }).click();
  await drawn(page);
  assert.equal(new Set(await page.locator("#slices .name").allTextContents()).size, 30);
  const shown = await viewer.evaluate(({ timeline: { layout } }) => [
    layout.isFolded,
    layout.bands.at(-1).series?.metric.name,
  ]);
  assert.deepEqual(shown, [true, "rows"]);
});

test("a crash that is deeper than the timeline is listed to its end", async () => {
  const { page } = await view(["overflow"]);
  assert.match((await lines(page, "Stopped in"))[0], /deep › bottom/);
});
