// The mouse and the keys, on WORKED_EXAMPLE of support/showcase.py.

import assert from "node:assert/strict";
import { test } from "node:test";
import {
  MS,
  click,
  colourAt,
  detail,
  dragStretch,
  drawn,
  inView,
  lines,
  open,
  press,
  spot,
  tableNames,
  view,
} from "./viewing.js";

test("slices are drawn where they ran, in one colour for a phase", async () => {
  const tab = await view(["exact"]);
  const parse = await colourAt(tab, "main", 1, 290 * MS);
  assert.match(String(parse), /,255$/);
  assert.equal(await colourAt(tab, "main", 1, 105 * MS), parse);
  assert.equal(await colourAt(tab, "main", 1, 310 * MS), "0,0,0,0");
  assert.notEqual(await colourAt(tab, "main", 1, 410 * MS), parse);
  assert.notEqual(await colourAt(tab, "main", 2, 111 * MS), "0,0,0,0", "a narrow slice shows");
  // In the flame graph, the 500 ms of check come first, then the 200 ms of parse.
  assert.equal(await colourAt(tab, null, 1, 690 * MS), parse);
  assert.equal(await colourAt(tab, null, 1, 720 * MS), "0,0,0,0");
});

test("keys zoom and pan, and stop at the trace's ends", async () => {
  const tab = await view(["exact"]);
  /** @type {[string, number[]][]} */
  const steps = [
    ["s", [0, 1000]],
    ["w", [167, 833]],
    ["d", [250, 917]],
    ["ArrowRight", [333, 1000]],
    ["d", [333, 1000]],
    ["a", [250, 917]],
    ["0", [0, 1000]],
  ];
  for (const [key, expected] of steps) {
    await tab.page.keyboard.press(key);
    assert.deepEqual(await inView(tab), expected, key);
  }
});

test("the wheel zooms about the pointer, a drag with Shift pans, and a double click fits", async () => {
  const tab = await view(["exact"]);
  const { mouse } = tab.page;
  const before = await spot(tab, "main", 0, 250 * MS);
  await mouse.move(before.x, before.y);
  await mouse.wheel(0, -400);
  await tab.page.locator("#length", { hasText: "301 ms" }).waitFor();
  assert.ok(Math.abs((await spot(tab, "main", 0, 250 * MS)).x - before.x) < 4);

  await tab.page.keyboard.down("Shift");
  await mouse.down();
  await mouse.move(before.x - 100, before.y, { steps: 2 });
  await mouse.up();
  await tab.page.keyboard.up("Shift");
  assert.ok(Math.abs((await spot(tab, "main", 0, 250 * MS)).x - (before.x - 100)) < 4);
  assert.equal(
    await tab.page.locator("#rows [aria-selected=true]").count(),
    0,
    "a drag is no click",
  );

  await click(tab, "main", 1, 280 * MS, 2);
  assert.deepEqual(await inView(tab), [90, 310]);
  await click(tab, null, 1, 600 * MS, 2);
  assert.deepEqual(await inView(tab, "flame"), [490, 710]);
});

test("a drag in the overview chooses the view", async () => {
  const tab = await view(["exact"]);
  const box = await tab.page.locator("#overview").boundingBox();
  assert.ok(box);
  await tab.page.mouse.move(box.x + box.width / 4, box.y + 5);
  await tab.page.mouse.down();
  await tab.page.mouse.move(box.x + box.width / 2, box.y + 5);
  await tab.page.mouse.up();
  assert.deepEqual(await inView(tab), [250, 500]);
});

test("a phase that is selected in one view is marked in the others", async () => {
  const tab = await view(["exact"]);
  const { page } = tab;
  const colours = async () => ({
    parse: [await colourAt(tab, "main", 1, 280 * MS), await colourAt(tab, null, 1, 680 * MS)],
    check: [await colourAt(tab, "main", 1, 880 * MS), await colourAt(tab, null, 1, 480 * MS)],
  });
  const plain = await colours();
  const ways = [
    () => click(tab, "main", 1, 150 * MS),
    () => click(tab, null, 1, 600 * MS),
    () => page.locator("#rows tr", { hasText: "parse" }).click(),
  ];
  for (const select of ways) {
    await select();
    assert.equal(await page.textContent("[aria-selected=true] .name"), "parse");
    assert.equal(await page.textContent("#details .code"), "parse.c:5");
    const marked = await colours();
    assert.deepEqual(marked.parse, plain.parse);
    assert.ok(marked.check.every((colour) => !plain.check.includes(colour)));
    await page.keyboard.press("Escape");
    assert.deepEqual(await colours(), plain);
  }
});

