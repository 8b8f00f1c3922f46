// Reads the trace that is in the page, and sets up the views. They are exported for the tests.

import { connectControls } from "#viewer/controls.js";
import { showDetails } from "#viewer/details.js";
import { byId } from "#viewer/dom.js";
import { FlameGraph } from "#viewer/flame.js";
import { showHeader } from "#viewer/header.js";
import { Palette } from "#viewer/palette.js";
import { Reader } from "#viewer/reader.js";
import { Selection } from "#viewer/selection.js";
import { PhaseTable } from "#viewer/table.js";
import { Timeline } from "#viewer/timeline.js";
import { unpack } from "#viewer/unpack.js";

export const trace = unpack(await Reader.inflate(byId("trace").textContent ?? ""));
byId("trace").remove();

export const palette = new Palette(trace);
export const selection = new Selection(trace.phases);
export const timeline = new Timeline(trace, palette, selection);
export const flame = new FlameGraph(trace, palette, selection);
export const table = new PhaseTable(trace, palette, selection);

showHeader(trace, timeline.viewport);
showDetails(trace, palette, selection, timeline);
connectControls({ palette, selection, timeline, flame, table });
document.body.classList.toggle("no-timeline", timeline.layout.height === 0);
requestAnimationFrame(() => (document.body.ariaBusy = "false"));
