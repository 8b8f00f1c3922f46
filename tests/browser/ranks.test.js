// "job", in which rank 1 waits for two messages of rank 0; and "ring.json", of a hundred processes.

import assert from "node:assert/strict";
import { test } from "node:test";
import {
  MS,
  assertEqualsReport,
  click,
  colourAt,
  detail,
  drawn,
  lines,
  open,
  press,
  report,
  sectionOf,
  spot,
  view,
} from "./viewing.js";

/** @import { Tab } from "./viewing.js" */

/** @param {Tab} tab */
async function shownLanes({ page, viewer }) {
  await drawn(page);
  return viewer.evaluate(({ timeline: { layout, surface } }) =>
    [...layout.pinnedBands, ...layout.bands]
      .filter(
        ({ lane, y, height }) =>
          lane &&
          y >= surface.box.scrollTop &&
          y + height <= surface.box.scrollTop + surface.height,
      )
      .map(({ lane }) => lane.process.name),
  );
}

test("a receive tells whom it waited for, and leads to the send and back", async () => {
  const tab = await view(["job"]);
  const { page } = tab;
  await assertEqualsReport(tab, "job");
  await page.locator("#rows tr", { hasText: "MPI_Recv" }).locator("td button").click();
  const receive = await detail(page, "This slice");
  assert.match(
    (await lines(page, "Messages")).join("; "),
    /^From MPI Rank 0, on MPI_COMM_WORLD 400 B; Waited for MPI Rank 0 \d+ ms$/,
  );
  await sectionOf(page, "Messages").getByText("From").click();
  assert.deepEqual(await lines(page, "Messages"), ["To MPI Rank 1, on MPI_COMM_WORLD 400 B"]);
  await sectionOf(page, "Messages").getByText("To").click();
  assert.deepEqual(await detail(page, "This slice"), receive);
});

test("the waiting that is drawn is the report's", async () => {
  const { viewer } = await view(["job"]);
  const waited = await viewer.evaluate(async ({ trace, timeline }) => {
    const tiles = trace.lanes.flatMap((lane) => lane.tiles.messages);
    const all = (await Promise.all(tiles.map((tile) => timeline.store.messages.get(tile)))).flat();
    return all.reduce(
      (sum, { kind, peerTime, ownerStart }) =>
        sum + (kind === "waited" ? peerTime - ownerStart : 0),
      0,
    );
  });
  assert.equal(
    waited,
    report("job").phases.reduce((sum, { wait_ns }) => sum + (wait_ns ?? 0), 0),
  );
  assert.ok(waited > 100 * MS);
});

test("an arrow can be followed with the mouse", async () => {
  const tab = await view(["job"]);
  const arrows = await tab.viewer.evaluate(({ timeline }) =>
    timeline.arrows.shown.map(({ tail, head }) => ({ tail, head })),
  );
  assert.equal(arrows.length, report("job").channels[0].messages);
  const [{ tail, head }, box] = [arrows[0], await tab.page.locator("#lanes").boundingBox()];
  assert.ok(box);
  await tab.page.mouse.click(
    box.x + 0.6 * tail.x + 0.4 * head.x,
    box.y + 0.6 * tail.y + 0.4 * head.y,
  );
  await drawn(tab.page);
  assert.equal(await tab.page.textContent("#details h2"), "MPI_Recv");
});

test("the matrix has the bytes from each rank to each", async () => {
  const { page, viewer } = await view(["job"]);
  await page.getByRole("tab", { name: "Bytes" }).click();
  await drawn(page);
  const { bytes, messages } = report("job").channels[0];
  for (const [from, to, figures] of [
    [0, 1, `${bytes} B in ${messages} messages`],
    [1, 0, "0 B in 0 messages"],
  ]) {
    const { x, y } = await viewer.evaluate(
      ({ matrix }, ends) => matrix.placeOf(...ends),
      [from, to],
    );
    await page.hover("#traffic", { position: { x: x + 5, y: y + 5 } });
    assert.equal(await page.innerText("#tooltip"), `MPI Rank ${from} → MPI Rank ${to}\n${figures}`);
  }
});

test("each phase by process is the report's", async () => {
  const { page, viewer } = await view(["ring.json"]);
  await page.locator("#rows .name", { hasText: "solve" }).click();
  await page.getByRole("tab", { name: "By process" }).click();
  await drawn(page);
  const firsts = await viewer.evaluate(({ shares }) => shares.bars.map((bar) => bar.end[0]));
  assert.deepEqual(
    firsts,
    Array.from({ length: 100 }, (_, rank) => (100 + rank) * MS),
  );
  const { self_ns } = report("ring.json").phases.find(({ name }) => name === "solve");
  assert.equal(
    firsts.reduce((sum, ns) => sum + ns),
    self_ns,
  );
});

test("a hundred processes fit one screen, and the overview has the last of them", async () => {
  const tab = await view(["ring.json"]);
  assert.equal((await shownLanes(tab)).length, 100);
  assert.notEqual(
    await colourAt(tab, "rank 99", 0, 50 * MS),
    await colourAt(tab, "rank 99", 0, 250 * MS),
    "the innermost is on top",
  );
  await click(tab, "rank 99", 0, 50 * MS);
  assert.deepEqual(
    [await tab.page.textContent("#details h2"), (await detail(tab.page, "This slice")).Process],
    ["solve", "rank 99"],
  );
  const alphaAtFoot = await tab.page.$eval(
    "#overview canvas",
    (/** @type {HTMLCanvasElement} */ canvas) =>
      canvas.getContext("2d")?.getImageData(canvas.width - 2, canvas.height - 1, 1, 1).data[3],
  );
  assert.equal(alphaAtFoot, 255, "only the last rank runs to the end");
});

test("lanes can be filtered, and a pinned one stays in sight", async () => {
  const tab = await view(["ring.json"]);
  const { page } = tab;
  await page.fill("#filter", "rank 42, rank 77,");
  assert.deepEqual(await shownLanes(tab), ["rank 42", "rank 77"]);
  const { x, y } = await spot(tab, "rank 77", 0, 0);
  await page.mouse.click(x - 8, y);
  await page.fill("#filter", "");
  await page.click("#fold");
  await page.$eval("#lanes", (box) => (box.scrollTop = box.scrollHeight));
  const shown = await shownLanes(tab);
  assert.deepEqual([shown[0], shown.at(-1), shown.length < 20], ["rank 77", "rank 99", true]);
  await press(page, "w");
  await page.waitForURL(/view=.*pinned=.*folded=0/);
  assert.deepEqual((await shownLanes(await open(page.url()))).slice(0, 2), ["rank 77", "rank 0"]);
});
