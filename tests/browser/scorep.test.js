// Usage: node scorep.test.js ANCHOR, of Score-P's trace of two ranks that play ping-pong.

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertEqualsReport, view } from "./viewing.js";

test("each rank is a process, and the messages are said to be left out", async () => {
  const tab = await view([process.argv[2]]);
  await assertEqualsReport(tab, process.argv[2]);
  const names = await tab.viewer.evaluate(({ trace }) => trace.processes.map(({ name }) => name));
  assert.deepEqual(names, ["MPI Rank 0", "MPI Rank 1"]);
  assert.match(await tab.page.innerText("#notices"), /Not shown: \d+ records of other kinds/);
});