test("a slice and a call path have their own figures", async () => {
  const tab = await view(["exact"]);
  await click(tab, "main", 3, 650 * MS);
  assert.deepEqual(await detail(tab.page, "This slice"), {
    Duration: "100 ms",
    Start: "0.600\u202f000\u202f000 s",
    End: "0.700\u202f000\u202f000 s",
    Lane: "main",
    Process: "compiler",
  });
  assert.equal((await detail(tab.page, "All calls")).Total, "300 ms");
  assert.deepEqual(await lines(tab.page, "Inside"), [
    "solve 300 ms",
    "check 500 ms",
    "main 1.00 s",
  ]);
  await tab.page.mouse.move(0, 0);
  const { x, y } = await spot(tab, null, 2, 100 * MS);
  await tab.page.mouse.move(x, y);
  assert.match(
    await tab.page.innerText("#tooltip"),
    /solve\n300 ms in 1 call, self 200 ms\n60.0% of check/,
  );
});

test("search filters the table, dims the rest, and steps through slices", async () => {
  const tab = await view(["exact"]);
  const { page } = tab;
  const plain = await colourAt(tab, "main", 1, 880 * MS);
  await page.keyboard.press("/");
  await page.keyboard.type("TOKEN.c");
  assert.deepEqual(await tableNames(page), ["token"]);
  assert.notEqual(await colourAt(tab, "main", 1, 880 * MS), plain);
  for (const duration of ["2.00 ms", "3.00 ms", "2.00 ms"]) {
    await page.keyboard.press("Enter");
    assert.equal((await detail(page, "This slice")).Duration, duration);
  }
  await page.fill("#search", "(no such phase");
  assert.deepEqual(await tableNames(page), []);
  await press(page, "Escape", "Escape");
  assert.equal((await tableNames(page)).length, 6);
});

test("search steps through the slices of all the phases that it finds, both ways", async () => {
  const { page } = await view(["exact"]);
  await page.fill("#search", "k");
  const steps = [
    ["Enter", "token"],
    ["Enter", "token"],
    ["Enter", "check"],
    ["Shift+Enter", "token"],
  ];
  for (const [key, name] of steps) {
    await press(page, key);
    assert.equal(await page.textContent("#details h2"), name);
  }
});

test("slices that start together are each a step", async () => {
  const { page } = await view(["exact"]);
  await page.fill("#search", ".c");
  const visit = async (/** @type {string} */ key) => {
    await page.keyboard.press(key);
    return (await detail(page, "This slice")).Duration;
  };
  for (let i = 0; i < 7; i++) await visit("Enter");
  // The inner solve and the second emit both start at 600 ms.
  assert.deepEqual([await visit("Enter"), await visit("Enter")], ["100 ms", "4.00 ms"]);
  assert.deepEqual([await visit("Shift+Enter"), await visit("Shift+Enter")], ["100 ms", "300 ms"]);
});

test("a heading sorts the table, and again reverses it", async () => {
  const { page } = await view(["exact"]);
  assert.deepEqual(await tableNames(page), ["main", "check", "solve", "emit", "parse", "token"]);
  await page.getByRole("button", { name: "Phase" }).click();
  assert.deepEqual(await tableNames(page), ["check", "emit", "main", "parse", "solve", "token"]);
  await page.getByRole("button", { name: "Total" }).click();
  await page.getByRole("button", { name: "Total" }).click();
  assert.deepEqual(await tableNames(page), ["token", "parse", "emit", "solve", "check", "main"]);
});

test("a click on a lane's name folds it", async () => {
  const tab = await view(["exact"]);
  const before = await spot(tab, "worker", 0, 0);
  await tab.page.mouse.click(60, (await spot(tab, "main", 0, 0)).y);
  assert.ok((await spot(tab, "worker", 0, 0)).y < before.y - 40);
});

test("the theme follows the system's, and the button changes it for good", async () => {
  const tab = await view(["exact"], "dark");
  const background = () => tab.page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const slice = await colourAt(tab, "main", 1, 280 * MS);
  assert.equal(await background(), "rgb(13, 16, 22)");
  await tab.page.click("#theme");
  assert.equal(await background(), "rgb(241, 243, 247)");
  assert.notEqual(await colourAt(tab, "main", 1, 280 * MS), slice);
  await open("page.html");
  assert.equal(await background(), "rgb(241, 243, 247)");
  await tab.page.evaluate(() => localStorage.clear());
});

test("after a search, F zooms to the slice, and Esc in the box keeps it", async () => {
  const tab = await view(["exact"]);
  await press(tab.page, "/", ..."parse", "Enter", "f");
  assert.deepEqual(await inView(tab), [90, 310]);
  await press(tab.page, "/", "Escape");
  assert.equal(await tab.page.inputValue("#search"), "parse");
  assert.equal((await detail(tab.page, "This slice")).Duration, "200 ms");
});

test("Next keeps the focus, and each slice comes wholly into view", async () => {
  const tab = await view(["exact"]);
  await click(tab, "worker", 0, 602 * MS, 2);
  assert.deepEqual(await inView(tab), [600, 604]);
  await tab.page.focus("#next");
  await press(tab.page, "Enter");
  assert.deepEqual(await inView(tab), [240, 460]);
  await press(tab.page, "Enter", "Enter", "Enter");
  assert.equal((await detail(tab.page, "This slice")).Duration, "4.00 ms");
});

