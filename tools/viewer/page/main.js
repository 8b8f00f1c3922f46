// Shows the trace, or the comparison, that is in the page. The views are exported for the tests.

import { keepInAddress } from "#viewer/address.js";
import { inflateElement } from "#viewer/blobs.js";
import { connectControls } from "#viewer/controls.js";
import { showTrace } from "#viewer/one_run.js";
import { showComparison } from "#viewer/versus.js";

export const views = document.getElementById("comparison")
  ? showComparison(await inflateElement("comparison"))
  : showTrace(await inflateElement("trace"));

connectControls(views);
await keepInAddress(views, views.phases);
requestAnimationFrame(() => (document.body.ariaBusy = "false"));
