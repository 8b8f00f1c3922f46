// What the viewer's tests share. They run in a folder of traces that test_view.py has made.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { after, afterEach } from "node:test";
import { launch, newTab, openViewer } from "./browser.js";

/** @import { Page } from "playwright-core" */
/** @typedef {Awaited<ReturnType<typeof view>>} Tab */

export const MS = 1e6;

export const browser = await launch();
after(() => browser.close());

/** @param {string[]} words */
export function tracer(...words) {
  return execFileSync("tracer", words, { encoding: "utf8", stdio: "pipe", maxBuffer: 1 << 28 });
}

// The tests share a tab, which is slow to make. Each fails if a page logs an error, or asks for
// anything but itself.
const tab = await newTab(browser);
afterEach(async () => {
  await drawn(tab.page);
  const outside = tab.requests
    .splice(0)
    .filter((address) => !/^data:|^file:.*\/page\.html$/.test(address));
  assert.deepEqual([...tab.complaints.splice(0), ...outside], []);
});

/** @param {string[]} words For `tracer view`. @param {"light" | "dark"} colorScheme */
export async function view(words, colorScheme = "light") {
  tracer("view", "-o", "page.html", ...words);
  await tab.page.emulateMedia({ colorScheme });
  return { page: tab.page, viewer: await openViewer(tab.page, "page.html") };
}

/** @param {Page} page */
function drawn(page) {
  return page.evaluate(
    () => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))),
  );
}

/** @param {Page} page */
export function tableNames(page) {
  return page.locator("#rows .name").allTextContents();
}

/** The terms of the side panel's section of that title, with their values.
 * @param {Page} page @param {string} title */
export async function detail(page, title) {
  const section = page.locator("#details section", {
    has: page.getByRole("heading", { name: title }),
  });
  const values = await section.locator("dd").allTextContents();
  const terms = await section.locator("dt").allTextContents();
  return Object.fromEntries(terms.map((term, index) => [term, values[index]]));
}

/** Where a moment of a row is in the window. `lane` is a lane's name, or null for the flame graph.
 * @param {Tab} tab @param {string | null} lane @param {number} depth @param {number} time */
export async function spot({ page, viewer }, lane, depth, time) {
  await drawn(page);
  return viewer.evaluate(
    ({ trace, timeline, flame }, { lane, depth, time }) => {
      const found = trace.lanes.find(({ name }) => name === lane);
      const { surface, viewport } = found ? timeline : flame;
      const { y } = found ? timeline.layout.placeOf(found, depth) : flame.placeOf(depth);
      const { left, top } = surface.context.canvas.getBoundingClientRect();
      return { x: left + viewport.xOf(time), y: top + y - surface.box.scrollTop + 2 };
    },
    { lane, depth, time },
  );
}

/** The colour that a canvas has there, as "red,green,blue,alpha".
 * @param {Tab} tab @param {string | null} lane @param {number} depth @param {number} time */
export async function colourAt(tab, lane, depth, time) {
  return tab.page.evaluate(
    ({ x, y }) => {
      const canvas = /** @type {HTMLCanvasElement} */ (document.elementFromPoint(x, y));
      const { left, top } = canvas.getBoundingClientRect();
      const copy = new OffscreenCanvas(1, 1).getContext("2d");
      copy?.drawImage(canvas, Math.ceil(left - x), Math.ceil(top - y));
      return copy?.getImageData(0, 0, 1, 1).data.join();
    },
    await spot(tab, lane, depth, time),
  );
}

/** The table's cells and the flame graph's boxes hold the figures of `tracer report`.
 * @param {Tab} tab @param {string} trace */
export async function assertEqualsReport({ page, viewer }, trace) {
  /** @type {{phases: Record<string, any>[], tree: Record<string, any>[]}} */
  const { phases, tree } = JSON.parse(tracer("report", "--format", "json", trace));
  const [, ...titles] = await page.locator("#columns th").allTextContents();
  const fields = titles.map((title) => (title === "Calls" ? "calls" : `${title.toLowerCase()}_ns`));
  const rows = await page.$$eval("#rows tr", (rows) =>
    rows.map((row) => [
      row.querySelector(".name")?.textContent,
      ...[...row.querySelectorAll("td")].map(({ title }) => parseInt(title.replaceAll(",", ""))),
    ]),
  );
  const expected = phases.map((phase) => [
    phase.name,
    ...fields.map((field, index) => phase[field] ?? phase.counters[titles[index]] ?? 0),
  ]);
  assert.ok(rows.length > 0);
  assert.deepEqual(rows.sort(), expected.sort());

  const boxes = await viewer.evaluate(({ flame }) =>
    flame.levels.flatMap(({ paths, row }) =>
      paths.map((path, i) => [
        path.parent?.phase.name,
        path.phase.name,
        path.calls,
        row.end[i] - row.start[i],
      ]),
    ),
  );
  const nameOf = new Map(tree.map(({ id, name }) => [id, name]));
  const nodes = tree.map((node) => [nameOf.get(node.parent), node.name, node.calls, node.total_ns]);
  assert.deepEqual(boxes.sort(), nodes.sort());
}