test("after a click in the flame graph, the keys act on it", async () => {
  const tab = await view(["exact"]);
  await click(tab, null, 1, 600 * MS);
  await press(tab.page, "f");
  assert.deepEqual(
    [await inView(tab, "flame"), await inView(tab)],
    [
      [490, 710],
      [0, 1000],
    ],
  );
  await press(tab.page, "0");
  assert.deepEqual(await inView(tab, "flame"), [0, 1204]);
});

test("the tooltip follows a zoom by key, and the overview marks even the very end", async () => {
  const tab = await view(["exact"]);
  const { x, y } = await spot(tab, "main", 1, 150 * MS);
  await tab.page.mouse.move(x, y);
  assert.match(await tab.page.innerText("#tooltip"), /^parse/);
  await press(tab.page, ..."wwwww");
  assert.match(await tab.page.innerText("#tooltip"), /^check/);

  await open(`${tab.page.url().split("#")[0]}#view=999999900-1000000000`);
  const [marker, box] = [
    await tab.page.locator(".marker").boundingBox(),
    await tab.page.locator("#overview").boundingBox(),
  ];
  assert.ok(
    marker && box && marker.width >= 3 && marker.x + marker.width <= box.x + box.width + 0.5,
  );
});

test("a double click on a row selects it", async () => {
  const { page } = await view(["exact"]);
  await page.locator("#rows tr", { hasText: "solve" }).locator(".name").dblclick();
  assert.equal(await page.textContent("#rows [aria-selected=true] .name"), "solve");
});

test("callers and callees have their shares, which are the same from either end of a call", async () => {
  const { page } = await view(["exact"]);
  await page.locator("#rows .name", { hasText: "main" }).click();
  assert.deepEqual(await lines(page, "Callees"), ["check 500 ms 50.0%", "parse 200 ms 20.0%"]);
  assert.deepEqual(await lines(page, "Callers"), ["(top level) 1.00 s 100.0%"]);
  await page.locator("#rows .name", { hasText: "solve" }).click();
  assert.deepEqual(await lines(page, "Callers"), ["check 300 ms 100.0%", "solve 100 ms 33.3%"]);
  assert.deepEqual(await lines(page, "Callees"), ["solve 100 ms 33.3%"]);
});

test("the inverted flame graph starts from self time, and goes on to the callers", async () => {
  const { page, viewer } = await view(["exact"]);
  await page.getByRole("tab", { name: "Inverted" }).click();
  const levels = await viewer.evaluate(({ inverted }) =>
    inverted.levels.map(({ paths }) =>
      paths.map(({ phase, total }) => `${phase.name} ${total / 1e6}`).join(),
    ),
  );
  assert.deepEqual(levels, [
    "main 300,solve 300,emit 204,check 200,parse 195,token 5",
    "check 200,solve 100,main 200,main 195,parse 5",
    "main 200,check 100,main 5",
    "main 100",
  ]);
});

test("a slice that the stretch cuts is marked, and gives its real length", async () => {
  const tab = await view(["exact"]);
  await dragStretch(tab, "main", 245 * MS, 475 * MS);
  assert.match(await tab.page.innerText("#covers"), /^from 24\d ms to 47\d ms$/);
  assert.deepEqual(await tab.page.locator("#rows tr:has(.cut) .name").allTextContents(), [
    "main",
    "check",
    "parse",
  ]);
  await click(tab, "main", 1, 280 * MS);
  const slice = await detail(tab.page, "This slice");
  assert.equal(slice.Duration, "200 ms");
  assert.match(slice["Cut by the stretch"], /^5[3-6]\.\d ms is inside$/);
  await press(tab.page, "Escape", "Escape");
  assert.equal((await tableNames(tab.page)).length, 6);
});

test("the address holds the view, so that it opens the same elsewhere", async () => {
  const tab = await view(["exact"]);
  const { page } = tab;
  const seen = async () => {
    await drawn(page);
    const texts = ["#details", "#table", "#slices", "#covers", "#length"].map((part) =>
      page.innerText(part),
    );
    return [await page.inputValue("#search"), ...(await Promise.all(texts))];
  };
  await dragStretch(tab, "main", 250 * MS, 650 * MS);
  await page.fill("#search", "e.c");
  await page.getByRole("button", { name: "Self" }).click();
  await page.getByRole("tab", { name: "Slices" }).click();
  await click(tab, "main", 3, 620 * MS, 2);
  await page.waitForURL(/view=.*slice=/);
  const before = await seen();
  await open(page.url());
  assert.deepEqual(await seen(), before);

  await open(
    page
      .url()
      .replace(/#.*/, "#view=9-x&stretch=5&phase=99&slice=7-1&path=99&sort=no&tab=no&pinned=9"),
  );
  assert.equal((await tableNames(page)).length, 6);
});
