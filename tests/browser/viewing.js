// What the viewer's tests share. They run in a folder of traces that test_view.py has made.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { after, afterEach } from "node:test";
import { launch, newTab, openViewer, settle } from "./browser.js";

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
// anything but itself and its tiles.
const tab = await newTab(browser);
afterEach(async () => {
  await drawn(tab.page);
  const outside = tab.requests
    .splice(0)
    .filter((address) => !/^data:|^file:.*\/(\w+\.html|tiles\/[\w-]+\.js)$/.test(address));
  assert.deepEqual([...tab.complaints.splice(0), ...outside], []);
});

/** @param {string[]} words For `tracer report`. @returns {any} */
export function report(...words) {
  return JSON.parse(tracer("report", "--format", "json", ...words));
}

/** @param {string} place A file or an address. */
export async function open(place) {
  return { page: tab.page, viewer: await openViewer(tab.page, place) };
}

/** @param {string[]} words For `tracer view`. @param {"light" | "dark"} colorScheme */
export async function view(words, colorScheme = "light") {
  tracer("view", "-o", "page.html", ...words);
  await tab.page.emulateMedia({ colorScheme });
  return open("page.html");
}

/** @param {Page} page */
export function drawn(page) {
  return page.evaluate(settle);
}

/** @param {Page} page @param {...string} keys */
export async function press(page, ...keys) {
  for (const key of keys) await page.keyboard.press(key);
  await drawn(page);
}

/** The view's ends, in whole milliseconds. @param {Tab} tab @param {"timeline" | "flame"} chart */
export async function inView({ page, viewer }, chart = "timeline") {
  await drawn(page);
  return viewer.evaluate(
    (views, chart) =>
      [views[chart].viewport.from, views[chart].viewport.until].map((ns) => Math.round(ns / 1e6)),
    chart,
  );
}

/** @param {Tab} tab @param {string | null} lane @param {number} depth @param {number} time */
export async function click(tab, lane, depth, time, clickCount = 1) {
  const { x, y } = await spot(tab, lane, depth, time);
  await tab.page.mouse.click(x, y, { clickCount });
  await drawn(tab.page);
}

/** Drags along a lane, and returns the options that give `tracer report` the same stretch.
 * @param {Tab} tab @param {string} lane @param {number} from @param {number} until */
export async function dragStretch(tab, lane, from, until) {
  const [start, end] = [await spot(tab, lane, 0, from), await spot(tab, lane, 0, until)];
  await tab.page.mouse.move(start.x, start.y);
  await tab.page.mouse.down();
  await tab.page.mouse.move(end.x, end.y, { steps: 2 });
  await tab.page.mouse.up();
  await drawn(tab.page);
  const stretch = await tab.viewer.evaluate(({ selection }) => selection.stretch);
  return ["--from", `${stretch.from}ns`, "--until", `${stretch.until}ns`];
}

/** "0.600 000 000 s" or "1,200 ns" as a number of nanoseconds. @param {string | null} text */
export function nanoseconds(text) {
  return Number(String(text).replace(/\D/g, ""));
}

/** @param {Page} page @param {string} title */
export function sectionOf(page, title) {
  return page.locator("#details section", {
    has: page.getByRole("heading", { name: title, exact: true }),
  });
}

/** The lines of the list in a section, each with single spaces. @param {Page} page @param {string} title */
export async function lines(page, title) {
  await drawn(page);
  return (await sectionOf(page, title).locator("li").allInnerTexts()).map((text) =>
    text.replace(/\s+/g, " "),
  );
}

/** @param {Page} page */
export function tableNames(page) {
  return page.locator("#rows .name").allTextContents();
}

/** The terms of the side panel's section of that title, with their values.
 * @param {Page} page @param {string} title */
export async function detail(page, title) {
  await drawn(page);
  const section = sectionOf(page, title);
  const values = await section.locator("dd").allTextContents();
  const terms = await section.locator("dt").allTextContents();
  return Object.fromEntries(terms.map((term, index) => [term, values[index]]));
}

/** Where a moment of a row is in the window. `lane` is a lane's name or its process's, or null for the flame graph.
 * @param {Tab} tab @param {string | null} lane @param {number} depth @param {number} time */
export async function spot({ page, viewer }, lane, depth, time) {
  await drawn(page);
  return viewer.evaluate(
    ({ trace, timeline, flame }, { lane, depth, time }) => {
      const found = trace?.lanes.find(
        ({ name, process }) =>
          [name, process.name].includes(lane) && (name === lane || process.lanes.length === 1),
      );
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

/** The table's cells, the flame graph's boxes and the groups hold the figures of `tracer report`.
 * @param {Tab} tab @param {string[]} words For that. */
export async function assertEqualsReport({ page, viewer }, ...words) {
  /** @type {Record<"phases" | "tree" | "groups", Record<string, any>[]>} */
  const { phases, tree, groups } = report(...words);
  const [, ...titles] = await page.locator("#columns th").allTextContents();
  const named = { Calls: "calls", Samples: "samples", Waiting: "wait_ns" };
  const fields = titles.map((title) => Object(named)[title] ?? `${title.toLowerCase()}_ns`);
  const rows = await page.$$eval("#rows tr", (rows) =>
    rows.map((row) => [
      row.querySelector(".name")?.textContent,
      ...[...row.querySelectorAll("td")].map(
        ({ title }) => parseInt(title.replaceAll(",", "")) || 0,
      ),
    ]),
  );
  const expected = phases.map((phase) => [
    phase.name,
    ...fields.map((field, index) => phase[field] ?? phase.counters?.[titles[index]] ?? 0),
  ]);
  assert.ok(rows.length > 0);
  assert.deepEqual(rows.sort(), expected.sort(), words.join(" "));

  const shown = await viewer.evaluate(({ flame, selection }) => ({
    boxes: flame.levels.flatMap(({ paths, row }) =>
      paths.map((path, i) => [
        path.parent?.phase.name,
        path.phase.name,
        path.calls,
        row.busy[i],
        path.self,
      ]),
    ),
    groups: selection.figures.groups.map(({ name, total }) => [name, total]),
  }));
  const nameOf = new Map(tree.map(({ id, name }) => [id, name]));
  const nodes = tree.map((node) => [
    nameOf.get(node.parent),
    node.name,
    node.calls ?? 0,
    node.total_ns,
    node.self_ns,
  ]);
  assert.deepEqual(shown.boxes.sort(), nodes.sort());
  assert.deepEqual(shown.groups.sort(), groups.map((group) => [group.name, group.total_ns]).sort());
}
