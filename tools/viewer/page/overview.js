import { element } from "#viewer/dom.js";
import { SpanPainter } from "#viewer/spans.js";
import { Surface } from "#viewer/surface.js";
import { Viewport } from "#viewer/viewport.js";

/** @import { Lane } from "#viewer/model.js" */
/** @import { Scene } from "#viewer/spans.js" */

const MOST_ROWS = 13;

/** The outermost rows of the first lanes. @param {Lane[]} lanes */
function sampleRows(lanes) {
  const depth = Math.ceil(MOST_ROWS / lanes.length);
  return lanes.flatMap(({ rows }) => rows.slice(0, depth)).slice(0, MOST_ROWS);
}

/** The whole trace in small, with the timeline's view marked. A drag chooses a new view, and a
 * click moves it.
 * @param {HTMLElement} box @param {Lane[]} lanes @param {Scene} scene */
export function showOverview(box, lanes, scene) {
  const { viewport, palette, selection } = scene;
  const whole = new Viewport(viewport.first, viewport.last);
  const rows = sampleRows(lanes.filter((lane) => lane.rows.length > 0));
  const paint = () => {
    const height = Math.max(1, Math.min(6, Math.floor(surface.height / rows.length)));
    const top = Math.floor((surface.height - height * rows.length) / 2);
    whole.width = surface.width;
    painter.paint(rows.map((row, index) => ({ row, y: top + index * height, height })));
  };
  const surface = new Surface(box, paint, palette, selection);
  const painter = new SpanPainter(surface.context, { ...scene, viewport: whole });

  const marker = box.appendChild(element("div", { className: "marker", hidden: true }));
  viewport.addEventListener("change", () => {
    marker.hidden = viewport.length >= whole.length;
    marker.style.left = `${(100 * (viewport.from - whole.from)) / whole.length}%`;
    marker.style.width = `${(100 * viewport.length) / whole.length}%`;
  });

  let pressedAt = 0;
  box.addEventListener("pointerdown", (event) => {
    box.setPointerCapture(event.pointerId);
    pressedAt = surface.locate(event).x;
    const time = whole.timeAt(pressedAt);
    viewport.show(time - viewport.length / 2, time + viewport.length / 2);
  });
  box.addEventListener("pointermove", (event) => {
    const x = Math.max(0, Math.min(whole.width, surface.locate(event).x));
    if (!box.hasPointerCapture(event.pointerId) || Math.abs(x - pressedAt) < 3) return;
    viewport.show(whole.timeAt(Math.min(x, pressedAt)), whole.timeAt(Math.max(x, pressedAt)));
  });
}
