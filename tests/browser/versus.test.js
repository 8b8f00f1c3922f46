// Three runs a side, in old/ and new/: solve became slower, parse quicker, and cache is new.

import assert from "node:assert/strict";
import { test } from "node:test";
import { MS, colourAt, detail, nanoseconds, tableNames, tracer, view } from "./viewing.js";

const runs = (/** @type {string} */ side) => [1, 2, 3].map((run) => `${side}/${run}`);
const words = [...runs("old"), "--vs", ...runs("new")];

test("the answer and the table are those of diff", async () => {
  const { page } = await view(words);
  /** @type {{phases: Record<string, any>[]}} */
  const { phases } = JSON.parse(tracer("diff", "--format", "json", ...words));
  assert.equal(await page.innerText(".answer"), tracer("diff", ...words).split("\n")[0]);
  assert.deepEqual(
    await tableNames(page),
    phases.map(({ name }) => name),
  );
  const cells = await page.$$eval("#rows td:nth-of-type(2)", (cells) =>
    cells.map(({ title }) => title),
  );
  assert.deepEqual(
    cells.map(nanoseconds),
    phases.map(({ self_ns }) => Math.round(self_ns.after)),
  );
  await page.locator("#rows .name", { hasText: "solve" }).click();
  const { percent } = phases.filter(({ name }) => name === "solve")[0].self_ns;
  assert.equal((await detail(page, "Self")).Change, `+${percent.toFixed(1)}% *`);
});

test("the flame graph is red where it became slower, blue where quicker, and else grey", async () => {
  const tab = await view(words);
  const redOverBlue = async (depth, ms) => {
    const [red, , blue] = String(await colourAt(tab, null, depth, ms * MS))
      .split(",")
      .map(Number);
    return Math.trunc((red - blue) / 20);
  };
  // The widest is first: 600 ms of solve, then 100 of parse.
  const shades = [await redOverBlue(1, 500), await redOverBlue(1, 690), await redOverBlue(0, 500)];
  assert.deepEqual(
    shades.map((shade) => Math.sign(shade) + 0),
    [1, -1, 0],
  );
});
